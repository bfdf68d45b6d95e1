// The page of machine code: connects the listing to its host, the buttons and the keyboard.
import { byId, Latest, showBanner } from "./dom.js";
import { editorHost } from "./host.js";
import { ListingView } from "./listing.js";
import { offerThemes, unpack } from "./saved.js";

const carried = byId("carried", HTMLElement).textContent;
const picker = byId("compilation", HTMLSelectElement);
const opening = new Latest();
const following = new Latest();
/** @type {Target | undefined} */
let target;
/** @type {CodeChoice[]} */
let choices = [];

const view = new ListingView((line) => {
  void following.run(async (signal) => {
    const location = target && (await host?.ask("source", { target, line }, signal));
    if (location) host?.reveal(location);
  });
});

const host = carried ? undefined : editorHost({ show, cursor: followCursor, dumpsChanged() {} });

/** @param {Target} wanted */
function show(wanted) {
  target = undefined;
  following.cancel();
  document.body.dataset.state = "busy";
  void opening.run(async (signal) => {
    if (host) drawListing(await host.ask("assembly", { target: wanted }, signal));
    target = wanted;
  });
}

/** @param {object} cursor */
function followCursor(cursor) {
  void following.run(async (signal) => {
    if (host && target) view.follow(await host.ask("lines", { target, cursor }, signal));
  });
}

/** @param {Listing} listing */
function drawListing(listing) {
  choices = listing.choices;
  picker.replaceChildren(...choices.map(({ label, shown }) => new Option(label, "", shown, shown)));
  byId("title", HTMLElement).textContent = listing.title;
  byId("summary", HTMLElement).textContent = listing.summary;
  byId("cold", HTMLElement).ariaPressed = "false";
  view.draw(listing);
  showBanner("");
  document.body.dataset.state = "ready";
}

function toggleCold() {
  const button = byId("cold", HTMLElement);
  const open = button.ariaPressed !== "true";
  button.ariaPressed = String(open);
  document.querySelectorAll("details").forEach((fold) => (fold.open = open));
}

/** @type {Record<string, () => void>} */
const actions = {
  c: toggleCold,
  Backspace: () => view.back(),
  ArrowUp: () => view.step(-1),
  ArrowDown: () => view.step(1),
};

byId("cold", HTMLElement).addEventListener("click", toggleCold);
byId("back", HTMLElement).addEventListener("click", () => view.back());
picker.addEventListener("change", () => {
  const { dump, unit } = choices[picker.selectedIndex];
  show({ dump, unit });
});
document.addEventListener("keydown", (event) => {
  const action = actions[event.key];
  if (!action || event.metaKey || event.ctrlKey || event.target instanceof HTMLSelectElement) return;
  event.preventDefault();
  action();
});

if (carried) {
  document.body.dataset.host = "saved";
  offerThemes();
  void unpack(carried).then(drawListing);
}
