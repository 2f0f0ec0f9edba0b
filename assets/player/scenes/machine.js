// The machine at one step: jobs as blocks, optical links as arcs, reserved nodes hatched.

import { blankCanvas } from "schedscope/canvas.js";
import { element, setText } from "schedscope/dom.js";
import { clock, count, plural } from "schedscope/format.js";
import { Links, linksMenu } from "schedscope/machine/links.js";
import { LogicalView, boxOf, divide } from "schedscope/machine/logical.js";
import { FREE, OUT_OF_SERVICE } from "schedscope/machine/nodes.js";
import { Plane } from "schedscope/machine/plane.js";
import { Solid } from "schedscope/machine/solid.js";
import { IoNodes } from "schedscope/machine/storage.js";
import { Traffic } from "schedscope/machine/traffic.js";
import { downFor, nextMaintenance } from "schedscope/marks.js";
import { Pod } from "schedscope/network/pod.js";
import { WIRINGS, Wiring } from "schedscope/network/wiring.js";

/** @typedef {import("schedscope/lane.js").Lane} Lane */
/**
 * Who has each node. `marked` is the free box, or the reservation, that explains a wait.
 * `terminals` has the share in use of each node's, and `shade` colours the selected job's pieces.
 * @typedef {{owner: Int32Array, reserved: Uint8Array, marked: Uint8Array, anyMarked: boolean, io: Uint8Array, terminals: Map<number, number>, shade?: (node: number) => number}} Occupancy
 */

export default class MachineScene {
  /** @type {Plane | Solid | Pod | null} */ drawing = null;
  /** @type {Links | null} */ links = null;
  /** @type {IoNodes | null} */ ioNodes = null;
  /** @type {Traffic | null} */ traffic = null;
  /** @type {Occupancy} */ nodes = {
    owner: new Int32Array(),
    reserved: new Uint8Array(),
    marked: new Uint8Array(),
    io: new Uint8Array(),
    terminals: new Map(),
    anyMarked: false,
  };
  /** @type {LogicalView | null} */ logical = null;
  #pointed = -1;
  #linksMenu;
  #machine = "";
  #due = element("span", { class: "due" });

  /** @param {Lane} lane */
  constructor(lane) {
    this.lane = lane;
    this.canvas = lane.addCanvas();
    this.#linksMenu = linksMenu(lane);
    this.#listenToPointer();
  }

