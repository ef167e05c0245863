import { existsSync } from "node:fs";
import { homedir } from "node:os";
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  ErrorAction,
  type ErrorHandler,
  ExecuteCommandRequest,
  type InitializeParams,
  LanguageClient,
  RevealOutputChannelOn,
  State,
} from "vscode-languageclient/node";
import { leadOn } from "./completion";

export type View = "manifests" | "values" | "diff";

/** The answer to valuesls.releases. */
export interface Releases {
  releases: { name: string; chart: string; uri?: string; checked: boolean }[];
  partial: boolean;
  downloadable: boolean;
  unlinked: boolean;
}

/** An item of the answer to valuesls.readers. */
interface Reader {
  id: string;
  name: string;
  chart: string;
  declared?: string;
  chosen: boolean;
}

/** The kinds of action for which the extension has commands of its own. */
const replacedActions = ["source.preview.valuesls", "source.choose.valuesls"];

const languages = ["yaml", "helm", "helm-values", "helm-template", "gotmpl", "terraform", "terraform-vars", "opentofu", "opentofu-vars"];

/** Files are also matched by name, for when no extension gives them a language, or gives them another. */
const patterns = ["**/*.{tf,tofu,tfvars,tftpl,gotmpl,tpl}", "**/*values*.{json,yaml,yml}", "**/values/**/*.json", "**/templates/**/*.{txt,yaml,yml,json}"];

const documentSelector = [
  ...languages.map((language) => ({ scheme: "file", language })),
  ...patterns.map((pattern) => ({ scheme: "file", pattern })),
];

/** The codes of a write to a process that has ended. */
const endedProcessCodes = ["EPIPE", "ECONNRESET", "EOF", "ERR_STREAM_DESTROYED", "ERR_STREAM_WRITE_AFTER_END"];

class Client extends LanguageClient {
  /** Restarts a server that ends during a write as it does any other. By default, the failed write stops the client for good. */
  override createDefaultErrorHandler(maxRestartCount?: number): ErrorHandler {
    const usual = super.createDefaultErrorHandler(maxRestartCount);
    return {
      error: (error: NodeJS.ErrnoException, message, count) =>
        endedProcessCodes.includes(error.code ?? "") ? { action: ErrorAction.Continue, handled: true } : usual.error(error, message, count),
      closed: () => usual.closed(),
    };
  }

  /** Has diagnostics pushed, so that those which need no render appear with the keystroke. */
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
  private readonly stateChanged = new vscode.EventEmitter<void>();

  /** Fires when the server has published diagnostics for a file, or the file follows another release. */
  readonly onDidCheck = this.checked.event;
  /** Whether the server has ended or failed to start. */
  stopped = false;
  /** Fires when `stopped` is set. */
  readonly onDidChangeState = this.stateChanged.event;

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
        provideCompletionItem: async (document, position, context, token, next) => {
          const line = document.lineAt(position).text; // The user may type on while the server answers.
          const list = await next(document, position, context, token);
          for (const item of list instanceof vscode.CompletionList ? list.items : []) {
            leadOn(item, document, line);
          }
          return list;
        },
        // The status bar offers the choice of a chart, and takes no room in files that have nothing to do with Helm.
        provideCodeLenses: async (document, token, next) =>
          (await next(document, token))?.flatMap(({ range, command }) =>
            command?.command === "valuesls.follow"
              ? [new vscode.CodeLens(range, { title: command.title, command: "valuesls.chooseRelease", arguments: [document.uri] })]
              : [],
          ),
        provideCodeActions: async (document, range, context, token, next) =>
          (await next(document, range, context, token))?.filter((action) => !("kind" in action && replacedActions.includes(action.kind?.value ?? ""))),
      },
    });
    // The client starts a server again after a crash, unless that happens five times in three minutes.
    client.onDidChangeState(({ newState }) => {
      if (this.client === client) {
        this.setStopped(newState !== State.Running);
      }
    });
    try {
      await client.start();
      this.client = client;
      this.setStopped(false);
    } catch (error) {
      this.setStopped(true);
      this.log.error(`Could not start ${command}:`, error);
      void vscode.window.showErrorMessage(`valuesls could not start ${command}. Check the setting valuesls.path.`);
    }
  }

  private setStopped(stopped: boolean): void {
    this.stopped = stopped;
    this.stateChanged.fire();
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
      markUpgrades: settings.get("markUpgrades"),
      download: vscode.workspace.isTrusted && settings.get("download"),
      links: this.links.all(),
    };
  }

  async sendSettings(): Promise<void> {
    if (!this.stopped) {
      await this.client?.sendNotification(DidChangeConfigurationNotification.type, { settings: { valuesls: this.settings() } });
    }
  }

  serves(document: vscode.TextDocument): boolean {
    return vscode.languages.match(documentSelector, document) > 0;
  }

  releases(file: vscode.Uri): Promise<Releases> {
    return this.run("valuesls.releases", file);
  }

  readers(file: vscode.Uri): Promise<Reader[]> {
    return this.run("valuesls.readers", file);
  }

  /** Has a file follow a release, or with an empty id, all of them. */
  async follow(file: vscode.Uri, release: string): Promise<void> {
    await this.run("valuesls.follow", file, { release });
    this.checked.fire(file);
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
    if (!this.client || this.stopped) {
      throw new Error("The valuesls server is not running. Its log says why, and a click in the status bar restarts it.");
    }
    return (await this.client.sendRequest(ExecuteCommandRequest.type, { command, arguments: [{ uri: file.toString(), ...more }] })) as Result;
  }
}
