// Packages the extension with a server inside: node scripts/package.mjs TARGET SERVER OUTPUT
import { chmodSync, cpSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const [target, server, output] = process.argv.slice(2);
if (!target || !server || !output) {
  throw new Error("usage: package.mjs TARGET SERVER OUTPUT, where TARGET is a VS Code platform such as linux-x64");
}

const source = join(import.meta.dirname, "..");
const stage = mkdtempSync(join(tmpdir(), "valuesls-vsix-"));
try {
  for (const name of ["package.json", "README.md", "schemas"]) {
    cpSync(join(source, name), join(stage, name), { recursive: true });
  }
  cpSync(join(source, "../../LICENSE"), join(stage, "LICENSE"));
  const bundled = join(stage, "bin", target.startsWith("win32") ? "valuesls.exe" : "valuesls");
  cpSync(server, bundled, { dereference: true });
  chmodSync(bundled, 0o755);
  await build({
    entryPoints: [join(source, "src/extension.ts")],
    outfile: join(stage, "dist/extension.js"),
    bundle: true,
    minify: true,
    platform: "node",
    target: "node20",
    external: ["vscode"],
  });
  mkdirSync(dirname(output), { recursive: true });
  await createVSIX({ allowMissingRepository: true, cwd: stage, target, packagePath: resolve(output), dependencies: false });
} finally {
  rmSync(stage, { recursive: true, force: true });
}
