import * as vscode from "vscode";
import { withoutIcons } from "./releases";
import type { Releases, Server } from "./server";

const none: Releases = { releases: [], partial: false, downloadable: false, unlinked: false };
const maxDescribed = 10;

/** The status bar item that names the chart of the file being edited. */
export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("valuesls.chart", vscode.StatusBarAlignment.Right, 100);
  private readonly subscriptions: { dispose(): unknown }[];
  private lastRequest = 0;

  constructor(private readonly server: Server) {
    this.item.name = "Helm chart";
    this.subscriptions = [
      this.item,
      vscode.window.onDidChangeActiveTextEditor(() => {
        this.show(none);
        void this.update();
      }),
      server.onDidChangeState(() => {
        this.show(none);
        void this.update();
      }),
      server.onDidCheck((file) => {
        if (file.toString() === vscode.window.activeTextEditor?.document.uri.toString()) {
          void this.update();
        }
      }),
    ];
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private async update(): Promise<void> {
    const request = ++this.lastRequest;
    const document = vscode.window.activeTextEditor?.document;
    if (!document || !this.server.serves(document)) {
      return;
    }
    if (this.server.stopped) {
      this.display("$(error) valuesls stopped", "Nothing is checked. Click to restart the server.", "valuesls.restart");
    } else {
      // The request fails if the user keeps typing. The next check then updates the item.
      const answer = await this.server.releases(document.uri).catch(() => undefined);
      if (answer && request === this.lastRequest) {
        this.show(answer);
      }
    }
  }

  private show({ releases, partial, downloadable, unlinked }: Releases): void {
    void vscode.commands.executeCommand("setContext", "valuesls.hasChart", releases.some((release) => release.checked));
    void vscode.commands.executeCommand("setContext", "valuesls.downloadable", downloadable);
    const [first, ...more] = new Set(releases.map((release) => release.chart || "No chart"));
    if (unlinked) {
      this.display("$(package) Choose Helm chart", "If this file holds Helm values, click to check it against their chart.", "valuesls.chooseChart");
      return;
    }
    if (first === undefined) {
      this.item.hide();
      return;
    }
    const icon = partial || releases.some((release) => !release.checked) ? "$(warning)" : "$(package)";
    const text = `${icon} ${withoutIcons(first)}${more.length > 0 ? ` +${String(more.length)}` : ""}`;
    const tooltip = [
      ...releases.slice(0, maxDescribed).map(describe),
      ...(releases.length > maxDescribed ? [`And ${String(releases.length - maxDescribed)} more.`] : []),
      ...(partial ? ["Not everything could be checked: see Problems."] : []),
      "Click to choose the chart.",
    ].join("\n");
    this.display(text, tooltip, "valuesls.chooseChart");
  }

  private display(text: string, tooltip: string, command: string): void {
    this.item.text = text;
    this.item.tooltip = tooltip;
    this.item.command = command;
    this.item.backgroundColor = this.server.stopped ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    this.item.show();
  }
}

function describe({ name, chart, uri, checked }: Releases["releases"][number]): string {
  if (chart === "") {
    return "This file is not linked to a chart.";
  }
  const where = uri === undefined ? "" : ` in ${vscode.workspace.asRelativePath(vscode.Uri.parse(uri))}`;
  return `${checked ? "Checked" : "Not checked"} against ${chart}${where}${name === "" ? "" : `, as release ${name}`}.`;
}
