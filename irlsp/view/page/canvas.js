// The picture: panning, zooming, and marking nodes.
import { byId } from "./dom.js";

const READABLE_SCALE = 0.8;
const LARGEST_FIT = 1.15;
const SMALLEST_GROWN = 0.65;
const MARGIN = 24;
const CLICK_SLACK = 4;

export class Canvas {
  #frame = byId("picture", HTMLElement);
  #source = "";
  /** Where the drawing's origin is in the frame, and how large it is drawn. */
  #view = { x: 0, y: 0, scale: 1 };

  /** @param {{ select(id: number): void, unfold(id: number, beside?: number): void }} actions */
  constructor(actions) {
    this.#frame.addEventListener("pointerdown", (down) => {
      if (down.button !== 0 || !(down.target instanceof Element)) return;
      const part = down.target.closest("[data-id], [data-opens]");
      this.#drag(down, () => {
        if (!(part instanceof SVGElement)) return;
        const { id, opens } = part.dataset;
        let above = part.previousElementSibling;
        while (above && !above.matches(".node")) above = above.previousElementSibling;
        if (opens) actions.unfold(Number(opens), Number(above?.getAttribute("data-id")));
        else actions.select(Number(id));
      });
    });
    this.#frame.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        const { left, top } = this.#frame.getBoundingClientRect();
        if (event.ctrlKey || event.metaKey) {
          const steps = Math.max(-30, Math.min(30, event.deltaY));
          this.zoom(Math.exp(-steps / 150), event.clientX - left, event.clientY - top);
        } else if (event.shiftKey) this.pan(-event.deltaY - event.deltaX, 0);
        else this.pan(-event.deltaX, -event.deltaY);
      },
      { passive: false },
    );
  }

  /**
   * @param {string} source
   * @param {number | undefined} steady A node that stays where it is, if both pictures have it.
   * @returns {boolean} Whether it did.
   */
  show(source, steady) {
    const before = this.#node(steady)?.getBoundingClientRect();
    const svg = parseSvg(source);
    svg.removeAttribute("viewBox");
    this.#source = source;
    this.#frame.replaceChildren(svg);
    byId("legend", HTMLElement).replaceChildren(...Array.from(svg.querySelectorAll(".key"), legendKey));
    this.pan(0, 0);
    const after = this.#node(steady)?.getBoundingClientRect();
    if (before && after) this.pan(before.x - after.x, before.y - after.y);
    return Boolean(before && after);
  }

  /** The nodes in the picture, in reading order. */
  nodes() {
    return Array.from(this.#frame.querySelectorAll(".node"), (node) => Number(node.getAttribute("data-id")));
  }

  /** @param {number | undefined} id */
  has(id) {
    return this.#node(id) !== null;
  }

  /**
   * What the fold under this node, or its handle for more neighbours, opens.
   * @param {number | undefined} id
   */
  foldAfter(id) {
    const fold = this.#frame.querySelector(`.node[data-id="${id}"] ~ [data-opens]`);
    return fold ? Number(fold.getAttribute("data-opens")) : undefined;
  }

  /** @param {number} id */
  isRemoved(id) {
    return this.#node(id)?.classList.contains("removed") ?? false;
  }

  /**
   * @param {"selected" | "related" | "lit"} style
   * @param {number[]} ids
   * @param {string} [others] A selector for more to mark.
   */
  mark(style, ids, others = "") {
    for (const marked of this.#frame.querySelectorAll(`.${style}`)) marked.classList.remove(style);
    for (const id of ids) this.#node(id)?.classList.add(style);
    for (const other of others ? this.#frame.querySelectorAll(others) : []) other.classList.add(style);
  }

  /** @param {number} smallest The scale not to go below. */
  fit(smallest = 0) {
    const drawing = this.#frame.querySelector(".drawing");
    if (!(drawing instanceof SVGGraphicsElement)) return;
    const { x, y, width, height } = drawing.getBBox();
    const { clientWidth, clientHeight } = this.#frame;
    const whole = Math.min((clientWidth - MARGIN) / width, (clientHeight - MARGIN) / height, LARGEST_FIT);
    const wide = Math.min((clientWidth - MARGIN) / width, 1);
    const scale = whole >= smallest ? Math.max(whole, 0.01) : Math.max(wide, smallest);
    const top = Math.max((clientHeight - height * scale) / 2, MARGIN / 2);
    this.#view = { x: (clientWidth - width * scale) / 2 - x * scale, y: top - y * scale, scale };
    this.pan(0, 0);
  }

  /**
   * Shows as much as can be read, and this node in any case.
   * @param {number | undefined} id
   */
  present(id) {
    this.fit(READABLE_SCALE);
    this.bringIntoView(id !== undefined && this.has(id) ? id : this.nodes()[0], 0.25);
  }

  /**
   * @param {number | undefined} id
   * @param {number} edge The share of the frame, on each side, that does not count as in view.
   */
  bringIntoView(id, edge = 0) {
    const node = this.#node(id)?.getBoundingClientRect();
    const whole = this.#frame.querySelector(".drawing")?.getBoundingClientRect();
    if (!node || !whole) return;
    const frame = this.#frame.getBoundingClientRect();
    /** @type {(start: "left" | "top", end: "right" | "bottom") => number} */
    const shift = (start, end) => {
      const size = frame[end] - frame[start];
      const fits = whole[start] >= frame[start] && whole[end] <= frame[end];
      if (fits || (node[start] >= frame[start] + edge * size && node[end] <= frame[end] - edge * size)) return 0;
      const centring = frame[start] + Math.max((size - node[end] + node[start]) / 2, MARGIN / 2) - node[start];
      const [toStart, toEnd] = [frame[start] + MARGIN / 2 - whole[start], frame[end] - MARGIN / 2 - whole[end]];
      return Math.min(Math.max(centring, Math.min(toStart, toEnd)), Math.max(toStart, toEnd));
    };
    this.pan(shift("left", "right"), shift("top", "bottom"));
  }

  /**
   * Moves and shrinks the picture as little as it takes to have these nodes on the screen.
   * @param {number[]} ids If they are too far apart to be read, the first is shown in any case.
   * @param {number | undefined} followed Stays on the screen too, if it can.
   */
  showAll(ids, followed) {
    const frame = this.#frame.getBoundingClientRect();
    /** @type {(nodes: number[]) => DOMRect[]} */
    const boxes = (nodes) => nodes.flatMap((id) => this.#node(id)?.getBoundingClientRect() ?? []);
    /** @type {(nodes: number[]) => number} */
    const shrinking = (nodes) => {
      const { width, height } = union(boxes(nodes));
      return Math.min(1, (frame.width - 2 * MARGIN) / width, (frame.height - 2 * MARGIN) / height);
    };
    if (!boxes(ids).length) return;
    const least = Math.min(1, SMALLEST_GROWN / this.#view.scale);
    const all = followed === undefined ? ids : [...ids, followed];
    const wanted = shrinking(all) >= least ? all : ids;
    const [first] = boxes(ids);
    this.zoom(Math.max(shrinking(wanted), least), first.x - frame.x, first.y - frame.y);
    for (const nodes of [wanted, ids.slice(0, 1)]) {
      const { left, top, right, bottom } = union(boxes(nodes));
      const inset = MARGIN / 2;
      this.pan(
        Math.max(frame.left + inset - left, 0) + Math.min(frame.right - inset - right, 0),
        Math.max(frame.top + inset - top, 0) + Math.min(frame.bottom - inset - bottom, 0),
      );
    }
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  pan(right, down) {
    this.#view.x += right;
    this.#view.y += down;
    const { x, y, scale } = this.#view;
    this.#frame.querySelector(".drawing")?.setAttribute("transform", `translate(${x},${y}) scale(${scale})`);
  }

  /** @param {number} factor */
  zoom(factor, x = this.#frame.clientWidth / 2, y = this.#frame.clientHeight / 2) {
    const change = Math.max(0.01, Math.min(4, this.#view.scale * factor)) / this.#view.scale;
    this.#view.scale *= change;
    this.pan((x - this.#view.x) * (1 - change), (y - this.#view.y) * (1 - change));
  }

  /** The picture as a file of its own, in the present theme's colours. */
  toFile() {
    const svg = parseSvg(this.#source);
    const theme = getComputedStyle(document.body);
    const rules = byId("picture-style", HTMLStyleElement).textContent ?? "";
    const style = rules.replace(/var\((--[\w-]+)\)/g, (_, name) => theme.getPropertyValue(name));
    return new XMLSerializer().serializeToString(svg).replace(">", () => `><style>${style}</style>`);
  }

  /** @param {number | undefined} id */
  #node(id) {
    return this.#frame.querySelector(`.node[data-id="${id}"]`);
  }

  /**
   * @param {PointerEvent} down
   * @param {() => void} click Called instead if the pointer hardly moves.
   */
  #drag(down, click) {
    const dragging = new AbortController();
    const { signal } = dragging;
    let last = down;
    /** @param {PointerEvent} move */
    const follow = (move) => {
      if (last === down && Math.hypot(move.x - down.x, move.y - down.y) < CLICK_SLACK) return;
      this.pan(move.x - last.x, move.y - last.y);
      last = move;
    };
    this.#frame.setPointerCapture(down.pointerId);
    this.#frame.addEventListener("pointermove", follow, { signal });
    this.#frame.addEventListener("pointerup", () => last === down && click(), { signal });
    this.#frame.addEventListener("lostpointercapture", () => dragging.abort(), { signal });
  }
}

/** @param {DOMRect[]} boxes */
function union(boxes) {
  const [left, top] = [Math.min(...boxes.map((box) => box.left)), Math.min(...boxes.map((box) => box.top))];
  const [right, bottom] = [Math.max(...boxes.map((box) => box.right)), Math.max(...boxes.map((box) => box.bottom))];
  return new DOMRect(left, top, right - left, bottom - top);
}

/** @param {string} source */
function parseSvg(source) {
  return new DOMParser().parseFromString(source, "image/svg+xml").documentElement;
}

/** @param {Element} key */
function legendKey(key) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.classList.add("picture");
  svg.setAttribute("width", String(Number(key.getAttribute("data-width")) - 10));
  svg.setAttribute("height", "18");
  key.removeAttribute("transform");
  svg.append(key);
  return svg;
}
