import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { createVSIX } from "@vscode/vsce";
import { eventually, inWorkspace, Workbench } from "./workbench.mjs";

const prod = "deploy/prod.yaml";
const crlf = (...lines) => lines.map((line) => `${line}\r\n`).join("");
const onDisk = (file) => readFileSync(inWorkspace(file), "utf8");
const code = new Workbench();

const downloaded = [];
const repository = createServer((request, response) => {
  downloaded.push(request.url);
  response.end(execFileSync("tar", ["-czf", "-", "-C", inWorkspace("charts"), "web"]));
});

/** Packages an extension that gives other.yaml the language helm, as the Kubernetes extension does for charts. */
async function helmLanguage() {
  const cwd = inWorkspace(".helm-language");
  const contributes = { languages: [{ id: "helm", aliases: ["Helm Template"], filenames: ["other.yaml"] }] };
  mkdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), JSON.stringify({ name: "helm", publisher: "test", version: "1.0.0", engines: { vscode: "*" }, contributes }));
  const packagePath = join(cwd, "helm.vsix");
  await createVSIX({ cwd, packagePath, dependencies: false, allowMissingRepository: true, skipLicense: true });
  return packagePath;
}

/** A save in the first seconds, or one that runs out of time, applies no fixes. */
const savedAs = (file, text) =>
  eventually(async () => {
    await code.press("Control+s");
    assert.equal(onDisk(file), text);
  });

before(async () => {
  writeFileSync(inWorkspace(prod), crlf("# 日本語 😀", "{", '  banner: é😀, workers: "4",', "  resources: { limits: { memory: 1gi } },", "}"));
  writeFileSync(inWorkspace("deploy/common.yaml"), crlf("# é😀", "replicas: 1"));
  writeFileSync(inWorkspace("other.yaml"), 'workers: "4"\n');
  mkdirSync(inWorkspace(".vscode"));
  writeFileSync(inWorkspace(".vscode/settings.json"), "{}");
  await once(repository.listen(0, "127.0.0.1"), "listening");
  for (const name of ["asked", "unasked"]) {
    writeFileSync(inWorkspace(`${name}-values.yaml`), `# valuesls: chart=http://127.0.0.1:${repository.address().port}/${name}.tgz\nworkers: "4"\n`);
  }
  await code.start(prod, {
    settings: { "editor.codeActionsOnSave": { "source.fixAll": "explicit" } },
    machineSettings: { "valuesls.download": true },
    extensions: [await helmLanguage()],
    restricted: true,
  });
});

after(async () => {
  await code.stop();
  repository.close();
});

test("the bundled server reports errors, and the status bar names the chart", async () => {
  await code.errors(prod, 2);
  await code.see(".statusbar-item", "web 1.0.0");
});

test("hover", async () => {
  await code.goTo(3, 19);
  await code.hover("Processes in each pod.");
});

test("a quick fix, then the safe fixes on save", async () => {
  await code.goTo(4, 35);
  await code.offerFix("1Gi");
  await code.press("Enter");
  await code.errors(prod, 1);
  await savedAs(prod, crlf("# 日本語 😀", "{", "  banner: é😀, workers: 4,", "  resources: { limits: { memory: 1Gi } },", "}"));
  await code.errors(prod, 0);
});

test("inlay hints, and completion of a key and its value", async () => {
  await code.open("deploy/common.yaml");
  await code.see(".view-line", /same\sas\sthe\sdefault/);
  await code.goTo(3, 1);
  await code.page.keyboard.type("logL");
  await code.see(".suggest-widget .monaco-list-row.focused", "logLevel");
  await code.press("Enter");
  await code.page.keyboard.type("de");
  await code.see(".suggest-widget .monaco-list-row.focused", "debug");
  await code.press("Enter");
  await savedAs("deploy/common.yaml", `${crlf("# é😀", "replicas: 1")}logLevel: debug`);
});

test("a preview opens beside the editor and follows it", async () => {
  await code.command("valuesls: Show What the Unsaved Edits Change");
  await code.see(".view-line", /change\sno\smanifest/);
  await code.goTo(3, 16);
  await code.page.keyboard.insertText("\npodAnnotations: { team: shop }");
  await code.see(".view-line", /\+\s+team:\sshop/);
  await code.command("File: Revert File");
});

test("a file in the language helm gets a chosen chart, also after a restart", async () => {
  await code.open("other.yaml");
  await code.see(".statusbar-item", "Helm Template");
  await code.command("valuesls: Choose the Chart of This File");
  await code.page.locator(".quick-input-list .monaco-list-row", { hasText: /charts\/web(?!\/)/ }).click();
  await code.errors("other.yaml", 1);
  await code.command("valuesls: Restart Server");
  await code.goTo(1, 2);
  await code.hover("Processes in each pod.");
});

test("in Restricted Mode, only the action downloads a chart", async () => {
  await code.open("asked-values.yaml");
  await code.goTo(1, 25);
  await code.offerFix("Download chart");
  assert.deepEqual(downloaded, []);
  await code.press("Enter");
  await code.errors("/asked-values.yaml", 1);
  assert.deepEqual(downloaded, ["/asked.tgz"]);
});

test("a trusted workspace gets downloads and fixOnSave, but still cannot name the server", async () => {
  const settings = { "valuesls.path": "missing", "valuesls.fixOnSave": true, "editor.codeActionsOnSave": { "source.fixAll": "never" } };
  writeFileSync(inWorkspace(".vscode/settings.json"), JSON.stringify(settings));
  await code.command("Workspaces: Manage Workspace Trust");
  await code.page.locator(".workspace-trust-editor .monaco-button", { hasText: /^Trust$/ }).click();
  await code.page.locator(".statusbar-item", { hasText: "Restricted Mode" }).waitFor({ state: "detached" });
  await code.open("unasked-values.yaml");
  await code.errors("unasked-values.yaml", 1);
  await eventually(async () => {
    await code.press("Control+s");
    assert.match(onDisk("unasked-values.yaml"), /workers: 4/);
  });
});
