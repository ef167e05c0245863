// Runs VS Code (code-server) with the packaged extension, in Chromium. `go test ./cmd/valuesls/e2e/editors` sets the variables.
import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

const { CODE_SERVER, CHROMIUM, VSIX, WORKSPACE } = process.env;
const patience = 120_000;

const quiet = {
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "json.schemaDownload.enable": false,
  "git.enabled": false,
  "chat.disableAIFeatures": true,
  "files.autoSave": "off",
  "editor.minimap.enabled": false,
  "editor.wordBasedSuggestions": "off",
  "security.workspace.trust.startupPrompt": "never",
  "workbench.enableExperiments": false,
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
};

export const inWorkspace = (name) => join(WORKSPACE, name);

/** Calls attempt until it neither throws nor returns false. */
export async function eventually(attempt) {
  for (const deadline = Date.now() + patience; ; await sleep(300)) {
    try {
      if ((await attempt()) !== false) return;
      throw new Error(`never came true: ${attempt}`);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

function listening(server) {
  return new Promise((resolve, reject) => {
    let log = "";
    const read = (data) => {
      const found = /listening on (http:\S+)\s/.exec((log += data));
      if (found) resolve(new URL(found[1]));
    };
    server.stdout.on("data", read);
    server.stderr.on("data", read);
    server.on("exit", () => reject(new Error(`code-server ended:\n${log}`)));
  });
}

export class Workbench {
  #home = mkdtempSync(join(tmpdir(), "valuesls-vscode-"));
  #server;
  #browser;

  async start(file, { settings = {}, machineSettings = {}, extensions = [], moreFolders = [], restricted = false, screen = {} } = {}) {
    const home = this.#home;
    const env = { ...process.env, HOME: home, XDG_CONFIG_HOME: home, XDG_DATA_HOME: home, XDG_CACHE_HOME: home, EXTENSIONS_GALLERY: "{}" };
    const folders = ["--user-data-dir", join(home, "data"), "--extensions-dir", join(home, "extensions")];
    for (const [scope, chosen] of Object.entries({ User: { ...quiet, ...settings }, Machine: machineSettings })) {
      mkdirSync(join(home, "data", scope), { recursive: true });
      writeFileSync(join(home, "data", scope, "settings.json"), JSON.stringify(chosen));
    }
    execFileSync(CODE_SERVER, [...folders, ...[VSIX, ...extensions].flatMap((vsix) => ["--install-extension", vsix])], { env, stdio: "pipe" });

    const off = ["telemetry", "update-check", "getting-started-override", "proxy"].map((name) => `--disable-${name}`);
    if (!restricted) off.push("--disable-workspace-trust");
    this.#server = spawn(CODE_SERVER, [...folders, "--bind-addr", "127.0.0.1:0", "--auth", "none", ...off], { env, detached: true });
    const url = await listening(this.#server);
    if (moreFolders.length === 0) {
      url.searchParams.set("folder", WORKSPACE);
    } else {
      const workspace = join(home, "test.code-workspace");
      writeFileSync(workspace, JSON.stringify({ folders: [WORKSPACE, ...moreFolders].map((path) => ({ path })) }));
      url.searchParams.set("workspace", workspace);
    }
    url.searchParams.set("payload", JSON.stringify([["openFile", `vscode-remote://${url.host}${inWorkspace(file)}`]]));

    const offline = ["gpu", "quic", "background-networking", "component-update", "sync"].map((name) => `--disable-${name}`);
    const args = [...offline, "--no-first-run", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
    this.#browser = await chromium.launch({ executablePath: CHROMIUM, args });
    this.page = await this.#browser.newPage(screen);
    this.page.setDefaultTimeout(patience);
    await this.page.goto(url.href);
    await this.editor(file).waitFor();
  }

  async stop() {
    await this.#browser?.close();
    if (this.#server?.exitCode === null) process.kill(-this.#server.pid, "SIGKILL");
    rmSync(this.#home, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Ends the valuesls that this VS Code has started, once it is at work and so has a worker. Waits until it has gone. */
  async killServer() {
    const running = (command) =>
      execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,args="], { encoding: "utf8" })
        .split("\n")
        .filter((line) => line.includes(this.#home) && line.endsWith(`valuesls ${command}`))
        .map((line) => line.trim().split(/\s+/, 2).map(Number));
    const hasWorker = ([pid]) => running("worker").some(([, parent]) => parent === pid);
    let server;
    await eventually(() => (server = running("serve").find(hasWorker)?.[0]) !== undefined);
    process.kill(server, "SIGKILL");
    await eventually(() => running("serve").every(([pid]) => pid !== server));
  }

  editor(name) {
    return this.page.locator(`.monaco-editor[data-uri*="${name}"]`).first();
  }

  /** Waits for an element that holds text. */
  see(selector, hasText, timeout) {
    return this.page.locator(selector, { hasText }).filter({ visible: true }).first().waitFor({ timeout });
  }

  errors(name, count) {
    return eventually(async () => (await this.editor(name).locator(".squiggly-error").count()) === count);
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Picks a row of the box that keys open, after typing into it. */
  pick(keys, typed, row) {
    return eventually(async () => {
      await this.press("Escape", keys);
      await this.page.locator(".quick-input-box input").fill(typed, { timeout: 5000 });
      await this.see(".quick-input-list .monaco-list-row.focused", row, 5000);
      await this.press("Enter");
    });
  }

  command(title) {
    return this.pick("F1", `>${title}`, title);
  }

  async open(file) {
    await this.pick("Control+p", inWorkspace(file), file.split("/").at(-1));
    await this.editor(inWorkspace(file)).waitFor();
  }

  async goTo(line, column) {
    await this.pick("Control+g", `:${line}:${column}`, `${line}`);
    await this.page.locator(".monaco-editor.focused").waitFor();
  }

  hover(text) {
    return eventually(async () => {
      await this.press("Escape", "Control+k", "Control+i");
      await this.see(".monaco-hover", text, 3000);
    });
  }

  /** Opens the quick fixes, and waits until the first holds text. */
  offerFix(text) {
    return eventually(async () => {
      await this.press("Escape", "Control+.");
      await this.see(".action-widget .monaco-list-row.focused", text, 5000);
    });
  }
}
