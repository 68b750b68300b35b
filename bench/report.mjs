// The HTML report of 500 steps, each with a frame of its own, against that of 50.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { interleave, milliseconds, phase, row, run, scratch } from "./harness.mjs";

export default async function () {
  writeFileSync(
    join(scratch, "counter.html"),
    `<button onclick="n.textContent++">More</button> <b id=n>0</b>`,
  );
  const [long, short] = [500, 50].map((steps) => {
    phase(`report-${steps}`);
    run(["see-act", "open", "counter.html"]);
    for (let step = 1; step < steps; step++) run(["see-act", "click", "More"]);
    run(["see-act", "close"]);
    return interleave(5, [
      () => milliseconds(() => run(["crew", "report", "-o", `${steps}.html`])),
    ])[0];
  });
  row("Write a report of 500 steps", long, "one of 50", short, 12);

  phase("report-opened");
  run(["see-act", "open", "500.html", "--timeout", "60"]);
  const timings =
    "[performance.getEntriesByName('first-contentful-paint')[0].startTime, performance.getEntriesByType('navigation')[0].loadEventEnd]";
  const [painted, loaded] = JSON.parse(run(["see-act", "--json", "eval", timings])).result;
  row("Open it in Chromium, to its first paint", painted, "a second", 1000, 1);
  row("The same, to its last frame", loaded, "five seconds", 5000, 1);
  run(["see-act", "close"]);
}
