// Plays a lesson: a question, a prediction, then the moment that answers it. The page and the file
// to hand out both use this, and dashboard/learn/bundles.py packs what it needs.

import { priorityOf } from "schedscope/bars.js";
import { button, clamp, element } from "schedscope/dom.js";
import { unbroken } from "schedscope/format.js";
import { bindKeys } from "schedscope/keys.js";
import { jobTag, paragraphs, stepButtons, table } from "schedscope/learn/desk.js";
import { numberField, readNumber } from "schedscope/learn/number.js";
import { noticeSlot, tell } from "schedscope/notices.js";
import { presenting, turnWithArrows } from "schedscope/presenting/mode.js";
import { unpack } from "schedscope/replay.js";
import { offlineSource } from "schedscope/sources.js";

/** @typedef {import("schedscope/sources.js").Source} Source */
/** @typedef {{runs: string[], steps: number[], selection: string | null, zoom: [number, number] | null, veil: boolean, picture: boolean, colour: string | null}} Cue */
/**
 * @typedef {object} Step
 * @property {string[]} text
 * @property {string[][]} table
 * @property {Cue} ask
 * @property {string} question
 * @property {string[]} choices
 * @property {number} right
 * @property {import("schedscope/learn/number.js").Asked & {value: number, within: number, spelled: string} | null} number in place of choices
 * @property {Cue} show
 * @property {string[]} explanation
 */
/** @typedef {{title: string, takeaway: string[], steps: Step[], runs: Record<string, {label: string, windows: any[], why: any, notices: import("schedscope/notices.js").Notice[]}>}} Bundle */
/**
 * What only a server can offer.
 * @typedef {object} Extras
 * @property {(run: string, lane: number) => HTMLElement} [labLink]
 * @property {() => HTMLElement[]} [ending] where to go when the lesson is over
 * @property {() => void} [onChange]
 * @property {(right: number) => void} [onAnswers] called when the learner gives one, or starts again
 */

const SKIPPED = -1;
const [NEAR, FAR] = [0, 1]; // a typed number counts as one of these two choices

export class Lesson {
  /** @type {Bundle | null} */ bundle = null;
  /** @type {Extras} */ extras = {};
  /** @type {(number | undefined)[]} the learner's choice at each step */ answers = [];
  /** One past the last step is the summary. */
  index = 0;
  #ticket = 0;
  /** @type {string[]} */ #typed = [];
  /** @type {Record<string, Source>} */ #sources = {};

  /** @param {import("schedscope/learn/player.js").ReplayDesk} desk */
  constructor(desk) {
    this.desk = desk;
    const digits = [1, 2, 3, 4, 5, 6].map((digit) => [digit, () => this.answer(digit - 1)]);
    bindKeys(Object.fromEntries(digits), () =>
      Boolean(this.bundle && !this.bundle.steps[this.index]?.number),
    );
  }

