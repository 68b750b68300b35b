// Runs the benchmarks that are named, or all of them, and prints a Markdown table.
const all = [
  "browser",
  "eye",
  "terminal",
  "images",
  "server",
  "suite",
  "explore",
  "crew",
  "workers",
  "report",
];

console.log("| Work | Ours | Against | Ratio | Target |\n|---|---|---|---|---|");
for (const name of process.argv.length > 2 ? process.argv.slice(2) : all)
  await (await import(`./${name}.mjs`)).default();
