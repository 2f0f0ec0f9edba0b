// The forecast in words, beside the picture, and how it turned out.

import { button, element, setText } from "schedscope/dom.js";
import { clock, duration, percent } from "schedscope/format.js";

/** @typedef {import("schedscope/buffer/history.js").History} History */
/** @typedef {import("schedscope/buffer/history.js").Forecast} Forecast */

const ROUNDING = 1e-4; // the fan is sent to this share of the capacity

export class Reading {
  /** @param {import("schedscope/lane.js").Lane} lane @param {History} history */
  constructor(lane, history) {
    this.lane = lane;
    this.history = history;
    this.risk = element("strong", { class: "risk" });
    this.meter = element("i");
    this.facts = element("dl");
    this.outcome = element("p", { class: "outcome" });
    const mark = element("b", {
      style: `left: ${100 * history.threshold}%`,
      title: `The threshold: ${percent(history.threshold)}`,
    });
    this.gauge = element(
      "div",
      { class: "gauge" },
      this.risk,
      element("div", { class: "meter" }, this.meter, mark),
    );
    /** @type {[string, number][]} */
    const moments = [
      ["First warning", history.firstWarning],
      ["First overflow", history.spells.start[0]],
      ["Last forecast", history.last],
    ];
    const jumps = moments
      .filter(([, time]) => Number.isFinite(time))
      .map(([words, time]) => button(words, `Go to ${clock(time)}`, () => lane.player.seek(time)));
    this.root = element(
      "div",
      { class: "reading" },
      this.gauge,
      this.facts,
      this.outcome,
      element("div", { class: "jumps" }, ...jumps),
    );
  }

  /** @param {boolean} reveal also say what really happened */
  update(reveal) {
    const { history, lane } = this;
    const now = lane.player.time;
    const [forecast, fill] = [history.forecastAt(now), history.fillAt(now)];
    const facts = [["Held now", `${history.amount(fill)} (${percent(fill)})`]];
    this.gauge.hidden = !forecast;
    if (forecast) {
      const { risk, band, overflowAt, hurst, time } = forecast;
      const [low, high] = [band.low95, band.high95].map((fills) => fills[fills.length - 1]);
      setText(lane.commentary.title, `Risk of overflow in the next ${duration(history.horizon)}`);
      setText(this.risk, percent(risk));
      this.meter.style.width = `${100 * risk}%`;
      this.gauge.classList.toggle("high", risk > history.threshold);
      facts.push(
        [
          "Likely time",
          risk
            ? clock(overflowAt).replace(/:\d\d$/, (seconds) => (history.step < 60 ? seconds : ""))
            : "no overflow in sight",
        ],
        [
          `In ${duration(history.horizon)}, 95% band`,
          `${history.amount(low)} to ${history.amount(high)}`,
        ],
        ["H so far", hurst.toFixed(2)],
      );
      if (now - time > history.step) facts.push(["Forecast made", `${duration(now - time)} ago`]);
      setText(this.outcome, reveal ? this.#whatHappened(forecast, low, high) : "");
    } else {
      const over = now >= history.last;
      setText(lane.commentary.title, over ? "Observing is over" : "No forecast yet");
      setText(
        this.outcome,
        over
          ? "What is left drains away."
          : "The first one needs 64 steps of inflow to learn from.",
      );
    }
    this.facts.replaceChildren(
      ...facts.flatMap(([label, value]) => [element("dt", {}, label), element("dd", {}, value)]),
    );
  }

  /** @param {Forecast} forecast @param {number} low @param {number} high */
  #whatHappened({ time }, low, high) {
    const { history } = this;
    const until = time + history.horizon;
    const [spell] = history.within(history.spells, time, until);
    if (until > history.last && !spell)
      return "The series ends before this forecast can be checked.";
    let words = "What happened: no overflow";
    if (spell)
      words =
        spell[0] <= time
          ? "What happened: it stayed full for a time"
          : `What happened: it filled after ${duration(spell[0] - time)}`;
    if (until > history.last) return `${words}.`;
    const fill = history.fillAt(until);
    const side = fill < low - ROUNDING ? "below" : fill > high + ROUNDING ? "above" : "inside";
    const deferred = history.within(history.deferrals, time, until).length
      ? " The policy deferred meanwhile."
      : "";
    return `${words}, and after ${duration(history.horizon)} it held ${history.amount(fill)}, ${side} the band.${deferred}`;
  }
}
