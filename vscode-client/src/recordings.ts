// The editor of a `.jfr` file. While it is open, the server reads the recording and shows its findings.

import * as vscode from "vscode";
import { DidCloseTextDocumentNotification, DidOpenTextDocumentNotification } from "vscode-languageclient";
import type { Client } from "./client";
import { HOT_SPOTS } from "./hotSpots";
import type { Servers } from "./servers";

const PAGE = `<!doctype html>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'">
<h2>Flight recording</h2>
<p>While this tab is open, irlsp treats the recording as the newest run. Its findings are underlined in your
sources, and ranked in the side bar.</p>
<p><a href="command:${HOT_SPOTS}.focus">Show Hot Spots</a></p>`;

class Recording implements vscode.CustomDocument {
  private told?: Client;
  private closed = false;
  private readonly listener: vscode.Disposable;

  constructor(
    readonly uri: vscode.Uri,
    private readonly servers: Servers,
  ) {
    // A server that was restarted has to be told again.
    this.listener = servers.onDidChange(() => void this.tell());
  }

  async tell(): Promise<void> {
    const { client } = await this.servers.serving(this.uri);
    if (client && client !== this.told && !this.closed) {
      this.told = client;
      const textDocument = { uri: this.uri.toString(), languageId: "jfr", version: 1, text: "" };
      await client.sendNotification(DidOpenTextDocumentNotification.type, { textDocument });
    }
  }

  dispose(): void {
    this.closed = true;
    this.listener.dispose();
    if (this.told?.isRunning()) {
      const textDocument = { uri: this.uri.toString() };
      void this.told.sendNotification(DidCloseTextDocumentNotification.type, { textDocument });
    }
  }
}

export function registerRecordings(servers: Servers): vscode.Disposable {
  return vscode.window.registerCustomEditorProvider("irlsp.recording", {
    openCustomDocument: (uri) => new Recording(uri, servers),
    resolveCustomEditor: async (recording: Recording, panel) => {
      panel.webview.options = { enableCommandUris: [`${HOT_SPOTS}.focus`], localResourceRoots: [] };
      panel.webview.html = PAGE;
      await recording.tell();
      if (panel.active) {
        // As a preview, the tab would give way to the first hot spot that is opened.
        await vscode.commands.executeCommand("workbench.action.keepEditor");
        await vscode.commands.executeCommand(`${HOT_SPOTS}.focus`);
      }
    },
  });
}
