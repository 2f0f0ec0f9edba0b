// A site at one step: its nodes by partition, filled by jobs or shaded as a heat map.

import { blankCanvas, pixelRatio } from "schedscope/canvas.js";
import { element, setText } from "schedscope/dom.js";
import { clock, memory, plural } from "schedscope/format.js";
import { Cores } from "schedscope/site/cores.js";
import { STATES } from "schedscope/site/events.js";
import { Floor } from "schedscope/site/floor.js";
import { drawBadges, drawFrames, drawStates, drawTitles } from "schedscope/site/frames.js";
import { Heat } from "schedscope/site/heat.js";
import { Nodes } from "schedscope/site/nodes.js";

/** @typedef {import("schedscope/site/nodes.js").Resource} Resource */

// The most nodes whose jobs are drawn unasked, and at all.
const [READABLE, DRAWABLE] = [256, 2000];
const SHAPES = [0.6, 0.7, 0.85, 1, 1.15, 1.3];
const HEAT = { cpus: "CPU", memory: "Memory", gpus: "GPU" };

export default class SiteScene {
  /** @type {Nodes} */ nodes;
  /** @type {"jobs" | Resource} */ view = "jobs";
  /** @type {Cores | Heat | null} */ drawing = null;
  #bySwitch = false;
  #views = "";
  /** What `drawing` and `#empty` were made for. */
  #made = "";
  #empty = element("canvas");

