import { posix } from "node:path";
import * as vscode from "vscode";
import type { Server } from "./server";

/** Lets the user pick the release that a file follows, from a list that can be searched. */
export async function chooseRelease(server: Server, file: vscode.Uri): Promise<void> {
  const readers = await server.readers(file);
  const name = posix.basename(file.path);
  if (readers.length < 2) {
    void vscode.window.showInformationMessage(readers.length === 0 ? `No release reads ${name}.` : `Only one release reads ${name}.`);
    return;
  }
  const mark = (chosen: boolean) => (chosen ? "$(check)" : "$(blank)");
  const choices = [
    { id: "", label: `${mark(!readers.some((reader) => reader.chosen))} All releases` },
    ...readers.map(({ id, name, chart, declared, chosen }) => ({
      id,
      label: `${mark(chosen)} ${withoutIcons(name)}`,
      description: withoutIcons(declared === undefined ? chart : `${chart}, in ${vscode.workspace.asRelativePath(vscode.Uri.parse(declared))}`),
    })),
  ];
  const choice = await vscode.window.showQuickPick(choices, {
    placeHolder: "Which release should hover, completion, hints and previews follow?",
    matchOnDescription: true,
  });
  if (choice) {
    await server.follow(file, choice.id);
  }
}

/** Keeps VS Code from showing $(name) in a user's text as an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}
