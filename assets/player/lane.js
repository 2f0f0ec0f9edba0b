// One run on the stage: its main picture, its words and its timeline. A comparison has two.

import { Commentary } from "schedscope/commentary.js";
import { clamp, element, select } from "schedscope/dom.js";
import { Legend } from "schedscope/legend.js";
import { css, mix } from "schedscope/palette.js";
import { layOutPlans } from "schedscope/plans.js";
import { Timeline } from "schedscope/timeline.js";

/** @typedef {import("schedscope/sources.js").Source} Source */
/** @typedef {import("schedscope/sources.js").Cursor} Cursor */
/** @typedef {import("schedscope/replay.js").Replay} Replay */

// The sizes at which scenes draw. Beyond them the picture is scaled to fit, so that no scene has to
// lay itself out in less room than its margins take, or in more than a canvas can hold.
const [NARROWEST, LOWEST, LONGEST] = [260, 80, 8000];

/**
 * A lab's main picture: the default export of scenes/<name>.js, made with `new Scene(lane)`.
 * It fills `lane.picture`, and may add to `lane.heading`, `lane.tools` and `lane.legend`.
 * A menu or a checkbox in `lane.tools` that has a name is part of the place.
 * @typedef {object} Scene
 * @property {() => void} load a new `lane.replay` has arrived
 * @property {() => void} draw the step, selection, colours, theme or size changed
 * @property {() => void} [tick] the clock moved; called every frame of play
 * @property {(host: HTMLElement) => void} [comment] fill the space beside the picture, a few times a second
 * @property {(context: CanvasRenderingContext2D, view: import("schedscope/gantt.js").View) => void} [overlay] draw on the Gantt at each step
 * @property {(row: number) => string[][]} [facts] more labels and values for a job's card
 * @property {(resource: number) => string} [nameOf] what a row of the Gantt is part of
 * @property {() => Record<string, import("schedscope/place.js").Setting>} [settings] any other parts of the place
 * @property {(on: boolean) => void} [conceal] hide what lies after the cursor, while a lesson asks
 */

export class Lane {
  /** @type {Replay} */ replay;
  /** @type {Scene | null} */ scene = null;
  /** @type {import("schedscope/replay.js").State} */ state = {
    work: [],
    setup: [],
    plans: [],
    down: [],
    ahead: [],
  };
  /** @type {import("schedscope/replay.js").Why} */ why = {};
  /** The step that `why` is about, or -1 while there is no answer. */
  whyStep = -1;
  /** @type {Int32Array} */ colours = new Int32Array();
  step = -1;
  /** The row of the selected job, or -1. */
  selected = -1;
  /** @type {Replay} the window that describes that job, which may not be the one on screen */
  record;
  /** @type {Promise<void> | null} the search for that window */ finding = null;
  /** @type {string | null} */ #sought = null;
  #recordedColour = 0;
  /** What the scene draws in. It is 0 by 0 while the picture cannot be seen. */
  size = { width: 0, height: 0 };
  stale = true;
  /** @type {Replay | null} */ #readAheadOf = null;

  /**
   * @param {import("schedscope/player.js").Player} player
   * @param {Source} source @param {Replay} replay @param {string} suffix makes its ids unique
   */
  constructor(player, source, replay, suffix) {
    this.player = player;
    this.source = source;
    this.replay = this.record = replay;
    this.name = element("h2", { class: "lane-name" });
    this.heading = element("h2");
    this.tools = element("div", { class: "tools" });
    this.picture = element("div", { id: `machine${suffix}`, class: "picture" });
    this.legend = new Legend();
    this.commentary = new Commentary(this, suffix);
    this.timeline = new Timeline(this, `gantt${suffix}`);
    this.header = element("header", {}, this.heading, this.tools);
    const scene = element(
      "section",
      { class: "card scene" },
      this.header,
      this.picture,
      this.legend.root,
    );
    this.root = element(
      "div",
      { class: "lane" },
      this.name,
      scene,
      this.commentary.root,
      this.timeline.root,
    );
    new ResizeObserver(() => this.resize()).observe(this.picture);
  }

  /**
   * A scene's canvas, which fills the picture.
   * @param {(x: number, y: number) => void} [click]
   * @param {(x: number, y: number) => string} [describe] the tooltip at a point
   */
  addCanvas(click, describe) {
    const canvas = element("canvas", { role: "img" });
    canvas.addEventListener("click", (event) => click?.(...this.pointOf(event)));
    canvas.addEventListener("pointermove", (event) => {
      if (describe) canvas.title = describe(...this.pointOf(event));
    });
    return this.picture.appendChild(canvas);
  }

  /** Where the pointer is in what the scene draws. @param {MouseEvent} event @returns {[number, number]} */
  pointOf({ offsetX, offsetY }) {
    const { size, picture } = this;
    return [
      offsetX * (size.width / picture.clientWidth),
      offsetY * (size.height / picture.clientHeight),
    ];
  }

