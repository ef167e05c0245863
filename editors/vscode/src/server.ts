import { existsSync } from "node:fs";
import { homedir } from "node:os";
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  ExecuteCommandRequest,
  type InitializeParams,
  LanguageClient,
  RevealOutputChannelOn,
} from "vscode-languageclient/node";

export type View = "manifests" | "values" | "diff";

/** The answer to valuesls.releases. */
export interface Releases {
  releases: { name: string; chart: string; uri?: string; checked: boolean }[];
  partial: boolean;
  downloadable: boolean;
}

const languages = ["yaml", "helm", "helm-values", "helm-template", "terraform", "terraform-vars", "opentofu", "opentofu-vars"];

/** Files are also matched by name, for when no extension gives them a language, or gives them another. */
const patterns = ["**/*.{tf,tofu,tfvars,tftpl,gotmpl,tpl}", "**/*values*.{json,yaml,yml}", "**/values/**/*.json", "**/templates/NOTES.txt"];

const documentSelector = [
  ...languages.map((language) => ({ scheme: "file", language })),
  ...patterns.map((pattern) => ({ scheme: "file", pattern })),
];

/** A client that has diagnostics pushed, so that those which need no render appear with the keystroke. */
class Client extends LanguageClient {
  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    delete params.capabilities.textDocument?.diagnostic;
  }
}

/** The language server's process, and its commands. */
export class Server {
  private client: Client | undefined;
  /** Starts and stops run one after another. This is the last one that was queued. */
  private lifecycle: Promise<void> = Promise.resolve();
  private readonly checked = new vscode.EventEmitter<vscode.Uri>();

  /** Fires when the server has published diagnostics for a file. */
  readonly onDidCheck = this.checked.event;

  constructor(
    private readonly extension: vscode.Uri,
    private readonly log: vscode.LogOutputChannel,
    private readonly links: { all(): Record<string, string> },
  ) {}

  restart(): Promise<void> {
    this.lifecycle = this.stop().then(() => this.start());
    return this.lifecycle;
  }

  stop(): Promise<void> {
    this.lifecycle = this.lifecycle.then(async () => {
      const client = this.client;
      this.client = undefined;
      await client?.dispose().catch((error: unknown) => {
        this.log.warn("The server did not stop cleanly:", error);
      });
    });
    return this.lifecycle;
  }

  private async start(): Promise<void> {
    const command = this.program();
    // The server starts outside the workspace, so that a relative path cannot run a program from the repository.
    const executable = { command, args: ["serve"], options: { cwd: this.extension.fsPath } };
    const client = new Client("valuesls", "valuesls", executable, {
      documentSelector,
      outputChannel: this.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationOptions: () => this.settings(),
      middleware: {
        workspace: { configuration: ({ items }) => items.map(() => this.settings()) },
        handleDiagnostics: (file, diagnostics, next) => {
          next(file, diagnostics);
          this.checked.fire(file);
        },
        // The extension has commands of its own for previews, which open beside the editor and stay current.
        provideCodeActions: async (document, range, context, token, next) =>
          (await next(document, range, context, token))?.filter((action) => !("kind" in action && action.kind?.value === "source.preview.valuesls")),
      },
    });
    try {
      await client.start();
      this.client = client;
    } catch (error) {
      this.log.error(`Could not start ${command}:`, error);
      void vscode.window.showErrorMessage(`valuesls could not start ${command}. Check the setting valuesls.path.`);
    }
  }

  private program(): string {
    const chosen = vscode.workspace.getConfiguration("valuesls").get("path", "").trim();
    if (chosen !== "") {
      return chosen.replace(/^~(?=[/\\])/, homedir);
    }
    const bundled = vscode.Uri.joinPath(this.extension, "bin", process.platform === "win32" ? "valuesls.exe" : "valuesls").fsPath;
    return existsSync(bundled) ? bundled : "valuesls";
  }

  private settings(): object {
    const settings = vscode.workspace.getConfiguration("valuesls");
    return {
      kubeVersion: settings.get("kubeVersion"),
      helmVersion: settings.get("helmVersion"),
      fixOnSave: settings.get("fixOnSave"),
      download: vscode.workspace.isTrusted && settings.get("download"),
      links: this.links.all(),
    };
  }

  async sendSettings(): Promise<void> {
    await this.client?.sendNotification(DidChangeConfigurationNotification.type, { settings: { valuesls: this.settings() } });
  }

  serves(document: vscode.TextDocument): boolean {
    return this.client !== undefined && vscode.languages.match(documentSelector, document) > 0;
  }

  releases(file: vscode.Uri): Promise<Releases> {
    return this.run("valuesls.releases", file);
  }

  async charts(file: vscode.Uri): Promise<vscode.Uri[]> {
    return (await this.run<string[]>("valuesls.charts", file)).map((chart) => vscode.Uri.parse(chart));
  }

  preview(file: vscode.Uri, view: View): Promise<string> {
    return this.run("valuesls.preview", file, { view });
  }

  download(file: vscode.Uri): Promise<number> {
    return this.run("valuesls.download", file);
  }

  private async run<Result>(command: string, file: vscode.Uri, more: object = {}): Promise<Result> {
    await this.lifecycle;
    if (!this.client) {
      throw new Error("The valuesls server is not running. Its log says why.");
    }
    return (await this.client.sendRequest(ExecuteCommandRequest.type, { command, arguments: [{ uri: file.toString(), ...more }] })) as Result;
  }
}
