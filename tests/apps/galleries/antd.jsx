import * as A from "antd";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { CITIES, MEALS, ROOMS, useOrder } from "./order.jsx";

const options = (names) => names.map((value) => ({ value }));
const invoices = Array.from({ length: 300 }, (_, n) => ({
  key: n,
  name: `Invoice ${n + 1}`,
  sum: n * 7,
}));

function Booking() {
  const { order, set, summary } = useOrder();
  const [isAsking, setAsking] = useState(false);
  const { message } = A.App.useApp();
  const columns = [
    {
      title: "Number",
      dataIndex: "name",
      fixed: "left",
      width: 120,
      render: (name) => (
        <A.Typography.Link onClick={() => set("invoice", name)}>{name}</A.Typography.Link>
      ),
    },
    ...["Net", "Tax", "Fee", "Total"].map((title) => ({ title, dataIndex: "sum", width: 150 })),
  ];
  return (
    <A.Form layout="vertical" style={{ maxWidth: 600, padding: 8 }}>
      <A.Typography.Title level={3}>Booking</A.Typography.Title>
      <A.Tabs
        items={["Stay", "Extras", "Payment", "Reviews", "Directions", "Neighbourhood"].map(
          (key) => ({ key, label: key }),
        )}
      />
      <A.Steps current={1} items={["Room", "Guest", "Pay"].map((title) => ({ title }))} />
      <A.Form.Item label="Guest name" name="guest">
        <A.Input allowClear onChange={(event) => set("guest", event.target.value)} />
      </A.Form.Item>
      <A.Form.Item label="Room type" name="room" initialValue="Single">
        <A.Select options={options(ROOMS)} onChange={(value) => set("room", value)} />
      </A.Form.Item>
      <A.Form.Item label="Meals" name="meals">
        <A.Select
          mode="multiple"
          options={options(MEALS)}
          onChange={(value) => set("meals", value)}
        />
      </A.Form.Item>
      <A.Form.Item label="City" name="city">
        <A.Select
          placeholder="Choose one"
          options={options(CITIES)}
          onChange={(value) => set("city", value)}
        />
      </A.Form.Item>
      <A.Form.Item label="Arrival" name="arrival">
        <A.DatePicker onChange={(_, text) => set("arrival", text)} />
      </A.Form.Item>
      <A.Form.Item label="Budget" name="budget" initialValue={20}>
        <A.Slider step={5} onChange={(value) => set("budget", value)} />
      </A.Form.Item>
      <A.Form.Item>
        <A.Checkbox onChange={(event) => set("late", event.target.checked)}>
          Late check-out
        </A.Checkbox>
      </A.Form.Item>
      <A.Form.Item label="Newsletter" name="news">
        <A.Switch onChange={(on) => set("news", on)} />
      </A.Form.Item>
      <A.Form.Item>
        <A.Radio.Group
          optionType="button"
          options={["Card", "Cash"]}
          onChange={(event) => set("pay", event.target.value)}
        />
      </A.Form.Item>
      <A.Space wrap>
        <A.Rate defaultValue={3} />
        <A.Badge count={4}>
          <A.Avatar>A</A.Avatar>
        </A.Badge>
        <A.Tag closable>Sea view</A.Tag>
        <A.Spin />
        <A.InputNumber aria-label="Nights" defaultValue={2} />
      </A.Space>
      <A.Collapse items={[{ key: 1, label: "House rules", children: "No noise after ten." }]} />
      <A.Table
        virtual
        columns={columns}
        dataSource={invoices}
        pagination={false}
        scroll={{ x: 720, y: 220 }}
      />
      <p>{order.invoice} is open</p>
      <A.Pagination total={50} size="small" />
      <A.Button type="primary" onClick={() => setAsking(true)}>
        Book now
      </A.Button>
      <A.Button>Call me</A.Button>
      <A.Modal
        title="Confirm"
        open={isAsking}
        okText="That’s right"
        onCancel={() => setAsking(false)}
        onOk={() => {
          setAsking(false);
          message.success("Booked");
        }}
      >
        {summary}
      </A.Modal>
    </A.Form>
  );
}

createRoot(document.getElementById("app")).render(
  <A.App>
    <Booking />
  </A.App>,
);
