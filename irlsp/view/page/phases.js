// The pickers of compilation and phase.
import { byId, Latest } from "./dom.js";

export class Pickers {
  #compilations = byId("compilation", HTMLSelectElement);
  #phases = byId("phase", HTMLSelectElement);
  #counting = new Latest();
  /** @type {Choice[]} */
  #choices = [];

  /** @param {{ openCompilation(target: Target): void, showPhase(index: number): void }} actions */
  constructor(actions) {
    const compilations = this.#compilations;
    compilations.addEventListener("change", () => actions.openCompilation(this.#choices[compilations.selectedIndex].target));
    this.#phases.addEventListener("change", () => actions.showPhase(Number(this.#phases.value)));
    byId("earlier", HTMLElement).addEventListener("click", () => this.step(-1));
    byId("later", HTMLElement).addEventListener("click", () => this.step(1));
  }

  /** @param {Opened} opened */
  listCompilations({ compilations, companions, shown }) {
    this.#choices = [...compilations, ...companions];
    this.#compilations.replaceChildren(...this.#choices.map(({ label }) => new Option(label)));
    this.#compilations.hidden = this.#choices.length < 2;
    this.#compilations.selectedIndex = compilations.findIndex(
      ({ target }) => target.dump === shown.edition?.path && target.unit === shown.unit,
    );
  }

  /** @param {Opened} opened */
  listPhases({ phases, judged }) {
    this.#counting.cancel();
    const options = phases.map(({ index, name, nodes, tree }) => {
      const kind = tree ? " (tree)" : index === judged ? " (judged)" : "";
      return new Option(`${index}  ${shortened(name)}${kind} · ${amount(nodes, "node")}`, String(index));
    });
    this.#phases.replaceChildren(...options);
  }

  /** @param {number} index */
  showPhase(index) {
    this.#phases.value = String(index);
    byId("earlier", HTMLButtonElement).disabled = this.#phases.selectedIndex === 0;
    byId("later", HTMLButtonElement).disabled = this.#phases.selectedIndex === this.#phases.length - 1;
  }

  /** @param {number} by */
  step(by) {
    const option = this.#phases.options[this.#phases.selectedIndex + by];
    if (!option) return;
    option.selected = true;
    this.#phases.dispatchEvent(new Event("change"));
  }

  /**
   * Adds each phase's allocations and calls as they are counted, the nearest phases first.
   * @param {Host} host
   * @param {Opened} opened
   */
  count(host, { phases, shown }) {
    return this.#counting.run(async (signal) => {
      const left = phases.filter(({ counted }) => counted).map(({ index }) => index);
      left.sort((one, other) => Math.abs(one - shown.phase) - Math.abs(other - shown.phase));
      while (left.length) {
        const counts = await host.ask("counts", { shown, phases: left }, signal);
        left.splice(0, counts.length);
        for (const [index, allocations, calls] of counts) {
          const text = `, ${amount(allocations, "allocation")}, ${amount(calls, "call")}`;
          this.#phases.querySelector(`[value="${index}"]`)?.append(text);
        }
      }
    });
  }
}

/** @param {string} name A phase's, which may hold a class with its package. */
function shortened(name) {
  return name.replace(/\b(?:[a-z]\w*\.){2,}(?=[A-Z])|(?<=^\w+ )phase |(?<=\w)Phase$/g, "");
}

/**
 * @param {number} count
 * @param {string} noun
 */
function amount(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
