// Bundles GraphiQL into ../dist, gzipped, with the licences of every package that went in.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { build } from "esbuild";

const dist = "../dist";

// GraphiQL's stylesheet is mostly two typefaces, which come without their licences. The system's own will do.
const dropTypefaces = {
  name: "drop-typefaces",
  setup: (bundler) =>
    bundler.onLoad({ filter: /graphiql.dist.style\.css$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(/@font-face\s*{[^}]*(Roboto|Fira Code)[^}]*}/g, ""),
      loader: "css",
    })),
};

const { outputFiles, metafile } = await build({
  entryPoints: {
    main: "main.js",
    "editor.worker": "monaco-editor/editor/editor.worker.js",
    "json.worker": "monaco-editor/languages/features/json/json.worker.js",
    "graphql.worker": "monaco-graphql/esm/graphql.worker.js",
  },
  bundle: true,
  minify: true,
  loader: { ".ttf": "dataurl" },
  define: { "process.env.NODE_ENV": '"production"' },
  plugins: [dropTypefaces],
  outdir: dist,
  metafile: true,
  write: false,
});

function notice(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json")));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|notice|thirdpartynotices)/i.test(file))
    .sort()
    .map((file) => readFileSync(join(folder, file), "utf8").replaceAll("\r\n", "\n").trim());
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}

const packages = new Set(
  Object.keys(metafile.inputs).flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []),
);

mkdirSync(dist, { recursive: true });
writeFileSync(
  join(dist, "LICENSES.txt"),
  `${[...packages]
    .sort()
    .map(notice)
    .join(`\n\n${"-".repeat(80)}\n\n`)}\n`,
);
for (const { path, contents } of outputFiles) {
  // Versions of zlib compress differently, so leave a file alone while its content is the same.
  const file = join(dist, `${basename(path)}.gz`);
  if (!existsSync(file) || !gunzipSync(readFileSync(file)).equals(contents)) {
    writeFileSync(file, gzipSync(contents, { level: 9 }));
  }
}
