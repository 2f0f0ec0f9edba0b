// The player owns the clock and draws what the engine decided. It knows nothing of Dash, so the
// offline report uses it too.

import { Colouring } from "schedscope/colouring.js";
import { button, clamp, element } from "schedscope/dom.js";
import { listenForKeys } from "schedscope/keys.js";
import { Lane } from "schedscope/lane.js";
import { readTheme } from "schedscope/palette.js";
import { savePicture } from "schedscope/saving.js";
import { inWords, isLost } from "schedscope/server.js";
import { Transport } from "schedscope/transport.js";

/** @typedef {import("schedscope/sources.js").Cursor} Cursor */

const WORDS_EVERY = 200; // milliseconds between updates of text during play

export class Player {
  /** @type {Lane[]} */ lanes = [];
  /** @type {string | null} the selected job's id */ selection = null;
  /** @type {(() => void) | null} called when the cursor comes to rest or the selection changes */
  onRest = null;
  /** @type {() => Node[]} more buttons for the selected job */ jobTools = () => [];
  time = 0;
  /** @type {number | undefined} where the cursor is headed while a window loads */ destination;
  /** The Gantt shows no work after this time. */
  knownUntil = Infinity;
  speed = 1;
  /** Stepping stops only at events of this kind, if one is named. */
  stepKind = "";
  playing = false;
  colouring = new Colouring(() => {
    this.#restyle();
    this.onRest?.();
  });
  theme = readTheme();

  #frame = 0;
  #lastFrame = 0;
  #lastWords = 0;
  #stepsOwed = 0;
  #loading = 0;
  #ticket = 0;

  /** @param {HTMLElement} host */
  constructor(host) {
    this.host = host;
    this.body = element("div", { class: "lanes" });
    this.problem = element("p", { class: "warning", role: "alert", hidden: "" });
    this.transport = new Transport(this);
    host.replaceChildren(this.body, this.colouring.key, this.problem, this.transport.root);
    listenForKeys(this);
    addEventListener("themechange", () => {
      this.theme = readTheme();
      this.#restyle();
      for (const lane of this.lanes) lane.draw(); // at once, since the page may be about to print
    });
    window.schedscope = { player: this };
  }

  get timed() {
    return this.lanes[0].replay.timed;
  }

  /** The last time, or for a planner the last step. */
  get end() {
    return Math.max(
      ...this.lanes.map(({ replay }) => (this.timed ? replay.span[1] : replay.steps - 1)),
    );
  }

  get position() {
    return this.timed ? this.time : Math.max(...this.lanes.map((lane) => lane.step));
  }

