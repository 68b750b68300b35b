// Real pages from npm, rewritten to load nothing from beyond this machine.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { peers, serve } from "./harness.mjs";

const modules = join(peers, "node_modules");
const ONLY_HERE = `<meta http-equiv="Content-Security-Policy" content="default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:">`;

/** @param {string} themes */
const pagesOf = (themes) =>
  themes.split(" ").flatMap((theme) => {
    const folder =
      theme === "sb-admin-2" ? "startbootstrap-sb-admin-2" : `startbootstrap-${theme}/dist`;
    return readdirSync(join(modules, folder))
      .filter((name) => /^[^.]+\.html$/.test(name))
      .map((name) => `${folder}/${name}`);
  });

/** The rules were tuned on these. */
export const tuning = () => [
  ...pagesOf("sb-admin-2 sb-admin agency freelancer creative clean-blog grayscale resume"),
  ...["vanillajs", "backbone", "angularjs"].map((name) => `todomvc/examples/${name}/index.html`),
  "swagger-ui-dist/index.html",
  "reveal.js/demo.html",
];

/** They were not tuned on these. */
export const heldOut = () =>
  pagesOf(
    "blog-home blog-post business-casual business-frontpage heroic-features landing-page modern-business new-age " +
      "one-page-wonder personal shop-homepage shop-item simple-sidebar small-business stylish-portfolio",
  );

/**
 * @param {string} width
 * @param {string} height
 */
const placeholder = (width, height) =>
  `data:image/svg+xml,${encodeURIComponent(`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}"><rect width="100%" height="100%" fill="#adb5bd"/></svg>`)}`;

/** @param {string} html */
function localised(html) {
  return html
    .replace(/<link[^>]*rel="(preconnect|dns-prefetch)"[^>]*>/g, "")
    .replace(/https:\/\/cdn\.jsdelivr\.net\/npm\/(bootstrap(-icons)?)@[\d.]+/g, "/$1")
    .replace(
      /https:\/\/use\.fontawesome\.com\/releases\/v[\d.]+/g,
      "/@fortawesome/fontawesome-free",
    )
    .replace(
      /https:\/\/cdnjs\.cloudflare\.com\/ajax\/libs\/simple-line-icons\/[^"]*/g,
      "/simple-line-icons/css/simple-line-icons.css",
    )
    .replace(
      /https:\/\/(?:dummyimage\.com|source\.unsplash\.com\/[\w-]+)\/(\d+)x(\d+)[^"']*/g,
      (_, width, height) => placeholder(width, height),
    )
    .replace(/(<img[^>]*src=")https:[^"]*/g, `$1${placeholder("300", "100")}`)
    .replace("./swagger-initializer.js", "./local-initializer.js")
    .replace(/<head[^>]*>/, `$&${ONLY_HERE}`);
}

function writeSwaggerSpec() {
  const operation = (/** @type {string} */ summary) => ({
    summary,
    tags: ["trips"],
    responses: { 200: { description: "Done" } },
  });
  const paths = {
    "/trips": { get: operation("List the trips"), post: operation("Plan a trip") },
    "/trips/{id}": { delete: operation("Drop a trip") },
  };
  const spec = {
    openapi: "3.0.0",
    info: { title: "Wayfarer", version: "1.0", description: "The places you mean to go." },
    paths,
  };
  const initializer = readFileSync(join(modules, "swagger-ui-dist/swagger-initializer.js"), "utf8");
  writeFileSync(
    join(modules, "swagger-ui-dist/local-initializer.js"),
    initializer.replace(/url: ".*"/, `validatorUrl: null, spec: ${JSON.stringify(spec)}`),
  );
}

/** Serves them all, and returns the function that gives a page's URL. */
export async function servePages() {
  writeSwaggerSpec();
  const { origin } = await serve(modules);
  return (/** @type {string} */ page) => {
    const local = page.replace(/\.html$/, ".local.html");
    writeFileSync(join(modules, local), localised(readFileSync(join(modules, page), "utf8")));
    return `${origin}/${local}`;
  };
}
