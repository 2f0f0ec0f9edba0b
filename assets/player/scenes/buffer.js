// The buffer at the cursor: its fill and forecast, with the observations that it holds.

import { Answer } from "schedscope/buffer/answer.js";
import { Chart } from "schedscope/buffer/chart.js";
import { History } from "schedscope/buffer/history.js";
import { Reading } from "schedscope/buffer/reading.js";
import { drawTanks, tanksWidth } from "schedscope/buffer/tanks.js";
import { blankCanvas, contains } from "schedscope/canvas.js";
import { clamp, element } from "schedscope/dom.js";
import { clock, percent } from "schedscope/format.js";

const HORIZONS_BEHIND = 2.5;
const HORIZONS_AHEAD = 1.2;
const OBSERVATIONS_IN_SIGHT = 120;
const VIEWS = { follow: "Follow the cursor", whole: "Whole run" };

export default class BufferScene {
  /** @type {Chart | null} */ chart = null;
  /** @type {import("schedscope/buffer/tanks.js").Layer[]} */ layers = [];
  view = "follow";
  #drawnAt = NaN;

  /** @param {import("schedscope/lane.js").Lane} lane */
  constructor(lane) {
    this.lane = lane;
    this.history = new History(lane.replay.extra);
    /** @type {Reading | Answer} */ this.reading = new Reading(lane, this.history);
    this.canvas = lane.addCanvas(
      (x, y) => this.#click(x, y),
      (x, y) => this.#describe(x, y),
    );
    this.reveal = element("input", {
      type: "checkbox",
      name: "reveal",
      checked: "",
      id: `${lane.picture.id}-reveal`,
    });
    this.reveal.addEventListener("change", () => this.#refresh());
    const choose = (/** @type {string} */ view) => {
      this.view = view;
      this.#refresh();
    };
    const about = "Draw the real future over the forecast. Turn it off to guess first.";
    this.revealing = element(
      "label",
      { class: "reveal", title: about },
      this.reveal,
      "What happened",
    );
    this.menu = lane.viewMenu(VIEWS, choose);
    lane.tools.append(this.revealing, this.menu);
  }

  load() {
    const { lane } = this;
    const history = (this.history = new History(lane.replay.extra));
    const { plan, spells, tanks } = history;
    this.reading = plan ? new Answer(lane, history, plan) : new Reading(lane, history);
    // A plan has no forecast to guess at, and a short one is in sight as a whole.
    this.revealing.hidden = Boolean(plan);
    this.menu.hidden = Boolean(plan) && lane.replay.rows.length <= OBSERVATIONS_IN_SIGHT;
    if (plan) this.reveal.checked = !this.reveal.disabled;
    lane.heading.textContent =
      history.tanks > 1 ? `Buffer on ${history.tanks} islands` : "Central buffer";
    lane.legend.show([
      ["filled", "Fill so far"],
      ["fan", plan ? "" : "Forecast, 50% and 95%"],
      ["actual", plan ? "Fill to come" : "What happened"],
      ["demand", plan && (spells.start.length || tanks > 1) ? "Capacity it would take" : ""],
      ["spilled", history.spells.start.length ? (history.blocks ? "Blocked" : "Losing data") : ""],
      ["reserved", history.deferrals.start.length ? "Deferred" : ""],
    ]);
  }

  draw() {
    const { lane, history } = this;
    const { width, height } = lane.size;
    this.#drawnAt = lane.player.time;
    const now = history.momentOf(lane);
    const context = blankCanvas(this.canvas, width, height);
    const { theme } = lane.player;
    const rows = { top: 32, bottom: height - 26 };
    const tanks = { ...rows, left: width - 14 - tanksWidth(history, width), right: width - 14 };
    const forecast = history.forecastAt(now);
    this.chart = new Chart(
      context,
      history,
      theme,
      { ...rows, left: 58, right: tanks.left - 18 },
      this.#span(now, forecast?.time ?? now),
      lane.replay.dates,
    );
    this.chart.draw(now, forecast, this.reveal.checked);
    this.layers = drawTanks(context, lane, history, { ...tanks, top: this.chart.y(1) });
  }

  tick() {
    if (this.#drawnAt !== this.lane.player.time && this.lane.size.width) this.draw();
  }

  /** @param {HTMLElement} host */
  comment(host) {
    if (host.firstChild !== this.reading.root) host.replaceChildren(this.reading.root);
    this.reading.update(this.reveal.checked);
    const { history, lane } = this;
    const [fill, forecast] = [
      history.fillAt(history.momentOf(lane)),
      history.forecastAt(lane.player.time),
    ];
    const risk = forecast ? ` The risk of overflow is ${percent(forecast.risk)}.` : "";
    this.canvas.setAttribute("aria-label", `The buffer is ${percent(fill)} full.${risk}`);
  }

  /** @param {boolean} on */
  conceal(on) {
    Object.assign(this.reveal, { checked: !on, disabled: on });
    this.lane.invalidate();
  }

  #refresh() {
    this.lane.invalidate();
    this.reading.update(this.reveal.checked);
  }

  /** @param {number} now @param {number} origin of the fan, which must stay in sight @returns {[number, number]} */
  #span(now, origin) {
    const { horizon, last, step, plan } = this.history;
    if (plan) {
      const [{ end }, { rows }] = [this.lane.player, this.lane.replay];
      const width =
        end * (this.view === "whole" ? 1 : Math.min(1, OBSERVATIONS_IN_SIGHT / rows.length));
      const from = clamp(now - width / 2, 0, end - width);
      return [from, from + width];
    }
    if (this.view === "whole") return [0, Math.max(this.lane.player.end, last + horizon)];
    const reach = Math.max(horizon, 12 * step);
    const from = clamp(now - HORIZONS_BEHIND * reach, 0, origin);
    return [
      from,
      Math.max(now + HORIZONS_AHEAD * reach, (HORIZONS_BEHIND + HORIZONS_AHEAD) * reach),
    ];
  }

  /** @param {number} x @param {number} y */
  #under(x, y) {
    const { chart } = this;
    const layer = this.layers.find(({ box }) => contains(box, x, y));
    return {
      row: layer?.row ?? -1,
      time: chart && chart.box.left <= x && x <= chart.box.right ? chart.timeAt(x) : null,
    };
  }

  /** @param {number} x @param {number} y */
  #click(x, y) {
    const { row, time } = this.#under(x, y);
    if (time === null) this.lane.select(row);
    else this.lane.player.seek(time);
  }

  /** @param {number} x @param {number} y */
  #describe(x, y) {
    const { row, time } = this.#under(x, y);
    if (time !== null)
      return `Go to ${clock(Math.min(time, this.lane.player.end), this.lane.replay.dates)}`;
    return row < 0 ? "" : `Observation ${this.lane.replay.idOf(row)}`;
  }
}