  /** A scene's choice of view. @param {Record<string, string>} views @param {(view: string) => void} choose */
  viewMenu(views, choose, usual = Object.keys(views)[0]) {
    const menu = select("View", views, choose, { id: `${this.picture.id}-view`, name: "view" });
    for (const option of menu.options) option.defaultSelected = option.value === usual;
    return menu;
  }

  resize() {
    const { clientWidth: width, clientHeight: height } = this.picture;
    // One factor for both sides keeps the shapes. Only a sliver can still be out of bounds.
    const enough = Math.max(1, NARROWEST / width, LOWEST / height);
    const factor = Math.min(enough, LONGEST / width, LONGEST / height);
    const side = (/** @type {number} */ length, /** @type {number} */ least) =>
      width && height ? clamp(Math.round(length * factor), least, LONGEST) : 0;
    this.size = { width: side(width, NARROWEST), height: side(height, LOWEST) };
    if (this.step >= 0 && this.size.width) this.scene?.draw();
  }

  /** Show another run or window. @param {Source} source @param {Replay} replay @param {any} SceneClass */
  load(source, replay, SceneClass) {
    const sameRun = source === this.source && this.scene !== null;
    Object.assign(this, { source, replay, step: -1, why: {}, whyStep: -1 });
    if (!sameRun) [this.record, this.#sought] = [replay, null];
    this.name.textContent = this.name.title = source.label;
    this.scene ??= /** @type {Scene} */ (new SceneClass(this));
    this.scene.load();
    this.timeline.load(sameRun);
    this.restyle();
  }

  /** Fetch the next window before play reaches it. */
  readAhead() {
    const { replay } = this;
    if (this.#readAheadOf === replay || replay.window.end === replay.steps) return;
    this.#readAheadOf = replay;
    this.source.replay({ step: replay.window.end }).catch(() => {}); // play will ask again
  }

  /** The selection, the colouring or the theme changed. */
  restyle() {
    const { selection, colouring } = this.player;
    if (this.replay.rowOf(selection) >= 0 || this.record.rowOf(selection) < 0)
      this.record = this.replay;
    const { record, replay } = this;
    this.selected = record.rowOf(selection);
    this.colours = colouring.colours(replay);
    if (record !== replay)
      this.#recordedColour = colouring.colours(record)[record.slot[this.selected]];
    if (selection && this.selected < 0 && replay.windows.length > 1 && selection !== this.#sought)
      this.finding = this.#find(selection);
    this.why = { queue: this.why.queue, held: this.why.held };
    this.timeline.stale = true;
    this.commentary.reset();
    this.invalidate();
  }

  /** Look for a job in the run's other windows. @param {string} id */
  async #find(id) {
    const { source } = this;
    this.#sought = id;
    const found = await source.holding(id).catch(() => null);
    if (!found || source !== this.source || id !== this.#sought) return;
    this.#sought = null;
    if (id !== this.player.selection) return;
    this.record = found;
    this.restyle();
  }

  /** The window that describes a job. @param {number} row */
  windowOf(row) {
    return row === this.selected ? this.record : this.replay;
  }

  /** Draw again in the next frame. */
  invalidate() {
    this.stale = true;
    this.player.wake();
  }

  /** A column's value for the attempt that a job is in now. @param {string} column @param {number} row */
  value(column, row) {
    return this.windowOf(row).valueAt(column, row, this.step);
  }

  /** The number of that attempt among all of the run's, which links and routes go by. @param {number} row @returns {number} */
  segment(row) {
    return this.value("segment", row) ?? row;
  }

  /** A job's colour as a number. @param {number} row */
  ownColour(row) {
    return this.colours[this.replay.slot[row]] ?? this.#recordedColour;
  }

  /** The same, faded while another job is selected. @param {number} row */
  colour(row) {
    const own = this.ownColour(row);
    return this.selected < 0 || row === this.selected
      ? own
      : mix(own, this.player.theme.surface, 0.55);
  }

  /** The same, for a canvas or a style. @param {number} row */
  fill(row) {
    return css(this.colour(row));
  }

  /** @param {number} row or -1 to clear the selection */
  select(row) {
    this.player.select(row < 0 || row === this.selected ? null : this.replay.idOf(row));
  }

  /** The step at a cursor, or null if another window has it. @param {Cursor} cursor */
  stepFor({ step, time }) {
    if (step === undefined) return this.replay.stepAt(time ?? 0);
    const within = Math.max(0, Math.min(step, this.replay.steps - 1));
    return this.replay.holds(within) ? within : null;
  }

  /** @param {number} step */
  goTo(step) {
    if (step === this.step) return;
    this.step = step;
    this.state = this.replay.stateAt(step);
    this.state.plans = layOutPlans(this);
    this.stale = true;
  }

  draw() {
    if (this.step < 0) return;
    // During play the reasons may trail the picture. At rest they must be of this very step.
    if (!this.player.playing && this.whyStep >= 0 && this.whyStep !== this.step) {
      Object.assign(this, { why: { split: this.why.split }, whyStep: -1, stale: true });
      this.commentary.reset();
    }
    const stale = this.stale;
    this.stale = false;
    if (stale && this.size.width) this.scene?.draw();
    this.scene?.tick?.();
    this.timeline.draw(stale);
  }
}
