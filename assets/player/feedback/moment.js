// The queues, the links and the processors at one step, read from what the engine recorded.

/** As in engine/feedback/fleet.py and record.py. */
export const [ABSENT, UP, PAUSED, DOWN] = [0, 1, 2, 3];
export const [REQUEST, BATCH, RESULT, KEEP_ALIVE] = [0, 1, 2, 3];

/** @typedef {{kind: number, jobs: number[], sent: number, arrives: number}} Flight */

export class Processor {
  state = ABSENT;
  pace = 0;
  /** @type {{job: number, start: number} | null} */ running = null;
  /** @type {number[]} its own queue */ queue = [];
  /** @type {Flight[]} on its link at some time before the next step */ flights = [];
  /** @type {{start: number, end: number, pace: number}[]} when it has been up */ spells = [];
  /** What the scheduler knows. A measured time of 0 is none. */
  known = { met: false, live: false, time: 0, heard: 0, batch: 0 };

  /** @param {number} index @param {string} name @param {number} normal its usual pace */
  constructor(index, name, normal) {
    this.index = index;
    this.name = name;
    this.normal = normal;
  }

  /** The work that it does between two times. @param {number} from @param {number} until */
  work(from, until) {
    const done = this.spells.map(
      ({ start, end, pace }) => (Math.min(end, until) - Math.max(start, from)) / pace,
    );
    return done.reduce((sum, part) => sum + Math.max(0, part), 0);
  }

  /** How long the scheduler has heard nothing. @param {number} now */
  silence(now) {
    const since = this.flights.filter(({ kind, arrives }) => kind === KEEP_ALIVE && arrives <= now);
    return now - Math.max(this.known.heard, ...since.map(({ arrives }) => arrives));
  }
}

export class Moment {
  /** @type {{job: number, returned: boolean}[]} the head of the task queue */ tasks = [];
  /** @type {Processor[]} the processor queue, next first */ requests = [];

  /** @param {import("schedscope/replay.js").Replay} replay @param {number} step */
  constructor(replay, step) {
    const { extra, resources, window } = replay;
    this.step = step;
    this.over = step === replay.steps - 1;
    /** @type {number} */ this.queued = extra.queued[step - window.first];
    /** @type {number} */ this.done = extra.done[step - window.first];
    this.total = replay.slot.length;
    this.processors = resources.names.map(
      (name, index) => new Processor(index, name, extra.normal[index]),
    );
    this.#readStates(extra);
    this.#readLinks(extra.messages, this.#readCopies(extra.copies), replay);
    this.#readQueues(extra);
  }

  /** @param {any} extra */
  #readStates({ spells, beliefs }) {
    for (let row = 0; row < spells.step.length && spells.step[row] <= this.step; row++) {
      const processor = this.processors[spells.processor[row]];
      const [state, pace] = [spells.state[row], spells.pace[row]];
      Object.assign(processor, { state, pace });
      if (state === UP)
        processor.spells.push({ start: spells.start[row], end: spells.end[row], pace });
    }
    for (let row = 0; row < beliefs.step.length && beliefs.step[row] <= this.step; row++) {
      const now = { met: true, live: Boolean(beliefs.live[row]), time: beliefs.time[row] };
      Object.assign(this.processors[beliefs.processor[row]].known, now);
    }
  }

  /** Returns the tasks of each batch that is on a link, by the step that sent it. @param {any} copies */
  #readCopies({ job, processor, sent_step, delivered_step, start_step, end_step, start }) {
    /** @type {Map<number, number[]>} */
    const batches = new Map();
    for (let row = 0; row < job.length && sent_step[row] <= this.step; row++) {
      if (end_step[row] <= this.step) continue;
      const host = this.processors[processor[row]];
      if (start_step[row] <= this.step) {
        host.running = { job: job[row], start: start[row] };
      } else if (delivered_step[row] <= this.step) {
        host.queue.push(job[row]);
      } else {
        if (!batches.has(sent_step[row])) batches.set(sent_step[row], []);
        batches.get(sent_step[row])?.push(job[row]);
      }
    }
    return batches;
  }

  /** @param {any} messages @param {Map<number, number[]>} batches @param {import("schedscope/replay.js").Replay} replay */
  #readLinks(
    { kind, processor, job, tasks, sent, arrives, sent_step, arrives_step },
    batches,
    replay,
  ) {
    const now = replay.timeOf(this.step);
    for (let row = 0; row < kind.length && sent_step[row] <= this.step; row++) {
      const { flights, known } = this.processors[processor[row]];
      if (kind[row] === BATCH) known.batch = tasks[row];
      // A keep-alive is not a step, so the clock alone says where it is.
      const arrived =
        kind[row] === KEEP_ALIVE ? arrives[row] <= now : arrives_step[row] <= this.step;
      if (!arrived) {
        const jobs = kind[row] === BATCH ? (batches.get(sent_step[row]) ?? []) : [job[row]];
        flights.push({ kind: kind[row], jobs, sent: sent[row], arrives: arrives[row] });
      } else if (kind[row] !== BATCH) {
        known.heard = arrives[row];
      }
    }
  }

  /** @param {any} extra */
  #readQueues({ tasks, requests, sorted }) {
    const present = (/** @type {any} */ { born, died }) => {
      const rows = [];
      for (let row = 0; row < born.length; row++)
        if (born[row] <= this.step && this.step < died[row]) rows.push(row);
      return rows;
    };
    // Tasks are listed in the order in which they leave, so the head is among the first.
    this.tasks = present(tasks)
      .filter((row, place) => place < 100 || tasks.born[row] > 0)
      .sort((a, b) => tasks.born[b] - tasks.born[a] || tasks.job[a] - tasks.job[b])
      .map((row) => ({ job: tasks.job[row], returned: tasks.born[row] > 0 }));
    this.requests = present(requests)
      .sort((a, b) => requests.born[a] - requests.born[b])
      .map((row) => this.processors[requests.processor[row]]);
    if (sorted) this.requests.sort((a, b) => a.known.time - b.known.time);
  }

  /** Why a processor that is up runs nothing, or "" if it is not idle. @param {Processor} processor */
  idleness(processor) {
    const { state, running, queue, flights } = processor;
    if (state !== UP || running || queue.length || this.over) return "";
    if (flights.some(({ kind }) => kind === BATCH)) return "batch in flight";
    if (flights.some(({ kind }) => kind === REQUEST)) return "request in flight";
    if (!this.requests.includes(processor))
      return processor.known.live ? "about to ask" : "unheard";
    return this.queued ? "request queued" : "no task left";
  }

  /** What a processor is doing, in a few words. @param {Processor} processor @param {(row: number) => string} idOf */
  status(processor, idOf) {
    if (processor.state !== UP) return ["not here yet", "", "paused", "down"][processor.state];
    if (processor.running) return `running task ${idOf(processor.running.job)}`;
    const cause = this.idleness(processor);
    return cause ? `idle: ${cause}` : this.over ? "finished" : "between tasks";
  }
}
