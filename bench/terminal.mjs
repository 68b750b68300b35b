// term-act against tmux, script and tui-test.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { interleave, milliseconds, peers, phase, row, run, scratch } from "./harness.mjs";

const VIM = ["vim", "-u", "NONE", "-N", "-i", "NONE", "-n"];

/** tui-test is a library, so it is timed inside its own process, and is charged no start. */
const TUI_TEST = `
import asyncio, sys, time
from tui_test import TuiTest
async def main() -> None:
    async with TuiTest.ephemeral() as terminal:
        await terminal.run(*sys.argv[1:])
        await terminal.wait_idle()
        began = time.perf_counter()
        await terminal.press("i"); await terminal.wait_idle(); await terminal.text()
        print(1000 * (time.perf_counter() - began))
asyncio.run(main())`;

export default function () {
  phase("terminal");
  const tmux = (/** @type {string[]} */ ...words) =>
    run(["tmux", "-S", join(scratch, "tmux"), "-f", "/dev/null", ...words]);
  const timed = (/** @type {string[]} */ words) => () => milliseconds(() => run(words));
  tmux(
    "new-session",
    "-d",
    "-s",
    "vim",
    "-x",
    "80",
    "-y",
    "24",
    VIM.join(" "),
    ";",
    "set",
    "-g",
    "remain-on-exit",
    "on",
  );

  // The server is warm. tmux cannot wait for a pane's output, so the screen is taken until it holds it.
  const captured = () => {
    const time = milliseconds(() => {
      tmux("new-session", "-d", "-s", "job", "git", "--version");
      for (
        let tries = 0;
        tries < 50 && !tmux("capture-pane", "-p", "-S", "-", "-t", "job").includes("git version");
      )
        tries++;
    });
    tmux("kill-session", "-t", "job");
    return time;
  };
  const [ourRun, theirRun] = interleave(60, [
    timed(["term-act", "run", "--", "git", "--version"]),
    captured,
  ]);
  row("Run and durably record `git --version`", ourRun, "tmux", theirRun, 1);

  const flood = join(scratch, "flood.txt");
  writeFileSync(
    flood,
    Array.from({ length: 287_500 }, (_, line) => `row ${line} `.padEnd(79, ".")).join("\n"),
  );
  const [ourFlood, theirFlood] = interleave(5, [
    timed(["term-act", "run", "--", "cat", flood]),
    timed(["sh", "-c", `script -qc 'cat ${flood}' typescript >/dev/null`]),
  ]);
  row("Record 23 MB of output", ourFlood, "script", theirFlood, 1.1);
  for (const times of [1, 10]) {
    const memory = run([
      "sh",
      "-c",
      `/usr/bin/time -f %M term-act run -- cat ${Array(times).fill(flood).join(" ")} 2>&1 >/dev/null`,
    ]);
    row(`Peak memory over ${23 * times} MB`, Number(memory) / 1024, "the limit", 64, 1, "MB");
  }
  rmSync(join(scratch, "terminal"), { recursive: true });

  run(["term-act", "start", "--", ...VIM]);
  run(["term-act", "press", "i"]);
  tmux("send-keys", "-t", "vim", "i");
  const ourKey = timed(["term-act", "press", "x"]);
  const [key, tmuxKey] = interleave(60, [
    ourKey,
    () =>
      milliseconds(() => [
        tmux("send-keys", "-t", "vim", "x"),
        tmux("capture-pane", "-p", "-t", "vim"),
      ]),
  ]);
  row("A key and the settled screen, in vim", key, "tmux, which does not wait", tmuxKey, 3);
  const theirs = [
    "env",
    `PYTHONPATH=${join(peers, "python")}`,
    `TUI_TEST_HOME=${scratch}`,
    `HOME=${scratch}`,
    run(["python3", "-c", "import sys; print(sys.executable)"]).trim(),
  ];
  const [again, tuiKey] = interleave(7, [
    ourKey,
    () => Number(run([...theirs, "-c", TUI_TEST, ...VIM])),
  ]);
  row("The same", again, "tui-test", tuiKey, 0.2);
  run(["term-act", "stop"]);
  tmux("kill-server");
}
