// The words beside the picture: this step, the queue, and the selected job.

import { isRepeat } from "schedscope/clicks.js";
import { priorityBar, splitBar } from "schedscope/bars.js";
import { button, element, setText, tag } from "schedscope/dom.js";
import { count, duration, plural, show, unbroken } from "schedscope/format.js";
import { noticeSlot, tell } from "schedscope/notices.js";
import { css } from "schedscope/palette.js";
import { countUpTo } from "schedscope/replay.js";
import { inWords } from "schedscope/server.js";

/** @typedef {import("schedscope/replay.js").Explanation} Explanation */

const QUEUE_SHOWN = 12;

/** @param {{cause: string, reason?: string}} why on a site, it bears Slurm's name for the cause */
const badge = ({ cause, reason }) =>
  element("span", { class: "badge", "data-kind": cause }, reason ?? cause);

/** A badge that may break between the words of a name such as QOSMaxJobs. @param {Explanation} why */
function breakableBadge(why) {
  const made = badge(why);
  const words = (made.textContent ?? "").split(/(?=[A-Z][a-z])/);
  made.replaceChildren(...words.flatMap((word) => [element("wbr"), word]).slice(1));
  return made;
}

export class Commentary {
  #shown = "";
  #shownAt = NaN;
  #asked = "";
  #asking = false;
  /** @type {string | null} the id of the job whose card is shown */
  #carded = null;
  /** @type {number[]} the head of the queue as it was last explained, so that rows do not jump */
  #head = [];
  /** @type {number[]} those of them that are held */
  #held = [];

  /** @param {import("schedscope/lane.js").Lane} lane @param {string} suffix */
  constructor(lane, suffix) {
    this.lane = lane;
    this.kind = badge({ cause: "" });
    this.sentence = element("span", { id: `step-text${suffix}` });
    this.mould = element("div", { class: "mould" });
    this.title = element("h2");
    this.list = element("div", { id: `queue${suffix}`, class: "queue" });
    this.job = element("section", { id: `job${suffix}`, class: "job", hidden: "" });
    this.problem = noticeSlot();
    this.root = element(
      "aside",
      // It scrolls, so the keyboard must be able to reach it.
      { class: "card commentary", tabindex: "0", "aria-label": `Commentary${suffix}` },
      element(
        "section",
        { class: "step" },
        element("p", {}, this.kind, " ", this.sentence),
        this.mould,
      ),
      this.problem,
      this.job,
      element("section", { class: "rest" }, this.title, this.list),
    );
    // On press, not click: during play a row may be replaced before the button comes up.
    for (const type of /** @type {const} */ (["mousedown", "click"])) {
      this.list.addEventListener(type, ({ target, detail }) => {
        const row = /** @type {Element} */ (target).closest("[data-row]");
        const acts = type === "mousedown" ? !isRepeat() : detail === 0; // a click by the keyboard
        if (row && acts) lane.select(Number(row.getAttribute("data-row")));
      });
    }
  }

  /** Forget what is shown, since the run, its colours or its reasons changed. */
  reset() {
    this.#shown = this.#asked = "";
    delete this.root.dataset.explained;
  }