  /** @param {Bundle} bundle @param {Extras} [extras] @param {number} [index] @param {(number | undefined)[]} [answers] */
  open(bundle, extras = {}, index = 0, answers = []) {
    Object.assign(this, { bundle, extras });
    this.#typed = [];
    this.answers = bundle.steps.map((step, at) =>
      (answers[at] ?? Infinity) < choicesIn(step) ? answers[at] : undefined,
    );
    this.#sources = Object.fromEntries(
      Object.entries(bundle.runs).map(([name, run]) => [
        name,
        this.#discreet(offlineSource(run, run.label)),
      ]),
    );
    this.desk.title.textContent = bundle.title;
    turnWithArrows({
      turn: (/** @type {1 | -1} */ by) => this.turn(by),
      applies: () => presenting() && Boolean(this.bundle),
    });
    return this.go(index, false);
  }

  /** The engine's reasons would give an answer away. @param {Source} source @returns {Source} */
  #discreet(source) {
    return { ...source, why: async (...about) => (this.#asking ? {} : ranked(source, ...about)) };
  }

  get #asking() {
    return Boolean(this.bundle?.steps[this.index]) && this.answers[this.index] === undefined;
  }

  close() {
    this.bundle = null;
    this.#ticket++;
    this.desk.player.halt();
    this.desk.player.colouring.wanted = null;
    this.desk.stage.classList.remove("charts");
    delete this.desk.root.dataset.showing;
  }

  /** Forward is first the answer and then the next question. @param {1 | -1} by */
  turn(by) {
    if (by > 0 && this.#asking) this.answer(SKIPPED);
    else this.go(this.index + by);
  }

  /** @param {number} choice */
  answer(choice) {
    const step = this.bundle?.steps[this.index];
    if (!step || this.answers[this.index] !== undefined || choice >= choicesIn(step)) return;
    this.answers[this.index] = choice;
    this.extras.onAnswers?.(this.#count("right"));
    this.go(this.index, true, this.desk.player.lanes.length ? this.desk.player.position : 0);
  }

  /** @param {number} index @param {boolean} [focus] @param {number} [from] where the replay sets out */
  async go(index, focus = true, from = Infinity) {
    const { bundle, desk } = this;
    if (!bundle) return;
    const [ticket, { player }] = [++this.#ticket, desk];
    this.index = clamp(index, 0, bundle.steps.length);
    const step = bundle.steps[this.index];
    const asking = this.#asking;
    const cue = asking ? step.ask : (step ?? bundle.steps[this.index - 1]).show;
    delete desk.root.dataset.showing;
    this.#showProgress(bundle);
    desk.words.replaceChildren(...(step ? this.#stepWords(step, bundle) : this.#summary(bundle)));
    desk.words.append(noticesOf(cue, bundle));
    desk.foot.replaceChildren(...this.#buttons(bundle, asking));
    if (focus) (document.getElementById("explanation") ?? desk.words).focus();
    this.extras.onChange?.();

    player.halt();
    desk.stage.classList.toggle("concealed", asking || cue.veil);
    desk.stage.classList.toggle("charts", !cue.picture);
    player.selection = asking ? cue.selection : null;
    player.colouring.wanted = cue.colour;
    const sources = cue.runs.map((name) => this.#sources[name]);
    await player.show(sources, { step: cue.steps[0] });
    if (ticket !== this.#ticket || player.lanes.length !== sources.length) return;
    player.conceal(asking || cue.veil ? cue.steps : null);
    if (player.lanes.some(({ timeline }) => String(timeline.zoomed) !== String(cue.zoom)))
      player.lanes[0].timeline.showRange(cue.zoom);
    await player.glide(from, cue.steps);
    if (ticket !== this.#ticket) return;
    if (player.selection !== cue.selection) player.select(cue.selection);
    desk.root.dataset.showing = step
      ? `${asking ? "question" : "answer"} ${this.index + 1}`
      : "summary";
  }

  /** @param {Bundle} bundle */
  #showProgress({ steps }) {
    const looks = steps.map((step, index) => outcome(step, this.answers[index]));
    this.desk.progress.replaceChildren(...stepButtons(looks, this.index, (at) => this.go(at)));
  }

  /** @param {NonNullable<Step["number"]>} number */
  #numberWords(number) {
    const typed = this.#typed[this.index];
    if (!this.#asking) {
      const yours = typed ? ` You said ${typed}.` : "";
      return element("p", { id: "figure" }, element("b", {}, `${number.spelled}.`), yours);
    }
    const { field, hint } = numberField(number, "question");
    const check = element("button", { id: "check" }, "Check");
    const form = element("form", { class: "number" }, field, check, hint);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const off = Math.abs(readNumber(field.value, number.unit) - number.value);
      if (Number.isNaN(off)) return field.focus();
      this.#typed[this.index] = field.value.trim();
      this.answer(off <= number.within + 1e-9 * Math.max(1, Math.abs(number.value)) ? NEAR : FAR);
    });
    return form;
  }

  /** @param {Step} step @param {Bundle} bundle */
  #stepWords(step, { runs }) {
    const chosen = this.answers[this.index];
    const choices = step.choices.map((text, index) => {
      const judged = chosen !== undefined && (index === step.right || index === chosen);
      const sign = judged ? (index === step.right ? "✓" : "✗") : String(index + 1);
      const made = button("", "", () => this.answer(index), { class: "choice" });
      made.append(element("kbd", {}, sign), element("span", {}, text));
      made.disabled = chosen !== undefined;
      if (judged) made.classList.add(outcome(step, index));
      return made;
    });
    const question = [
      element("h2", { id: "question" }, unbroken(step.question)),
      element(
        "div",
        { class: "choices", role: "group", "aria-labelledby": "question" },
        ...(step.number ? [this.#numberWords(step.number)] : choices),
      ),
    ];
    if (chosen === undefined) {
      const { runs: asked, colour } = step.ask;
      const [{ jobs: listed, ranks }] = runs[asked[asked.length - 1]].windows;
      const groups = colour ? unpack(ranks)[colour] : null;
      const hue = (/** @type {number} */ row) => groups?.[row] ?? row;
      const [headings, ...rows] = step.table;
      const tagged = rows.map(([id, ...cells]) => [
        jobTag(id, hue(listed.job_id.indexOf(id))),
        ...cells,
      ]);
      const jobs = headings ? [table([headings, ...tagged], "Job")] : [];
      return [...paragraphs(step.text), ...jobs, ...question];
    }
    const verdicts = { right: "Right. ", wrong: "Not quite. ", seen: "", open: "" };
    const kind = outcome(step, chosen);
    const explanation = paragraphs(step.explanation);
    explanation[0].prepend(element("strong", { id: "verdict", class: kind }, verdicts[kind]));
    const { labLink } = this.extras;
    const links = labLink ? step.show.runs.map(labLink) : [];
    return [
      ...question,
      element("div", { id: "explanation", tabindex: "-1" }, ...explanation),
      element("div", { class: "lab-links offstage" }, ...links),
    ];
  }

  /** @param {"right" | "wrong"} kind */
  #count(kind) {
    const steps = this.bundle?.steps ?? [];
    return steps.filter((step, index) => outcome(step, this.answers[index]) === kind).length;
  }

  /** @param {Bundle} bundle */
  #summary({ takeaway }) {
    const right = this.#count("right");
    const tried = right + this.#count("wrong");
    const score = tried ? `You predicted ${right} of ${tried} correctly.` : "";
    return [
      element("h2", {}, takeaway.length ? "What to remember" : "That was the last question"),
      element("div", { id: "explanation", tabindex: "-1" }, ...paragraphs(takeaway)),
      element("p", { id: "score" }, score),
    ];
  }

  /** @param {Bundle} bundle @param {boolean} asking */
  #buttons(bundle, asking) {
    const left = bundle.steps.length - this.index;
    const back = button("Back", "The question before", () => this.turn(-1), { class: "" });
    back.disabled = !this.index;
    if (!left) {
      const again = () => {
        this.open(bundle, this.extras).then(() => this.desk.words.focus());
        this.extras.onAnswers?.(0);
      };
      const ending = this.extras.ending?.() ?? [];
      return [back, button("Start again", "Forget your answers", again, { class: "" }), ...ending];
    }
    const words = asking ? "Show the answer" : left > 1 ? "Next question" : "Finish";
    const look = { id: "lesson-next", class: asking ? "" : "primary" };
    return [back, button(words, words, () => this.turn(1), look)];
  }
}

/**
 * The engine's reasons, with each waiting job's priority: a veil hides the card that would show it.
 * @param {Source} source @param {Parameters<Source["why"]>} about
 */
async function ranked(source, ...[replay, step, job]) {
  const why = await source.why(replay, step, job);
  for (const entry of why.queue ?? []) {
    const { factors } = await source.why(replay, step, entry.job);
    if (factors?.length) entry.priority = priorityOf(factors);
  }
  return why;
}

/** What became of the rows of the runs on the stage. @param {Cue} cue @param {Bundle} bundle */
function noticesOf(cue, { runs }) {
  const slot = noticeSlot("lesson-notices");
  const each = cue.runs.map((name) => runs[name]);
  const alike = new Set(each.map(({ notices }) => JSON.stringify(notices))).size === 1;
  const named = each.flatMap(({ label, notices }) =>
    notices.map((notice) => ({ ...notice, text: `${label}: ${notice.text}` })),
  );
  tell(slot, ...(alike ? each[0].notices : named));
  return slot;
}

/** @param {Step} step */
const choicesIn = ({ number, choices }) => (number ? FAR + 1 : choices.length);

/** @param {Step} step @param {number | undefined} chosen */
function outcome({ right }, chosen) {
  if (chosen === undefined) return "open";
  return chosen === SKIPPED ? "seen" : chosen === right ? "right" : "wrong";
}
