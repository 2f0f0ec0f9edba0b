// A site's nodes, and what each holds at one step. dashboard/views/batch_site.py packs them.

import { count, memory, plural } from "schedscope/format.js";
import { countUpTo } from "schedscope/replay.js";
import { STATES, describeEvent, eventsOf } from "schedscope/site/events.js";

/** @typedef {import("schedscope/lane.js").Lane} Lane */
/** @typedef {import("schedscope/site/events.js").SiteEvent} SiteEvent */
/** @typedef {"cpus" | "memory" | "gpus"} Resource */
/** @typedef {Record<Resource, import("schedscope/replay.js").Numbers>} Amounts */

/** @type {Resource[]} */
const RESOURCES = ["cpus", "memory", "gpus"];
const KINDS = Object.keys(STATES);
const JOBS_NAMED = 8;

export class Nodes {
  /** @type {number[]} the rows of `shares` that are held now */ live = [];
  /** @type {Map<number, SiteEvent>} by node, what keeps ordinary jobs off it now */ out =
    new Map();
  /** @type {Map<number, SiteEvent>} and what soon will */ soon = new Map();

  /** @param {any} site */
  constructor({ nodes, groups, shares, memoryPerCpu, soon, added, network }) {
    /** @type {string[]} */ this.names = nodes.name;
    /** @type {string[]} */ this.partitions = nodes.partitions;
    /** @type {Amounts} memory is in MB, and 0 if it is not known */ this.has = nodes;
    /** @type {{title: string, nodes: number[]}[]} */ this.groups = groups;
    this.byPartition = this.groups;
    /** @type {{names: string[], parents: number[], leaves: number[], groups: {title: string, nodes: number[]}[]} | null} as `Tree` in engine/sites/switches.py */
    this.network = network;
    /** @type {Amounts & Record<"segment" | "job" | "node" | "born" | "died", Int32Array>} */
    this.shares = shares;
    /** @type {number} */ this.memoryPerCpu = memoryPerCpu;
    /** @type {number} seconds */ this.horizon = soon;
    /** @type {Set<number>} those that the real site lacks */ this.added = new Set(added);
    const { length } = this.names;
    const zeros = () => new Float64Array(length);
    /** @type {Amounts} */ this.used = { cpus: zeros(), memory: zeros(), gpus: zeros() };
    /** Idle CPUs with less than the usual memory left for each. */
    this.stranded = zeros();
    /** The number of each node's first CPU, and then the number of CPUs. */
    this.firsts = new Int32Array(length + 1);
    for (let node = 0; node < length; node++)
      this.firsts[node + 1] = this.firsts[node] + this.has.cpus[node];
  }

  /** @param {number} cpu */
  nodeOf(cpu) {
    return countUpTo(this.firsts, cpu) - 1;
  }

