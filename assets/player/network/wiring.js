// A fat-tree, a dragonfly or a plug-in's graph. The selected job's switches and wires stand out.

import { stroke } from "schedscope/canvas.js";
import { plural } from "schedscope/format.js";
import { Plane } from "schedscope/machine/plane.js";
import { layOutDragonfly } from "schedscope/network/dragonfly.js";
import { layOutGraph } from "schedscope/network/graph.js";
import { layOutTree } from "schedscope/network/tree.js";
import { css, mix } from "schedscope/palette.js";

/** @typedef {import("schedscope/network/leaves.js").Layout} Layout */
/** @typedef {import("schedscope/network/leaves.js").Part} Part */
/** @typedef {{topology: string, sides: number[], graph: import("schedscope/network/graph.js").Graph}} Facts */

export const WIRINGS = ["fat-tree", "dragonfly", "graph"];
const MOST_WIRES = 1500; // of a graph; more would be a grey mat

export class Wiring extends Plane {
  #about = "";
  /** @type {{layout?: Layout, held?: string, all: Path2D[], used: Path2D[]}} */
  #paths = { all: [], used: [] };

  /** @param {Facts} facts @param {number} total */
  constructor(facts, total) {
    const { topology, sides, graph } = facts;
    const bySides = topology === "fat-tree" ? layOutTree : layOutDragonfly;
    super([total], "flat", (_, width, height) =>
      graph ? layOutGraph(graph, total, width, height) : bySides(sides, total, width, height),
    );
    this.facts = facts;
  }

  get note() {
    return this.#about;
  }

  /**
   * @param {CanvasRenderingContext2D} context @param {import("schedscope/lane.js").Lane} lane
   * @param {import("schedscope/scenes/machine.js").Occupancy} nodes
   */
  draw(context, lane, nodes) {
    super.draw(context, lane, nodes);
    const { all, used } = this.#trace(lane, nodes.owner);
    const { theme } = lane.player;
    const { cell, wires } = /** @type {Layout} */ (this.layout);
    const bold = cell >= 9 ? 2 : 1;
    context.fillStyle = css(mix(theme.muted, theme.surface, 0.35));
    context.fill(all[0]);
    context.fillStyle = css(theme.accent);
    context.fill(used[0]);
    stroke(context, theme.accent, bold, { path: used[2] });
    stroke(context, theme.accent, 1, { path: used[3] });
    // Wires pass behind the nodes.
    context.globalCompositeOperation = "destination-over";
    const dense = this.facts.topology !== "fat-tree" && wires.length > 600;
    stroke(context, theme.accent, dense ? 1 : bold, { path: used[1] });
    if (!this.facts.graph || wires.length <= MOST_WIRES)
      stroke(context, mix(theme.muted, theme.surface, dense ? 0.75 : 0.5), 1, { path: all[1] });
    stroke(context, mix(theme.muted, theme.surface, 0.6), 1, { path: all[2] });
    context.globalCompositeOperation = "source-over";
  }

  /** The switches, wires, frames and beams as a path each. @param {import("schedscope/lane.js").Lane} lane @param {Int32Array} owner */
  #trace({ selected, replay }, owner) {
    const layout = /** @type {Layout} */ (this.layout);
    const { switches, wires, frames = [], beams = [] } = layout;
    const joined = (/** @type {Part[]} */ parts) => new Path2D(parts.map((p) => p.path).join(""));
    if (layout !== this.#paths.layout)
      this.#paths = { layout, all: [switches, wires, frames].map(joined), used: [] };
    /** @type {number[]} */
    const own = [];
    if (selected >= 0) owner.forEach((job, node) => job === selected && own.push(node));
    if (this.#paths.held !== `${selected} ${own}`) {
      const before = new Int32Array(owner.length + 1);
      owner.forEach((job, node) => (before[node + 1] = before[node] + +(job === selected)));
      const upTo = (/** @type {number} */ node) => before[Math.min(node, owner.length)];
      /** @type {import("schedscope/network/leaves.js").Held} */
      const held = (first, span) => upTo(first + span) - upTo(first);
      this.#paths.held = `${selected} ${own}`;
      this.#paths.used = [switches, wires, frames, beams].map((parts) =>
        joined(own.length ? parts.filter((part) => part.used(held, own.length)) : []),
      );
      this.#about = own.length ? this.#ofJob(`Job ${replay.idOf(selected)}`, own) : this.#ofAll();
    }
    return this.#paths;
  }

  #ofAll() {
    const { topology, sides, graph } = this.facts;
    const links = graph?.links.length;
    if (graph) return plural(links, "link") + (links > MOST_WIRES ? "; a selected job's show" : "");
    return topology === "fat-tree"
      ? "Bars are switches"
      : `Bars are routers, ${sides[1]} a group. All groups are linked`;
  }

  /** @param {string} name @param {number[]} nodes */
  #ofJob(name, nodes) {
    const { topology, sides, graph } = this.facts;
    if (graph) return this.#ofAll();
    let span = 1;
    const parts = sides.map((side) => {
      span *= side;
      return new Set(nodes.map((node) => Math.floor(node / span))).size;
    });
    if (topology === "dragonfly")
      return `${name}: ${plural(parts[0], "router")} in ${plural(parts[1], "group")}`;
    return parts[0] === 1
      ? `${name}: one leaf switch`
      : `${name}: ${parts[0]} leaf switches, joined at level ${parts.indexOf(1) + 1}`;
  }
}
