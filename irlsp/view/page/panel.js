// The side panel: the selected node, and the compilation's findings.
import { byId, element, linkButton } from "./dom.js";

const LISTED_NEIGHBOURS = 50;
const LISTED_FRAMES = 5;
export const NO_POSITION = "The dump gives this node no place in the source.";

/**
 * @param {Panel | null} node
 * @param {{ select(id: number): void, reveal(location: SourceLocation): void }} actions
 */
export function showPanel(node, actions) {
  const panel = byId("panel", HTMLElement);
  if (!node) return panel.replaceChildren(element("p", "note hint", "Select a node to see what it is and where it is from."));
  const wasOpen = new Set(Array.from(panel.querySelectorAll("details[open] summary"), (each) => each.textContent));

  /** @type {(title: string, content: Node[]) => Node | string} */
  const part = (title, content) => (content.length ? element("div", "", element("h3", "", title), ...content) : "");
  /** @type {(title: string, content: Node[]) => Node[]} */
  const folded = (title, content) => {
    const details = element("details", "", element("summary", "", title), ...content);
    details.toggleAttribute("open", wasOpen.has(title));
    return content.length ? [details] : [];
  };
  const frames = node.frames.map((frame) => frameLine(frame, actions.reveal));
  panel.replaceChildren(
    element("div", "", element("h2", "", `#${node.id} ${node.label}`), ...table(node.facts)),
    part("Source", [...(frames.length ? [] : [element("p", "note", NO_POSITION)]), ...frames.slice(0, LISTED_FRAMES), ...folded("More frames", frames.slice(LISTED_FRAMES))]),
    part("Inputs", neighbourTable(node.inputs, actions.select)),
    part("Usages", neighbourTable(node.usages, actions.select)),
    ...folded("Properties", table(node.properties)),
  );
}

/**
 * @param {Finding[]} findings
 * @param {(finding: Finding) => void} show
 */
export function showFindings(findings, show) {
  const lines = findings.map((finding) => {
    const text = `▲ ${finding.text}`;
    return element("p", "", finding.nodes.length ? linkButton(text, () => show(finding)) : text);
  });
  byId("findings", HTMLElement).replaceChildren(lines.length ? element("h3", "", "Findings") : "", ...lines);
}

/** @param {[string, string | Node][]} pairs */
function table(pairs) {
  const cells = pairs.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]);
  return pairs.length ? [element("dl", "", ...cells)] : [];
}

/**
 * @param {Neighbour[]} neighbours
 * @param {(id: number) => void} select
 */
function neighbourTable(neighbours, select) {
  const listed = neighbours.slice(0, LISTED_NEIGHBOURS);
  const rest = neighbours.length - listed.length;
  return [
    ...table(listed.map(([id, label, edge]) => [edge, linkButton(`#${id} ${label}`, () => select(id))])),
    ...(rest ? [element("p", "note", `and ${rest} more`)] : []),
  ];
}

/**
 * @param {SourceFrame} frame
 * @param {(location: SourceLocation) => void} reveal
 */
function frameLine({ method, place, excerpt, location, vague }, reveal) {
  const name = place.slice(place.lastIndexOf("/") + 1);
  const line = element(
    "p",
    "",
    location ? linkButton(name, () => reveal(location)) : name,
    element("span", "note", method ? ` ${method.replace(`${name.split(".")[0]}.`, "")}` : ""),
    vague ? element("div", "note", "Somewhere in this function: the dump does not say where.") : "",
    excerpt && element("div", "", element("code", "", excerpt)),
  );
  line.title = place;
  return line;
}
