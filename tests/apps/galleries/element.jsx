import ElementPlus, { ElMessage } from "element-plus";
import "element-plus/dist/index.css";
import { createApp, reactive, ref } from "vue/dist/vue.esm-bundler.js";
import { CITIES, MEALS, ROOMS, summaryOf } from "./order.jsx";

const template = `
<el-form label-position="top" style="max-width: 600px; padding: 8px; font-family: sans-serif">
  <h3>Booking</h3>
  <el-tabs model-value="0"><el-tab-pane v-for="name in ['Stay', 'Extras', 'Payment', 'Reviews', 'Directions', 'Neighbourhood']" :label="name" /></el-tabs>
  <el-steps :active="1"><el-step v-for="name in ['Room', 'Guest', 'Pay']" :title="name" /></el-steps>
  <el-form-item label="Guest name"><el-input v-model="order.guest" clearable /></el-form-item>
  <el-form-item label="Room type"><el-select v-model="order.room"><el-option v-for="name in ROOMS" :value="name" /></el-select></el-form-item>
  <el-form-item label="Meals"><el-select v-model="order.meals" multiple><el-option v-for="name in MEALS" :value="name" /></el-select></el-form-item>
  <el-form-item label="City"><el-select-v2 v-model="order.city" :options="CITIES.map((value) => ({ value, label: value }))" /></el-form-item>
  <el-form-item label="Arrival"><el-date-picker v-model="order.arrival" value-format="YYYY-MM-DD" /></el-form-item>
  <el-form-item label="Budget"><el-slider v-model="order.budget" :step="5" /></el-form-item>
  <el-form-item><el-checkbox v-model="order.late">Late check-out</el-checkbox></el-form-item>
  <el-form-item label="Newsletter"><el-switch v-model="order.news" /></el-form-item>
  <el-form-item><el-radio-group v-model="order.pay"><el-radio-button v-for="name in ['Card', 'Cash']" :value="name">{{ name }}</el-radio-button></el-radio-group></el-form-item>
  <el-space wrap><el-rate :model-value="3" /><el-badge :value="4"><el-avatar>A</el-avatar></el-badge><el-tag closable>Sea view</el-tag><el-input-number :model-value="2" aria-label="Nights" /></el-space>
  <el-collapse><el-collapse-item title="House rules">No noise after ten.</el-collapse-item></el-collapse>
  <el-table :data="[{ name: 'Invoice 1', sum: 7 }]">
    <el-table-column fixed prop="name" label="Number" width="170" />
    <el-table-column v-for="name in ['Net', 'Tax', 'Fee']" prop="sum" :label="name" width="160" />
    <el-table-column label="Copy" width="100"><el-button link @click="order.copy = true">Resend</el-button></el-table-column>
    <el-table-column prop="sum" label="Paid" width="260" />
    <el-table-column fixed="right" prop="sum" label="Total" width="80" />
  </el-table>
  <p v-if="order.copy">Sent again</p>
  <el-pagination layout="prev, pager, next" :total="50" />
  <el-button type="primary" @click="isAsking = true">Book now</el-button>
  <el-button>Call me</el-button>
  <el-dialog v-model="isAsking" title="Confirm" width="90%">{{ summaryOf(order) }}<template #footer><el-button @click="book">That’s right</el-button></template></el-dialog>
</el-form>`;

function setup() {
  const isAsking = ref(false);
  const book = () => {
    isAsking.value = false;
    ElMessage.success("Booked");
  };
  return { order: reactive({ budget: 20 }), isAsking, book, summaryOf, CITIES, MEALS, ROOMS };
}

createApp({ template, setup }).use(ElementPlus).mount("#app");