  /** @param {import("schedscope/lane.js").Lane} lane */
  constructor(lane) {
    this.lane = lane;
    this.nodes = new Nodes(lane.replay.extra.site);
    this.canvas = lane.addCanvas(
      (x, y) => lane.select(this.#jobAt(x, y)),
      (x, y) => this.#describeAt(x, y),
    );
    lane.root.classList.add("of-site");
  }

  load() {
    const { lane } = this;
    const { has, names, network } = (this.nodes = new Nodes(lane.replay.extra.site));
    this.#made = "";
    const heat = Object.entries(HEAT)
      .filter(([resource]) => has[/** @type {Resource} */ (resource)].some(Boolean))
      .map(([resource, noun]) => [resource, `${noun} heat map`]);
    const jobs = names.length <= DRAWABLE ? [["jobs", "Jobs on nodes"]] : [];
    const views = names.length <= READABLE ? [...jobs, ...heat] : [...heat, ...jobs];
    if (network) views.push(["switches", "By switch"]);
    if (String(views) === this.#views) return;
    this.#views = String(views);
    const choose = (/** @type {any} */ view) => {
      this.#bySwitch = view === "switches";
      this.view = this.#bySwitch ? views[0][0] : view;
      this.#made = "";
      lane.invalidate();
    };
    lane.tools.replaceChildren(lane.viewMenu(Object.fromEntries(views), choose));
    choose(views[0][0]);
  }

  draw() {
    const { lane, nodes, view } = this;
    const { width, height } = lane.size;
    nodes.update(lane);
    const drawing = this.#prepare();
    const context = blankCanvas(this.canvas, width, height);
    context.drawImage(this.#empty, 0, 0, width, height);
    drawTitles(context, lane, nodes, drawing, view === "jobs" ? "cpus" : view);
    drawStates(context, lane, nodes, drawing);
    drawing.draw(context, lane, nodes);
    const { ranges = [], caption = "" } = (lane.selected >= 0 && lane.why.selected) || {};
    const marked = ranges.map(([lo]) => nodes.nodeOf(lo));
    drawBadges(context, lane, nodes, drawing, marked);
    this.#describe(marked.length ? caption : "");
  }

  /** Lay the nodes out and paint them empty, if anything that decides how has changed. */
  #prepare() {
    const { lane, nodes, view } = this;
    const { width, height } = lane.size;
    const made = `${view} ${width} ${height} ${pixelRatio()} ${lane.player.theme.surface}`;
    if (this.drawing && made === this.#made) return this.drawing;
    nodes.groups = (this.#bySwitch && nodes.network?.groups) || nodes.byPartition;
    const floor = new Floor(
      nodes.groups,
      width,
      height,
      nodes.names.length > READABLE ? [1, 2 / 3] : SHAPES,
    );
    const drawing = view === "jobs" ? new Cores(nodes, floor) : new Heat(view, floor);
    const context = blankCanvas(this.#empty, width, height);
    drawFrames(context, lane, nodes, drawing);
    drawing.drawEmpty(context, lane, nodes);
    this.#made = made;
    return (this.drawing = drawing);
  }

  /** The heading and the legend. @param {string} marking */
  #describe(marking) {
    const { lane, nodes, view } = this;
    const [cpus, gpus] = [nodes.total("cpus"), nodes.total("gpus")];
    const size = [
      plural(cpus.nodes, "node"),
      plural(cpus.has, "CPU"),
      gpus.has && plural(gpus.has, "GPU"),
    ];
    const name = `${lane.replay.extra.site.name || "Site"}: ${size.filter(Boolean).join(", ")}`;
    setText(lane.heading, (lane.heading.title = name));

    const kinds = [...nodes.out.values()].map(({ kind }) => kind);
    const states = Object.entries(STATES).map(([kind, state]) => {
      const number = kinds.filter((each) => each === kind).length;
      const look = { reservation: "booked", maintenance: "down" }[kind] ?? kind;
      return [look, number ? `${plural(number, "node")} ${state}` : ""];
    });
    const idle = `${plural(cpus.free, "CPU")}${gpus.has ? `, ${plural(gpus.free, "GPU")}` : ""} free`;
    const starts = [...new Set([...nodes.soon.values()].map(({ start }) => start))];
    const from = starts.length > 1 ? "soon" : `from ${clock(starts[0] ?? 0, lane.replay.dates)}`;
    const keys = [
      ["heat", view === "jobs" ? "" : "0 to 100% in use"],
      ["free", idle, "Idle on nodes that are in service, and not stranded"],
      [
        view === "jobs" ? "stranded" : "stranded corner",
        cpus.stranded && view !== "gpus" ? `${plural(cpus.stranded, "CPU")} stranded` : "",
        `Idle, but with less than the usual ${memory(nodes.memoryPerCpu)} of memory left for each`,
      ],
      ...states,
      ["added", nodes.added.size ? `${plural(nodes.added.size, "node")} added` : ""],
      [
        "soon",
        nodes.soon.size ? `${plural(nodes.soon.size, "node")} reserved ${from}` : "",
        "A job starts on these nodes only if its time limit ends before then",
      ],
      ["open", marking],
    ].filter(([, words]) => words);
    lane.legend.show(keys);
    const about = `The site now. ${keys.map(([, words]) => words).join(". ")}`;
    if (this.canvas.ariaLabel !== about) this.canvas.ariaLabel = about;
  }

  /** On a heat map, the node's largest job, or the next after the one selected. @param {number} x @param {number} y */
  #jobAt(x, y) {
    const { drawing, nodes, lane } = this;
    if (drawing instanceof Cores) return drawing.jobAt(x, y);
    const jobs = nodes.on(drawing?.floor.nodeAt(x, y) ?? -1).map((row) => nodes.shares.job[row]);
    return jobs[jobs.indexOf(lane.selected) + 1] ?? -1;
  }

  /** @param {number} x @param {number} y */
  #describeAt(x, y) {
    const { drawing, nodes, lane } = this;
    const node = drawing?.floor.nodeAt(x, y) ?? -1;
    if (node < 0) return "";
    const job = drawing instanceof Cores ? drawing.jobAt(x, y) : -1;
    return (job < 0 ? "" : `Job ${lane.replay.idOf(job)} on `) + nodes.describe(lane, node);
  }

  /** @param {number} row */
  facts(row) {
    const { lane } = this;
    const window = lane.windowOf(row);
    const nodes = window === lane.replay ? this.nodes : new Nodes(window.extra.site);
    return nodes.facts(lane.segment(row), lane.step);
  }

  /** @param {number} cpu */
  nameOf(cpu) {
    return this.nodes.names[this.nodes.nodeOf(cpu)] ?? "";
  }
}
