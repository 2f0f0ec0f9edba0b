// You be the scheduler. Every move goes to the engine, which answers with the new position or with
// why the move is illegal: see dashboard/learn/board.py. Homework has a referee of its own.

import { button, element, setText, tile } from "schedscope/dom.js";
import { duration, plural, unbroken } from "schedscope/format.js";
import { agenda, waited } from "schedscope/learn/agenda.js";
import { Board } from "schedscope/learn/board.js";
import { paragraphs } from "schedscope/learn/desk.js";
import { inWords } from "schedscope/server.js";

/**
 * @typedef {object} Position
 * @property {string} title
 * @property {string} brief
 * @property {string} goal
 * @property {number} target the rival's mean wait
 * @property {number} horizon
 * @property {number[]} sides
 * @property {string[]} moves the legal ones
 * @property {{cause: string, text: string, nodes: number[]} | null} refusal
 * @property {number} now
 * @property {number | null} nextEvent
 * @property {number[]} owners
 * @property {{job_id: string, submit: number, size: number, runtime: number, start: number | null, end: number | null}[]} jobs
 * @property {Record<string, number[]>} hints
 * @property {string[]} news
 * @property {boolean} over
 * @property {Result | null} result only the engine gives one
 */
/** @typedef {{scores: string[][], runs: any[]}} Sides */
/** @typedef {Sides & {met: boolean, verdict: string, moral: string, violations: string[], better: (Sides & {about: string}) | null}} Result */
/** @typedef {{ask: (moves: string[]) => Promise<Position>, onChange: () => void, onMove: (position: Position) => void, ending: () => HTMLElement[]}} Referee */

/** @template {import("schedscope/learn/desk.js").Desk} Desk */
export class Game {
  /** @type {Position | null} */ position = null;
  /** @type {Referee | null} */ referee = null;
  chosen = "";
  how = [
    "Pick a job, then drag a box of nodes for it. To wrap round an edge, drag the box in two parts.",
    "By keyboard: digits pick a job, arrows move, Shift with arrows stretches, Space marks, Enter starts, W waits, U undoes and H hints.",
  ];
  /** Moves are made in turn, however fast they are asked for. */
  #turns = Promise.resolve();

  /** @param {Desk} desk */
  constructor(desk) {
    this.desk = desk;
    this.board = new Board((insist) => this.#marked(insist));
    this.clock = element("h2", { id: "game-clock" });
    this.prompt = element("span");
    this.jobs = element("div", { class: "card agenda", role: "group", "aria-label": "Jobs" });
    this.message = element("p", { id: "game-message", role: "status" });
    this.tally = element("div", { class: "headline" });
    /** @param {string} id @param {string} label @param {string} title @param {() => void} action */
    const control = (id, label, title, action) => button(label, title, action, { id, class: "" });
    this.controls = {
      enter: control("game-start", "Start", "Start it on the marked nodes", () =>
        this.#marked(true),
      ),
      w: control("game-wait", "", "Let time pass (W)", () => this.#play((m) => [...m, "wait"])),
      h: control("game-hint", "Hint", "Mark a box that the job can take (H)", () => this.#hint()),
      u: control("game-undo", "Undo", "Take a move back (U)", () =>
        this.#play((m) => m.slice(0, -1)),
      ),
      r: control("game-restart", "Restart", "Begin this round again", () => this.#play(() => [])),
    };
    const { enter, w, h } = this.controls;
    this.moves = element("div", { class: "row" }, enter, h, w);
    this.root = element(
      "div",
      { class: "game-table" },
      element(
        "section",
        { class: "card board-card" },
        element("header", {}, this.clock, this.prompt),
        element("div", { class: "floor" }, this.board.root),
        this.moves,
      ),
      this.jobs,
    );
    addEventListener("keydown", (event) => this.#press(event));
  }

  /** @param {Referee} referee @param {Position} position */
  open(referee, position) {
    Object.assign(this, { referee, position: null, chosen: "" });
    this.desk.title.textContent = position.title;
    this.desk.progress.replaceChildren();
    return this.#show(position);
  }

  close() {
    this.referee = this.position = null;
    this.desk.showBeside();
    this.desk.stage.classList.remove("scored");
  }

  /** @param {(moves: string[]) => string[]} change */
  #play(change) {
    const { referee } = this;
    this.#turns = this.#turns.then(async () => {
      if (!referee || referee !== this.referee || !this.position) return;
      try {
        const position = await referee.ask(change(this.position.moves));
        if (referee === this.referee) await this.#show(position, true);
      } catch (error) {
        this.say(inWords(error), "failed");
      }
    });
  }

  /** @param {boolean} insist */
  #marked(insist) {
    const nodes = [...this.board.marked].sort((a, b) => a - b);
    const move = `${this.chosen}:${nodes.join(".")}`;
    if (insist || nodes.length >= (this.#job()?.size ?? 0)) this.#play((moves) => [...moves, move]);
    else this.#label();
  }

  #job() {
    return this.position?.jobs.find((job) => job.job_id === this.chosen);
  }

  #hint() {
    const box = this.position?.hints[this.chosen];
    this.board.suggest(box ?? []);
    this.board.focus();
    this.#label();
    if (!box) return this.say(`Job ${this.chosen} is not in the queue. Pick one that is waiting.`);
    if (!box.length)
      return this.say(`No free box holds job ${this.chosen}. Pick another, or wait.`);
    this.say("This box is legal, though it may not be the best. Choose Start to take it.");
  }

  /** @param {string} text @param {string} [cause] of a refusal */
  say(text, cause = "") {
    this.message.className = cause && "warning";
    this.message.dataset.cause = cause;
    this.message.textContent = unbroken(text);
  }

  /** @param {string} name */
  #choose(name) {
    this.chosen = name;
    this.board.focus();
    this.#label();
  }

