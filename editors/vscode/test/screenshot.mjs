// Takes the README's picture of testdata/demo: make -C editors screenshot
import { writeFileSync } from "node:fs";
import { eventually, inWorkspace, Workbench } from "./workbench.mjs";

const file = "values-prod.yaml";
const settings = {
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.activityBar.location": "hidden",
  "window.commandCenter": false,
  "workbench.layoutControl.enabled": false,
  "breadcrumbs.enabled": false,
  "editor.hover.above": false,
};

const releases = ["eu", "us"].map((name) => ({ name, chart: ".", values: [file] }));
writeFileSync(inWorkspace(".valuesls.yaml"), JSON.stringify({ releases }));

const code = new Workbench();
try {
  await code.start(file, { settings, screen: { viewport: { width: 1100, height: 750 }, deviceScaleFactor: 1.5 } });
  await code.errors(file, 3);
  await code.see(".statusbar-item", "demo");
  await code.see(".codelens-decoration", /2\sreleases/);
  await code.command("View: Close Primary Side Bar");
  await code.press("Control+Shift+M");
  await code.see(".markers-panel .monaco-list-row", "valuesls");
  await code.goTo(8, 10);
  await eventually(async () => {
    await code.hover(/Lands in/);
    await code.see(".monaco-hover", "Quick Fix...", 3000);
  });
  await code.page.screenshot({ path: process.argv[2] });
} finally {
  await code.stop();
}
