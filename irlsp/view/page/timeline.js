// What happened to one expression, as a list of steps beside the graph.
import { byId, element, linkButton } from "./dom.js";

export class TimelinePane {
  #pane = byId("timeline", HTMLElement);
  #actions;
  /** @type {{ step: Step, button: HTMLElement }[]} Those that have a graph. */
  #steps = [];
  #current = -1;

  /** @param {{ showStep(step: Step): void, runAgain(only: string): void }} actions */
  constructor(actions) {
    this.#actions = actions;
  }

  close() {
    this.#pane.hidden = true;
    this.#steps = [];
  }

  /** @param {Timeline} timeline */
  show({ expression, place, steps, notes, only }) {
    this.#steps = [];
    const list = element("ol", "", ...steps.map((step, at) => this.#item(step, steps[at - 1])));
    const more = only ? [linkButton("Run again with all phases", () => this.#actions.runAgain(only))] : [];
    this.#fill(element("code", "", expression), place, [
      list,
      ...more.map((link) => element("p", "note", "This dump does not name every phase. ", link)),
      ...notes.map((note) => element("p", "note", ...withCode(note))),
    ]);
  }

  /** @param {Overview[]} functions */
  showOverviews(functions) {
    this.#steps = [];
    /** @type {(heading: string, items: OverviewItem[]) => HTMLElement[]} */
    const part = (heading, items) => [
      element("h3", "", heading),
      ...items.map(({ file, line, text }) => {
        const place = [file.split("/").at(-1), line].filter(Boolean).join(":");
        return element("p", "", element("span", "note", `${place} `), ...withCode(text));
      }),
      ...(items.length ? [] : [element("p", "note", "Nothing that the dump shows.")]),
    ];
    const parts = functions.flatMap(({ removed, kept, notes }) => [
      ...part("Removed", removed),
      ...part("Kept", kept),
      ...notes.map((note) => element("p", "note", ...withCode(note))),
    ]);
    this.#fill(functions[0].function, functions[0].file, parts);
  }

  /** @param {Step | undefined} shown The step whose graph is on the screen, if any is. */
  mark(shown) {
    this.#current = this.#steps.findIndex(({ step }) => step === shown);
    this.#steps.forEach(({ button }, at) => (button.ariaCurrent = at === this.#current ? "step" : null));
    this.#steps[this.#current]?.button.scrollIntoView({ block: "nearest" });
  }

  /** @param {number} by */
  step(by) {
    this.#steps[Math.max(this.#current + by, 0)]?.button.click();
  }

  /**
   * @param {Node | string} title
   * @param {string} place
   * @param {HTMLElement[]} parts
   */
  #fill(title, place, parts) {
    const close = linkButton("Close", () => this.close());
    this.#pane.replaceChildren(element("h2", "", element("span", "", title), close), element("p", "note", place), ...parts);
    this.#pane.hidden = false;
    this.#pane.scrollTop = 0;
  }

  /**
   * @param {Step} step
   * @param {Step | undefined} before
   */
  #item(step, before) {
    const phase = step.between ? `Between “${step.between[0]}” and “${step.between[1]}”` : step.phase;
    const isNew = before?.phase !== step.phase || before.graph !== step.graph;
    const words = [element("span", `change ${step.change}`, step.change), " ", ...withCode(step.text)];
    const body = element(step.graph === null ? "div" : "button", "step", ...words);
    if (step.graph !== null) {
      body.addEventListener("click", () => this.#actions.showStep(step));
      this.#steps.push({ step, button: body });
    }
    const code = step.code.length ? [element("pre", "", step.code.join("\n"))] : [];
    return element("li", "", ...(isNew ? [element("h3", "", phase)] : []), body, ...code);
  }
}

/**
 * The step to open first: the one that settled the expression's fate.
 * @param {Step[]} steps
 */
export function decisiveStep(steps) {
  const drawn = steps.filter(({ graph }) => graph !== null);
  const lowered = drawn.findIndex(({ change }) => change === "lowered");
  const early = lowered > 0 ? drawn.slice(0, lowered) : drawn;
  return early.find(({ change }) => change === "moved" || change === "removed") ?? early.at(-1);
}

/** @param {string} text With names in backquotes. */
function withCode(text) {
  return text.split("`").map((part, at) => (at % 2 ? element("code", "", part) : part));
}
