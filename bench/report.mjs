// The HTML report: of 500 steps against 50, and of 100 journeys on pages with photographs.
import { mkdirSync, statSync, writeFileSync } from "node:fs";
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

  open("500.html", "Open it in Chromium", 5000);

  const report = suiteWithPhotographs();
  const megabytes = statSync(report).size / 1e6;
  row("The report of 100 journeys with photographs, in MB", megabytes, "25 MB", 25, 1, "MB");
  open(report, "Open that", 2000);
}

/**
 * @param {string} report
 * @param {string} name
 * @param {number} goal
 */
function open(report, name, goal) {
  phase(`report-opened-${goal}`);
  run(["see-act", "open", report, "--timeout", "60"]);
  const loadEnd = "performance.getEntriesByType('navigation')[0].loadEventEnd";
  const loaded = JSON.parse(run(["see-act", "--json", "eval", loadEnd])).result;
  row(name, loaded, "the goal", goal, 1);
  run(["see-act", "close"]);
}

/** Each frame has a picture of its own, as grainy as a photograph. Returns the report's path. */
function suiteWithPhotographs() {
  mkdirSync(join(scratch, "gallery/journeys"), { recursive: true });
  const page = `<meta name=viewport content="width=device-width"><button onclick=draw()>Next</button>
    <p><canvas id=photo width=1200 height=600 style="max-width:100%"></canvas><script>
    function draw() {
      const picture = new ImageData(1200, 600), hue = Math.random() * 7;
      for (let at = 0; at < picture.data.length; at++) {
        const x = (at >> 2) % 1200, y = (at >> 2) / 1200;
        picture.data[at] = at % 4 == 3 ? 255 : 120 + 90 * Math.sin(x / 170 + hue + at % 4) * Math.cos(y / 110) + Math.random() * 9;
      }
      photo.getContext("2d").putImageData(picture, 0, 0);
    } draw()</script>`;
  writeFileSync(join(scratch, "gallery/index.html"), page);
  for (let number = 100; number < 200; number++)
    writeFileSync(
      join(scratch, `gallery/journeys/${number}.journey`),
      "see-act click Next\n".repeat(2),
    );
  phase("report-gallery");
  return String(
    JSON.parse(run(["crew", "qa", "--json", "gallery", "--journey", "gallery/journeys"])).report,
  );
}
