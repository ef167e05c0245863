import { posix } from "node:path";
import * as vscode from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient/node";
import type { Server, View } from "./server";

const scheme = "valuesls-preview";

const views: Record<View, { suffix: string; empty: string }> = {
  manifests: { suffix: ".manifests.yaml", empty: "The chart renders nothing with these values." },
  values: { suffix: ".final.yaml", empty: "There are no values." },
  diff: { suffix: ".diff", empty: "The unsaved edits change no manifest." },
};

function previewOf(file: vscode.Uri, view: View): vscode.Uri {
  return vscode.Uri.from({ scheme, path: `/${posix.parse(file.path).name}${views[view].suffix}`, query: file.toString(), fragment: view });
}

/** Read-only documents beside the editor, which follow the file that they show. */
export class Previews implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly subscriptions: { dispose(): unknown }[];
  readonly onDidChange = this.changed.event;

  constructor(private readonly server: Server) {
    this.subscriptions = [
      this.changed,
      vscode.workspace.registerTextDocumentContentProvider(scheme, this),
      server.onDidCheck((file) => {
        this.refreshVisible((preview) => preview.query === file.toString());
      }),
      vscode.window.onDidChangeVisibleTextEditors(() => {
        this.refreshVisible(() => true);
      }),
    ];
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  async show(file: vscode.Uri, view: View): Promise<void> {
    await vscode.window.showTextDocument(previewOf(file, view), { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
  }

  async provideTextDocumentContent(preview: vscode.Uri): Promise<string> {
    const view = preview.fragment as View;
    try {
      return (await this.server.preview(vscode.Uri.parse(preview.query), view)) || comment(views[view].empty);
    } catch (error) {
      if (error instanceof ResponseError && error.code === LSPErrorCodes.ContentModified) {
        return this.provideTextDocumentContent(preview);
      }
      return comment(`There is no preview: ${error instanceof Error ? error.message : String(error)}`);
    }
  }

  private refreshVisible(wanted: (preview: vscode.Uri) => boolean): void {
    for (const { document } of vscode.window.visibleTextEditors) {
      if (document.uri.scheme === scheme && wanted(document.uri)) {
        this.changed.fire(document.uri);
      }
    }
  }
}

function comment(text: string): string {
  return `${text.replace(/^/gm, "# ")}\n`;
}
