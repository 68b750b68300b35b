// see-act against agent-browser, on the same browser binary.
import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  daemon,
  interleave,
  median,
  milliseconds,
  peakMemory,
  peers,
  phase,
  row,
  run,
  scratch,
  serve,
} from "./harness.mjs";

/** @param {string} executablePath */
function playwrightCli(executablePath) {
  const launchOptions = { executablePath, chromiumSandbox: false };
  const settings = {
    browser: {
      browserName: "chromium",
      isolated: true,
      launchOptions,
      contextOptions: { viewport: { width: 1280, height: 800 } },
    },
  };
  mkdirSync(join(scratch, ".playwright"));
  writeFileSync(join(scratch, ".playwright/cli.config.json"), JSON.stringify(settings));
  return [
    "env",
    "NO_UPDATE_NOTIFIER=1",
    `HOME=${scratch}`,
    "node",
    join(peers, "node_modules/@playwright/cli/playwright-cli.js"),
  ];
}

export default async function () {
  const browser = process.env.CREW_BROWSER ?? run(["which", "chromium-headless-shell"]).trim();
  const peer = join(peers, `node_modules/agent-browser/bin/agent-browser-linux-${process.arch}`);
  chmodSync(peer, 0o755);
  Object.assign(process.env, {
    CREW_BROWSER: browser,
    AGENT_BROWSER_EXECUTABLE_PATH: browser,
    AGENT_BROWSER_NO_VERSION_CHECK: "1",
    AGENT_BROWSER_SOCKET_DIR: join(scratch, "sockets"),
    AGENT_BROWSER_ARGS:
      "--disable-background-networking,--disable-component-update,--disable-sync,--disable-quic",
  });
  const see = (/** @type {string[]} */ ...words) => run(["see-act", ...words]);
  const batch = (/** @type {string[][]} */ ...commands) =>
    run([peer, "batch", "--bail", "--json"], { input: JSON.stringify(commands) });
  const frame = ["screenshot", join(scratch, "peer.png")];
  const step = (/** @type {string} */ selector) =>
    batch(
      ["click", selector],
      ["snapshot"],
      frame,
      ["console"],
      ["errors"],
      ["network", "requests"],
    );
  const openBoth = (/** @type {string} */ url) => [
    see("open", url),
    batch(["set", "viewport", "1280", "800"], ["open", url]),
  ];
  const playwright = playwrightCli(browser);
  const todomvc = `${(await serve(join(peers, "node_modules/todomvc"))).origin}/examples/react/`;

  phase("cold");
  const cold = (/** @type {() => unknown} */ start, /** @type {string[]} */ close) => () => {
    const time = milliseconds(start);
    run(close);
    run(["sleep", "0.5"]); // The last browser's exit must not be charged to the next.
    return time;
  };
  const starts = [
    cold(() => see("open", todomvc), ["see-act", "close"]),
    cold(() => batch(["open", todomvc], frame), [peer, "close"]),
  ];
  // Its every action answers with a snapshot and the console's news, so only the frame is another command.
  const framed = (/** @type {string[]} */ ...words) => [
    run([...playwright, ...words]),
    run([...playwright, "screenshot"]),
  ];
  const [ourStart, theirStart, playwrightsStart] = interleave(9, [
    ...starts,
    cold(() => framed("open", todomvc), [...playwright, "close"]),
  ]);
  row("Cold start to the first frame of TodoMVC", ourStart, "agent-browser", theirStart, 0.7);
  row("The same", ourStart, "Playwright CLI", playwrightsStart, 0.7);

  phase("step");
  openBoth(todomvc);
  see("type", "What needs to be done?", "Buy milk", "--enter");
  batch(["fill", "#new-todo", "Buy milk"], ["press", "Enter"]);
  const toggle = () => milliseconds(() => see("click", "checkbox:", "--in", "Buy milk"));
  const [ourStep, theirStep] = interleave(40, [toggle, () => milliseconds(() => step(".toggle"))]);
  row("One evidenced step on TodoMVC", ourStep, "agent-browser `batch`", theirStep, 0.5);
  framed("open", todomvc);
  framed("fill", "#new-todo", "Buy milk", "--submit");
  const [again, playwrightsStep] = interleave(9, [
    toggle,
    () => milliseconds(() => framed("click", ".toggle")),
  ]);
  row("The same", again, "Playwright CLI", playwrightsStep, 0.7);
  run([...playwright, "close"]);

  const times = Array.from({ length: 1000 }, toggle);
  row(
    "Steps 901 to 1,000 in one browser",
    median(times.slice(900)),
    "the first hundred",
    median(times.slice(0, 100)),
    1.1,
  );
  row(
    "The daemon's peak memory over them",
    peakMemory(daemon("__see-act")),
    "the limit",
    40,
    1,
    "MB",
  );

  mkdirSync(join(scratch, "ledger"));
  const ledger = (await serve(join(scratch, "ledger"))).origin;
  const [small, large] = [1000, 10000].map((elements) => {
    const entry = (/** @type {number} */ n) =>
      `<li><span>Entry ${n}</span> <a href="#${n}">View</a> <button id="b${n}">Settle ${n}</button>`;
    const rows = Array.from({ length: elements / 4 }, (_, n) => entry(n)).join("");
    const script =
      "<script>onclick = (event) => (event.target.parentNode.firstChild.textContent += '.')</script>";
    writeFileSync(
      join(scratch, `ledger/${elements}.html`),
      `<!doctype html><title>Ledger</title><ul>${rows}</ul>${script}`,
    );
    openBoth(`${ledger}/${elements}.html`);
    return interleave(7, [
      () => milliseconds(() => see("click", "Settle 7")),
      () => milliseconds(() => step("#b7")),
    ]);
  });
  row("One step on 10,000 elements", large[0], "agent-browser `batch`", large[1], 0.2);
  row("The same", large[0], "our own on 1,000", small[0], 10);
  row(
    "The daemon's peak memory after that",
    peakMemory(daemon("__see-act")),
    "the limit",
    40,
    1,
    "MB",
  );
  see("close");
  run([peer, "close"]);
}
