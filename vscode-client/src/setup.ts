// Installs the server that the extension carries, in a Python environment of its own.

import { execFile } from "node:child_process";
import * as fs from "node:fs/promises";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import manifest from "../package.json";
import { inEnvironment, onWindows, ownEnvironment, resolveProgram } from "./program";

const PYTHONS = [
  onWindows ? "py" : "python3",
  "python",
  "python3.14",
  "python3.13",
  "python3.12",
  "python3.11",
];
const IS_RECENT = "import sys; sys.exit(sys.version_info < (3, 11))";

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
      return complain(
        token,
        noPython(),
        "Choose Python",
        "workbench.action.openSettings",
        "irlsp.pythonPath",
      );
    }
    try {
      progress.report({ message: "making an environment", increment: 10 });
      await removeEnvironments();
      await python(base, "-m", "venv", environment);
      progress.report({ message: "downloading libraries", increment: 25 });
      await install(python, environment, context.asAbsolutePath("dist/wheels"));
    } catch (error) {
      await removeEnvironments();
      const message = `irlsp could not be set up. ${(error as Error).message}`;
      return complain(token, message, "Show Log", "irlsp.showLog");
    }
  });
}

async function install(python: Python, environment: string, wheels: string): Promise<void> {
  const pip = (...args: string[]) =>
    python(
      inEnvironment(environment, "python"),
      "-m",
      "pip",
      "install",
      "--disable-pip-version-check",
      ...args,
    );
  await pip(path.join(wheels, `irlsp-${manifest.version}-py3-none-any.whl`));
  // Given the folder, pip takes the compiled wheel if that fits this machine and this Python.
  await pip(
    "--force-reinstall",
    "--no-deps",
    "--no-index",
    "--find-links",
    wheels,
    `irlsp==${manifest.version}`,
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
      throw new Error(/^error\b.*/im.exec(output)?.[0] ?? output.split("\n")[0], { cause: error });
    }
  };
}

function configuredPython(): string {
  return vscode.workspace.getConfiguration("irlsp").get("pythonPath", "");
}

async function findPython(python: Python): Promise<string | undefined> {
  for (const name of configuredPython() ? [configuredPython()] : PYTHONS) {
    const program = await resolveProgram(name);
    if (
      program &&
      (await python(program, "-c", IS_RECENT).then(
        () => true,
        () => false,
      ))
    ) {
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

function complain(
  token: vscode.CancellationToken,
  message: string,
  button: string,
  command: string,
  argument?: string,
): void {
  if (!token.isCancellationRequested) {
    void vscode.window
      .showErrorMessage(message, button)
      .then((pressed) => pressed && vscode.commands.executeCommand(command, argument));
  }
}

/** Says why a server does not run, and offers what may help. */
export async function offerSetUp(failure: string, configured: boolean): Promise<void> {
  const choices = [
    ...(configured ? [] : [{ title: "Set Up", command: "irlsp.setUp" }]),
    { title: "Choose Program", command: "workbench.action.openSettings", argument: "irlsp.serverPath" },
  ];
  const offer = configured ? "" : " Set it up in an environment of its own? That needs Python 3.11 or later.";
  const choice = await vscode.window.showWarningMessage(failure + offer, ...choices);
  if (choice) {
    await vscode.commands.executeCommand(choice.command, choice.argument);
  }
}