  /** @param {Lane} lane */
  update(lane) {
    const { shares, used, has, stranded, memoryPerCpu } = this;
    const [{ step }, { born, died }] = [lane, shares];
    this.live = [];
    for (let row = 0; row < born.length; row++)
      if (born[row] <= step && step < died[row]) this.live.push(row);
    for (const resource of RESOURCES) {
      const [total, each] = [used[resource].fill(0), shares[resource]];
      for (const row of this.live) total[shares.node[row]] += each[row];
    }
    // As `site_curves` in the engine counts them.
    for (let node = 0; node < stranded.length && memoryPerCpu; node++) {
      const fed = Math.floor((has.memory[node] - used.memory[node]) / memoryPerCpu);
      const idle = has.cpus[node] - used.cpus[node];
      stranded[node] = used.cpus[node] && has.memory[node] ? Math.max(0, idle - fed) : 0;
    }

    const now = lane.replay.timeOf(step);
    const events = eventsOf(lane);
    const current = events.filter(({ born, died }) => born <= step && step < died);
    const ahead = events.filter(
      ({ planned, born, start }) => planned && step < born && start - now <= this.horizon,
    );
    this.out = byNode(current.sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind)));
    this.soon = byNode(ahead.sort((a, b) => b.start - a.start));
    for (const node of this.out.keys()) this.soon.delete(node);
  }

  /**
   * Over some nodes, less any that are not yet added. What is `free` is on nodes that take any job.
   * @param {Resource} resource @param {Iterable<number>} nodes
   */
  total(resource, nodes = this.names.keys()) {
    const sums = { nodes: 0, has: 0, used: 0, free: 0, stranded: 0 };
    const [has, used] = [this.has[resource], this.used[resource]];
    for (const node of nodes) {
      const out = this.out.get(node);
      if (out?.kind === "absent" || !has[node]) continue;
      const stranded = resource === "cpus" ? this.stranded[node] : 0;
      sums.nodes++;
      sums.has += has[node];
      sums.used += used[node];
      sums.stranded += stranded;
      if (!out) sums.free += has[node] - used[node] - stranded;
    }
    return sums;
  }

  /** The rows of `shares` on a node now, the most CPUs first. @param {number} node */
  on(node) {
    const { node: nodes, cpus } = this.shares;
    return this.live.filter((row) => nodes[row] === node).sort((a, b) => cpus[b] - cpus[a]);
  }

  /** A node's tooltip. @param {Lane} lane @param {number} node */
  describe(lane, node) {
    const [{ replay }, { has, used, stranded }] = [lane, this];
    const jobs = this.on(node).map((row) => replay.idOf(this.shares.job[row]));
    const more = jobs.length > JOBS_NAMED ? ` and ${count(jobs.length - JOBS_NAMED)} more` : "";
    const event = this.out.get(node) ?? this.soon.get(node);
    return [
      `${this.names[node]} (${this.partitions[node] || "no partition"})`,
      this.network && `Switch: ${this.#switches([node]) || "none"}`,
      this.added.has(node) && "Added by the what-if",
      event && describeEvent(lane, event),
      `CPUs: ${count(used.cpus[node])} of ${count(has.cpus[node])}` +
        (stranded[node] ? `, and ${count(stranded[node])} stranded by memory` : ""),
      has.memory[node] && `Memory: ${memory(used.memory[node])} of ${memory(has.memory[node])}`,
      has.gpus[node] && `GPUs: ${used.gpus[node]} of ${has.gpus[node]}`,
      jobs.length &&
        `Job${jobs.length > 1 ? "s" : ""} ${jobs.slice(0, JOBS_NAMED).join(", ")}${more}`,
    ]
      .filter(Boolean)
      .join("\n");
  }

  /** The leaf switches of some nodes, and the one that joins them. @param {number[]} nodes */
  #switches(nodes) {
    if (!this.network) return "";
    const { names, parents, leaves } = this.network;
    const own = [...new Set(nodes.map((node) => leaves[node]))].sort((a, b) => a - b);
    // A switch comes before those below it, so the later of two must go up.
    const top = own.reduce((a, b) => {
      while (a !== b && Math.min(a, b) >= 0) [a, b] = a > b ? [parents[a], b] : [a, parents[b]];
      return Math.min(a, b);
    });
    const joined = own.length > 1 && names[top] ? ` under ${names[top]}` : "";
    return fold(own.map((leaf) => names[leaf]).filter(Boolean)) + joined;
  }

  /** What an attempt of a job gets, for its card. @param {number} segment @param {number} step */
  facts(segment, step) {
    const { shares } = this;
    /** @type {number[]} */
    const rows = [];
    for (let row = shares.segment.indexOf(segment); shares.segment[row] === segment; row++)
      rows.push(row);
    if (!rows.length) return [];
    const [cpus, megabytes, gpus] = RESOURCES.map((resource) =>
      rows.reduce((sum, row) => sum + shares[resource][row], 0),
    );
    const nodes = rows.map((row) => shares.node[row]).sort((a, b) => a - b);
    const many = nodes.length > 1 ? ` ${plural(nodes.length, "node")}` : "";
    const { born, died } = shares;
    const verb = step < born[rows[0]] ? "Will run" : step < died[rows[0]] ? "Runs" : "Ran";
    return [
      [`${verb} on${many}`, fold(nodes.map((node) => this.names[node]))],
      ["Switches", this.#switches(nodes)],
      ["CPUs", count(cpus)],
      ["Memory", megabytes ? memory(megabytes) : ""],
      ["GPUs", gpus ? count(gpus) : ""],
    ];
  }
}

/** Each node's last event. @param {SiteEvent[]} events */
function byNode(events) {
  /** @type {Map<number, SiteEvent>} */
  const found = new Map();
  for (const event of events)
    for (const [lo, hi] of event.ranges)
      for (let node = lo; node < hi; node++) found.set(node, event);
  return found;
}

/** Names as Slurm lists them, such as cpu[01-03,07]. @param {string[]} names */
function fold(names) {
  /** @type {{stem: string, runs: string[][]}[]} */
  const lists = [];
  for (const name of names) {
    const [, stem, digits] = /^(.*?)(\d*)$/s.exec(name) ?? ["", name, ""];
    const list = lists.at(-1);
    const run = list?.runs.at(-1);
    if (!digits || list?.stem !== stem || !run?.[0]) lists.push({ stem, runs: [[digits, digits]] });
    else if (digits === String(Number(run[1]) + 1).padStart(run[1].length, "0")) run[1] = digits;
    else list.runs.push([digits, digits]);
  }
  return lists
    .map(({ stem, runs }) => {
      const numbers = runs.map(([from, to]) => (from === to ? from : `${from}-${to}`)).join(",");
      return stem + (/[-,]/.test(numbers) ? `[${numbers}]` : numbers);
    })
    .join(",");
}