  #label() {
    const [job, { enter }] = [this.#job(), this.controls];
    for (const row of this.jobs.querySelectorAll("button"))
      row.setAttribute("aria-pressed", String(row.dataset.job === this.chosen));
    setText(enter, `Start ${this.chosen} here`);
    const marks = `${this.board.marked.size} of ${plural(job?.size ?? 0, "node")}`;
    setText(this.prompt, `Job ${this.chosen}: ${marks} marked`);
  }

  /** @param {Position} position @param {boolean} [moved] */
  async #show(position, moved = false) {
    const { desk, board, controls } = this;
    const { jobs, now, hints, refusal, over, nextEvent } = position;
    const fresh = !this.position || Boolean(this.position.over);
    this.position = position;
    this.referee?.onChange();
    if (moved) this.referee?.onMove(position);
    controls.u.disabled = controls.r.disabled = !position.moves.length;
    desk.showBeside(over ? desk.stage : this.root);
    if (over) return this.conclude(position, moved);

    if (!refusal || !this.chosen) {
      const waiting = Object.keys(hints);
      this.chosen = waiting.find((name) => hints[name].length) ?? waiting[0];
    }
    board.show(
      position.sides,
      position.owners,
      jobs.map((job) => job.job_id),
    );
    board.setMarks([], refusal?.nodes);
    this.jobs.replaceChildren(...agenda(position, this.chosen, (name) => this.#choose(name)));
    this.#label();
    setText(this.clock, `${position.sides.join("×")} torus, minute ${now / 60}`);
    setText(controls.w, nextEvent === null ? "Wait" : `Wait until ${duration(nextEvent)}`);
    const fits = Object.values(hints).some((box) => box.length);
    const news = `Minute ${now / 60}: ${position.news.join("; ")}.`;
    this.say(refusal?.text ?? `${news} ${fits ? "Your move." : "Nothing fits."}`, refusal?.cause);
    const mean = jobs.reduce((sum, job) => sum + waited(job, now), 0) / jobs.length;
    this.tally.replaceChildren(
      tile(["Your mean wait so far", duration(mean)]),
      tile([`To ${position.goal}`, duration(position.target)]),
    );
    if (fresh) {
      const how = element(
        "div",
        { id: "board-keys", class: "how offstage" },
        ...paragraphs(this.how),
      );
      desk.words.replaceChildren(...paragraphs([position.brief]), this.tally, how);
      this.moves.before(this.message); // by the board, where a small screen shows both
      desk.foot.replaceChildren(controls.u, controls.r);
    }
    if (moved && (fresh || !desk.root.querySelector(":focus:not(:disabled)"))) board.focus();
    desk.root.dataset.showing = `move ${position.moves.length}`;
  }

  /** Every job has started. @param {Position} _position @param {boolean} _moved */
  async conclude(_position, _moved) {}

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { key = "", ctrlKey, metaKey, altKey } = event;
    if (!this.position || this.position.over || ctrlKey || metaKey || altKey) return;
    // The board's keys work before it has the focus, unless a control has a use for them.
    const target = /** @type {Element} */ (event.target);
    const near = target === document.body || this.desk.root.contains(target);
    const free = key.startsWith("Arrow") || (key !== "Escape" && !target.closest("a, button"));
    if (near && free && !event.defaultPrevented) this.board.press(event);
    const job = this.position.jobs[Number(key) - 1];
    if (job) this.#choose(job.job_id);
    const letter = key.toLowerCase();
    if (letter === "w" || letter === "u" || letter === "h") this.controls[letter].click();
  }
}
