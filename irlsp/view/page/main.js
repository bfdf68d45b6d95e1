// Connects the buttons and the keyboard to the session.
import { byId } from "./dom.js";
import { editorHost } from "./host.js";
import { savedHost } from "./saved.js";
import { setUpSearch } from "./search.js";
import { Session } from "./session.js";

const PAN_STEP = 80;
const ZOOM_STEP = 1.25;

const carried = byId("carried", HTMLElement).textContent;
const session = new Session((listener) => (carried ? savedHost(carried, listener) : editorHost(listener)));
const { canvas, pickers } = session;

/** @type {Record<string, () => void>} By the button's id. */
const buttons = {
  neighbourhood: () => session.showView("neighbourhood"),
  blocks: () => session.showView("blocks"),
  difference() {
    session.difference = !session.difference && !carried;
    void session.redraw(session.selected);
  },
  explain: () => session.explainSelected(),
  fit: () => canvas.fit(),
  save: () => session.save(),
  cancel: () => session.cancel(),
  reload: () => void session.reload(),
};

/** @type {Record<string, () => void>} */
const keys = {
  n: buttons.neighbourhood,
  b: buttons.blocks,
  d: buttons.difference,
  e: buttons.explain,
  f: buttons.fit,
  ",": () => session.timeline.step(-1),
  ".": () => session.timeline.step(1),
  "+": () => canvas.zoom(ZOOM_STEP),
  "=": () => canvas.zoom(ZOOM_STEP),
  "-": () => canvas.zoom(1 / ZOOM_STEP),
  "[": () => pickers.step(-1),
  "]": () => pickers.step(1),
  "/": () => byId("search", HTMLElement).focus(),
};

/** @type {Record<string, () => void>} These work while the picture has the focus. */
const pictureKeys = {
  ArrowUp: () => stepThroughNodes(-1),
  ArrowDown: () => stepThroughNodes(1),
  ArrowLeft: () => followEdge(session.panel?.inputs),
  ArrowRight: () => followEdge(session.panel?.usages),
  ShiftArrowUp: () => canvas.pan(0, PAN_STEP),
  ShiftArrowDown: () => canvas.pan(0, -PAN_STEP),
  ShiftArrowLeft: () => canvas.pan(PAN_STEP, 0),
  ShiftArrowRight: () => canvas.pan(-PAN_STEP, 0),
  Enter() {
    const fold = canvas.foldAfter(session.selected);
    if (fold !== undefined) void session.unfold(fold, session.selected);
  },
};

/** @param {number} by */
function stepThroughNodes(by) {
  const nodes = canvas.nodes();
  const next = session.selected === undefined ? nodes[0] : nodes[nodes.indexOf(session.selected) + by];
  if (next !== undefined) void session.select(next);
}

/** @param {Neighbour[]} neighbours */
function followEdge(neighbours = []) {
  const drawn = neighbours.find(([id]) => canvas.has(id));
  if (drawn) void session.select(drawn[0]);
}

for (const [id, action] of Object.entries(buttons)) byId(id, HTMLElement).addEventListener("click", action);

const switches = byId("switches", HTMLDetailsElement);
switches.addEventListener("change", () => {
  const boxes = [...switches.querySelectorAll("input")];
  session.options.unfolded = boxes.filter((box) => box.checked).map((box) => box.value);
  void session.redraw(session.selected);
});
document.addEventListener("pointerdown", (event) => {
  if (!event.composedPath().includes(switches)) switches.open = false;
});

document.addEventListener("keydown", (event) => {
  const command = event.metaKey || (event.ctrlKey && !event.getModifierState("AltGraph"));
  if (command || event.target === byId("search", HTMLElement)) return;
  const inPicture = event.target === byId("picture", HTMLElement) || event.target === document.body;
  const action = keys[event.key] ?? (inPicture && pictureKeys[`${event.shiftKey ? "Shift" : ""}${event.key}`]);
  if (!action) return;
  event.preventDefault();
  action();
});

// A dump outside the watched folders changes without a word from the server.
window.addEventListener("focus", () => session.dumpsChanged());

setUpSearch((signal) => session.index(signal), {
  select: (id) => void session.select(id),
  light: (ids) => canvas.mark("lit", ids),
});
