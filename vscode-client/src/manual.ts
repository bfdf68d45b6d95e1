// Shows the page that a diagnostic's rule links to. The server has rendered it to a file.

import * as vscode from "vscode";

export function registerManual(): vscode.Disposable {
  return vscode.window.registerCustomEditorProvider(
    "irlsp.manual",
    {
      openCustomDocument: (uri) => ({ uri, dispose: () => undefined }),
      resolveCustomEditor: async ({ uri }, { webview }) => {
        webview.options = { enableScripts: false, localResourceRoots: [] };
        webview.html = Buffer.from(await vscode.workspace.fs.readFile(uri)).toString();
      },
    },
    { webviewOptions: { enableFindWidget: true } },
  );
}
