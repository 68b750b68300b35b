// `crew qa` against Playwright Test with tracing on, for the same TodoMVC journey on both viewports.
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { interleave, milliseconds, peers, phase, row, run, scratch, serve } from "./harness.mjs";

const JOURNEY = `see-act type "What needs to be done?" "Buy milk" --enter --expect "1 item left"
see-act type "What needs to be done?" "Walk the dog" --enter --expect "2 items left"
see-act click checkbox: --in "Buy milk" --expect "1 item left"
see-act click link:Active --expect-gone "Buy milk"`;

const SPEC = `import { test, expect } from "@playwright/test";
test("todo", async ({ page }) => {
  await page.goto("");
  for (const [item, left] of [["Buy milk", "1 item left"], ["Walk the dog", "2 items left"]]) {
    await page.getByPlaceholder("What needs to be done?").pressSequentially(item);
    await page.keyboard.press("Enter");
    await expect(page.getByText(left)).toBeVisible();
  }
  await page.getByRole("listitem").filter({ hasText: "Buy milk" }).getByRole("checkbox").click();
  await expect(page.getByText("1 item left")).toBeVisible();
  await page.getByRole("link", { name: "Active", exact: true }).click();
  await expect(page.getByText("Buy milk")).toBeHidden();
});`;

export default async function () {
  phase("suite");
  const url = `${(await serve(join(peers, "node_modules/todomvc"))).origin}/examples/react/`;
  const executablePath =
    process.env.CREW_BROWSER ?? run(["which", "chromium-headless-shell"]).trim();
  const projects = [
    { use: { viewport: { width: 1280, height: 800 } } },
    { use: { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true } },
  ];
  const config = {
    testMatch: "todo.spec.mjs",
    reporter: [["html", { open: "never" }]],
    use: { baseURL: url, trace: "on", launchOptions: { executablePath } },
    projects,
  };
  symlinkSync(join(peers, "node_modules"), join(scratch, "node_modules"));
  for (const [name, text] of Object.entries({
    "todo.journey": JOURNEY,
    "todo.spec.mjs": SPEC,
    "playwright.config.mjs": `export default ${JSON.stringify(config)}`,
  })) {
    writeFileSync(join(scratch, name), text);
  }
  const qa = (/** @type {number} */ journeys) => [
    "crew",
    "qa",
    url,
    ...Array(journeys).fill("--journey=todo.journey"),
  ];
  const [ours, theirs] = interleave(
    3,
    [qa(1), ["node_modules/.bin/playwright", "test"]].map(
      (words) => () => milliseconds(() => run(words)),
    ),
  );
  row(
    "The TodoMVC journey on both viewports, start to report",
    ours,
    "Playwright Test",
    theirs,
    0.7,
  );
  row(
    "Ten such journeys",
    milliseconds(() => run(qa(10))),
    "our own one",
    ours,
    11,
  );
}
