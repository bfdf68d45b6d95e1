// `irlsp run` as a task, a command and the lens's "Run again". No shell ever sees the arguments.

import * as vscode from "vscode";
import { onWindows } from "./program";
import type { Server, Servers } from "./servers";

interface Run extends vscode.TaskDefinition {
  command: string;
  args?: string[];
  only?: string;
  phases?: string;
  profile?: boolean;
  wait?: boolean;
  cwd?: string;
}

/** The task that a timeline offers. "Run again" goes on with the run before it. */
const ALL_PHASES = "all phases of one function";
const DOUBLE_CLICK_MS = 1000;
const WORD = /(?:[^\s"']|"[^"]*"|'[^']*')+/g;
const OPERATOR = /^(&&?|\|\|?|;|\d?>>?|2>&1|<)$/;
const QUOTED = /"([^"]*)"|'([^']*)'/g;

/** Quotes group words. A backslash is no escape, as it is part of a path on Windows. */
function split(line: string): string[] {
  return (line.match(WORD) ?? []).map((word) => word.replace(QUOTED, "$1$2"));
}

function join(words: string[]): string {
  const quote = (word: string) => `"${word.replaceAll('"', `"'"'"`)}"`;
  return words
    .map((word) => (/^[^\s"']+$/.test(word) && !OPERATOR.test(word) ? word : quote(word)))
    .join(" ");
}

function commandLine({ command, args = [] }: Run): string {
  return join([command, ...args]);
}

function taskFor({ program, folder }: Server, run: Run, name = commandLine(run)): vscode.Task | undefined {
  if (!program) {
    return undefined;
  }
  const options = Object.entries({ root: folder.uri.fsPath, only: run.only, phases: run.phases })
    .filter(([, value]) => value)
    .map(([option, value]) => `--${option}=${value}`);
  const off = (["profile", "wait"] as const)
    .filter((name) => run[name] === false)
    .map((name) => `--no-${name}`);
  const args = ["run", ...options, ...off, "--", run.command, ...(run.args ?? [])];
  const execution = new vscode.ProcessExecution(program, args, { cwd: run.cwd ?? folder.uri.fsPath });
  // An empty list of problem matchers: the server publishes the findings.
  const task = new vscode.Task(run, folder, name, "irlsp", execution, []);
  task.presentationOptions = { clear: true };
  return task;
}

/** Only VS Code's own copy of a task has the rest of its entry in tasks.json, such as `dependsOn`. */
async function taskNamed(name: string, { uri }: vscode.WorkspaceFolder): Promise<vscode.Task | undefined> {
  const tasks = await vscode.tasks.fetchTasks({ type: "irlsp" });
  return tasks.find(
    (task) =>
      task.name === name && typeof task.scope === "object" && task.scope.uri.toString() === uri.toString(),
  );
}

function faultOf(line: string): string | undefined {
  if (line.replace(WORD, "").trim()) {
    return "A quote is not closed.";
  }
  const operator = line.match(WORD)?.find((word) => OPERATOR.test(word));
  const shell = onWindows ? 'cmd /c "..."' : "sh -c '...'";
  return (
    operator &&
    `${operator} needs a shell. Give only the command that runs the program, or put the line in ${shell}.`
  );
}

async function ask(last: Run | undefined): Promise<Run | undefined> {
  const line = await vscode.window.showInputBox({
    title: "irlsp: Run a Program",
    prompt: "Your usual command. irlsp adds the dump flags. It runs without a shell.",
    placeHolder: "java -cp classes demo.Main",
    value: last && commandLine(last),
    ignoreFocusOut: true,
    validateInput: faultOf,
  });
  const [command, ...args] = split(line ?? "");
  return command ? { type: "irlsp", command, args } : undefined;
}

export async function chooseFolder(): Promise<vscode.WorkspaceFolder | undefined> {
  const uri = vscode.window.activeTextEditor?.document.uri;
  const [first, second] = vscode.workspace.workspaceFolders ?? [];
  if (!first) {
    void vscode.window.showErrorMessage("irlsp: open the program's folder first.");
  }
  return (
    (uri && vscode.workspace.getWorkspaceFolder(uri)) ??
    (second ? vscode.window.showWorkspaceFolderPick() : first)
  );
}

export function registerTasks(
  { workspaceState }: vscode.ExtensionContext,
  servers: Servers,
): vscode.Disposable {
  const key = (folder: vscode.WorkspaceFolder) => `lastRun ${folder.uri.toString()}`;
  const nameKey = (folder: vscode.WorkspaceFolder) => `lastTask ${folder.uri.toString()}`;
  const lastRun = (folder: vscode.WorkspaceFolder) => workspaceState.get<Run>(key(folder));

  const choose = async (again: boolean, only?: string) => {
    const folder = vscode.workspace.isTrusted ? await chooseFolder() : undefined;
    if (!folder) {
      return undefined;
    }
    const server = await servers.serving(folder.uri);
    if (!server.program) {
      throw new Error(server.failure);
    }
    const last = lastRun(folder);
    const run = again && last ? last : await ask(last);
    if (run && only) {
      return taskFor(server, { ...run, only, phases: "all" }, ALL_PHASES);
    }
    const name = again ? workspaceState.get<string>(nameKey(folder)) : undefined;
    const task = (name ? await taskNamed(name, folder) : undefined) ?? (run && taskFor(server, run));
    return task;
  };

  // The second half of a double click would be asked whether to end the run that the first began.
  let ignoreUntil = 0;
  const start = async (again: boolean, only?: string) => {
    if (Date.now() < ignoreUntil) {
      return;
    }
    ignoreUntil = Infinity;
    const task = await choose(again, only).finally(() => (ignoreUntil = 0));
    if (task) {
      ignoreUntil = Date.now() + DOUBLE_CLICK_MS;
      await vscode.tasks.executeTask(task);
    }
  };

  return vscode.Disposable.from(
    vscode.commands.registerCommand("irlsp.run", () => start(false)),
    vscode.commands.registerCommand("irlsp.runAgain", () => start(true)),
    vscode.commands.registerCommand("irlsp.runWithAllPhases", (only: string) => start(true, only)),
    vscode.tasks.onDidStartTask(({ execution: { task } }) => {
      if (task.definition.type === "irlsp" && typeof task.scope === "object" && task.name !== ALL_PHASES) {
        void workspaceState.update(key(task.scope), task.definition);
        void workspaceState.update(nameKey(task.scope), task.name);
      }
    }),
    vscode.tasks.registerTaskProvider("irlsp", {
      provideTasks: () =>
        servers.all.flatMap((server) => {
          const run = lastRun(server.folder);
          return (run && taskFor(server, run)) ?? [];
        }),
      resolveTask: async ({ definition, name, scope }) =>
        taskFor(
          await servers.serving(typeof scope === "object" ? scope.uri : undefined),
          definition as Run,
          name,
        ),
    }),
  );
}
