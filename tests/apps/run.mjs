// Judges each app with plain `crew qa` and with its journey, on both viewports, and prints the counts.
// It fails on a run with no verdict, a step that goes wrong, or a defect that labels.json does not call real.
// Usage: node tests/apps/run.mjs [APP...]. The reports stay in target/apps/runs.
import { BOOKING_FORMS } from "./apps.mjs";
import { journeyOf, judge, labels, names, setUp } from "./judging.mjs";

const totals = { runs: 0, steps: 0, defects: 0 };
let problems = 0;

function complain(problem) {
  console.error(problem);
  problems++;
}

console.log("| App | Plain | Journey | Steps | Real defects |\n|---|---|---|---|---|");
for (const name of names) {
  const { folder, flags } = setUp(name, "runs");
  const journey = ["--journey", journeyOf(name)];
  const replies = [judge(flags, folder), judge([...flags, ...journey], folder)];

  // Each booking form has one button that we left dead.
  if (BOOKING_FORMS.includes(name)) {
    const { runs, reason } = judge([...flags, "--journey", journeyOf("dead")], folder);
    const isFound =
      reason.startsWith("dead-control") && runs.every((run) => run.verdict === "FAIL");
    if (!isFound) complain(`${name}: missed the dead button: ${reason}`);
  }

  const real = Object.keys(labels[name] ?? {});
  const found = new Set();
  for (const reply of replies) {
    if (!["PASS", "FAIL"].includes(reply.verdict)) complain(`${name}: no verdict: ${reply.error}`);
    for (const { rule, severity, message, step } of reply.findings ?? []) {
      if (severity !== "defect") continue;
      const label = real.find((words) => `${rule}: ${message}`.startsWith(words));
      if (label) found.add(label);
      else complain(`${name}: attempt ${reply.attempt}, step ${step}: ${rule}: ${message}`);
    }
  }
  for (const label of real.filter((words) => !found.has(words)))
    complain(`${name}: missed ${label}`);

  const runs = replies.flatMap((reply) => reply.runs ?? []);
  const steps = runs.reduce((sum, run) => sum + run.steps.length, 0);
  console.log(
    `| ${name} | ${replies[0].verdict} | ${replies[1].verdict} | ${steps} | ${found.size} |`,
  );
  totals.runs += runs.length;
  totals.steps += steps;
  totals.defects += found.size;
}
console.log(
  `\n${names.length} apps, ${totals.runs} runs, ${totals.steps} steps, ${totals.defects} real defects`,
);
process.exitCode = problems > 0 ? 1 : 0;
