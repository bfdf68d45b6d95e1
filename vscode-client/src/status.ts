// The status bar item: dumps read and findings, or why there are none.

import * as vscode from "vscode";
import type { Server, Servers } from "./servers";

type State = "busy" | "failed" | "empty" | "dumps";

export function registerStatus(servers: Servers): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left);
  item.name = "irlsp";
  item.command = "irlsp.runs.focus";
  const show = () => {
    const { all } = servers;
    const state = stateOf(all);
    // For the `when` clauses of package.json.
    void vscode.commands.executeCommand("setContext", "irlsp.state", state);
    item.text = {
      busy: "$(sync~spin) irlsp",
      failed: "$(warning) irlsp: not running",
      empty: "irlsp: no dumps yet",
      dumps: `irlsp: ${counted(total(all, "findings"), "finding")} in ${counted(total(all, "dumps"), "dump")}`,
    }[state];
    item.tooltip = all
      .map((server) => (all.length > 1 ? `${server.folder.name}: ` : "") + detail(server))
      .join("\n");
    if (all.length > 0) {
      item.show();
    } else {
      item.hide();
    }
  };
  return vscode.Disposable.from(item, servers.onDidChange(show));
}

function stateOf(servers: Server[]): State {
  if (servers.some(({ failure }) => failure)) {
    return "failed";
  }
  if (servers.length === 0 || servers.some(({ status }) => !status || status.indexing)) {
    return "busy";
  }
  return total(servers, "dumps") > 0 ? "dumps" : "empty";
}

function total(servers: Server[], field: "dumps" | "findings"): number {
  return servers.reduce((sum, { status }) => sum + (status?.[field] ?? 0), 0);
}

function detail({ failure, status }: Server): string {
  return failure ?? (status?.indexing === false ? status.message || "Show the runs" : "Reading dumps");
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
