// Finds the `irlsp` program.

import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import which from "which";
import manifest from "../package.json";

export const onWindows = process.platform === "win32";

export function inEnvironment(environment: string, program: string): string {
  return onWindows
    ? path.join(environment, "Scripts", `${program}.exe`)
    : path.join(environment, "bin", program);
}

/** Named by version, so that an updated extension never talks to the server of an older one. */
export function ownEnvironment(context: vscode.ExtensionContext): string {
  return path.join(context.globalStorageUri.fsPath, "server", manifest.version);
}

/** The full path of a program: a bare name is looked up on PATH, a relative path under `base`. */
export async function resolveProgram(name: string, base?: string): Promise<string | undefined> {
  const expanded = name.replace(/^~(?=[\\/])/, os.homedir);
  const bare = path.basename(expanded) === expanded;
  const candidate = bare || !base ? expanded : path.resolve(base, expanded);
  const found = await which(candidate, { nothrow: true, all: true });
  return found?.find((file) => path.isAbsolute(file));
}

export function configuredProgram(folder: vscode.WorkspaceFolder | undefined): string {
  return vscode.workspace.getConfiguration("irlsp", folder).get("serverPath", "");
}

export async function findProgram(
  context: vscode.ExtensionContext,
  folder: vscode.WorkspaceFolder | undefined,
): Promise<string | undefined> {
  // With no base, no relative path is found: an untrusted workspace cannot supply the program.
  const base = vscode.workspace.isTrusted ? folder?.uri.fsPath : undefined;
  const configured = configuredProgram(folder);
  const candidates = configured
    ? [configured]
    : [
        inEnvironment(ownEnvironment(context), "irlsp"),
        inEnvironment(".venv", "irlsp"),
        "irlsp",
        "~/.local/bin/irlsp",
      ];
  const found = await Promise.all(candidates.map((candidate) => resolveProgram(candidate, base)));
  return found.find(Boolean);
}
