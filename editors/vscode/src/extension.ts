import * as vscode from "vscode";
import { chooseChart, Links } from "./links";
import { Previews } from "./previews";
import { chooseRelease } from "./releases";
import { Server } from "./server";
import { Status } from "./status";

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("valuesls", { log: true });
  const links = new Links(context.workspaceState);
  const server = new Server(context.extensionUri, log, links);
  const previews = new Previews(server);
  running = server;

  context.subscriptions.push(
    log,
    previews,
    new Status(server),
    onFile("valuesls.showManifests", (file) => previews.show(file, "manifests")),
    onFile("valuesls.showValues", (file) => previews.show(file, "values")),
    onFile("valuesls.showDiff", (file) => previews.show(file, "diff")),
    onFile("valuesls.chooseChart", (file) => chooseChart(server, links, file)),
    onFile("valuesls.chooseRelease", (file) => chooseRelease(server, file)),
    onFile("valuesls.downloadChart", (file) => server.download(file)),
    vscode.commands.registerCommand("valuesls.restart", () => server.restart()),
    vscode.commands.registerCommand("valuesls.showLog", () => {
      log.show();
    }),
    vscode.workspace.onDidRenameFiles(async ({ files }) => {
      await links.move(files);
      await server.sendSettings();
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("valuesls.path") || change.affectsConfiguration("valuesls.download")) {
        await server.restart();
      } else if (change.affectsConfiguration("valuesls")) {
        await server.sendSettings();
      }
    }),
  );
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/** Registers a command on the file that a menu names, or else the one being edited. */
function onFile(command: string, run: (file: vscode.Uri) => Promise<unknown>): vscode.Disposable {
  return vscode.commands.registerCommand(command, async (named: unknown) => {
    const file = named instanceof vscode.Uri ? named : vscode.window.activeTextEditor?.document.uri;
    if (file?.scheme === "file") {
      await run(file);
    } else {
      void vscode.window.showInformationMessage("Open a values file that is saved on disk first.");
    }
  });
}
