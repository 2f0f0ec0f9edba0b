// Takes the moves of a round where there is no server. It keeps the clock and refuses what is
// illegal, by boxes that the engine listed. It chooses nothing, and the engine replays every game
// that is handed in: see engine/teaching/game.py.

import { duration, plural } from "schedscope/format.js";

/** @typedef {import("schedscope/learn/game.js").Position} Position */
/** @typedef {Pick<Position, "title" | "brief" | "goal" | "target" | "sides"> & {jobs: {job_id: string, submit: number, size: number, runtime: number}[], boxes: Record<number, number[][]>}} Round */

/** @param {string} cause @param {string} text @param {number[]} [nodes] */
const refusal = (cause, text, nodes = []) => ({ cause, text, nodes });

class Table {
  now = 0;

  /** @param {Round} round */
  constructor(round) {
    this.boxes = round.boxes;
    /** @type {Position["jobs"]} */
    this.jobs = round.jobs.map((job) => ({ ...job, start: null, end: null }));
    /** @type {number[]} the last job on each node */
    this.last = Array(round.sides[0] * round.sides[1]).fill(-1);
    this.settle();
  }

  get waiting() {
    return this.jobs.filter(({ start, submit }) => start === null && submit <= this.now);
  }

  get over() {
    return this.jobs.every(({ start }) => start !== null);
  }

  get owners() {
    return this.last.map((row) => ((this.jobs[row]?.end ?? 0) > this.now ? row : -1));
  }

  get nextEvent() {
    const times = this.jobs.flatMap(({ submit, end }) => [submit, end ?? 0]);
    const next = Math.min(...times.filter((time) => time > this.now));
    return next < Infinity ? next : null;
  }

  /** While nobody is waiting there is nothing to decide. */
  settle() {
    while (!this.over && !this.waiting.length) this.now = this.nextEvent ?? this.now;
  }

  /** @param {string} move @returns {Position["refusal"]} */
  make(move) {
    if (this.over) return refusal("over", "Every job has started, so there is no move to make.");
    if (move === "wait") {
      const stuck = "Nothing is running and no job is to come. Start a job.";
      if (this.nextEvent === null) return refusal("stuck", stuck);
      this.now = this.nextEvent;
      return null;
    }
    const [name, numbers = ""] = move.split(":");
    const row = this.jobs.findIndex(({ job_id }) => job_id === name);
    const [job, nodes] = [this.jobs[row], numbers.split(".").filter(Boolean).map(Number)];
    const { owners } = this;
    const busy = nodes.filter((node) => owners[node] >= 0);
    if (!job) return refusal("damaged", "These moves are damaged. Restart the round.");
    if (job.submit > this.now)
      return refusal("not submitted", `Job ${name} arrives only at ${duration(job.submit)}.`);
    if (job.start !== null) return refusal("started", `Job ${name} has already started.`);
    if (busy.length) return refusal("busy", "Some of those nodes are busy.", busy);
    if (nodes.length !== job.size) {
      const text = `Job ${name} needs ${plural(job.size, "node")}, and you chose ${nodes.length}.`;
      return refusal("wrong size", text, nodes);
    }
    if (!this.boxes[job.size].some((box) => box.every((node) => nodes.includes(node))))
      return refusal(
        "not a box",
        "Those nodes are not a box. One may wrap round the edges.",
        nodes,
      );
    Object.assign(job, { start: this.now, end: this.now + job.runtime });
    for (const node of nodes) this.last[node] = row;
    this.settle();
    return null;
  }
}

/** @param {Round} round @param {string[]} given @returns {Position} */
export function positionOf(round, given) {
  const table = new Table(round);
  const moves = [];
  let refused = null;
  for (const move of given) {
    if ((refused = table.make(move))) break;
    moves.push(move);
  }
  const { now, jobs, owners, over, nextEvent } = table;
  // The game asks only whether each job could start: homework has no Hint.
  const hints = table.waiting.map(({ job_id, size }) => [
    job_id,
    round.boxes[size].find((box) => box.every((node) => owners[node] < 0)) ?? [],
  ]);
  const news = [
    ...jobs.filter(({ end }) => end === now).map(({ job_id }) => `${job_id} ends`),
    ...jobs.filter(({ submit }) => submit === now).map(({ job_id }) => `${job_id} arrives`),
  ];
  const horizon = 1.5 * Math.max(...jobs.map(({ submit, runtime }) => submit + runtime));
  const state = { now, jobs, owners, over, nextEvent, news, horizon, result: null };
  return { ...round, ...state, moves, refusal: refused, hints: Object.fromEntries(hints) };
}
