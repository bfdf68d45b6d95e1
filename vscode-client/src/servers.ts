// One server for each folder of the workspace.

import * as vscode from "vscode";
import { State } from "vscode-languageclient/node";
import { Client, type Status } from "./client";
import { configuredProgram, findProgram } from "./program";

export interface Server {
  readonly folder: vscode.WorkspaceFolder;
  readonly program: string | undefined;
  client?: Client;
  status?: Status;
  /** Why it does not run. */
  failure?: string;
}

/** What a viewer shows. */
export interface Shown {
  /** Names the server by a file or folder that it serves, as it may be restarted under an open viewer. */
  home: vscode.Uri;
  target: unknown;
  /** A graph, unless this says otherwise. */
  view?: "assembly";
}

export class Servers {
  all: Server[] = [];
  private queue: Promise<unknown> = Promise.resolve();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly opened = new vscode.EventEmitter<Shown>();
  private readonly moved = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  /** An edit has moved or withdrawn findings. */
  readonly onDidMove = this.moved.event;
  readonly onDidOpenGraph = this.opened.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  restart(meanwhile?: () => Thenable<void>): Promise<void> {
    return this.enqueue(async () => {
      await this.stop();
      await meanwhile?.();
      const folders = vscode.workspace.workspaceFolders?.filter(({ uri }) => uri.scheme === "file") ?? [];
      await Promise.all(folders.map((folder) => this.start(folder)));
    });
  }

  async stop(): Promise<void> {
    const stopping = this.all;
    this.all = [];
    this.changed.fire();
    await Promise.allSettled(stopping.map(async ({ client }) => client?.dispose()));
  }

  /** The server of the folder that holds `uri`, or else the first. */
  serving(uri: vscode.Uri | undefined): Promise<Server> {
    return this.enqueue(async () => {
      const folder = uri && vscode.workspace.getWorkspaceFolder(uri);
      const own = this.all.find((server) => server.folder.uri.fsPath === folder?.uri.fsPath);
      return own ?? this.all[0] ?? this.startWithoutFolder();
    });
  }

  async clientFor(uri: vscode.Uri | undefined): Promise<Client> {
    const { client, failure } = await this.serving(uri);
    if (!client) {
      throw new Error(failure);
    }
    return client;
  }

  /** Until then, the server knows neither a function's other compilations nor its machine code. */
  async indexed(uri: vscode.Uri): Promise<void> {
    const server = await this.serving(uri);
    const isBusy = () => this.all.includes(server) && !server.failure && server.status?.indexing !== false;
    while (isBusy()) {
      await new Promise<void>((resolve) => {
        const listener = this.onDidChange(() => resolve(void listener.dispose()));
      });
    }
  }

  private get storage(): vscode.Uri {
    return vscode.Uri.file(this.context.globalStorageUri.fsPath);
  }

  private enqueue<T>(step: () => Promise<T>): Promise<T> {
    return (this.queue = this.queue.then(step, step));
  }

  /** A dump opened in an empty window needs a server too. */
  private async startWithoutFolder(): Promise<Server> {
    const uri = vscode.Uri.joinPath(this.storage, "empty");
    await vscode.workspace.fs.createDirectory(uri);
    return this.start({ uri, name: "irlsp", index: 0 });
  }

  private async start(folder: vscode.WorkspaceFolder): Promise<Server> {
    const server: Server = { folder, program: await findProgram(this.context, folder) };
    this.all = [...this.all, server].sort((a, b) => a.folder.index - b.folder.index);
    this.changed.fire();
    if (server.program) {
      await this.connect(server, server.program);
    } else {
      const configured = configuredProgram(folder);
      this.update(server, {
        failure: configured
          ? `The setting irlsp.serverPath names ${configured}, which is not a program that may be run here.`
          : "The irlsp server is not installed yet.",
      });
    }
    return server;
  }

  private async connect(server: Server, command: string): Promise<void> {
    this.log.info(`Starting ${command} for ${server.folder.uri.fsPath}`);
    // Python's worker processes import from the current folder, so that must not be the workspace.
    await vscode.workspace.fs.createDirectory(this.storage);
    const options = { cwd: this.storage.fsPath };
    const client = new Client({ command, args: ["serve"], options }, server.folder, this.log);
    const stopped = { client: undefined, status: undefined, failure: `The server ${command} stopped.` };
    client.onNotification("irlsp/status", (status: Status) => this.update(server, { status }));
    client.onNotification("irlsp/openViewer", ({ target, view }: Omit<Shown, "home">) =>
      this.opened.fire({ target, view, home: server.folder.uri }),
    );
    client.onNotification("irlsp/hotSpotsMoved", () => this.moved.fire());
    client.onDidChangeState(({ newState }) => {
      if (newState !== State.Starting) {
        this.update(server, newState === State.Running ? { client, failure: undefined } : stopped);
      }
    });
    await client.start().catch(() => this.update(server, stopped));
  }

  private update(server: Server, change: Partial<Server>): void {
    Object.assign(server, change);
    this.changed.fire();
  }
}
