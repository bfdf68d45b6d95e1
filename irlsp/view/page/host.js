// In an editor, the page's questions go to the language server through the webview's messages.

/**
 * @param {Listener} listener
 * @returns {Host & CodeHost}
 */
export function editorHost(listener) {
  const editor = window.acquireVsCodeApi();
  /** @type {Map<number, (response: { result?: any, error?: string }) => void>} */
  const waiting = new Map();
  let lastId = 0;

  window.addEventListener("message", ({ data }) => {
    if (data.type === "response") waiting.get(data.id)?.(data);
    else if (data.type === "show") {
      editor.setState({ home: data.home, view: data.view, target: data.target });
      listener.show(data.target);
    } else if (data.type === "cursor") listener.cursor({ uri: data.uri, position: data.position });
    else if (data.type === "dumpsChanged") listener.dumpsChanged();
  });
  editor.postMessage({ type: "ready", state: editor.getState() });

  return {
    /**
     * @param {string} type
     * @param {object} question
     * @param {AbortSignal} signal
     * @returns {Promise<any>}
     */
    ask(type, question, signal) {
      return new Promise((resolve, reject) => {
        signal.throwIfAborted();
        const id = ++lastId;
        waiting.set(id, ({ result, error }) => {
          waiting.delete(id);
          const problem = error ?? result.problem;
          if (problem === undefined) resolve(result.answer);
          else reject(new Error(problem));
        });
        signal.addEventListener("abort", () => {
          if (waiting.delete(id)) editor.postMessage({ type: "cancel", id });
          reject(signal.reason);
        });
        editor.postMessage({ type: "request", id, params: { type, ...question } });
      });
    },
    reveal: (location) => editor.postMessage({ type: "reveal", ...location }),
    remember: (target) => editor.setState({ ...editor.getState(), target }),
    runWithAllPhases: (only) => editor.postMessage({ type: "runWithAllPhases", only }),
    saveSvg: (name, svg) => editor.postMessage({ type: "saveSvg", name, svg }),
  };
}
