// What the page and `irlsp/server/graph_requests.py` say to each other.

interface Target {
  dump: string;
  unit?: number;
  phase?: number;
  nodes?: number[];
  /** The cursor whose timeline to show. */
  explain?: object;
  /** Only in what the page remembers. */
  view?: Options["view"];
}

/** One graph. The edition is the server's own note of the dump file. */
interface Shown {
  edition: { path: string } | null;
  unit: number;
  phase: number;
}

interface Chosen {
  shown: Shown;
  nodes: number[];
}

interface Phase {
  index: number;
  name: string;
  nodes: number;
  tree: boolean;
  callee: string | null;
  /** Whether its allocations and calls can be counted. */
  counted: boolean;
}

interface Choice {
  label: string;
  target: Target;
}

interface Finding {
  rule: string;
  text: string;
  nodes: number[];
  phase: number | null;
  view: Options["view"];
}

interface Opened {
  title: string;
  shown: Shown;
  judged: number | null;
  phases: Phase[];
  compilations: Choice[];
  companions: Choice[];
  findings: Finding[];
  rules: Record<string, string>;
  problems: string[];
}

interface Options {
  view: "blocks" | "neighbourhood";
  unfolded: string[];
  opened: number[];
}

interface Picture {
  svg: string;
  focus: number[];
  nodes: number[];
  caption: string;
  /** From a saved page, which lacks the neighbourhood that was asked for and gives the blocks. */
  substitute?: boolean;
}

interface SourceLocation {
  uri: string;
  range: { start: object; end: object };
}

interface SourceFrame {
  method: string | null;
  place: string;
  excerpt: string;
  location: SourceLocation | null;
  /** The dump tells only the function. */
  vague: boolean;
}

type Neighbour = [id: number, label: string, edge: string];
type IndexEntry = [id: number, className: string, text: string];
type Count = [phase: number, allocations: number, calls: number];

interface Panel {
  id: number;
  label: string;
  facts: [string, string][];
  inputs: Neighbour[];
  usages: Neighbour[];
  frames: SourceFrame[];
  properties: [string, string][];
}

// As `irlsp/view/explain/timeline.py` and `overview.py` describe them.

interface Step {
  phase: string;
  change: "created" | "changed" | "lowered" | "moved" | "removed";
  text: string;
  nodes: number[];
  replaced: number[];
  graph: number | null;
  before: number | null;
  between: [string, string] | null;
  code: string[];
}

interface Timeline {
  expression: string;
  place: string;
  dump: string;
  unit: number;
  steps: Step[];
  notes: string[];
  only: string | null;
}

interface OverviewItem {
  file: string;
  line: number | null;
  text: string;
}

interface Overview {
  function: string;
  file: string;
  removed: OverviewItem[];
  kept: OverviewItem[];
  notes: string[];
}

interface Questions {
  explain: { cursor: object; within: Target };
  open: { target: Target };
  check: { shown: Shown };
  picture: {
    shown: Shown;
    options: Options;
    chosen: Chosen | null;
    before: number | null;
    rules: Record<string, string>;
  };
  panel: { shown: Shown; node: number };
  index: { shown: Shown };
  counts: { shown: Shown; phases: number[] };
  cursor: { shown: Shown; cursor: object };
}

interface Answers {
  explain: { timeline?: Timeline; functions?: Overview[] };
  open: Opened;
  check: null;
  picture: Picture;
  panel: Panel;
  index: IndexEntry[];
  counts: Count[];
  cursor: number[];
}

/** Who answers the page: the editor, or what a saved page carries. */
interface Host {
  ask<T extends keyof Questions>(type: T, question: Questions[T], signal: AbortSignal): Promise<Answers[T]>;
  reveal(location: SourceLocation): void;
  runWithAllPhases(only: string): void;
  saveSvg(name: string, svg: string): void;
  /** What to open again once the window has been reloaded. */
  remember(target: Target): void;
}

interface Listener {
  show(target: Target): void;
  cursor(cursor: object): void;
  dumpsChanged(): void;
}

/** What `irlsp/view/pages.py` puts into a saved page. */
interface Carried {
  opened: Opened;
  nodes: number[];
  graphs: Record<
    number,
    {
      blocks: Picture;
      unfolded: Picture | null;
      neighbourhoods: Picture[];
      index: IndexEntry[];
      panels: Panel[];
      counts: Count[];
    }
  >;
}

// Machine code, as `irlsp/view/assembly/listing.py` describes it.

interface ListedLine {
  method: string;
  place: string;
  text: string;
  samples: number;
}

interface Heading {
  line: number;
  depth: number;
  first: boolean;
  findings: number[];
}

interface Row {
  offset: number;
  mnemonic: string;
  operands: string;
  label: string;
  target: string;
  comment: string;
  rule: string;
}

interface Group {
  lines: number[];
  headings: Heading[];
  rows: Row[];
}

interface CodeChoice {
  label: string;
  dump: string;
  unit: number;
  shown: boolean;
}

interface Listing {
  title: string;
  summary: string;
  notes: string[];
  choices: CodeChoice[];
  lines: ListedLine[];
  samples: number;
  hottest: number[];
  findings: { rule: string; message: string; line: number | null }[];
  stretches: { groups: Group[]; fold: string }[];
}

interface CodeHost {
  ask(type: "assembly", question: { target: Target }, signal: AbortSignal): Promise<Listing>;
  ask(type: "source", question: { target: Target; line: number }, signal: AbortSignal): Promise<SourceLocation | null>;
  ask(type: "lines", question: { target: Target; cursor: object }, signal: AbortSignal): Promise<number[]>;
}

interface Window {
  acquireVsCodeApi(): {
    postMessage(message: object): void;
    getState(): object | undefined;
    setState(state: object): void;
  };
}
