// The side bar's tree of runs, functions and compilations.

import * as vscode from "vscode";
import { SHOW_GRAPH } from "./client";
import type { Server, Servers } from "./servers";

interface Item {
  label: string;
  description: string;
  tooltip?: string;
  target?: unknown;
  children: Item[];
}

interface Row extends Item {
  folder: vscode.Uri;
  open?: boolean;
}

export function registerRuns(servers: Servers): vscode.Disposable {
  const view = vscode.window.createTreeView<Row>("irlsp.runs", {
    showCollapseAll: true,
    treeDataProvider: {
      onDidChangeTreeData: servers.onDidChange,
      getChildren: (row) =>
        row?.children.map((child) => ({ ...child, folder: row.folder })) ?? roots(servers.all),
      getTreeItem,
    },
  });
  const explain = servers.onDidChange(() => {
    // A message would take the place of the buttons that an empty view shows.
    const withDumps = servers.all.filter(({ status }) => status?.dumps);
    view.message = withDumps.map(({ status }) => status?.message).find(Boolean);
  });
  return vscode.Disposable.from(view, explain);
}

async function roots(servers: Server[]): Promise<Row[]> {
  const folders = await Promise.all(
    servers.map(async ({ client, folder }) => {
      const children = (await client?.sendRequest<Item[]>("irlsp/runs", {})) ?? [];
      return { label: folder.name, description: "", folder: folder.uri, children, open: true };
    }),
  );
  const withRuns = folders.filter(({ children }) => children.length > 0);
  return withRuns.length > 1
    ? withRuns
    : withRuns.flatMap(({ children, folder }) =>
        children.map((run, index) => ({ ...run, folder, open: index === 0 })),
      );
}

function getTreeItem(row: Row): vscode.TreeItem {
  const { label, description, tooltip = label, target, children, folder, open } = row;
  const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  return {
    label,
    description,
    tooltip: `${tooltip}\n${description}`,
    collapsibleState: children.length === 0 ? None : open ? Expanded : Collapsed,
    command: target ? { title: "Show Graph", command: SHOW_GRAPH, arguments: [target, folder] } : undefined,
  };
}
