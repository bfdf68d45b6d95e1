// A saved page has no server behind it, so it answers from the pictures that it carries.
import { byId } from "./dom.js";

/**
 * @param {string} packed
 * @param {Listener} listener
 * @returns {Host}
 */
export function savedHost(packed, listener) {
  /** @type {Promise<Carried>} */
  const unpacked = unpack(packed);
  void unpacked.then(({ nodes }) => listener.show({ dump: "", nodes }));
  document.body.dataset.host = "saved";
  offerThemes();
  return {
    async ask(type, question, signal) {
      const answer = answersFrom(await unpacked)[type](question);
      signal.throwIfAborted();
      return answer;
    },
    reveal() {},
    remember() {},
    runWithAllPhases() {},
    saveSvg(name, svg) {
      const link = document.createElement("a");
      link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
      link.download = name;
      link.click();
    },
  };
}

/**
 * @param {Carried} carried
 * @returns {{ [T in keyof Questions]: (question: Questions[T]) => Answers[T] }}
 */
function answersFrom({ opened, graphs }) {
  return {
    open: () => opened,
    check: () => null,
    cursor: () => [],
    explain: () => ({}),
    index: ({ shown }) => graphs[shown.phase].index,
    counts: ({ phases }) => phases.flatMap((phase) => graphs[phase].counts),
    panel({ shown, node }) {
      const panel = graphs[shown.phase].panels.find(({ id }) => id === node);
      const label = "is not in this page";
      return panel ?? { id: node, label, facts: [], inputs: [], usages: [], frames: [], properties: [] };
    },
    picture({ shown, options, chosen }) {
      const { blocks, unfolded, neighbourhoods, index } = graphs[shown.phase];
      const isTree = (/** @type {Shown} */ graph) => opened.phases.find((each) => each.index === graph.phase)?.tree;
      const comparable = chosen && (chosen.shown.phase === shown.phase || !(isTree(chosen.shown) || isTree(shown)));
      const focus = comparable ? chosen.nodes.filter((node) => index.some(([id]) => id === node)) : [];
      const holds = (/** @type {number[]} */ nodes) => !focus.length || nodes.includes(focus[0]);
      if (options.view === "neighbourhood") {
        const around =
          neighbourhoods.find((each) => holds(each.focus)) ?? neighbourhoods.find((each) => holds(each.nodes));
        if (around) return focus.length ? { ...around, focus } : around;
      }
      const unfold = options.unfolded.includes("cold") || (!holds(blocks.nodes) && holds(unfolded?.nodes ?? []));
      const picture = (unfold && unfolded) || blocks;
      return { ...picture, focus, substitute: options.view !== "blocks" };
    },
  };
}

/** @param {string} packed */
export function unpack(packed) {
  const bytes = new Blob([Uint8Array.from(atob(packed), (char) => char.charCodeAt(0))]);
  return new Response(bytes.stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

export function offerThemes() {
  const picker = byId("theme", HTMLSelectElement);
  const dark = matchMedia("(prefers-color-scheme: dark)").matches;
  if (matchMedia("(prefers-contrast: more), (forced-colors: active)").matches) {
    picker.value = dark ? "vscode-high-contrast" : "vscode-high-contrast-light";
  } else {
    picker.value = dark ? "vscode-dark" : "vscode-light";
  }
  const apply = () => (document.body.className = picker.value);
  picker.addEventListener("change", apply);
  apply();
}
