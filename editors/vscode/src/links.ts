import { posix } from "node:path";
import * as vscode from "vscode";
import type { Server } from "./server";

/** The charts that the user has chosen for files. VS Code keeps them, outside the repository. */
export class Links {
  constructor(private readonly state: vscode.Memento) {}

  all(): Record<string, string> {
    return this.state.get("links", {});
  }

  /** Links a file to a chart, or without one, forgets the choice. */
  async set(file: vscode.Uri, chart: string | undefined): Promise<void> {
    const others = Object.entries(this.all()).filter(([linked]) => linked !== file.toString());
    await this.state.update("links", Object.fromEntries(chart === undefined ? others : [...others, [file.toString(), chart]]));
  }

  /** Keeps the links of files and charts that were renamed, by themselves or with their folder. */
  async move(moves: vscode.FileRenameEvent["files"]): Promise<void> {
    const moved = (uri: string) => {
      const move = moves.find(({ oldUri }) => `${uri}/`.startsWith(`${oldUri.toString()}/`));
      return move ? move.newUri.toString() + uri.slice(move.oldUri.toString().length) : uri;
    };
    await this.state.update("links", Object.fromEntries(Object.entries(this.all()).map(([file, chart]) => [moved(file), moved(chart)])));
  }
}

interface Choice extends vscode.QuickPickItem {
  /** Resolves to the chart, to null for automatic detection, or to undefined if the user cancels. */
  pick(): Thenable<string | null | undefined>;
}

export async function chooseChart(server: Server, links: Links, file: vscode.Uri): Promise<void> {
  const choices: Choice[] = (await server.charts(file)).map((chart) => ({
    label: `$(package) ${posix.basename(chart.path)}`,
    description: vscode.workspace.asRelativePath(chart),
    pick: () => Promise.resolve(chart.toString()),
  }));
  choices.push({ label: "$(folder-opened) Another folder…", pick: pickFolder }, { label: "$(cloud) A remote chart…", pick: pickRemote });
  if (file.toString() in links.all()) {
    choices.unshift({ label: "$(discard) Detect the chart automatically", pick: () => Promise.resolve(null) });
  }
  const choice = await vscode.window.showQuickPick(choices, {
    placeHolder: `Which chart is ${posix.basename(file.path)} for?`,
    matchOnDescription: true,
  });
  const chart = await choice?.pick();
  if (chart !== undefined) {
    await links.set(file, chart ?? undefined);
    await server.sendSettings();
    await vscode.commands.executeCommand("workbench.action.focusActiveEditorGroup"); // A click has left the focus in the status bar.
  }
}

async function pickFolder(): Promise<string | undefined> {
  const picked = await vscode.window.showOpenDialog({ canSelectFiles: false, canSelectFolders: true, title: "The folder that holds Chart.yaml" });
  return picked?.[0]?.toString();
}

async function pickRemote(): Promise<string | undefined> {
  const typed = await vscode.window.showInputBox({ prompt: "repo/name, a URL or oci://…, optionally followed by @version" });
  return typed?.trim() ? typed.trim() : undefined;
}
