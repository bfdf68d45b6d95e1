// Puts the parts together. All that irlsp knows is in the server.

import * as vscode from "vscode";
import { ExecuteCommandRequest } from "vscode-languageclient";
import { registerAttach } from "./attach";
import { EXPLAIN, SHOW_ASSEMBLY, SHOW_GRAPH } from "./client";
import { registerHotSpots } from "./hotSpots";
import { registerManual } from "./manual";
import { registerRecordings } from "./recordings";
import { registerRuns } from "./runs";
import { Servers } from "./servers";
import { offerHelp, setUp } from "./setup";
import { registerStatus } from "./status";
import { registerTasks } from "./tasks";
import { cursor, registerViewer } from "./viewer";

let running: Servers | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("irlsp", { log: true });
  const servers = (running = new Servers(context, log));

  const restart = async (meanwhile?: () => Thenable<void>) => {
    await servers.restart(meanwhile);
    // After a failed set-up, which has said why, the offer is not made again.
    const failed = servers.all.find(({ failure, program }) => failure && (program || !meanwhile));
    if (failed) {
      void offerHelp(failed);
    }
  };

  context.subscriptions.push(
    log,
    registerStatus(servers),
    registerHotSpots(servers),
    registerManual(),
    registerRecordings(servers),
    registerRuns(servers),
    registerViewer(servers),
    registerTasks(context, servers),
    registerAttach(servers),
    ...[SHOW_GRAPH, SHOW_ASSEMBLY, EXPLAIN].flatMap((command) => [
      vscode.commands.registerCommand(command, (target?: unknown, folder?: vscode.Uri) =>
        show(servers, command, target, folder),
      ),
      vscode.commands.registerCommand(`${command}AtCursor`, () => show(servers, command)),
    ]),
    vscode.commands.registerCommand("irlsp.restart", () => restart()),
    // Windows cannot replace the files of a server that runs.
    vscode.commands.registerCommand("irlsp.setUp", () => restart(() => setUp(context, log))),
    vscode.commands.registerCommand("irlsp.showLog", () => log.show()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => restart()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => restart()),
    vscode.workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration("irlsp.serverPath") && restart(),
    ),
  );
  void restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

async function show(servers: Servers, command: string, target?: unknown, folder?: vscode.Uri): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const argument = target ?? (editor && cursor(editor));
  if (argument) {
    const client = await servers.clientFor(folder ?? editor?.document.uri);
    await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: [argument] });
  }
}
