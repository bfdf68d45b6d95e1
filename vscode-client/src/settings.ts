// The server's settings, as far as the user has set them.

import * as vscode from "vscode";
import manifest from "../package.json";

const serverSection = manifest.contributes.configuration.find((section) => section.id === "server");

/** Defaults are left out: sent to the server, they would override `irlsp.toml`. */
export function chosenSettings(folder: vscode.WorkspaceFolder | undefined): Record<string, unknown> {
  const configuration = vscode.workspace.getConfiguration(undefined, folder);
  const chosen: Record<string, unknown> = {};
  for (const key of Object.keys(serverSection?.properties ?? {})) {
    const scopes = configuration.inspect(key);
    if ((scopes?.workspaceFolderValue ?? scopes?.workspaceValue ?? scopes?.globalValue) !== undefined) {
      const [, name = "", field] = key.split(".");
      const value = configuration.get(key);
      chosen[name] = field ? { ...(chosen[name] as object), [field]: value } : value;
    }
  }
  return chosen;
}
