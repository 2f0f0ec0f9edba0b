// The plan as it stands at one step.

/** @typedef {import("schedscope/replay.js").Block} Block */
/** @typedef {import("schedscope/replay.js").Numbers} Numbers */
/**
 * @typedef {object} Layout see dashboard/figures/graph_layout.py
 * @property {Numbers} nodeOf
 * @property {{label: string[]} & Record<"tasks" | "column" | "row" | "rows", Numbers>} nodes
 * @property {Record<"source" | "target" | "edges" | "critical", Numbers>} links
 */
/**
 * @typedef {object} Extra what dashboard/views/workflow.py sends
 * @property {string} algorithm
 * @property {number} bound
 * @property {number[]} islands
 * @property {Numbers} critical the tasks of the critical path
 * @property {Record<"parent" | "child" | "data", Numbers>} edges
 * @property {Numbers} bandwidth
 * @property {Record<string, Layout>} layouts
 * @property {string} view the layout that suits this workflow
 * @property {({each: number} & Record<"processor" | "arrival" | "start" | "finish", Numbers>) | null} offers
 */
/** @typedef {{processor: number, arrival: number, start: number, finish: number}} Offer */

export class Draft {
  /** @type {(Block | undefined)[]} for each task, where it is placed so far */ blocks = [];

  /** While a lesson asks, the plan looks ahead to the next choice, and gives no hint of it. */
  concealed = false;

  /** @param {import("schedscope/lane.js").Lane} lane */
  constructor(lane) {
    const { replay } = lane;
    this.lane = lane;
    /** @type {Extra} */
    this.extra = replay.extra;
    this.critical = new Set(this.extra.critical);

    // The step at which each task is placed, and the first at which it could be.
    this.placedAt = new Int32Array(replay.rows.length);
    this.readyAt = new Int32Array(replay.rows.length);
    if (!this.extra.offers) return;
    replay.events.job.forEach((task, step) => (this.placedAt[task] = step));
    const { parent, child } = this.extra.edges;
    child.forEach(
      (task, edge) =>
        (this.readyAt[task] = Math.max(this.readyAt[task], this.placedAt[parent[edge]] + 1)),
    );
  }

  /** @param {boolean} on */
  conceal(on) {
    this.concealed = on;
    this.critical = new Set(on ? [] : this.extra.critical);
  }

  /** Whether a task is shown as ready. @param {number} task */
  isReady(task) {
    const { step } = this.lane;
    return this.readyAt[task] <= step + Number(this.concealed) && step < this.placedAt[task];
  }

  update() {
    this.blocks = new Array(this.placedAt.length);
    for (const block of this.lane.state.work) this.blocks[block.job] = block;
  }

  /** The task that this step places, or -1. */
  get current() {
    return this.lane.replay.event(this.lane.step).job;
  }

  /** The task being explained: the selected one, or else this step's. */
  get focus() {
    return this.lane.selected >= 0 ? this.lane.selected : this.current;
  }

  /** Whether the planner could have taken a task at a step, and did not. @param {number} task @param {number} step */
  passedOver(task, step) {
    return this.readyAt[task] <= step && step < this.placedAt[task];
  }

  /** What the processors offered a task. The one it took is first. @param {number} task @returns {Offer[]} */
  offersFor(task) {
    const { offers } = this.extra;
    if (!offers || task < 0) return [];
    return Array.from({ length: offers.each }, (_, index) => {
      const at = task * offers.each + index;
      return {
        processor: offers.processor[at],
        arrival: offers.arrival[at],
        start: offers.start[at],
        finish: offers.finish[at],
      };
    });
  }

  /** The edges whose two tasks are placed on different processors. */
  *transfers() {
    const { parent, child, data } = this.extra.edges;
    const { count } = this.lane.replay.resources;
    for (let edge = 0; edge < parent.length; edge++) {
      const [from, to] = [this.blocks[parent[edge]], this.blocks[child[edge]]];
      if (!from || !to || from.lo === to.lo) continue;
      yield {
        from,
        to,
        arrives: from.end + data[edge] / this.extra.bandwidth[from.lo * count + to.lo],
      };
    }
  }
}
