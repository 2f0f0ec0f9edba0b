// Beside a plan's picture: how large the buffer must be, when it peaks, and what is in it then.

import { button, element, setText } from "schedscope/dom.js";
import { clock, percent, unbroken } from "schedscope/format.js";

/** @typedef {import("schedscope/buffer/history.js").History} History */

export class Answer {
  /**
   * @param {import("schedscope/lane.js").Lane} lane @param {History} history
   * @param {import("schedscope/buffer/history.js").Plan} plan
   */
  constructor(lane, history, plan) {
    this.lane = lane;
    this.history = history;
    this.plan = plan;
    this.now = element("dd");
    const held = plan.held.map(({ row, name, amount }) =>
      element(
        "button",
        { "data-row": String(row), title: `Select ${name}` },
        element("span", {}, name),
        element("span", {}, amount),
      ),
    );
    // A date must not break at its hyphens.
    const sentence = unbroken(plan.peaks)
      .split(/(\d{4}-\d\d-\d\d)/)
      .map((part, at) => (at % 2 ? element("time", {}, part) : part));
    const overflow = history.spells.start[0];
    const { player, replay } = lane;
    const when = (/** @type {number} */ time) => clock(time, replay.dates);
    const toPeak = () =>
      player.lanes.length > 1 ? player.seek(plan.time) : player.goToSteps([plan.step]);
    const toOverflow = button("First overflow", `Go to ${when(overflow || 0)}`, () =>
      player.seek(overflow),
    );
    this.root = element(
      "div",
      { class: "reading answer" },
      element(
        "div",
        { class: plan.enough ? "gauge" : "gauge high" },
        element("strong", { class: "risk" }, plan.needs),
        element("span", {}, plan.verdict),
      ),
      element("p", {}, ...sentence),
      element("div", { class: "held" }, ...held, ...(plan.more ? [plan.more] : [])),
      element("dl", {}, element("dt", {}, "Held now"), this.now),
      element(
        "div",
        { class: "jumps" },
        button("The peak", `Go to ${when(plan.time)}`, toPeak),
        ...(Number.isFinite(overflow) ? [toOverflow] : []),
      ),
    );
  }

  update() {
    const { history, lane } = this;
    const fill = history.fillAt(history.momentOf(lane));
    setText(lane.commentary.title, this.plan.title);
    setText(this.now, `${history.amount(fill)} (${percent(fill)})`);
  }
}