  update() {
    const { lane } = this;
    if (lane.step < 0) return;
    const place = `${lane.step} ${lane.selected}`;
    if (place !== this.#asked && !this.#asking) this.#ask(place);
    const [changed, ticked] = [place !== this.#shown, lane.player.time !== this.#shownAt];
    [this.#shown, this.#shownAt] = [place, lane.player.time];
    if (changed) this.#showStep();
    // Waits and forecasts follow the clock between events too.
    if (!changed && !ticked) return;
    if (lane.scene?.comment) lane.scene.comment(this.list);
    else if (lane.replay.extra.queue) this.#showQueue();
  }

  #showStep() {
    const { lane } = this;
    const event = lane.replay.event(lane.step);
    setText(this.kind, (this.kind.dataset.kind = event.kind));
    setText(this.sentence, unbroken(lane.replay.describe(lane.step)));
    this.#showMoulding(event);
    this.#showJob();
    const carded = lane.selected < 0 ? null : lane.record.idOf(lane.selected);
    if (carded !== null && carded !== this.#carded) this.root.scrollTop = 0; // where its card is
    this.#carded = carded;
  }

  /** @param {string} place */
  async #ask(place) {
    const { lane } = this;
    const { replay, selected, step } = lane;
    if (selected < 0 && !replay.extra.queue) return;
    [this.#asked, this.#asking] = [place, true];
    // The replay goes on without explanations if they cannot be had.
    let failure = "";
    /** @type {import("schedscope/replay.js").Why} */
    const why = await lane.source.why(lane.record, step, selected).catch((error) => {
      failure = `The reasons cannot be shown. ${inWords(error)}`;
      return {};
    });
    if (failure !== this.problem.textContent)
      tell(this.problem, ...(failure ? [{ text: failure, warning: true }] : []));
    this.#asking = false;
    const current = lane.player.playing || place === `${lane.step} ${lane.selected}`;
    if (replay === lane.replay && selected === lane.selected && current) {
      Object.assign(lane, { why, whyStep: step });
      this.#head = why.queue?.map(({ job }) => job) ?? [];
      this.#held = why.queue?.filter(({ cause }) => cause === "held").map(({ job }) => job) ?? [];
      this.#shown = "";
      this.root.dataset.explained = this.#asked = place; // a reset meanwhile has not spoilt it
    } else this.#asked = "";
    lane.invalidate();
    if (lane.player.playing || !this.#asked) return;
    // At once, so that a report, which has its answers at hand, never blinks.
    lane.draw();
    this.update();
  }

  /** @param {{kind: string, a: number, b: number}} event */
  #showMoulding({ kind, a: asked, b: given }) {
    const bar = (/** @type {string} */ label, /** @type {number} */ size) => {
      const widths = `--from: ${(70 * asked) / Math.max(asked, given)}%; width: ${(70 * size) / Math.max(asked, given)}%`;
      return element("div", {}, element("i", { style: widths }), `${label} ${count(size)}`);
    };
    this.mould.replaceChildren(
      ...(kind === "mould" ? [bar("asked", asked), bar("given", given)] : []),
    );
  }

  /** The rows of the waiting jobs, in order of arrival. */
  waiting() {
    const { lane } = this;
    const { replay, step } = lane;
    const { submit_step: joins, taken_step: taken, end_step: ends } = replay.jobs;
    const rows = [];
    for (let slot = 0; slot < joins.length; slot++) {
      if (joins[slot] < 0 || step < joins[slot]) continue;
      const row = replay.rows[slot];
      if (0 <= ends[slot] && ends[slot] <= step) continue;
      const leaves = replay.attempts ? lane.value("taken_step", row) : taken[slot];
      if (step < leaves || leaves < 0) rows.push(row);
    }
    return rows;
  }

  #showQueue() {
    const { lane } = this;
    const waiting = new Set(this.waiting());
    const explained = new Map((lane.why.queue ?? []).map((entry) => [entry.job, entry]));
    const order = [...new Set([...this.#head, ...waiting])].filter((row) => waiting.has(row));
    const { series, events, window } = lane.replay;
    const held =
      lane.why.held ??
      series.held?.[countUpTo(series.time, events.time[lane.step - window.first]) - 1];
    const counts = [
      waiting.size && `${count(waiting.size)} waiting`,
      held && `${count(held)} held`,
    ];
    const said = counts.filter(Boolean).join(", ");
    setText(this.title, said ? `Queue: ${said}` : "Queue");
    const focused = this.list.querySelector(":focus")?.getAttribute("data-row");
    const stillHeld = this.#held.filter((row) => !waiting.has(row) && lane.replay.slot[row] >= 0);
    const rows = [...order, ...stillHeld].slice(0, QUEUE_SHOWN);
    // The first job gets its sentence, and on a site so does the first with each of Slurm's reasons.
    const reasons = rows.map((row) => explained.get(row)?.reason);
    this.list.replaceChildren(
      ...rows.map((row, index) => {
        const worded =
          !index || (Boolean(reasons[index]) && reasons.indexOf(reasons[index]) === index);
        return this.#queueRow(row, explained.get(row), worded, !waiting.has(row));
      }),
    );
    const more = waiting.size + (lane.why.held ?? 0) - rows.length;
    if (more > 0) this.list.append(element("p", { class: "hint" }, `and ${count(more)} more`));
    if (!rows.length)
      this.list.append(
        element(
          "p",
          { class: "hint" },
          held ? "Held jobs join the queue once they are eligible." : "Nobody is waiting.",
        ),
      );
    else if (lane.why.missing) this.list.prepend(element("p", { class: "hint" }, lane.why.missing));
    /** @type {HTMLElement | null} */ (this.list.querySelector(`[data-row="${focused}"]`))?.focus({
      preventScroll: true,
    });
  }

  /** @param {number} row @param {Explanation | undefined} why @param {boolean} worded @param {boolean} held */
  #queueRow(row, why, worded, held) {
    const { replay, selected, player, whyStep } = this.lane;
    const requeued = this.lane.value("requeued", row);
    const again = Number.isFinite(requeued);
    const waited = Math.max(0, player.time - (again ? requeued : replay.value("eligible", row)));
    const noun = replay.extra.size_noun ?? replay.resources.noun;
    const size = plural(this.lane.value("asked_size", row), noun);
    const requeue = again && !held && this.lane.value("attempt", row) ? "requeued, " : "";
    const time = held ? "held" : `waited ${unbroken(duration(waited))}`;
    const asks = [replay.value("partition", row), size].filter(Boolean).join(" · ");
    const facts = replay.extra.site
      ? [asks, requeue + time].map((words) => element("span", { title: words }, words))
      : [`${size} · ${requeue}`, element("span", {}, time)];
    const priority = why?.priority ? [element("b", {}, `Priority ${count(why.priority)}`)] : [];
    const awaited = whyStep < 0 && this.#head.length > 0;
    return element(
      "button",
      {
        type: "button",
        "data-row": String(row),
        "aria-pressed": String(row === selected),
        title: why?.text ?? "",
      },
      this.#tag(row),
      element("span", { class: "facts" }, ...priority, ...facts),
      why ? breakableBadge(why) : "",
      (why || awaited) && worded && selected < 0 && !priority.length
        ? element("span", { class: "why" }, why?.text ?? "")
        : "",
    );
  }

  /** @param {number} row */
  #tag(row) {
    return tag(this.lane.windowOf(row).idOf(row), css(this.lane.ownColour(row)));
  }

  #showJob() {
    const { replay, selected, why, player } = this.lane;
    this.job.hidden = selected < 0;
    if (selected < 0) return this.job.replaceChildren();
    const details = replay.details.flatMap(({ label, column, unit, optional, unless_as }) => {
      const value = this.lane.value(column, selected);
      if (optional && (value === undefined || Number.isNaN(value))) return [];
      if (unless_as && value === this.lane.value(unless_as, selected)) return [];
      return [[label, unit === "text" ? String(value) : show(value, unit, replay.dates)]];
    });
    const facts = [...(this.lane.scene?.facts?.(selected) ?? []), ...details]
      .filter(([, text]) => text)
      .map(([label, text]) =>
        element("div", {}, element("dt", {}, label), element("dd", { title: text }, text)),
      );
    const clear = button("Clear", "Clear the selection (Esc)", () => player.select(null));
    const story = why.selected?.text ?? "";
    const focused = this.job.querySelector(":focus")?.textContent;
    this.job.replaceChildren(
      element(
        "header",
        {},
        this.#tag(selected),
        why.selected?.cause ? badge(why.selected) : "",
        element("span", { class: "tools" }, ...player.jobTools(), clear),
      ),
      element("p", { class: "why" }, unbroken(story) === this.sentence.textContent ? "" : story),
      ...priorityBar(why.factors ?? []),
      ...splitBar(
        why.split ?? {},
        this.lane.value("attempt", selected) ? "First wait" : "Whole wait",
      ),
      element("dl", {}, ...facts),
    );
    [...this.job.querySelectorAll("button")].find((each) => each.textContent === focused)?.focus();
  }
}
