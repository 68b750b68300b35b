// `crew qa` against Playwright Test, for a suite of TodoMVC journeys on both viewports.
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { interleave, milliseconds, peers, phase, row, run, scratch, serve } from "./harness.mjs";

const JOURNEYS = 20;

const JOURNEY = `see-act type "What needs to be done?" "Buy milk" --enter --expect "1 item left"
see-act type "What needs to be done?" "Walk the dog" --enter --expect "2 items left"
see-act click checkbox: --in "Buy milk" --expect "1 item left"
see-act click link:Active --expect-gone "Buy milk"`;

const SPEC = `import { test, expect } from "@playwright/test";
test("todo", async ({ page }) => {
  await page.goto("");
  for (const [item, left] of [["Buy milk", "1 item left"], ["Walk the dog", "2 items left"]]) {
    await page.getByPlaceholder("What needs to be done?").fill(item);
    await page.keyboard.press("Enter");
    await expect(page.getByText(left)).toBeVisible();
  }
  await page.getByRole("listitem").filter({ hasText: "Buy milk" }).getByRole("checkbox").click();
  await expect(page.getByText("1 item left")).toBeVisible();
  await page.getByRole("link", { name: "Active", exact: true }).click();
  await expect(page.getByText("Buy milk")).toBeHidden();
});`;

async function againstPlaywright() {
  phase("suite");
  const url = `${(await serve(join(peers, "node_modules/todomvc"))).origin}/examples/react/`;
  const executablePath =
    process.env.CREW_BROWSER ?? run(["which", "chromium-headless-shell"]).trim();
  const config = {
    testDir: "journeys",
    workers: 2,
    reporter: [["html", { open: "never" }]],
    use: { baseURL: url, launchOptions: { executablePath } },
    projects: [
      { use: { viewport: { width: 1280, height: 800 } } },
      { use: { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true } },
    ],
  };
  symlinkSync(join(peers, "node_modules"), join(scratch, "node_modules"));
  writeFileSync(join(scratch, "playwright.config.mjs"), `export default ${JSON.stringify(config)}`);
  mkdirSync(join(scratch, "journeys"));
  for (let number = 1; number <= JOURNEYS; number++) {
    writeFileSync(join(scratch, `journeys/${number}.journey`), JOURNEY);
    writeFileSync(join(scratch, `journeys/${number}.spec.mjs`), SPEC);
  }
  const commands = [
    ["crew", "qa", url, "--journey=journeys", "--jobs=2"],
    ["node_modules/.bin/playwright", "test", "--trace=on"],
    ["node_modules/.bin/playwright", "test", "--trace=off"],
  ];
  const [ours, traced, untraced] = interleave(
    3,
    commands.map((words) => () => milliseconds(() => run(words))),
  );
  const work = `${JOURNEYS} TodoMVC journeys on both viewports, two at a time`;
  row(work, ours, "Playwright Test with tracing", traced, 0.6);
  row("The same", ours, "Playwright Test with no tracing", untraced, 1.2);
}

/**
 * The most memory that `crew qa` itself holds for a journey of so many clicks, in MB.
 * @param {number} steps
 */
function memoryOf(steps) {
  // The journey's last line runs while the suite's process, its grandparent, is still there.
  const peak = `term-act run -- sh -c 'grep VmHWM /proc/$(cut -d" " -f4 /proc/$PPID/stat)/status >peak'`;
  writeFileSync(join(scratch, "long.journey"), "see-act click Add\n".repeat(steps) + peak);
  run(["crew", "qa", "table", "--journey=long.journey", "--viewport=desktop"]);
  return Number(/\d+/.exec(readFileSync(join(scratch, "peak"), "utf8"))?.[0]) / 1024;
}

function memory() {
  phase("memory");
  const rows = Array.from({ length: 500 }, (_, n) => `<tr><td>${n}<td>Name ${n}<td>Open`);
  const button = `<button style="padding: 9px" onclick="count.textContent++">Add</button>`;
  mkdirSync(join(scratch, "table"));
  writeFileSync(
    join(scratch, "table/index.html"),
    `<!doctype html><title>Table</title>${button}<p id="count">0</p><table>${rows.join("")}</table>`,
  );
  const long = memoryOf(300);
  row("Memory after 300 steps on 2,000 elements", long, "the limit", 80, 1, "MB");
  row("The same", long, "after 30 steps", memoryOf(30), 1.2, "MB");
}

function verifying() {
  const [few, many] = [30, 300].map((attempts) => {
    phase(`verify-${attempts}`);
    for (let attempt = 0; attempt < attempts; attempt++) {
      run(["term-act", "run", "--", "true"]);
      run(["crew", "verdict", "PASS", "--summary", "Fine", "--saw", "It ran. ".repeat(2000)]);
    }
    return interleave(9, [() => milliseconds(() => run(["crew", "verify"]))])[0];
  });
  row("`crew verify` of 300 attempts", many, "of 30", few, 12);
}

export default async function () {
  await againstPlaywright();
  memory();
  verifying();
}
