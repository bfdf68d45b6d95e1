// What the reader has chosen, and the questions that follow from each change to it.
import { Canvas } from "./canvas.js";
import { byId, Latest, showBanner, showNotice } from "./dom.js";
import { NO_POSITION, showFindings, showPanel } from "./panel.js";
import { Pickers } from "./phases.js";
import { decisiveStep, TimelinePane } from "./timeline.js";

const STEP_NODES = 6;

export class Session {
  canvas = new Canvas(this);
  pickers = new Pickers(this);
  timeline = new TimelinePane(this);
  /** @type {Options} */
  options = { view: "blocks", unfolded: [], opened: [] };
  difference = false;
  /** @type {number | undefined} */
  selected;
  /** @type {Panel | null} The selected node's, once it has come. */
  panel = null;

  #host;
  /** @type {Target | undefined} */
  #target;
  /** @type {Opened | undefined} */
  #opened;
  /** @type {Chosen | null} What the picture is drawn around, in the graph where it was chosen. */
  #centre = null;
  /** @type {Chosen | null} The last choice, which the next graph or view will be drawn around. */
  #latest = null;
  /** @type {{ shown: Shown, entries: IndexEntry[] } | undefined} */
  #index;
  /** @type {Step | undefined} The one of the timeline that was opened last. */
  #step;
  #picturing = new Latest();
  #describing = new Latest();
  #following = new Latest();
  #checking = new Latest();

  /** @param {(listener: Listener) => Host} connect */
  constructor(connect) {
    this.#host = connect(this);
  }

