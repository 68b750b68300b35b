import { DndContext, MouseSensor, TouchSensor, useSensor, useSensors } from "@dnd-kit/core";
import { SortableContext, arrayMove, useSortable } from "@dnd-kit/sortable";
import Modeler from "bpmn-js/lib/Modeler";
import "bpmn-js/dist/assets/bpmn-font/css/bpmn-embedded.css";
import "bpmn-js/dist/assets/diagram-js.css";
import * as monaco from "monaco-editor/editor/editor.api.js";
import Quill from "quill";
import "quill/dist/quill.snow.css";
import { useState } from "react";
import { createRoot } from "react-dom/client";

const app = document.getElementById("app");
app.style.fontFamily = "sans-serif";
app.innerHTML = `
  <h3>Editors</h3><p id="said" role="status">Nothing yet</p>
  <div id="code" style="height: 100px; border: 1px solid #888"></div>
  <div><p>Letter</p><div id="letter"><p>Dear guest</p></div></div>
  <div id="chores"></div>
  <div id="diagram" style="height: 440px; border: 1px solid #888"></div>`;
const say = (words) => (document.getElementById("said").textContent = words);

self.MonacoEnvironment = { getWorker: () => new Worker("monaco-worker.js") };
const code = monaco.editor.create(document.getElementById("code"), {
  value: "old line\nolder line",
  ariaLabel: "Script",
  automaticLayout: true,
});
code.onDidChangeModelContent(() => say(`Script is [${code.getValue()}]`));

const letter = new Quill("#letter", { theme: "snow" });
letter.on("text-change", () => say(`Letter is [${letter.getText().trim()}]`));

function Chore({ id }) {
  const { attributes, listeners, setNodeRef, transform } = useSortable({ id });
  const style = {
    padding: 12,
    margin: 4,
    background: "#def",
    translate: `0 ${transform?.y ?? 0}px`,
  };
  return (
    <div ref={setNodeRef} style={style} {...attributes} {...listeners}>
      {id}
    </div>
  );
}

function Chores() {
  const [chores, setChores] = useState(["Wash", "Dry", "Fold"]);
  const hold = { activationConstraint: { delay: 250, tolerance: 5 } };
  const sensors = useSensors(useSensor(MouseSensor, hold), useSensor(TouchSensor, hold));
  const drop = ({ active, over }) => {
    const sorted = arrayMove(
      chores,
      chores.indexOf(active.id),
      chores.indexOf(over?.id ?? active.id),
    );
    setChores(sorted);
    say(`Order is ${sorted.join(", ")}`);
  };
  return (
    <DndContext sensors={sensors} onDragEnd={drop}>
      <SortableContext items={chores}>
        {chores.map((id) => (
          <Chore key={id} id={id} />
        ))}
      </SortableContext>
    </DndContext>
  );
}
createRoot(document.getElementById("chores")).render(<Chores />);

const modeler = new Modeler({ container: "#diagram" });
modeler.createDiagram().then(() => {
  const modeling = modeler.get("modeling");
  const task = modeling.createShape(
    { type: "bpmn:Task" },
    { x: 200, y: 220 },
    modeler.get("canvas").getRootElement(),
  );
  modeling.updateLabel(task, "Ship parcel");
  modeler.on("selection.changed", ({ newSelection: [chosen] }) =>
    say(`Chose ${chosen?.businessObject.name}`),
  );
});
