import * as vscode from "vscode";

/** With `auto`, VS Code shows nothing if there is no suggestion. */
const suggestNext: vscode.Command = { title: "Suggest", command: "editor.action.triggerSuggest", arguments: [{ auto: true }] };

/**
 * Makes the completion of a key lead on to its value. The key of a map or list also
 * starts an indented line, as VS Code does not indent YAML after a colon by itself.
 */
export function leadOn(item: vscode.CompletionItem, document: vscode.TextDocument, line: string): void {
  const { insertText, range } = item;
  if (typeof insertText !== "string" || !(range instanceof vscode.Range) || !/: ?$/.test(insertText)) {
    return;
  }
  const isAloneInLine = /^[ -]*$/.test(line.slice(0, range.start.character)) && line.slice(range.end.character).trim() === "";
  if (insertText.endsWith(" ")) {
    item.command = suggestNext;
  } else if (isAloneInLine) {
    item.insertText = `${insertText}\n${" ".repeat(range.start.character + indentSize(document))}`;
    item.keepWhitespace = true;
    item.command = suggestNext;
  }
}

function indentSize(document: vscode.TextDocument): number {
  const size = vscode.window.visibleTextEditors.find((editor) => editor.document === document)?.options.indentSize;
  return typeof size === "number" ? size : 2;
}
