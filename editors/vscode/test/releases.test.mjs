// A workspace of two folders. One has a chart with a subchart, helpers and a Secret, and the other a file that nothing links.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { eventually, inWorkspace, Workbench } from "./workbench.mjs";

const common = "envs/common.yaml";
const unlinked = "../other/envs/staging.yaml";
const onDisk = (file) => readFileSync(inWorkspace(file), "utf8");
const code = new Workbench();

async function revert() {
  await code.command("File: Revert File");
  await code.page.locator(".tab.dirty").waitFor({ state: "detached" });
}

const closePreviews = () => code.command("View: Close Editors in Other Groups");
const suggested = (label) => code.see(".suggest-widget .monaco-list-row.focused", label);

before(async () => {
  mkdirSync(inWorkspace("../other/envs"), { recursive: true });
  writeFileSync(inWorkspace(unlinked), 'replicas: "2"\n');
  await code.start(common, { moreFolders: [inWorkspace("../other")], screen: { viewport: { width: 1400, height: 1000 } } });
});

after(() => code.stop());

test("the code lens picks the release that the preview follows, and a Secret stays hidden", async () => {
  await code.see(".statusbar-item", "store 1.0.0");
  await code.command("valuesls: Show Final Values");
  await code.see(".view-line", /Release\seast/);
  await code.page.locator(".codelens-decoration a", { hasText: /3\sreleases/ }).click();
  await code.page.locator(".quick-input-list .monaco-list-row", { hasText: "west" }).click();
  await code.see(".codelens-decoration", /Following\swest/);
  await code.page.locator(".view-line", { hasText: /Release\seast/ }).waitFor({ state: "detached" });
  await code.see(".view-line", /Release\swest/);

  await code.command("valuesls: Show What the Unsaved Edits Change");
  await code.goTo(3, 30);
  await code.page.keyboard.insertText("2");
  await code.see(".view-line", /password:\s\(hidden\sand\schanged\)/);
  assert.doesNotMatch(await code.editor("common.diff").innerText(), /s3cr3t/);
  await revert();
  await closePreviews();
});

test("completion puts first the key that other files set, and leads from a map to its keys", async () => {
  await code.goTo(6, 1);
  await code.page.keyboard.type("re");
  await suggested("replicas");
  await code.press("Backspace", "Backspace");
  await code.page.keyboard.type("sidec");
  await suggested("sidecar");
  await code.press("Enter");
  await code.see(".suggest-widget .monaco-list-row", "repository");
  await revert();
  await code.errors(common, 0);
});

test("an edit that breaks the upgrade is marked", async () => {
  await code.goTo(1, 10);
  await code.press("Delete", "1");
  await code.errors(common, 1);
  await code.hover("refused-update");
  await revert();
});

test("a file of a packed chart cannot be typed in", async () => {
  const refusesTyping = async (name) => {
    await code.editor(name).waitFor();
    await eventually(async () => {
      await code.page.keyboard.type("x");
      await code.see(".monaco-editor-overlaymessage", /read-only/, 3000);
    });
    assert.equal(await code.page.locator(".tab.dirty").count(), 0);
    await code.page.locator(".tab.active .codicon-close").click();
  };
  await code.goTo(5, 14);
  await code.press("F12");
  await refusesTyping("database/values.yaml");
  await code.goTo(5, 14);
  await eventually(async () => {
    await code.hover("the chart's default");
    await code.page.locator(".monaco-hover a", { hasText: "configmap.yaml" }).first().click({ timeout: 3000 });
  });
  await refusesTyping("configmap.yaml");
});

test("hover, completion and rename in a template", async () => {
  await code.open("store/templates/_helpers.tpl");
  await code.goTo(5, 36);
  await code.hover("The version of the image.");
  await code.open("store/templates/NOTES.txt");
  await code.goTo(2, 1);
  await code.page.keyboard.type("{{ .Values.auth.pa");
  await suggested("password");
  await revert();
  await code.goTo(1, 28);
  await code.press("F2");
  await code.page.locator(".rename-box input").fill("login");
  await code.press("Enter");
  await eventually(() => onDisk("helmfile.yaml").includes("auth.login") && onDisk("store/values.yaml").includes("login: admin"));
});

test("a preview of the values in a Terraform file", async () => {
  await code.open("main.tf");
  await code.command("valuesls: Show Rendered Manifests");
  await code.see(".view-line", /region:\s"south"/);
  await closePreviews();
});

test("an unlinked file gets a chart of another folder, and keeps it when its folder is renamed", async () => {
  await code.open(unlinked);
  await code.page.locator(".statusbar-item", { hasText: "Choose Helm chart" }).click();
  await code.page.locator(".quick-input-list .monaco-list-row", { hasText: "store" }).first().click();
  await code.errors("staging.yaml", 1);
  await code.page.locator(".explorer-folders-view .monaco-list-row", { hasText: /^envs$/ }).last().click();
  await code.press("F2");
  await code.page.locator(".explorer-folders-view input").fill("stages");
  await code.press("Enter");
  await code.errors("stages/staging.yaml", 1);
});

test("the status bar offers to restart a server that has stopped", async () => {
  const stopped = code.page.locator(".statusbar-item", { hasText: "valuesls stopped" });
  for (let crashes = 0; crashes < 5; crashes++) {
    await code.see(".statusbar-item", "store 1.0.0");
    await code.killServer();
  }
  await code.see(".notification-toast", "crashed 5 times");
  await stopped.click();
  await code.see(".statusbar-item", "store 1.0.0");
  await code.errors("stages/staging.yaml", 1);
});
