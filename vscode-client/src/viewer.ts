// Hosts the viewer's page, and carries messages between it, the server and the text editors.

import { randomUUID } from "node:crypto";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import type { Range } from "vscode-languageclient";
import type { Client } from "./client";
import type { Servers, Shown } from "./servers";

/** What a page keeps of `Shown` while its window is reloaded. */
interface State extends Omit<Shown, "home"> {
  home: string;
}

const PANEL = "irlsp.viewer";

type Message =
  | { type: "ready"; state?: State }
  | { type: "request"; id: number; params: unknown }
  | { type: "cancel"; id: number }
  | { type: "reveal"; uri: string; range: Range }
  | { type: "runWithAllPhases"; only: string }
  | { type: "saveSvg"; name: string; svg: string };

class Viewer {
  private readonly requests = new Map<number, vscode.CancellationTokenSource>();
  private revealed?: vscode.Range;
  /** Until something else is asked for, a page that remembers what it showed goes on with that. */
  private isRestored = true;
  // The selection of an editor without focus is too faint to catch the eye.
  private readonly highlight = vscode.window.createTextEditorDecorationType({
    backgroundColor: new vscode.ThemeColor("editor.findMatchHighlightBackground"),
  });

  constructor(
    readonly panel: vscode.WebviewPanel,
    private readonly servers: Servers,
    private shown: Shown,
  ) {
    panel.webview.options = { enableScripts: true, localResourceRoots: [] };
    const listeners = vscode.Disposable.from(
      this.highlight,
      panel.webview.onDidReceiveMessage((message: Message) => this.receive(message).catch(complain)),
      vscode.window.onDidChangeTextEditorSelection((event) => this.followCursor(event)),
      servers.onDidChange(() => this.post({ type: "dumpsChanged" })),
    );
    panel.onDidDispose(() => {
      listeners.dispose();
      this.requests.forEach((request) => request.cancel());
      this.requests.clear();
    });
  }

  async load(): Promise<void> {
    const client = await this.client();
    const nonce = randomUUID().replaceAll("-", "");
    this.panel.webview.html = await client.sendRequest<string>("irlsp/viewerPage", {
      nonce,
      view: this.shown.view,
    });
  }

  show(shown: Shown): void {
    this.shown = shown;
    this.isRestored = false;
    this.post({ type: "show", ...shown, home: shown.home.toString() });
  }

  private client(): Promise<Client> {
    return this.servers.clientFor(this.shown.home);
  }

  private post(message: object): void {
    void this.panel.webview.postMessage(message);
  }

  private async receive(message: Message): Promise<void> {
    switch (message.type) {
      case "ready":
        return this.show({
          ...this.shown,
          target: (this.isRestored && message.state?.target) || this.shown.target,
        });
      case "request":
        return this.forward(message.id, message.params);
      case "cancel":
        return this.requests.get(message.id)?.cancel();
      case "reveal":
        return this.reveal(message.uri, message.range);
      case "runWithAllPhases":
        return vscode.commands.executeCommand("irlsp.runWithAllPhases", message.only);
      case "saveSvg":
        return saveSvg(this.shown.home, message.name, message.svg);
    }
  }

  private async forward(id: number, params: unknown): Promise<void> {
    const request = new vscode.CancellationTokenSource();
    this.requests.set(id, request);
    const outcome = await this.client()
      .then((client) => client.sendRequest("irlsp/view", params, request.token))
      .then(
        (result) => ({ result }),
        (error: Error) => ({ error: error.message }),
      );
    if (this.requests.delete(id)) {
      this.post({ type: "response", id, ...outcome });
    }
  }

