// The language client, with what irlsp adds to the protocol.

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { chosenSettings } from "./settings";

export const SHOW_GRAPH = "irlsp.showGraph";
export const SHOW_ASSEMBLY = "irlsp.showAssembly";
export const EXPLAIN = "irlsp.explain";

export interface Status {
  dumps: number;
  findings: number;
  indexing: boolean;
  message: string;
}

export class Client extends lsp.LanguageClient {
  constructor(server: lsp.Executable, folder: vscode.WorkspaceFolder, log: vscode.LogOutputChannel) {
    super("irlsp", "irlsp", server, {
      // Any file may be a program in somebody's own Truffle language.
      documentSelector: [{ scheme: "file" }],
      workspaceFolder: folder,
      outputChannel: log,
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      initializationFailedHandler: () => false,
      markdown: { isTrusted: { enabledCommands: [SHOW_GRAPH, SHOW_ASSEMBLY] } },
      middleware: {
        workspace: {
          configuration: ({ items }) => items.map(() => chosenSettings(folder)),
          didChangeConfiguration: () =>
            this.sendNotification(lsp.DidChangeConfigurationNotification.type, {
              settings: { irlsp: chosenSettings(folder) },
            }),
        },
      },
    });
  }

  protected override fillInitializeParams(params: lsp.InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { irlspViewer: true, irlspRun: vscode.workspace.isTrusted };
  }

  /** The library would show several messages for each failed start. The extension shows one. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }

  /** Each folder's server offers the same commands, so the extension registers them, once. */
  override registerFeature(feature: lsp.StaticFeature | lsp.DynamicFeature<unknown>): void {
    if (!("registrationType" in feature) || feature.registrationType !== lsp.ExecuteCommandRequest.type) {
      super.registerFeature(feature);
    }
  }
}
