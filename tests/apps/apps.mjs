// The corpus: how each app is set up in a scratch folder, and the flags that `crew qa` is given for it.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const installed = join(import.meta.dirname, "../../target/apps");
const modules = join(installed, "node_modules");

function write(file, text) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

const shell = (script, cwd) =>
  execFileSync("sh", ["-ec", script], { cwd, encoding: "utf8", stdio: "pipe" });
const copyData = (name, folder) =>
  cpSync(join(import.meta.dirname, "data", name), folder, { recursive: true });

/** A page of ours that shows a library's stock widgets. */
function gallery(name, more = "") {
  return (folder) => {
    cpSync(join(import.meta.dirname, "galleries"), join(installed, "galleries"), {
      recursive: true,
    });
    const build = `esbuild --bundle --minify --jsx=automatic --loader:.ttf=file --loader:.eot=file --loader:.svg=file --log-level=error --outdir=${folder}`;
    shell(`${build} app=galleries/${name}.jsx ${more}; touch ${folder}/app.css`, installed);
    write(
      join(folder, "index.html"),
      `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
      <title>${name}</title><link rel="stylesheet" href="app.css"><div id="app"></div><script src="app.js"></script>`,
    );
    return ["."];
  };
}

function djangoProject(start, folder) {
  const user =
    "DJANGO_SUPERUSER_PASSWORD=$APP_PASSWORD python manage.py createsuperuser --noinput --username ada --email ada@localhost";
  shell(`${start}; python manage.py migrate; ${user}; cp db.sqlite3 clean.sqlite3`, folder);
  return [
    "/admin/",
    "--serve",
    "python manage.py runserver --noreload $PORT",
    "--ready",
    "/admin/",
    "--before",
    "cp clean.sqlite3 db.sqlite3",
  ];
}

export const BOOKING_FORMS = ["mui", "antd", "radix", "mantine", "element", "shoelace"];

export const apps = {
  django: (folder) => djangoProject("django-admin startproject shop .", folder),
  wagtail(folder) {
    const offline = "WAGTAIL_ENABLE_UPDATE_CHECK = False\\nWAGTAIL_GRAVATAR_PROVIDER_URL = None\\n";
    return djangoProject(
      `wagtail start shop .; printf '${offline}' > shop/settings/local.py`,
      folder,
    );
  },
  datasette(folder) {
    copyData("datasette", folder);
    shell(
      "python -c \"import sqlite3; sqlite3.connect('garden.db').executescript(open('garden.sql').read())\"",
      folder,
    );
    return ["--serve", "datasette garden.db --port $PORT"];
  },
  jupyter(folder) {
    mkdirSync(join(folder, "work"));
    const offline =
      "--LabApp.news_url=None --LabApp.extension_manager=readonly --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate";
    const serve = `jupyter lab work --allow-root --no-browser --ip 127.0.0.1 --port $PORT --IdentityProvider.token= ${offline}`;
    return ["/lab", "--serve", serve, "--before", 'rm -rf work/* "$HOME/.jupyter/lab"'];
  },
  streamlit(folder) {
    copyData("streamlit", folder);
    const offline =
      "--browser.gatherUsageStats false --server.address 127.0.0.1 --server.headless true";
    return ["--serve", `streamlit run rain.py --server.port $PORT ${offline}`];
  },
  "node-red"(folder) {
    copyData("node-red", folder);
    const reset = "curl -fsS -H 'Content-Type: application/json' -d @start.json $CREW_URL/flows";
    return [
      "--serve",
      "node-red --userDir . --port $PORT --no-telemetry flows.json",
      "--before",
      reset,
    ];
  },
  tiddlywiki(folder) {
    shell("tiddlywiki wiki --init server", folder);
    const forget =
      "curl -fsS -X DELETE -H 'X-Requested-With: TiddlyWiki' $CREW_URL/bags/default/tiddlers";
    const reset = `${forget}/Shopping; ${forget}/%24%3A%2FStoryList`;
    return ["--serve", "tiddlywiki wiki --listen port=$PORT", "--before", reset];
  },
  swagger(folder) {
    cpSync(join(modules, "swagger-ui-dist"), folder, { recursive: true });
    copyData("swagger", folder);
    return ["."];
  },
  "sb-admin": () => [join(modules, "startbootstrap-sb-admin-2")],
  mkdocs(folder) {
    copyData("mkdocs", folder);
    shell("mkdocs build --quiet", folder);
    return ["site"];
  },
  todomvc: () => [
    "/examples/backbone/",
    "--serve",
    `serve-artifact ${join(modules, "todomvc")} --port $PORT`,
    "--ready",
    "/learn.json",
  ],
  ...Object.fromEntries(BOOKING_FORMS.map((name) => [name, gallery(name)])),
  editors: gallery("editors", "monaco-worker=monaco-editor/editor/editor.worker.js"),
};