  /**
   * Show one run, or two on one clock. With no place, the clock stays where it is. A single step
   * is the first lane's, which the other joins.
   * @param {import("schedscope/sources.js").Source[]} sources
   * @param {import("schedscope/place.js").Place} [place] only its step or time counts here
   * @returns {Promise<boolean>} false if that failed, or other runs were asked for meanwhile
   */
  async show(sources, place) {
    if (!place && this.lanes.length) {
      place = this.timed
        ? { time: this.time }
        : { step: this.position < this.end ? this.position : undefined };
    }
    const steps = [place?.step].flat();
    let shown = false;
    await this.#fetching(async (current) => {
      const first = await sources[0].replay({ step: steps[0], time: place?.time });
      const time = first.timed ? place?.time : undefined;
      const step = steps[0] ?? first.opening;
      const joining = first.timed
        ? { time: first.timeOf(Math.min(step, first.steps - 1)) }
        : { step };
      const cursors = sources.map((_, index) => {
        if (time !== undefined) return { time };
        return index && steps[index] === undefined ? joining : { step: steps[index] ?? step };
      });
      const replays = await Promise.all(
        sources.map((source, index) => (index ? source.replay(cursors[index]) : first)),
      );
      const scenes = await Promise.all(
        replays.map(({ scene }) => import(`schedscope/scenes/${scene}.js`)),
      );
      if (!current()) return;

      // A lane keeps its scene, so a run that has another needs a new lane.
      const stale = this.lanes.findIndex(({ replay }, at) => replay.scene !== replays[at]?.scene);
      for (const lane of stale < 0 ? [] : this.lanes.splice(stale)) lane.root.remove();
      this.colouring.load(replays);
      replays.forEach((replay, index) => {
        this.lanes[index] ??= this.#addLane(sources[index], replay, index);
        this.lanes[index].load(sources[index], replay, scenes[index].default);
      });
      this.body.classList.toggle("pair", sources.length > 1);
      this.#arrive(cursors, time);
      this.#restyle();
      this.transport.load();
      this.host.dataset.shown = String(Number(this.host.dataset.shown ?? 0) + 1);
      shown = true;
    });
    return shown;
  }

  /** @param {import("schedscope/sources.js").Source} source @param {import("schedscope/replay.js").Replay} replay @param {number} index */
  #addLane(source, replay, index) {
    const lane = new Lane(this, source, replay, index ? `-${index + 1}` : "");
    if (!index) lane.header.append(this.colouring.scale, this.colouring.menu);
    lane.header.append(button("Save", "Save this picture", () => savePicture(lane)));
    this.body.append(lane.root);
    return lane;
  }

  /** Run a request; `current` says whether it is still the latest. @param {(current: () => boolean) => Promise<void>} request */
  async #fetching(request) {
    const ticket = ++this.#ticket;
    this.#loading++;
    this.host.setAttribute("aria-busy", "true");
    try {
      await request(() => ticket === this.#ticket);
      this.problem.hidden = true;
    } catch (error) {
      if (isLost(error)) dispatchEvent(new Event("script-lost")); // assets/connection.js listens
      this.problem.textContent = inWords(error);
      this.problem.hidden = false;
      this.playing = false;
      this.destination = undefined;
    } finally {
      if (!--this.#loading) this.host.removeAttribute("aria-busy");
      this.wake();
    }
  }

  /** Move each lane to its place, first fetching any window it needs. @param {Cursor[]} places @param {number} [time] */
  #move(places, time) {
    if (this.lanes.every((lane, index) => lane.stepFor(places[index]) !== null)) {
      return this.#arrive(places, time);
    }
    this.destination = time;
    this.wake();
    if (this.#loading) return void (this.#wanted = () => this.#move(places, time));
    this.#fetching(async (current) => {
      const found = await Promise.all(
        this.lanes.map((lane, i) =>
          lane.stepFor(places[i]) === null ? lane.source.replay(places[i]) : null,
        ),
      );
      if (!current()) return;
      found.forEach(
        (replay, i) => replay && this.lanes[i].load(this.lanes[i].source, replay, null),
      );
      const [wanted, destination] = [this.#wanted, this.destination];
      this.#arrive(places, time);
      if (wanted) [this.#wanted, this.destination] = [wanted, destination];
    });
  }

  /** @type {(() => void) | null} the last move that was asked for while a window was loading */
  #wanted = null;

  /** @param {Cursor[]} places @param {number} [time] */
  #arrive(places, time) {
    this.#wanted = null;
    this.destination = undefined;
    this.lanes.forEach((lane, index) =>
      lane.goTo(lane.stepFor(places[index]) ?? lane.replay.window.first),
    );
    const latest = Math.max(...this.lanes.map((lane) => lane.replay.timeOf(lane.step)));
    this.time = this.timed ? clamp(time ?? latest, 0, this.end) : 0;
    if (!this.playing) this.#draw(true);
  }

  /** Go to a time, or for a planner a step. @param {number} position */
  seek(position) {
    if (!this.lanes.length) return;
    const within = clamp(position, 0, this.end);
    const place = this.timed ? { time: within } : { step: Math.round(within) };
    this.#move(
      this.lanes.map(() => place),
      place.time,
    );
  }

  /** @param {number[]} steps one for each lane */
  goToSteps(steps) {
    this.playing = false;
    this.#move(steps.map((step) => ({ step })));
  }

  /** One step. Of two runs, the one whose turn comes first takes it. @param {1 | -1} by */
  stepBy(by) {
    if (!this.lanes.length) return;
    if (this.stepKind && this.lanes.length === 1) {
      const [{ replay, step }] = this.lanes;
      return this.goToSteps([replay.nextOfKind(this.stepKind, step, by)]);
    }
    if (!this.timed) {
      this.playing = false;
      return this.seek(this.position + by);
    }
    const turns = this.lanes.map(({ replay, step }) =>
      by > 0 ? replay.timeOf(step + 1) : step ? -replay.timeOf(step) : Infinity,
    );
    const next = Math.min(...turns);
    this.goToSteps(this.lanes.map((lane, index) => lane.step + (turns[index] === next ? by : 0)));
  }

  toggle() {
    if (!this.lanes.length) return;
    this.playing = !this.playing;
    if (this.playing && this.position >= this.end) this.seek(0);
    this.#lastFrame = performance.now();
    for (const lane of this.lanes) lane.stale = true;
    this.#draw(true);
    this.wake();
  }

  /** @param {string | null} id */
  select(id) {
    this.selection = id;
    this.#restyle();
    if (this.lanes.length) this.#draw(true);
  }

  #restyle() {
    for (const lane of this.lanes) lane.restyle();
  }

  /** Ask for a frame. None is asked for while nothing moves. */
  wake() {
    this.#frame ||= requestAnimationFrame(() => this.#onFrame());
  }

  #onFrame() {
    this.#frame = 0;
    const now = performance.now();
    const elapsed = Math.min(0.25, (now - this.#lastFrame) / 1000);
    this.#lastFrame = now;
    if (!this.lanes.length) return;
    if (!this.#loading) this.#wanted?.();
    if (this.playing && !this.#loading) this.#advance(elapsed * this.speed);
    this.#draw(!this.playing || now - this.#lastWords > WORDS_EVERY);
    if (this.playing) this.wake();
  }

  /** At normal speed, a run shows about eight steps a second and lasts at most three minutes. @param {number} seconds */
  #advance(seconds) {
    const steps = this.lanes[0].replay.steps;
    if (this.timed) {
      for (const lane of this.lanes) lane.readAhead();
      this.seek(this.time + (seconds * this.end) / clamp(steps / 8, 20, 180));
    } else {
      this.#stepsOwed += seconds * Math.max(1.5, steps / 40);
      this.seek(this.position + Math.floor(this.#stepsOwed));
      this.#stepsOwed %= 1;
    }
    if (this.position >= this.end) this.toggle();
  }

  /** @param {boolean} withWords */
  #draw(withWords) {
    for (const lane of this.lanes) lane.draw();
    this.transport.draw(withWords);
    if (!withWords) return;
    this.#lastWords = performance.now();
    for (const lane of this.lanes) lane.commentary.update();
    if (!this.playing) this.onRest?.();
  }
}