  /** @param {Target} target */
  show(target) {
    if (target.explain) return this.#explain(target, target.explain);
    return this.#open(target, (opened) => {
      this.pickers.listCompilations(opened);
      const nodes = target.nodes ?? [];
      this.#latest = nodes.length ? { shown: opened.shown, nodes } : null;
      this.selected = undefined;
      const finding = opened.findings.find((each) => each.phase === opened.shown.phase && each.nodes.includes(nodes[0]));
      const usual = nodes.length && !this.#phase()?.tree ? "neighbourhood" : "blocks";
      this.options.view = target.view ?? (finding?.view === "blocks" ? "blocks" : usual);
    });
  }

  /** Tries the same picture again. A dump that has changed is opened afresh: its ids mean nothing now. */
  async reload() {
    const [target, shown] = [this.#target, this.#opened?.shown];
    if (!target) return;
    if (!shown) return this.show(target);
    await this.#host.ask("check", { shown }, new AbortController().signal).then(
      () => this.redraw(),
      () => this.show({ dump: target.dump }),
    );
  }

  /** @param {Target} target */
  openCompilation(target) {
    const name = this.#phase()?.name;
    const wasJudged = this.#phase()?.index === this.#opened?.judged;
    return this.#open(target, (opened) => {
      const same = opened.phases.find((phase) => phase.name === name && !phase.tree);
      if (same && !wasJudged) opened.shown = { ...opened.shown, phase: same.index };
      this.selected = undefined;
    });
  }

  explainSelected() {
    const [shown, frame] = [this.#opened?.shown, this.panel?.frames.find(({ location }) => location)];
    if (!shown?.edition) return;
    if (!frame?.location) return showNotice("To explain an expression, select a node that comes from your sources.");
    const { uri, range } = frame.location;
    const explain = { uri, position: range.start, end: range.end };
    void this.show({ dump: shown.edition.path, unit: shown.unit, explain });
  }

  /** @param {Step} step */
  showStep(step) {
    if (!this.#opened) return;
    this.#chooseStep(this.#opened, step);
    this.options.opened = [];
    void this.#recentre();
  }

  /** @param {string} only */
  runAgain(only) {
    this.#host.runWithAllPhases(only);
    showNotice("Once the run has ended, choose Explain in the source again.");
  }

  /**
   * @param {Target} target
   * @param {object} cursor
   */
  #explain(target, cursor) {
    this.#target = target;
    this.#opened = undefined;
    this.timeline.close();
    document.body.dataset.state = "busy";
    return this.#picturing.run(async (signal) => {
      const within = { dump: target.dump, unit: target.unit };
      const { timeline, functions } = await this.#host.ask("explain", { cursor, within }, signal);
      void this.#open(timeline ? { dump: timeline.dump, unit: timeline.unit } : within, (opened) => {
        this.pickers.listCompilations(opened);
        [this.#latest, this.selected, this.options.view] = [null, undefined, "blocks"];
        if (timeline) this.timeline.show(timeline);
        if (functions) this.timeline.showOverviews(functions);
        const step = timeline && decisiveStep(timeline.steps);
        if (step) this.#chooseStep(opened, step);
      });
    });
  }

  /**
   * @param {Opened} opened
   * @param {Step} step
   */
  #chooseStep(opened, step) {
    opened.shown = { ...opened.shown, phase: step.graph ?? opened.shown.phase };
    // The difference has the nodes of both graphs, and a choice in the earlier one may name either.
    const shown = { ...opened.shown, phase: step.before ?? opened.shown.phase };
    this.#latest = { shown, nodes: [...step.nodes.slice(0, STEP_NODES), ...step.replaced.slice(0, STEP_NODES)] };
    this.#step = step;
    this.selected = undefined;
    this.difference = step.before !== null;
    this.options.view = this.#phase()?.tree ? "blocks" : "neighbourhood";
  }

  /** @param {number} phase */
  showPhase(phase) {
    if (!this.#opened) return;
    const wasTree = this.#phase()?.tree;
    this.#opened.shown = { ...this.#opened.shown, phase };
    if (wasTree || this.#phase()?.tree) this.selected = undefined;
    void this.#recentre(this.selected);
  }

  /** @param {Options["view"]} view */
  showView(view) {
    this.options = { ...this.options, view, opened: [] };
    void this.#recentre();
  }

  /**
   * @param {number} id Of a fold that was clicked, or a node whose neighbourhood is to grow.
   * @param {number} beside A node to keep in its place.
   */
  async unfold(id, beside = id) {
    const isGrowing = this.options.view === "neighbourhood" && !this.#phase()?.tree;
    if (document.body.dataset.host === "saved") return isGrowing ? this.#listNeighbours(id) : this.#unfoldAll(beside);
    const known = new Set(this.canvas.nodes());
    this.options.opened.push(id);
    await this.redraw(beside);
    const added = this.canvas.nodes().filter((node) => !known.has(node));
    if (isGrowing) this.canvas.showAll([id, ...added], this.selected);
  }

  /** @param {number} id */
  async #listNeighbours(id) {
    await this.select(id);
    showNotice(`A saved page cannot draw more neighbours. The panel lists all those of #${id}.`);
  }

  /** @param {number} beside */
  async #unfoldAll(beside) {
    const before = this.canvas.nodes().length;
    this.options = { view: "blocks", unfolded: ["cold"], opened: [] };
    await this.redraw(beside);
    const opens = this.canvas.nodes().length > before;
    showNotice(opens ? "A saved page opens all its folds at once." : "This saved page does not have what is folded here.");
  }

  /** @param {number} id */
  async select(id) {
    if (!this.#opened) return;
    this.#latest = { shown: this.#graphOf(id, this.#opened.shown), nodes: [id] };
    showNotice("");
    if (!this.canvas.has(id)) await this.#recentre();
    this.canvas.bringIntoView(id);
    this.#describe(id, true);
  }

  /** @param {object} cursor */
  cursor(cursor) {
    const shown = this.#opened?.shown;
    if (!shown || document.body.dataset.state !== "ready") return;
    void this.#following.run(async (signal) => {
      const nodes = await this.#host.ask("cursor", { shown, cursor }, signal);
      if (nodes.length && !nodes.some((id) => this.canvas.has(id))) {
        this.#latest = { shown, nodes };
        await this.#recentre();
      }
      showNotice(nodes.length ? "" : "No node of this graph comes from the cursor’s expression.");
      this.canvas.mark("lit", nodes);
      this.canvas.bringIntoView(nodes.find((id) => this.canvas.has(id)));
    });
  }

  dumpsChanged() {
    const shown = this.#opened?.shown;
    if (shown) void this.#checking.run(async (signal) => void (await this.#host.ask("check", { shown }, signal)));
  }

  /** @param {AbortSignal} signal */
  async index(signal) {
    const shown = this.#opened?.shown;
    if (shown && this.#index?.shown !== shown) {
      this.#index = { shown, entries: await this.#host.ask("index", { shown }, signal) };
    }
    return this.#index?.entries ?? [];
  }

  save() {
    const name = `${this.#opened?.title} ${this.#phase()?.name}`.replace(/[^\p{L}\p{N}.]+/gu, "-");
    if (this.#opened) this.#host.saveSvg(`${name.slice(0, 120)}.svg`, this.canvas.toFile());
  }

  cancel() {
    this.#picturing.cancel();
    showBanner("Cancelled: this is not the picture that was asked for.");
    document.body.dataset.state = "failed";
  }

  /** @param {number} [steady] A node to keep in its place. */
  redraw(steady) {
    return this.#picturing.run((signal) => this.#draw(signal, steady));
  }

  /** @param {number} [steady] */
  #recentre(steady) {
    this.#centre = this.#latest;
    return this.redraw(steady);
  }

  #phase() {
    return this.#opened?.phases.find(({ index }) => index === this.#opened?.shown.phase);
  }

  /** The graph that a difference is taken from. */
  #before() {
    const phase = this.#phase();
    // A step is about a whole phase, and the dump may have graphs from the middle of it.
    if (this.difference && this.#step?.graph === phase?.index) return this.#step?.before ?? null;
    const earlier = this.#opened?.phases
      .filter(({ index, tree, callee }) => phase && index < phase.index && !tree && callee === phase.callee)
      .at(-1);
    return this.difference && earlier && !phase?.tree ? earlier.index : null;
  }

  /**
   * @param {number} id Of a node, which a difference may show though the phase removed it.
   * @param {Shown} shown
   */
  #graphOf(id, shown) {
    return this.canvas.isRemoved(id) ? { ...shown, phase: this.#before() ?? shown.phase } : shown;
  }

  /**
   * @param {Target} target
   * @param {(opened: Opened) => void} adjust
   */
  #open(target, adjust) {
    this.timeline.close();
    this.#step = undefined;
    this.#target = target;
    this.#opened = undefined;
    document.body.dataset.state = "busy";
    return this.#picturing.run(async (signal) => {
      const opened = (this.#opened = await this.#host.ask("open", { target }, signal));
      adjust(opened);
      this.#centre = this.#latest;
      this.options.opened = [];
      byId("title", HTMLElement).textContent = opened.title;
      this.pickers.listPhases(opened);
      showFindings(opened.findings, (finding) => this.#showFinding(opened, finding));
      await this.#draw(signal).finally(() => {
        if (this.#opened === opened) void this.pickers.count(this.#host, opened);
      });
    });
  }

  /**
   * @param {Opened} opened
   * @param {Finding} finding
   */
  #showFinding(opened, { nodes, phase, view }) {
    opened.shown = { ...opened.shown, phase: phase ?? opened.shown.phase };
    this.#latest = { shown: opened.shown, nodes };
    this.selected = undefined;
    this.showView(view);
  }

  /**
   * @param {AbortSignal} signal
   * @param {number} [steady]
   */
  async #draw(signal, steady) {
    if (!this.#opened) return;
    const { shown, rules, judged, findings, problems } = this.#opened;
    const tree = this.#phase()?.tree;
    const options = tree ? { ...this.options, view: /** @type {const} */ ("blocks") } : this.options;
    document.body.dataset.state = "busy";
    this.pickers.showPhase(shown.phase);
    this.timeline.mark(this.#step?.graph === shown.phase ? this.#step : undefined);
    showChoices(options, this.difference, Boolean(tree));
    const marked = tree && shown.phase !== judged ? {} : rules;
    const question = { shown, options, chosen: this.#centre, before: this.#before(), rules: marked };
    const picture = await this.#host.ask("picture", question, signal);

    showNotice(picture.substitute ? "This saved page has no neighbourhood here, so these are the blocks." : "");
    if (picture.substitute) {
      this.options.view = "blocks";
      showChoices(this.options, this.difference, Boolean(tree));
    }
    const held = this.canvas.show(picture.svg, steady);
    const stays = this.selected !== undefined && this.#latest !== this.#centre && this.canvas.has(this.selected);
    const selected = stays ? this.selected : (picture.focus.find((id) => id === this.selected) ?? picture.focus[0]);
    const worst = findings.flatMap(({ nodes }) => nodes).find((id) => id in marked && this.canvas.has(id));
    if (!held) this.canvas.present(selected ?? worst);
    this.#describe(selected, false);
    byId("caption", HTMLElement).textContent = picture.caption;
    showBanner(problems.join("\n"));
    document.body.dataset.state = "ready";
  }

  /**
   * @param {number | undefined} id
   * @param {boolean} reveal
   */
  #describe(id, reveal) {
    this.selected = id;
    this.panel = null;
    this.canvas.mark("selected", id === undefined ? [] : [id]);
    this.#remember();
    void this.#describing.run(async (signal) => {
      const current = this.#opened?.shown;
      if (current && id !== undefined) {
        this.panel = await this.#host.ask("panel", { shown: this.#graphOf(id, current), node: id }, signal);
      }
      showPanel(this.panel, { select: (other) => this.select(other), reveal: this.#host.reveal });
      const neighbours = [...(this.panel?.inputs ?? []), ...(this.panel?.usages ?? [])].map(([other]) => other);
      this.canvas.mark("related", neighbours, `[data-ref="${id}"], [data-source="${id}"], [data-target="${id}"]`);
      if (reveal && this.panel && document.body.dataset.host !== "saved") this.#reveal(this.panel);
    });
  }

  /** @param {Panel} panel */
  #reveal({ frames }) {
    const frame = frames.find(({ location }) => location);
    if (frame?.location) this.#host.reveal(frame.location);
    if (!frame) showNotice(frames.length ? "This node’s code is not in your sources, or has changed since." : NO_POSITION);
    else if (frame.vague) showNotice("This node has no position of its own, so its function is selected.");
  }

  #remember() {
    const shown = this.#opened?.shown;
    if (!shown?.edition) return;
    const nodes = this.selected === undefined || this.canvas.isRemoved(this.selected) ? [] : [this.selected];
    this.#host.remember({ dump: shown.edition.path, unit: shown.unit, phase: shown.phase, nodes, view: this.options.view });
  }
}

/**
 * @param {Options} options
 * @param {boolean} difference
 * @param {boolean} tree
 */
function showChoices({ view, unfolded }, difference, tree) {
  const pressed = { neighbourhood: view === "neighbourhood", blocks: view === "blocks", difference };
  for (const [id, state] of Object.entries(pressed)) {
    byId(id, HTMLButtonElement).ariaPressed = String(state && !tree);
    byId(id, HTMLButtonElement).disabled = tree;
  }
  for (const box of byId("switches", HTMLElement).querySelectorAll("input")) box.checked = unfolded.includes(box.value);
}
