// The side bar's ranked list of the expressions that matter most.

import * as vscode from "vscode";
import type { Location } from "vscode-languageclient";
import type { Server, Servers } from "./servers";

interface Spot {
  label: string;
  description: string;
  tooltip: string;
  severity: "error" | "warning" | "information" | "hint";
  location: Location | null;
}

interface HotSpots {
  message: string;
  spots: Spot[];
}

interface Row extends vscode.TreeItem {
  children?: Row[];
}

export const HOT_SPOTS = "irlsp.hotSpots";

const ICONS = {
  error: new vscode.ThemeIcon("error", new vscode.ThemeColor("problemsErrorIcon.foreground")),
  warning: new vscode.ThemeIcon("warning", new vscode.ThemeColor("problemsWarningIcon.foreground")),
  information: new vscode.ThemeIcon("info", new vscode.ThemeColor("problemsInfoIcon.foreground")),
  hint: new vscode.ThemeIcon("circle-small"),
};

export function registerHotSpots(servers: Servers): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  const view: vscode.TreeView<Row> = vscode.window.createTreeView<Row>(HOT_SPOTS, {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getChildren: (row) => (row ? row.children : roots()),
      getTreeItem: (row) => row,
    },
  });

  async function roots(): Promise<Row[] | undefined> {
    const folders = (await Promise.all(servers.all.map(folderRow))).filter((row) => row.children.length > 0);
    const only = folders.length === 1 ? folders[0] : undefined;
    view.message = only?.description;
    return only ? only.children : folders;
  }

  return vscode.Disposable.from(
    view,
    changed,
    servers.onDidChange(() => changed.fire()),
    servers.onDidMove(() => changed.fire()),
  );
}

async function folderRow({ client, folder }: Server) {
  const answer = await client?.sendRequest<HotSpots>("irlsp/hotSpots", {});
  const children = answer?.spots.map(({ label, description, tooltip, severity, location }): Row => {
    const place = location && client?.protocol2CodeConverter.asLocation(location);
    const command = place
      ? { title: "Open", command: "vscode.open", arguments: [place.uri, { selection: place.range }] }
      : undefined;
    return { label, description, tooltip, iconPath: ICONS[severity], command };
  });
  return {
    label: folder.name,
    description: answer?.message,
    collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
    children: children ?? [],
  };
}
