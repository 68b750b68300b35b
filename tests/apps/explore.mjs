// Explores each app on both viewports, starting also from its journey, and prints the counts.
// It fails on a run with no verdict, or a defect that neither labels.json nor explored.json calls real.
// Usage: node tests/apps/explore.mjs [APP...], with BUDGET and SEED. The reports stay in target/apps/explored.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { journeyOf, judge, labels, names, setUp } from "./judging.mjs";

const explored = JSON.parse(readFileSync(join(import.meta.dirname, "explored.json"), "utf8"));
const options = ["--budget", process.env.BUDGET ?? "60s", "--seed", process.env.SEED ?? "1"];
let problems = 0;

function complain(problem) {
  console.error(problem);
  problems++;
}

console.log("| App | Verdict | States | Controls tried | Actions | Real defects |");
console.log("|---|---|---|---|---|---|");
for (const name of names) {
  const { folder, flags } = setUp(name, "explored");
  const reply = judge([...flags, "--explore", ...options, "--journey", journeyOf(name)], folder);
  writeFileSync(join(folder, "../reply.json"), JSON.stringify(reply, null, 2));
  if (!["PASS", "FAIL"].includes(reply.verdict)) {
    complain(`${name}: no verdict: ${reply.error}`);
    continue;
  }
  const real = Object.keys({ ...labels[name], ...explored[name] });
  const isReal = ({ rule, message }) =>
    real.some((words) => `${rule}: ${message}`.startsWith(words));
  const defects = reply.findings.filter((finding) => finding.severity === "defect");
  for (const { rule, message, journey } of defects.filter((defect) => !isReal(defect)))
    complain(`${name}: ${rule}: ${message}\n  ${journey}`);
  const { states, tried, controls, actions } = reply.explored;
  const cells = [name, reply.verdict, states, `${tried} of ${controls}`, actions];
  console.log(`| ${cells.join(" | ")} | ${defects.filter(isReal).length} |`);
}
process.exitCode = problems > 0 ? 1 : 0;