  load() {
    const { lane } = this;
    this.links = new Links(lane);
    this.ioNodes = new IoNodes(lane);
    this.traffic = new Traffic(lane);
    this.logical = null;
    this.#loadMachine();
    if (!lane.replay.extra.terminals) this.#linksMenu.remove();
    else if (!lane.tools.contains(this.#linksMenu)) lane.tools.prepend(this.#linksMenu);
  }

  #loadMachine() {
    const { lane } = this;
    const { count: total, noun } = lane.replay.resources;
    /** @type {{sides: number[], topology: string}} */
    const { sides = [total], topology = "flat" } = lane.replay.extra;
    const { network, graph } = lane.replay.extra;
    const machine = JSON.stringify([sides, topology, total, noun, network, graph]);
    if (this.#machine === machine) return;
    this.#machine = machine;
    this.nodes = {
      owner: new Int32Array(total),
      reserved: new Uint8Array(total),
      marked: new Uint8Array(total),
      io: new Uint8Array(total),
      terminals: new Map(),
      anyMarked: false,
    };
    const flat = topology === "flat";
    const own = flat ? "Flat machine" : network;
    const name = own ? `${own}, ${plural(total, noun)}` : `${sides.join("×")} ${topology}`;
    lane.heading.replaceChildren(name, this.#due);

    if (topology === "pod" || WIRINGS.includes(topology)) {
      this.drawing =
        topology === "pod"
          ? new Pod(total, lane.replay.extra.switched)
          : new Wiring({ topology, sides, graph }, total);
      this.canvas.classList.remove("turns");
      lane.tools.replaceChildren();
      return lane.invalidate();
    }
    /** @type {Record<string, string>} */
    let views = { plane: "Grid" };
    if (!flat && sides.length === 3) views = { solid: "3-D", plane: "Slices" };
    if (topology === "torus" && sides.length === 2 && Math.min(...sides) > 2) views.solid = "Ring";
    const choose = (/** @type {string} */ view) => {
      this.drawing =
        view === "solid" ? new Solid(sides) : new Plane(flat ? [total] : sides, topology);
      this.canvas.classList.toggle("turns", view === "solid");
      lane.invalidate();
    };
    const names = Object.keys(views);
    lane.tools.replaceChildren(names.length > 1 ? lane.viewMenu(views, choose) : "");
    choose(names[0]);
  }

  draw() {
    const { lane, nodes, drawing, links, ioNodes, traffic } = this;
    if (!drawing || !links || !ioNodes || !traffic) return;
    const { work, setup, plans, down } = lane.state;
    nodes.owner.fill(FREE);
    nodes.reserved.fill(0);
    nodes.marked.fill(0);
    let busy = 0;
    for (const { job, lo, hi } of [...work, ...setup]) {
      nodes.owner.fill(job, lo, hi);
      busy += hi - lo;
    }
    let out = 0;
    for (const { lo, hi } of down) {
      // Outages may overlap.
      for (let node = lo; node < hi; node++) if (nodes.owner[node] === FREE) out++;
      nodes.owner.fill(OUT_OF_SERVICE, lo, hi);
    }
    const holder = (plans.find((plan) => plan.job === lane.selected) ?? plans[0])?.job;
    for (const { job, lo, hi } of plans) if (job === holder) nodes.reserved.fill(1, lo, hi);
    const marking = this.#mark();
    const ioKeys = ioNodes.mark(nodes);
    const linkKeys = links.choose(this.#linksMenu.value);
    nodes.terminals = links.terminals();
    const logical = this.#followSelection(links);
    nodes.shade = logical?.shade;
    const [area, beside] = logical ? divide(lane.size) : [];

    const context = blankCanvas(this.canvas, lane.size.width, lane.size.height);
    drawing.draw(context, lane, nodes, area);
    const keys = [["down", out ? `${count(out)} down` : ""], ...ioKeys];
    if (drawing instanceof Pod) keys.push(...drawing.keys(nodes));
    else {
      keys.push(["shared", traffic.draw(context, drawing)]);
      drawing.markIo(context, ioNodes.sites, nodes);
    }
    if (logical) {
      if (drawing instanceof Pod) drawing.number(context, lane, logical.grid.nodes);
      else logical.drawOn(context, drawing, links, drawing instanceof Plane);
      logical.draw(context, beside, this.#pointed);
      logical.point(context, drawing, this.#pointed);
    } else {
      links.draw(context, drawing);
      // The counts on bundles would pass for jobs' names.
      if (links.style !== "bundles" || !links.ends.length) drawing.label(context, lane, nodes);
    }
    setText(this.#due, (this.#due.title = nextMaintenance(lane)));
    this.#describe(busy + out, holder, marking, linkKeys, keys);
  }

  /** A job's logical grid is worth its room only if it is not the box that the job sits in. @param {Links} links */
  #followSelection({ alone, ends }) {
    const { lane, drawing, nodes } = this;
    if (alone < 0 || !(ends.length || drawing instanceof Pod)) return (this.logical = null);
    if (this.logical?.segment === lane.segment(alone)) return this.logical;
    const grid =
      drawing instanceof Pod ? drawing.gridOf(lane, alone, nodes) : boxOf(lane, alone, ends);
    return (this.logical = grid && new LogicalView(lane, alone, grid));
  }

  /** @param {number} row */
  facts(row) {
    const [held, size] = ["vertices", "size"].map((column) => this.lane.value(column, row));
    const { noun } = this.lane.replay.resources;
    return this.drawing instanceof Pod && held > size
      ? [["Rounded up to", plural(held, noun)]]
      : [];
  }

  settings() {
    const { drawing, lane } = this;
    if (!(drawing instanceof Solid)) return {};
    const angles = /** @type {const} */ (["yaw", "pitch"]).map((name) => {
      const set = (/** @type {number} */ angle) => {
        drawing.face({ [name]: angle });
        lane.invalidate();
      };
      return [name, { value: drawing[name], usual: drawing.usual[name], set }];
    });
    return Object.fromEntries(angles);
  }

  /** Mark the nodes that explain the selected job's wait, or else the head's. */
  #mark() {
    const { why, selected, step } = this.lane;
    const { owner, marked } = this.nodes;
    const head = why.queue?.find(({ job }) => step < this.lane.value("taken_step", job));
    const shown = selected < 0 ? head : why.selected;
    const ranges = shown?.ranges ?? [];
    // During play an explanation trails the picture, and a free box may since have been taken.
    const taken =
      shown?.cause === "fragmentation" &&
      ranges.some(([lo, hi]) => owner.subarray(lo, hi).some((job) => job !== FREE));
    this.nodes.anyMarked = ranges.length > 0 && !taken;
    if (!shown || !this.nodes.anyMarked) return "";
    for (const [lo, hi] of ranges) marked.fill(1, lo, hi);
    return shown.caption;
  }

  /** @param {number} taken @param {number | undefined} holder @param {string} marking @param {string[][]} links
   * @param {string[][]} more other keys of the legend */
  #describe(taken, holder, marking, links, more) {
    const { replay, legend } = this.lane;
    const keys = [
      ["free", `${count(replay.resources.count - taken)} free`],
      ...more,
      ["reserved", holder === undefined ? "" : `Reserved for job ${replay.idOf(holder)}`],
      ["marked", marking],
      ...links,
      ["note", this.logical?.note ?? this.drawing?.note ?? ""],
    ].filter(([, words]) => words);
    legend.show(keys);
    const about = `The machine now. ${keys.map(([, words]) => words).join(". ")}`;
    if (this.canvas.ariaLabel !== about) this.canvas.ariaLabel = about;
  }

  /** @param {number} node */
  #stateOf(node) {
    const { lane } = this;
    const job = this.nodes.owner[node];
    const over = (/** @type {import("schedscope/replay.js").Block[]} */ blocks) =>
      blocks.filter(({ lo, hi }) => lo <= node && node < hi);
    const [outage] = over(lane.state.down).sort((a, b) => b.end - a.end);
    if (outage)
      return `down for ${downFor(lane, outage)} until ${clock(outage.end, lane.replay.dates)}`;
    const held = job < 0 ? "free" : `job ${lane.replay.idOf(job)}`;
    // A flat machine does not know which nodes its maintenance will take.
    const [next] = lane.replay.extra.topology === "flat" ? [] : over(lane.state.ahead);
    return next ? `${held}; maintenance at ${clock(next.start, lane.replay.dates)}` : held;
  }

  #listenToPointer() {
    const { canvas, lane } = this;
    let travelled = 0;
    const nodeAt = (/** @type {MouseEvent} */ event) =>
      Math.max(
        ...[this.drawing, this.logical].map((each) => each?.nodeAt(...lane.pointOf(event)) ?? -1),
      );
    const point = (/** @type {number} */ node) => {
      if (this.logical && node !== this.#pointed) lane.invalidate();
      this.#pointed = this.logical ? node : -1;
    };
    canvas.addEventListener("pointerleave", () => point(-1));
    canvas.addEventListener("pointerdown", (event) => {
      travelled = 0;
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (event.buttons && this.drawing instanceof Solid) {
        travelled += Math.abs(event.movementX) + Math.abs(event.movementY);
        this.drawing.turn(event.movementX, event.movementY);
        return lane.invalidate();
      }
      const node = nodeAt(event);
      const kind = (this.nodes.io[node] ? "I/O " : "") + lane.replay.resources.noun;
      const used = this.links?.inUse.get(node);
      const optics = used
        ? `, ${used} of ${plural(lane.replay.extra.terminals, "terminal")} in use`
        : "";
      canvas.title = node < 0 ? "" : `${kind} ${node}: ${this.#stateOf(node)}${optics}`;
      point(node);
    });
    canvas.addEventListener("click", (event) => {
      if (travelled < 4) lane.select(this.nodes.owner[nodeAt(event)] ?? -1);
    });
  }
}
