// Builds each app that has a main.jsx or main.js into target/explore/built/<name>/, as main.js and
// style.css. The packages are those of package.json, installed in target/explore.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

const apps = join(import.meta.dirname, "apps");
const target = join(import.meta.dirname, "../../target/explore");
const modules = join(target, "node_modules");

if (!existsSync(modules)) {
  console.error(`Copy tests/explore/package.json to ${target}, and run there:`);
  console.error("  npm install --ignore-scripts --no-audit --no-fund");
  process.exit(2);
}
const esbuild = createRequire(join(target, "package.json"))("esbuild");

for (const name of readdirSync(apps)) {
  const folder = join(apps, name);
  const entry = ["main.jsx", "main.js"].map((file) => join(folder, file)).find(existsSync);
  if (!entry) continue;
  const out = join(target, "built", name);
  await esbuild.build({
    entryPoints: [entry],
    outfile: join(out, "main.js"),
    bundle: true,
    minify: true,
    format: "esm",
    jsx: "automatic",
    nodePaths: [modules],
    alias: { vue: "vue/dist/vue.esm-bundler.js" }, // the build that compiles templates
    define: {
      "process.env.NODE_ENV": '"production"',
      __VUE_OPTIONS_API__: "true",
      __VUE_PROD_DEVTOOLS__: "false",
      __VUE_PROD_HYDRATION_MISMATCH_DETAILS__: "false",
    },
    logLevel: "warning",
  });

  const input = join(folder, "style.css");
  const output = join(out, "style.css");
  if (!existsSync(input)) continue;
  if (readFileSync(input, "utf8").includes('@import "tailwindcss"')) {
    const cli = join(modules, "@tailwindcss/cli/dist/index.mjs");
    execFileSync(process.execPath, [cli, "--input", input, "--output", output, "--minify"], {
      env: { ...process.env, NODE_PATH: modules },
      stdio: "pipe",
    });
  } else {
    await esbuild.build({ entryPoints: [input], outfile: output, minify: true });
  }
}
