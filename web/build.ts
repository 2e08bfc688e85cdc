// Writes dist/. The worker, the module and the example all go into page.js: a page that is opened from a
// file can load none of them, and this one may make no request.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { type BuildOptions, build } from "esbuild";

const read = (path: string): string => readFileSync(path, "utf8");

/** Each preset is described by the first sentence of its opening comment. */
function presets(): typeof PRESETS {
  const files = readdirSync("../presets").filter((file) => file.endsWith(".yaml"));
  return files.sort().map((file) => {
    const comment = /^(#.*\n)+/.exec(read(`../presets/${file}`))?.[0];
    const description = comment?.replace(/[#\s]+/g, " ").match(/\S.*?\.(?= |$)/)?.[0];
    if (!description) throw new Error(`presets/${file} must open with a sentence in a comment`);
    return { name: basename(file, ".yaml"), description };
  });
}

/** The example's comment names the day on which one of its CAs is near its end. */
function example(): typeof EXAMPLE {
  const text = read("../examples/cluster.yaml");
  const day = /--at (\d{4}-\d\d-\d\d)/.exec(text)?.[1];
  if (!day) throw new Error("examples/cluster.yaml must name a day, as in --at 2060-01-01");
  return { text, day };
}

function licenses(): string {
  const libraries = Object.keys(JSON.parse(read("package.json")).dependencies);
  return libraries.map((name) => `${name}\n\n${read(`node_modules/${name}/LICENSE`)}`).join("\n\n");
}

const common: BuildOptions = { bundle: true, minify: true, target: "es2022", logLevel: "warning" };
const worker = await build({ ...common, entryPoints: ["page/core/worker.ts"], write: false });

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");
await build({
  ...common,
  entryPoints: { page: "page/main.tsx" },
  outdir: "dist",
  // By its own path, TypeScript would take the module for its exports and not for its bytes.
  alias: { "core.wasm": "./generated/core_bg.wasm" },
  loader: { ".wasm": "binary" },
  define: {
    WORKER_SOURCE: JSON.stringify(worker.outputFiles[0]?.text),
    PRESETS: JSON.stringify(presets()),
    EXAMPLE: JSON.stringify(example()),
  },
});
copyFileSync("index.html", "dist/index.html");
writeFileSync("dist/LICENSES.txt", licenses());