  private async reveal(uri: string, range: Range): Promise<void> {
    const converter = (await this.client()).protocol2CodeConverter;
    const document = await vscode.workspace.openTextDocument(converter.asUri(uri));
    const editors = vscode.window.visibleTextEditors.filter((editor) => editor.viewColumn);
    const place =
      editors.find((editor) => editor.document === document) ??
      editors[0] ??
      vscode.window.tabGroups.all.find((group) => group.viewColumn !== this.panel.viewColumn);
    const selection = (this.revealed = converter.asRange(range));
    const viewColumn = place?.viewColumn ?? vscode.ViewColumn.Beside;
    const editor = await vscode.window.showTextDocument(document, {
      viewColumn,
      selection,
      preserveFocus: true,
    });
    this.clearHighlight();
    editor.setDecorations(this.highlight, [selection]);
  }

  private clearHighlight(): void {
    vscode.window.visibleTextEditors.forEach((editor) => editor.setDecorations(this.highlight, []));
  }

  private followCursor({ textEditor }: vscode.TextEditorSelectionChangeEvent): void {
    const { document, selection } = textEditor;
    if (document.uri.scheme === "file" && !this.revealed?.isEqual(selection)) {
      this.clearHighlight();
      if (this.panel.visible) {
        this.post({ type: "cursor", ...cursor(textEditor) });
      }
    }
  }
}

export function cursor({ document, selection: { start } }: vscode.TextEditor): object {
  return { uri: document.uri.toString(), position: { line: start.line, character: start.character } };
}

async function saveSvg(near: vscode.Uri, name: string, svg: string): Promise<void> {
  const folder = vscode.workspace.getWorkspaceFolder(near)?.uri ?? vscode.Uri.file(os.homedir());
  const defaultUri = vscode.Uri.joinPath(folder, path.basename(name));
  const chosen = await vscode.window.showSaveDialog({
    title: "Save as SVG",
    defaultUri,
    filters: { SVG: ["svg"] },
  });
  if (chosen) {
    await vscode.workspace.fs.writeFile(chosen, Buffer.from(svg));
  }
}

function complain(error: Error): void {
  void vscode.window.showErrorMessage(`irlsp: ${error.message}`);
}

/** One panel beside the source for graphs and one for machine code, and an editor for each dump that is opened as a file. */
export function registerViewer(servers: Servers): vscode.Disposable {
  const webviewOptions = { retainContextWhenHidden: true };
  const besides = new Map<Shown["view"], Viewer>();

  const adopt = (panel: vscode.WebviewPanel, shown: Shown) => {
    panel.onDidDispose(() => besides.delete(shown.view));
    const viewer = new Viewer(panel, servers, shown);
    besides.set(shown.view, viewer);
    return viewer;
  };

  const panels = servers.onDidOpenGraph((shown) => {
    const beside = besides.get(shown.view);
    if (beside) {
      beside.panel.reveal(undefined, true);
      beside.show(shown);
    } else {
      const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
      const title = shown.view ? "irlsp Assembly" : "irlsp Graph";
      const options = { ...webviewOptions, enableFindWidget: shown.view === "assembly" };
      adopt(vscode.window.createWebviewPanel(PANEL, title, place, options), shown)
        .load()
        .catch(complain);
    }
  });

  const restoring = vscode.window.registerWebviewPanelSerializer(PANEL, {
    async deserializeWebviewPanel(panel, state: State | undefined) {
      // A hidden tab is restored only once it is looked at, and another may have taken its place by then.
      if (!state?.home || besides.has(state.view ?? undefined)) {
        return void panel.dispose();
      }
      const shown = { ...state, view: state.view ?? undefined, home: vscode.Uri.parse(state.home) };
      const viewer = adopt(panel, shown);
      await servers.indexed(shown.home);
      await viewer.load().catch(complain);
    },
  });

  const editors = vscode.window.registerCustomEditorProvider(
    "irlsp.dump",
    {
      openCustomDocument: (uri) => ({ uri, dispose: () => undefined }),
      resolveCustomEditor: ({ uri }, panel) =>
        new Viewer(panel, servers, { home: uri, target: { dump: uri.fsPath } }).load(),
    },
    { webviewOptions, supportsMultipleEditorsPerDocument: true },
  );
  return vscode.Disposable.from(panels, restoring, editors);
}
