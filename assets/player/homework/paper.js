// Starts a student's homework from the questions that its file carries. It knows no answers.

import { byId, element } from "schedscope/dom.js";
import { unbroken } from "schedscope/format.js";
import { givens } from "schedscope/homework/picture.js";
import { positionOf } from "schedscope/homework/referee.js";
import { HomeworkGame } from "schedscope/homework/round.js";
import { Work } from "schedscope/homework/work.js";
import { Desk, jobTag, paragraphs, stepButtons, table } from "schedscope/learn/desk.js";
import { numberField } from "schedscope/learn/number.js";
import { carriedData } from "schedscope/sources.js";

/** @typedef {import("schedscope/homework/referee.js").Round} Round */
/** @typedef {{label: string, question: string, choices?: string[], number?: import("schedscope/learn/number.js").Asked, round?: Round}} Part */
/** @typedef {import("schedscope/homework/picture.js").Givens & {text: string[], table: string[][], rows: number[], parts: Part[]}} Question */

/** @type {{title: string, owner: import("schedscope/homework/work.js").Owner, questions: Question[]}} */
const { title, owner, questions } = await carriedData();
const desk = new Desk();
const game = new HomeworkGame(desk);
const work = new Work(owner, showProgress);
let current = 0;

/** @param {string} label */
const movesOf = (label) => work.answers[label]?.split(",").filter(Boolean) ?? [];
/** @param {Part} part */
const isAnswered = ({ label, round }) =>
  round ? positionOf(round, movesOf(label)).over : Boolean(work.answers[label]?.trim());

function showProgress() {
  const looks = questions.map(({ parts }) => (parts.every(isAnswered) ? "answered" : "open"));
  desk.progress.replaceChildren(...stepButtons(looks, current, go));
  const parts = questions.flatMap((question) => question.parts);
  const done = parts.filter(isAnswered).length;
  const state = work.unsaved ? "Save your answers, and hand that file in." : done ? "Saved." : "";
  const risk = work.kept ? "" : "This browser will not keep them if you leave.";
  byId("work-state").textContent = `${done} of ${parts.length} answered. ${state} ${risk}`;
}

/** @param {Part} part */
function partWords({ label, question, choices = [], number }) {
  const id = `question-${label}`;
  const heading = element("h2", { id }, `${label}. ${unbroken(question)}`);
  if (number) {
    const { field, hint } = numberField(number, id, work.answers[label]);
    field.addEventListener("input", () => work.set(label, field.value));
    return [heading, element("div", { class: "number" }, field, hint)];
  }
  const options = choices.map((text, index) => {
    const radio = element("input", { type: "radio", name: id, value: String(index + 1) });
    radio.checked = work.answers[label] === radio.value;
    radio.addEventListener("change", () => work.set(label, radio.value));
    return element("label", { class: "choice" }, radio, text);
  });
  const group = { class: "choices", role: "radiogroup", "aria-labelledby": id };
  return [heading, element("div", group, ...options)];
}

/** @param {string} label @param {Round} round */
function play(label, round) {
  const referee = {
    ask: async (/** @type {string[]} */ moves) => positionOf(round, moves),
    onChange: () => {},
    onMove: (/** @type {{moves: string[]}} */ { moves }) => work.set(label, moves.join()),
    ending: () => [],
  };
  game.open(referee, positionOf(round, movesOf(label)));
}

/** No column may be out of sight: a table takes more room, or else wraps each of its rows. */
function fitTables() {
  const tables = [...desk.root.querySelectorAll("table")].filter((t) => t.closest(".input"));
  for (const each of tables) each.classList.remove("roomy", "wrapped");
  for (const look of ["roomy", "wrapped"])
    for (const each of tables)
      if (each.offsetWidth > (each.parentElement?.clientWidth ?? 0)) each.classList.add(look);
  for (const { rows } of tables)
    for (const { cells } of [...rows].slice(1))
      for (const cell of cells)
        cell.dataset.heading = rows[0].cells[cell.cellIndex].textContent ?? "";
}

/** @param {Question} question */
function ask(question) {
  const [headings, ...rows] = question.table;
  const tagged = rows.map(([id, ...cells], at) => [jobTag(id, question.rows[at]), ...cells]);
  desk.title.textContent = title;
  desk.words.replaceChildren(
    ...paragraphs(question.text),
    headings ? element("div", { class: "input" }, table([headings, ...tagged], "Job")) : "",
    ...question.parts.flatMap(partWords),
  );
  desk.foot.replaceChildren();
  desk.stage.replaceChildren(...givens(question));
  fitTables();
  desk.root.dataset.showing = `question ${current + 1}`;
}

/** @param {number} index */
function go(index, focus = true) {
  current = index;
  game.close();
  const [{ label, round }] = questions[index].parts;
  if (round) play(label, round);
  else ask(questions[index]);
  showProgress();
  byId("back").toggleAttribute("disabled", !index);
  byId("next").toggleAttribute("disabled", index === questions.length - 1);
  history.replaceState(null, "", `#${index + 1}`);
  if (!focus) return;
  desk.title.focus({ preventScroll: true });
  scrollTo(0, 0);
}

/** @param {File | undefined} file */
async function reopen(file) {
  const problem = byId("work-problem");
  try {
    if (file) await work.open(file);
    problem.hidden = true;
    go(current);
  } catch (error) {
    Object.assign(problem, { hidden: false, textContent: /** @type {Error} */ (error).message });
  }
}

byId("learn").append(desk.root);
addEventListener("resize", fitTables);
byId("back").addEventListener("click", () => go(current - 1));
byId("next").addEventListener("click", () => go(current + 1));
byId("save-answers").addEventListener("click", () => work.save());
byId("open-answers").addEventListener("click", () => {
  const picker = element("input", { type: "file" });
  picker.addEventListener("change", () => reopen(picker.files?.[0]));
  picker.click();
});
const linked = Number(location.hash.slice(1)) - 1;
go(questions[linked] ? linked : 0, false);
