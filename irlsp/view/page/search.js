// The search box: by id, class or text, through folded nodes too.
import { byId, element, Latest, linkButton } from "./dom.js";

const LISTED_MATCHES = 40;

/**
 * @param {(signal: AbortSignal) => Promise<IndexEntry[]>} readIndex
 * @param {{ select(id: number): void, light(ids: number[]): void }} actions
 */
export function setUpSearch(readIndex, actions) {
  const box = byId("search", HTMLInputElement);
  const list = byId("matches", HTMLElement);
  const searches = new Latest();

  const close = () => {
    searches.cancel();
    list.hidden = true;
  };
  /** @param {AbortSignal} signal */
  const search = async (signal) => {
    const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = words.length ? matches(await readIndex(signal), words) : [];
    const entries = found.slice(0, LISTED_MATCHES).map(([id, className, text]) => {
      const entry = linkButton(`#${id} ${text} `, () => {
        byId("picture", HTMLElement).focus();
        actions.select(id);
      });
      entry.append(element("span", "note", className));
      return entry;
    });
    entries[0]?.classList.add("current");
    list.replaceChildren(...entries, element("div", "note", `${found.length} found`));
    list.hidden = !words.length;
    actions.light(found.slice(0, 10 * LISTED_MATCHES).map(([id]) => id));
  };

  box.addEventListener("input", () => searches.run(search));
  box.addEventListener("focus", () => searches.run(search));
  box.addEventListener("blur", close);
  list.addEventListener("pointerdown", (event) => event.preventDefault());
  box.addEventListener("keydown", (event) => {
    const current = list.querySelector(".current");
    const next = { ArrowDown: current?.nextElementSibling, ArrowUp: current?.previousElementSibling }[event.key];
    if (event.key === "Enter" && current instanceof HTMLElement) current.click();
    else if (event.key === "Escape") byId("picture", HTMLElement).focus();
    else if (next instanceof HTMLButtonElement) {
      current?.classList.remove("current");
      next.classList.add("current");
      next.scrollIntoView({ block: "nearest" });
    } else return;
    event.preventDefault();
  });
}

/**
 * @param {IndexEntry[]} index
 * @param {string[]} words
 */
function matches(index, words) {
  const wantedId = Number(words.join("").replace(/^#(?=\d)/, ""));
  const byText = index.filter(([id, className, text]) => {
    const all = `${className} ${text}`.toLowerCase();
    return id !== wantedId && words.every((word) => all.includes(word));
  });
  return [...index.filter(([id]) => id === wantedId), ...byText];
}
