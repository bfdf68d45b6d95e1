// Installs the server that the extension carries, in a Python environment of its own.

import { execFile } from "node:child_process";
import * as fs from "node:fs/promises";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import manifest from "../package.json";
import { configuredProgram, inEnvironment, onWindows, ownEnvironment, resolveProgram } from "./program";
import type { Server } from "./servers";

const PYTHONS = [
  onWindows ? "py" : "python3",
  "python",
  "python3.14",
  "python3.13",
  "python3.12",
  "python3.11",
];
const IS_RECENT = "import sys; sys.exit(sys.version_info < (3, 11))";
const IS_COMPILED = "import sys, irlsp.formats.readers as r; sys.exit(not r.are_compiled())";
const OPEN_SETTINGS = "workbench.action.openSettings";
const SHOW_LOG = { title: "Show Log", command: "irlsp.showLog" };

interface Button {
  title: string;
  command: string;
  argument?: string;
}

type Python = (program: string, ...args: string[]) => Promise<void>;

export function setUp(context: vscode.ExtensionContext, log: vscode.LogOutputChannel): Thenable<void> {
  const environment = ownEnvironment(context);
  const removeEnvironments = () => fs.rm(path.dirname(environment), { recursive: true, force: true });
  const options = {
    location: vscode.ProgressLocation.Notification,
    title: "Setting up irlsp",
    cancellable: true,
  };

  return vscode.window.withProgress(options, async (progress, token) => {
    const python = pythonRunner(log, token);
    progress.report({ message: "looking for Python" });
    const base = await findPython(python);
    if (!base) {
      const choose = { title: "Choose Python", command: OPEN_SETTINGS, argument: "irlsp.pythonPath" };
      return complain(token, noPython(), choose);
    }
    try {
      progress.report({ message: "making an environment", increment: 10 });
      await removeEnvironments();
      await python(base, "-m", "venv", environment);
      progress.report({ message: "downloading libraries", increment: 25 });
      await install(python, environment, context.asAbsolutePath("dist/wheels"), () =>
        progress.report({ message: "compiling the readers, which takes about a minute", increment: 25 }),
      );
      // Advice names commands such as `irlsp doctor`, so terminals must find it. Last, to hide nothing.
      const programs = path.dirname(inEnvironment(environment, "irlsp"));
      context.environmentVariableCollection.append("PATH", path.delimiter + programs);
      void vscode.window.showInformationMessage("irlsp is set up.");
    } catch (error) {
      await removeEnvironments();
      const message = `irlsp could not be set up. ${(error as Error).message}`;
      return complain(token, message, SHOW_LOG);
    }
  });
}

async function install(python: Python, environment: string, carried: string, onCompile: () => void) {
  const own = inEnvironment(environment, "python");
  const pip = (...args: string[]) =>
    python(own, "-m", "pip", "install", "--disable-pip-version-check", ...args);
  const replace = (...args: string[]) => pip("--force-reinstall", "--no-deps", ...args);
  const name = `irlsp-${manifest.version}`;
  await pip(path.join(carried, `${name}-py3-none-any.whl`));
  // Given the folder, pip takes the compiled wheel if that fits this machine and this Python.
  await replace("--no-index", "--find-links", carried, `irlsp==${manifest.version}`);
  if (!(await succeeds(python(own, "-c", IS_COMPILED)))) {
    onCompile();
    // Where this fails, the pure readers stay.
    await succeeds(replace(path.join(carried, `${name}.tar.gz`)));
  }
}

function succeeds(step: Promise<void>): Promise<boolean> {
  return step.then(
    () => true,
    () => false,
  );
}

function pythonRunner(log: vscode.LogOutputChannel, token: vscode.CancellationToken): Python {
  const abort = new AbortController();
  token.onCancellationRequested(() => abort.abort());
  return async (program, ...args) => {
    log.info([program, ...args].join(" "));
    try {
      // -I keeps the current folder off Python's module path.
      const { stdout } = await promisify(execFile)(program, ["-I", ...args], { signal: abort.signal });
      log.info(stdout);
    } catch (error) {
      const { stdout = "", stderr = "", message } = error as Error & { stdout?: string; stderr?: string };
      const output = (stdout + stderr).trim() || message;
      log.error(output);
      throw new Error(/^error\b.*/im.exec(output)?.[0] ?? output.slice(0, 400), { cause: error });
    }
  };
}

function configuredPython(): string {
  return vscode.workspace.getConfiguration("irlsp").get("pythonPath", "");
}

async function findPython(python: Python): Promise<string | undefined> {
  for (const name of configuredPython() ? [configuredPython()] : PYTHONS) {
    const program = await resolveProgram(name);
    if (program && (await succeeds(python(program, "-c", IS_RECENT)))) {
      return program;
    }
  }
  return undefined;
}

function noPython(): string {
  return configuredPython()
    ? `irlsp needs Python 3.11 or later, and ${configuredPython()} (the setting irlsp.pythonPath) is not one.`
    : "irlsp needs Python 3.11 or later, and none is on PATH. Install one, or name it in irlsp.pythonPath.";
}

function complain(token: vscode.CancellationToken, message: string, button: Button): void {
  if (!token.isCancellationRequested) {
    void vscode.window.showErrorMessage(message, button).then(press);
  }
}

async function press(button: Button | undefined): Promise<void> {
  if (button) {
    await vscode.commands.executeCommand(button.command, button.argument);
  }
}

/** Says why a server does not run, and offers what may help. */
export async function offerHelp({ failure, program, folder }: Server): Promise<void> {
  const offer = " Set it up in an environment of its own? That needs Python 3.11 or later.";
  const choose = { title: "Choose Program", command: OPEN_SETTINGS, argument: "irlsp.serverPath" };
  const [message, ...buttons]: [string, ...Button[]] =
    program || configuredProgram(folder)
      ? [`${failure}`, choose, SHOW_LOG]
      : [`${failure}${offer}`, { title: "Set Up", command: "irlsp.setUp" }, choose];
  await press(await vscode.window.showWarningMessage(message, ...buttons));
}
