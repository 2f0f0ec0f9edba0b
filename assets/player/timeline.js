// The Gantt and the curves. Plotly draws the axes and handles zoom. The intervals and the curves
// are laid over its plot area, and the cursor is an element that CSS moves.

import { blankCanvas } from "schedscope/canvas.js";
import { Curves } from "schedscope/curves.js";
import { commonDates, dateTicks } from "schedscope/dates.js";
import { button, clamp, element } from "schedscope/dom.js";
import { paintMaintenance, paintPlans, paintSchedule } from "schedscope/gantt.js";
import { Legend } from "schedscope/legend.js";
import { Margin } from "schedscope/margin.js";
import { markKeys } from "schedscope/marks.js";
import { listenToPointer } from "schedscope/pointing.js";
import { saveTimeline } from "schedscope/saving.js";

const CONFIG = {
  displayModeBar: false,
  showSendToCloud: false,
  scrollZoom: true,
  showTips: false,
  doubleClick: false,
};
const LABEL_HEIGHT = 12;
const DATE_WIDTH = 95;

/** Two runs on one clock must have one unit of time. @param {any} figure @param {any} model */
function adoptUnit({ data, layout }, model) {
  const factor = layout.meta.seconds / model.layout.meta.seconds;
  if (factor === 1) return;
  for (const trace of data) trace.x = trace.x.map((/** @type {number} */ x) => x * factor);
  for (const mark of [...(layout.shapes ?? []), ...(layout.annotations ?? [])]) {
    if (mark.xref !== "x") continue;
    for (const key of ["x", "x0", "x1"]) if (key in mark) mark[key] *= factor;
  }
  layout.meta.seconds = model.layout.meta.seconds;
  layout.xaxis.title = model.layout.xaxis.title;
}

export class Timeline {
  stale = true;
  /** @type {import("schedscope/gantt.js").View | null} */ view = null;
  /** @type {[number, number] | null} the seconds that the user zoomed to */ zoomed = null;
  /** @type {[number, number] | null} the zoom that the scene asked for */ #framed = null;
  #hadOverlay = false;
  /** What Plotly was last given, but for the time axis' range and ticks. */ #frame = "";

  /** @param {import("schedscope/lane.js").Lane} lane @param {string} id */
  constructor(lane, id) {
    this.lane = lane;
    /** @type {any} */
    this.plot = element("div", { class: "plot" });
    this.schedule = element("canvas");
    this.overlay = element("canvas");
    this.cursor = element("div", { class: "cursor" });
    this.curves = new Curves();
    const layers = [this.schedule, this.curves.root, this.cursor, this.overlay];
    this.area = element("div", { class: "plot-area" }, ...layers);
    this.margin = new Margin();
    this.legend = new Legend("marks");
    const tools = element(
      "div",
      { class: "save" },
      button("Fit", "Show the whole run", () => this.showRange(null)),
      ...["svg", "png"].map((kind) =>
        button(kind.toUpperCase(), `Save as ${kind.toUpperCase()}`, () => saveTimeline(this, kind)),
      ),
    );
    const about = "Gantt chart and curves over time";
    this.root = element(
      "section",
      { id, class: "card timeline", "aria-label": about },
      this.plot,
      this.margin.root,
      this.area,
      this.legend.root,
      tools,
    );
    new ResizeObserver(() => this.resize()).observe(this.root);
    listenToPointer(this);
  }

