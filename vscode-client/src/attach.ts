// Lets the user pick a running JVM, and records it with `irlsp attach` as a task.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import type { Servers } from "./servers";
import { chooseFolder } from "./tasks";

async function runningJvms(program: string): Promise<vscode.QuickPickItem[]> {
  const { stdout } = await promisify(execFile)(program, ["attach"]);
  return [...stdout.matchAll(/^(\d+) (.*)/gm)].map(([, pid, title]) => ({
    label: `${pid}`,
    description: title,
  }));
}

async function attach(servers: Servers): Promise<void> {
  const folder = vscode.workspace.isTrusted ? await chooseFolder() : undefined;
  if (!folder) {
    return;
  }
  const { program, failure } = await servers.serving(folder.uri);
  if (!program) {
    throw new Error(failure);
  }
  const jvms = await runningJvms(program);
  if (jvms.length === 0) {
    void vscode.window.showInformationMessage("irlsp: no JVM of yours is running.");
    return;
  }
  const jvm = await vscode.window.showQuickPick(jvms, {
    title: "irlsp: Record a Running JVM",
    matchOnDescription: true,
  });
  if (jvm) {
    const args = ["attach", jvm.label, `--root=${folder.uri.fsPath}`];
    const execution = new vscode.ProcessExecution(program, args, { cwd: folder.uri.fsPath });
    // Not of the type irlsp, which Run Again would repeat.
    const task = new vscode.Task({ type: "process" }, folder, `record ${jvm.label}`, "irlsp", execution, []);
    task.presentationOptions = { clear: true };
    await vscode.tasks.executeTask(task);
  }
}

export function registerAttach(servers: Servers): vscode.Disposable {
  return vscode.commands.registerCommand("irlsp.attach", () => attach(servers));
}
