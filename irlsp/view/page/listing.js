// Draws a listing of machine code, and finds its parts again.
import { byId, element, linkButton } from "./dom.js";

const MAX_INDENT = 6;

export class ListingView {
  /** @type {{ shown: HTMLElement, lines: number[] }[]} */
  #groups = [];
  /** @type {Map<string, HTMLElement>} */
  #labelled = new Map();
  /** @type {HTMLElement[]} The jumps that were followed. */
  #trail = [];
  #selected = -1;
  #reveal;

  /** @param {(line: number) => void} reveal Shows a line's source. */
  constructor(reveal) {
    this.#reveal = reveal;
  }

  /** @param {Listing} listing */
  draw(listing) {
    [this.#groups, this.#trail, this.#selected] = [[], [], -1];
    this.#labelled.clear();
    byId("back", HTMLButtonElement).disabled = true;
    const all = element("div", "");
    for (const { fold, groups } of listing.stretches) {
      const holder = fold ? element("details", "", element("summary", "", fold)) : element("div", "");
      for (const group of groups) holder.append(this.#group(group, listing));
      all.append(holder);
    }
    byId("listing", HTMLElement).replaceChildren(all);
    byId("listing", HTMLElement).scrollTo(0, 0);
    byId("overview", HTMLElement).replaceChildren(...this.#overview(listing));
  }

  /** @param {number[]} lines */
  light(lines) {
    const lit = this.#groups.filter((group) => group.lines.some((line) => lines.includes(line)));
    this.#mark("lit", lit.flatMap(({ shown }) => [shown, shown.closest("details")]));
    return lit.map(({ shown }) => shown);
  }

  /**
   * Scrolls to the lines' code, unless some of it is in sight.
   * @param {number[]} lines
   */
  follow(lines) {
    const lit = this.light(lines);
    this.#mark("selected", []);
    const open = lit.filter(isUnfolded);
    const { top, bottom } = byId("listing", HTMLElement).getBoundingClientRect();
    const inSight = open.map((shown) => shown.getBoundingClientRect()).some((box) => box.top >= top && box.top < bottom);
    if (!inSight) (open[0] ?? lit[0]?.closest("details"))?.scrollIntoView({ block: "center", inline: "start" });
  }

  /** @param {number} by */
  step(by) {
    let at = this.#selected + by;
    while (this.#groups[at] && !isUnfolded(this.#groups[at].shown)) at += by;
    this.#groups[at]?.shown.scrollIntoView({ block: "nearest", inline: "start" });
    this.#groups[at]?.shown.click();
  }

  back() {
    const jump = this.#trail.pop();
    if (jump) this.#reach(jump);
  }

  /**
   * @param {Listing} listing
   * @returns {HTMLElement[]}
   */
  #overview({ notes, hottest, findings, lines, samples }) {
    const toLine = (/** @type {number | null} */ line, /** @type {(Node | string)[]} */ ...words) => {
      const button = linkButton("", () => line !== null && this.#goToLine(line));
      button.append(...words);
      button.title = button.textContent;
      return button;
    };
    return [
      ...notes.map((note) => element("p", "note", note)),
      ...hottest.map((at) => {
        const { place, text, method } = lines[at];
        return toLine(at, share(lines[at], samples), element("span", "place", place), text || method);
      }),
      ...findings.map(({ line, message }) => toLine(line, element("span", "warning", `⚠ ${message}`))),
    ];
  }

  /** @param {number} line */
  #goToLine(line) {
    const lit = this.light([line]);
    const working = lit.find((shown) => shown.querySelector(".told")) ?? lit.find(isUnfolded) ?? lit[0];
    if (working) scrollToUnfolded(working);
    this.#reveal(line);
  }

  /**
   * @param {Group} group
   * @param {Listing} listing
   */
  #group({ lines, headings, rows }, listing) {
    const shown = element("div", "group");
    const index = this.#groups.push({ shown, lines }) - 1;
    const select = (/** @type {number} */ depth) => {
      // A frame without a source stands for the call that leads to it.
      const line = lines.slice(0, depth + 1).reverse().find((each) => listing.lines[each].text);
      this.#selected = index;
      this.#mark("selected", [shown]);
      this.light(line === undefined ? [] : [line]);
      if (line !== undefined) this.#reveal(line);
    };
    if (!lines.length) shown.append(element("div", "heading", element("span", "place", "no source line")));
    for (const heading of headings) {
      const row = headingOf(heading, listing);
      row.addEventListener("click", (event) => {
        event.stopPropagation();
        select(heading.depth);
      });
      shown.append(row, ...heading.findings.map((at) => element("div", "told", `⚠ ${listing.findings[at].message}`)));
    }
    for (const row of rows) shown.append(this.#row(row));
    shown.addEventListener("click", () => select(lines.length));
    return shown;
  }

  /** @param {Row} row */
  #row({ offset, label, mnemonic, operands, target, comment, rule }) {
    const row = element(
      "div",
      rule ? "row marked" : "row",
      element("span", "offset", offset.toString(16).padStart(4, "0")),
      element("span", "label", label && `${label}:`),
      element("span", "mnemonic", mnemonic),
      element("span", "", operands),
    );
    if (rule) row.title = rule;
    if (label) this.#labelled.set(label, row);
    if (target) {
      const jump = linkButton(target, () => {
        this.#trail.push(row);
        this.#reach(this.#labelled.get(target) ?? row);
      });
      jump.addEventListener("click", (event) => event.stopPropagation());
      row.append(jump);
    }
    if (comment) row.append(element("span", "comment", `; ${comment}`));
    return row;
  }

  /** @param {HTMLElement} row */
  #reach(row) {
    byId("back", HTMLButtonElement).disabled = !this.#trail.length;
    this.#mark("reached", [row]);
    scrollToUnfolded(row);
  }

  /**
   * @param {string} name
   * @param {(Element | null)[]} chosen
   */
  #mark(name, chosen) {
    document.querySelectorAll(`#listing .${name}`).forEach((each) => each.classList.remove(name));
    for (const each of chosen) each?.classList.add(name);
  }
}

/** @param {HTMLElement} part */
function isUnfolded(part) {
  return part.closest("details")?.open ?? true;
}

/** @param {HTMLElement} part */
function scrollToUnfolded(part) {
  part.closest("details")?.setAttribute("open", "");
  part.scrollIntoView({ block: "center", inline: "start" });
}

/**
 * @param {Heading} heading
 * @param {Listing} listing
 */
function headingOf({ line, depth, first }, { lines, samples }) {
  const { method, place, text } = lines[line];
  const row = element("div", "heading");
  row.style.setProperty("--depth", String(Math.min(depth, MAX_INDENT)));
  if (first && lines[line].samples) row.append(share(lines[line], samples));
  if (depth || !text) row.append(element("span", "inlined", depth ? `inlined ${method}` : method));
  row.append(element("span", "place", place), element("span", "source", text));
  return row;
}

/**
 * @param {ListedLine} line
 * @param {number} all
 */
function share({ samples }, all) {
  const percent = (100 * samples) / all;
  const heat = percent >= 30 ? "hottest" : percent >= 10 ? "hot" : "";
  const badge = element("span", `share ${heat}`, `${Number(percent.toPrecision(percent < 100 ? 2 : 3))}%`);
  badge.title = `${samples} of this code’s ${all} execution samples, in all copies of the line`;
  return badge;
}
