// The status bar item: dumps read and findings, or why there are none.

import * as vscode from "vscode";
import type { Server, Servers } from "./servers";

export function registerStatus(servers: Servers): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("irlsp.status", vscode.StatusBarAlignment.Left);
  item.name = "irlsp";
  item.command = "irlsp.runs.focus";
  const show = () => {
    const { all } = servers;
    const failed = all.some((server) => server.failure);
    setContext("failed", failed);
    setContext(
      "ready",
      all.some((server) => server.client),
    );
    setContext(
      "hasDumps",
      all.some(({ status }) => status?.dumps),
    );
    item.text = failed ? "$(warning) irlsp: not running" : summary(all);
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

function summary(servers: Server[]): string {
  const total = (field: "dumps" | "findings") =>
    servers.reduce((sum, { status }) => sum + (status?.[field] ?? 0), 0);
  if (servers.some(({ status }) => !status || status.indexing)) {
    return "$(sync~spin) irlsp: reading dumps";
  }
  return total("dumps") === 0
    ? "irlsp: no dumps yet"
    : `irlsp: ${counted(total("findings"), "finding")} in ${counted(total("dumps"), "dump")}`;
}

function detail({ failure, status }: Server): string {
  return failure ?? (status?.message || "Show the runs");
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** For the `when` clauses of package.json. */
function setContext(name: string, value: boolean): void {
  void vscode.commands.executeCommand("setContext", `irlsp.${name}`, value);
}
