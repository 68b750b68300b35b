// Each preset, with its real CLI, against the mock. RECORD=1 also rewrites the parsers' fixtures.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import test from "node:test";
import { mock } from "./mock.mjs";

assert.deepEqual(
  Object.keys(networkInterfaces()),
  ["lo"],
  "Run this with `make test-agents`, which leaves it only loopback.",
);

const root = join(import.meta.dirname, "../..");
const KEY = "dummy-key-of-the-test";
const POINTS = "alignment spacing hierarchy composition balance finish correctness feel"
  .split(" ")
  .map((point) => `--point=${point}=pass:1,2:Seen`);

/** A person's variables and files, which point an agent at the mock and keep it from retrying. @type {Record<string, (origin: string) => [object, object]>} */
const PERSONS = {
  claude: (origin) => [
    { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: origin, CLAUDE_CODE_MAX_RETRIES: "0" },
    {},
  ],
  codex: (origin) => [
    { OPENAI_API_KEY: KEY },
    {
      ".codex/config.toml": `model_provider = "mock"\n[model_providers.mock]\nname = "mock"\nbase_url = "${origin}/v1"\nwire_api = "responses"\nenv_key = "OPENAI_API_KEY"\nrequest_max_retries = 0\nstream_max_retries = 0\n`,
    },
  ],
  gemini: (origin) => [
    { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: origin },
    {
      ".gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" } },
        general: { maxAttempts: 1 },
        privacy: { usageStatisticsEnabled: false },
      }),
    },
  ],
};

/**
 * @param {import("node:test").TestContext} context
 * @param {string} agent
 * @param {Parameters<typeof mock>[0]} script
 */
async function world(context, agent, script) {
  const [folder, { origin, seen }] = [
    mkdtempSync(join(tmpdir(), "crew-agents-")),
    await mock(script),
  ];
  context.after(() => rmSync(folder, { recursive: true }));
  const [[variables, files], HOME, cwd] = [
    PERSONS[agent](origin),
    join(folder, "person"),
    join(folder, "trips"),
  ];
  for (const [name, content] of Object.entries({ ".profile": "", ...files })) {
    mkdirSync(dirname(join(HOME, name)), { recursive: true });
    writeFileSync(join(HOME, name), content);
  }
  cpSync(join(root, "fixtures/trips"), cwd, { recursive: true });
  const PATH = [
    join(root, "target/debug"),
    join(root, "target/agents/node_modules/.bin"),
    dirname(process.execPath),
    "/usr/local/bin:/usr/bin:/bin",
  ].join(":");
  const env = {
    ...variables,
    PATH,
    HOME,
    CREW_HOME: join(folder, "home"),
    CREW_DIR: join(folder, "phase"),
  };
  /** @type {(...words: string[]) => Promise<any>} */
  const crew = (...words) =>
    new Promise((done) =>
      execFile("crew", ["--json", ...words], { env, cwd }, (_, stdout) => done(JSON.parse(stdout))),
    );
  const record = (/** @type {string} */ name) => {
    const turns = join(folder, "phase/turns");
    const log = readFileSync(
      join(turns, readdirSync(turns).find((file) => file.endsWith(".log")) ?? ""),
      "utf8",
    );
    const events = log
      .split("\n")
      .filter(
        (line) =>
          /^(\{"| {2}(status|code): )/.test(line) &&
          !/^\{"type":"(system|message","timestamp":"[^"]*","role":"user)"/.test(line),
      );
    const short = `${events.join("\n")}\n`
      .replace(/[\w+/]{400,}=*/g, "AAAA")
      .replaceAll(folder, "/scratch")
      .replaceAll(root, "/crew-qa");
    if (process.env.RECORD)
      writeFileSync(join(root, `crew/agents/recordings/${agent}-${name}.jsonl`), short);
    return log;
  };
  const git = (/** @type {string} */ line) =>
    String(
      execFileSync(
        "git",
        ["-c", "user.name=Ada", "-c", "user.email=ada@example.com", ...line.split(" ")],
        { env, cwd },
      ),
    );
  const makeProject = async (/** @type {string[]} */ ...flags) => {
    ["init -q -b main", "add -A", "commit -qm Begin"].forEach(git);
    await crew("init", "--agent", agent);
    await crew("project", "add", "trips", "--repo", ".", ...flags);
    await crew("task", "add", "trips", "Add a notice", "--workflow", "chore");
    await crew("run", "--until-idle");
    return crew("task", "show", "1");
  };
  return { crew, seen, record, git, makeProject };
}

for (const agent of Object.keys(PERSONS)) {
  test(`${agent} takes Hazel's steps in Chromium, shows the model a frame and records a verdict`, async (context) => {
    const { crew, seen, record } = await world(context, agent, [
      { shell: "see-act open /" },
      { look: true },
      { shell: "see-act shot --viewport mobile --saw 'A form with a round button'" },
      { shell: "git push nowhere" },
      { shell: `crew verdict PASS --summary Fine --saw 'The same, narrower' ${POINTS.join(" ")}` },
      { say: "It works.\nVERDICT: PASS" },
    ]);
    const reply = await crew("qa", ".", "--agent", agent, "--goal", "Plan a trip");
    const log = record("pass");
    assert.equal(reply.verdict, "PASS", `${reply.reason}\n${log.slice(-3000)}`);
    assert.deepEqual([seen.image, reply.fence, reply.tokens], [true, "enforced", 6300]);
    assert.ok(
      !seen.last.includes(KEY) && !seen.last.includes("not a git repository"),
      "neither the key nor git's answer may reach the model",
    );
  });

  test(`${agent} takes a chore through every role to its merge`, async (context) => {
    const { git, makeProject } = await world(context, agent, [
      { shell: "echo Hello > NOTICE" },
      { say: "experiential: no\nVERDICT: PASS" },
    ]);
    const task = await makeProject();
    assert.equal(task.state, "done", task.reason);
    assert.equal(git("show main:NOTICE"), "Hello\n");
  });

  for (const [status, words] of Object.entries({
    401: "not signed in",
    404: "model cannot be used",
    429: "rate limit",
    503: "overloaded",
  })) {
    test(`${agent} tells a ${status} apart`, async (context) => {
      const { crew, record } = await world(context, agent, Number(status));
      const { reason } = await crew("qa", "--agent", agent, "--goal", "Try it", "--", "true");
      const log = record(status);
      assert.ok(reason.includes(words), `${reason}\n${log.slice(-1500)}`);
    });
  }
}

test("claude stops at the task's cost cap", async (context) => {
  const { makeProject } = await world(context, "claude", [{ shell: "true" }]);
  assert.equal((await makeProject("--cost-cap", "0.02")).park_code, "spend-exhausted");
});