  /** @param {boolean} sameRun */
  load(sameRun) {
    adoptUnit(this.lane.replay.figure, this.lane.player.lanes[0].replay.figure);
    if (sameRun) return void queueMicrotask(() => this.#refit());
    this.view = this.#framed = null;
    // Once every lane has its run, so that the axis is known and Plotly draws only once.
    queueMicrotask(() => {
      const first = !this.plot.layout;
      const layout = structuredClone(this.lane.replay.figure.layout);
      const data = this.curves.takeFrom({ ...this.lane.replay.figure, layout });
      if (this.lane.replay.extra.site) Object.assign(layout.yaxis, this.#labelsThatFit());
      this.margin.takeFrom(layout);
      const range = (this.zoomed = this.#within(this.zoomed)) ?? [0, this.whole];
      this.#drawAxes(data, layout, range);
      if (first) {
        this.plot.on("plotly_relayouting", (/** @type {any} */ change) => this.#measure(change));
        this.plot.on("plotly_relayout", (/** @type {any} */ change) => this.#rezoomed(change));
        this.plot.on("plotly_doubleclick", () => this.showRange(null));
      }
      this.#measure({});
      this.draw(true);
    });
  }

  /**
   * Most changes of a setting only move the time axis, which Plotly does in a fraction of the time.
   * @param {any[]} data @param {any} layout @param {number[]} range in seconds
   */
  #drawAxes(data, layout, range) {
    const dates = this.#dates(range);
    const axis = { "xaxis.range": range.map((time) => time / layout.meta.seconds), ...dates };
    delete layout.xaxis.range;
    const [before, size] = [this.#frame, this.#size()];
    this.#frame = JSON.stringify([data, layout, size, Object.keys(dates)]);
    if (this.#frame === before && `${this.plot.layout.yaxis.range}` === `${layout.yaxis.range}`)
      return void Plotly.relayout(this.plot, axis);
    for (const [key, value] of Object.entries(axis))
      layout.xaxis[key.replace("xaxis.", "")] = value;
    Plotly.react(this.plot, data, { ...layout, ...size, autosize: false }, CONFIG);
  }

  /** Another window of this run arrived. The axis stays, unless the other lane's run changed. */
  #refit() {
    if (!this.zoomed && this.view && Math.abs(this.view.until / this.whole - 1) > 1e-9) {
      const shown = [0, this.whole / this.seconds];
      Plotly.relayout(this.plot, { "xaxis.range": shown, ...this.#dates([0, this.whole]) });
    }
    if (this.view) this.#measure({});
  }

  #size() {
    return {
      width: Math.max(200, this.root.clientWidth),
      height: Math.max(100, this.root.clientHeight),
    };
  }

  /** The axis counts seconds, so that a change of the clocks bends nothing. @param {number[]} range */
  #dates([from, until]) {
    const dates = commonDates(this.lane.player.lanes);
    if (!dates) return {};
    const { margin, meta, xaxis } = this.lane.replay.figure.layout;
    const most = Math.max(2, (this.#size().width - margin.l - margin.r) / DATE_WIDTH);
    const ticks = dateTicks(from, until, dates, most);
    return {
      "xaxis.title": { ...xaxis.title, text: `Time (${dates.zone})` },
      "xaxis.tickvals": ticks.map(({ time }) => time / meta.seconds),
      "xaxis.ticktext": ticks.map(({ label }) => label),
      "xaxis.tickangle": 0,
      // Plotly cannot place the title once it has hidden every label.
      "xaxis.ticklabeloverflow": ticks.length > 2 ? "hide past div" : "allow",
    };
  }

  /** Of a site's row labels, those that do not overlap an earlier one at this height. */
  #labelsThatFit() {
    const { figure, resources } = this.lane.replay;
    const { margin, yaxis } = figure.layout;
    const height = (this.#size().height - margin.t - margin.b) * (1 - yaxis.domain[0]);
    const apart = (LABEL_HEIGHT * resources.count) / height;
    /** @type {{tickvals: number[], ticktext: string[]}} */
    const kept = { tickvals: [], ticktext: [] };
    yaxis.tickvals.forEach((/** @type {number} */ row, /** @type {number} */ index) => {
      if (kept.tickvals.some((other) => Math.abs(row - other) < apart)) return;
      kept.tickvals.push(row);
      kept.ticktext.push(yaxis.ticktext[index]);
    });
    return kept;
  }

  resize() {
    const [{ layout }, size] = [this.plot, this.#size()];
    if (!layout) return;
    if (size.width !== layout.width || size.height !== layout.height) {
      const labels = this.lane.replay.extra.site && this.#labelsThatFit();
      const rows = labels && {
        "yaxis.tickvals": labels.tickvals,
        "yaxis.ticktext": labels.ticktext,
      };
      Plotly.relayout(this.plot, {
        ...size,
        ...rows,
        ...this.#dates(this.zoomed ?? [0, this.whole]),
      });
    }
    this.#measure({});
    this.draw(true);
  }

  get seconds() {
    return this.plot.layout.meta.seconds;
  }

  /** The seconds that the longest lane takes. */
  get whole() {
    return Math.max(...this.lane.player.lanes.map((lane) => lane.replay.span[1]));
  }

  /** A range, or null if it is no zoom at all. @param {[number, number] | null} range */
  #within(range) {
    const [from, until] = range ?? [0, 0];
    const overlaps = Math.max(from, 0) < Math.min(until, this.whole);
    return overlaps && until - from < this.whole ? range : null;
  }

  /** Zoom every lane to some seconds, or with null to the whole run. @param {[number, number] | null} range */
  showRange(range) {
    range = this.#within(range);
    for (const { timeline, replay } of this.lane.player.lanes) {
      timeline.zoomed = range;
      const rows = range ? {} : { "yaxis.range": [replay.resources.count - 0.5, -0.5] };
      const shown = (range ?? [0, this.whole]).map((time) => time / timeline.seconds);
      Plotly.relayout(timeline.plot, {
        "xaxis.range": shown,
        ...rows,
        ...timeline.#dates(range ?? [0, this.whole]),
      });
      timeline.#measure({});
    }
  }

  /** Zoom as the scene likes it, which is no choice of the user's. @param {[number, number]} range */
  frame(range) {
    this.showRange(range);
    for (const { timeline } of this.lane.player.lanes) timeline.#framed = timeline.zoomed;
  }

  /** @returns {[number, number] | null} */
  get chosenZoom() {
    return String(this.zoomed) === String(this.#framed) ? null : (this.zoomed ?? [0, this.whole]);
  }

  /** The rows at the Gantt's edges. @returns {Record<string, import("schedscope/place.js").Setting>} */
  settings() {
    const { count } = this.lane.replay.resources;
    const rows = () => this.plot.layout?.yaxis.range ?? [count - 0.5, -0.5];
    const edge = (/** @type {number} */ end, /** @type {number} */ usual) => ({
      value: rows()[end] + 0.5,
      usual,
      set: (/** @type {number} */ row) => {
        Plotly.relayout(this.plot, { "yaxis.range": rows().with(end, row - 0.5) });
        this.#measure({});
      },
    });
    return { top: edge(1, 0), bottom: edge(0, count) };
  }

  /** @param {Record<string, any>} change */
  #rezoomed(change) {
    // Plotly names the ends one by one when the user moves them, and as a pair when we do.
    if (!Object.keys(change).some((key) => key.includes("axis.range["))) return;
    const [from, until] = this.plot.layout.xaxis.range.map(
      (/** @type {number} */ x) => x * this.seconds,
    );
    const onlyRows = !Object.keys(change).some((key) => key.startsWith("xaxis"));
    if (onlyRows) this.#measure({});
    else this.showRange([from, until]);
  }

  /** Work out where the plot lies. @param {Record<string, any>} moving ranges in mid-drag */
  #measure(moving) {
    const { margin, xaxis, yaxis, width: outerWidth, height: outerHeight } = this.plot.layout;
    const [from, until] = [0, 1].map(
      (end) => (moving[`xaxis.range[${end}]`] ?? xaxis.range[end]) * this.seconds,
    );
    const [bottom, top] = [0, 1].map(
      (end) => (moving[`yaxis.range[${end}]`] ?? yaxis.range[end]) + 0.5,
    );
    const [width, all] = [outerWidth - margin.l - margin.r, outerHeight - margin.t - margin.b];
    const height = all * (1 - yaxis.domain[0]);
    this.area.style.cssText = `left: ${margin.l}px; top: ${margin.t}px; width: ${width}px; height: ${all}px; --rows: ${height}px`;
    Object.assign(this.root.dataset, { from, until });
    this.view = {
      width,
      height,
      from,
      until,
      x: (time) => ((time - from) / (until - from)) * width,
      y: (row) => ((row - top) / (bottom - top)) * height,
    };
    this.curves.draw(this.lane.replay, this.view, all);
    this.stale = true;
    this.lane.player.wake();
  }

  /** Zoom about the cursor if it is in view. @param {number} factor */
  zoom(factor) {
    if (!this.view) return;
    const { from, until } = this.view;
    const { time, timed } = this.lane.player;
    const pivot = timed && from <= time && time <= until ? time : (from + until) / 2;
    this.#slideTo(pivot - (pivot - from) * factor, Math.max(1e-3, (until - from) * factor));
  }

  /** @param {number} share of the visible range */
  pan(share) {
    if (!this.view) return;
    const { from, until } = this.view;
    this.#slideTo(from + (until - from) * share, until - from);
  }

  /** @param {number} from @param {number} length */
  #slideTo(from, length) {
    const start = clamp(from, 0, this.whole - length);
    this.showRange([start, start + length]);
  }

  fit() {
    const { record, selected } = this.lane;
    const from = record.value("submit", selected) ?? record.value("start", selected);
    const length = Math.max(record.value("end", selected) - from, this.whole / 1e6);
    if (length > 0) this.#slideTo(from - length * 0.1, length * 1.2);
    else this.showRange(null);
  }

  /** @param {boolean} stepped */
  draw(stepped) {
    const { lane, view } = this;
    if (!view || lane.step < 0) return;
    const { timed } = lane.replay;
    if (this.stale || (stepped && !timed))
      paintSchedule(blankCanvas(this.schedule, view.width, view.height), lane, view);
    const hasOverlay = Boolean(
      lane.state.plans.length || lane.state.ahead.length || lane.scene?.overlay,
    );
    if (this.stale || stepped) this.legend.show(markKeys(lane));
    if ((this.stale || stepped) && (hasOverlay || this.#hadOverlay)) {
      const context = blankCanvas(this.overlay, view.width, view.height);
      if (lane.state.ahead.length) paintMaintenance(context, lane, view);
      paintPlans(context, lane, view);
      context.save();
      const known = new Path2D();
      known.rect(0, 0, Math.min(view.width, view.x(lane.player.knownUntil)), view.height);
      context.clip(known);
      lane.scene?.overlay?.(context, view);
      context.restore();
      this.#hadOverlay = hasOverlay;
    }
    this.stale = false;

    this.cursor.hidden = !timed;
    const across = view.x(lane.player.destination ?? lane.player.time);
    this.cursor.style.transform = `translateX(${Math.round(clamp(across, -2, view.width + 2))}px)`;
    if (timed && lane.player.playing && this.zoomed && (across > view.width + 1 || across < -1)) {
      const length = view.until - view.from;
      this.#slideTo(lane.player.time - length * 0.05, length);
    }
  }
}
