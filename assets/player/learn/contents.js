// The Learn page's first screen: a card for each lesson, and for each round of the game.

import { button, element } from "schedscope/dom.js";
import { plural } from "schedscope/format.js";
import { answered, played } from "schedscope/learn/progress.js";

/** @typedef {{name: string, version: string, title: string, summary: string, own: boolean, removable: boolean, about: {lab: string, steps: number} | null}} LessonCard */
/** @typedef {{lessons: LessonCard[], rounds: {title: string, summary: string, goal: string}[], host: boolean}} Contents */
/**
 * @typedef {object} Actions
 * @property {(place: Record<string, string>, ...content: (Node | string)[]) => HTMLElement} link
 * @property {() => void} upload
 * @property {(lesson: LessonCard) => void} remove
 */

/** @param {LessonCard} lesson */
function howFar(lesson) {
  const { answers, right } = answered(lesson);
  const done = answers.replaceAll("-", "").length;
  if (!done) return "";
  return done < answers.length
    ? `${done} of ${answers.length} answered`
    : `✓ Finished, with ${right} of ${done} right`;
}

/** @param {string} round */
function howItWent(round) {
  const { moves, met } = played(round);
  return met ? "✓ Goal reached" : moves && "Begun";
}

/** @param {Contents} contents @param {Actions} actions @param {HTMLElement} problem */
export function contentsPage({ lessons, rounds }, { link, upload, remove }, problem) {
  /** @param {Record<string, string>} place @param {string} label @param {{title: string, summary: string}} words @param {string} progress */
  const card = (place, label, { title, summary }, progress) =>
    element(
      "li",
      { class: "card" },
      element("span", { class: "label" }, label),
      element("h3", {}, link(place, title)),
      element("p", {}, summary),
      progress && element("strong", { class: "label so-far" }, progress),
    );
  /** @param {LessonCard} lesson @param {number} index */
  const lessonCard = (lesson, index) => {
    const { name, about, own, title } = lesson;
    const facts = about ? `${about.lab} · ${plural(about.steps, "question")}` : "Cannot be read";
    const label = own ? facts : `${index + 1} · ${facts}`;
    const made = card({ lesson: name }, label, lesson, howFar(lesson));
    if (lesson.removable)
      made.append(button("Remove", "", () => remove(lesson), { "aria-label": `Remove ${title}` }));
    return made;
  };
  /** @param {string} title @param {string} about @param {HTMLElement[]} cards @param {...HTMLElement} tools */
  const section = (title, about, cards, ...tools) =>
    element(
      "section",
      {},
      element("header", {}, element("h2", {}, title), element("p", {}, about), ...tools),
      element("ul", { class: "cards" }, ...cards),
    );
  const [own, builtIn] = [true, false].map((wanted) =>
    lessons.filter((lesson) => lesson.own === wanted).map(lessonCard),
  );
  const about = "Open a lesson that you wrote. To begin one, save any lesson's file and edit it.";
  const adding = button("Open a lesson file", about, upload, {
    id: "add-lesson",
    class: "offstage",
  });
  return element(
    "div",
    { class: "page course" },
    element("h1", { class: "unseen", tabindex: "-1" }, "Learn"),
    problem,
    own.length ? section("Added lessons", "", own) : "",
    section("Lessons", "Make a prediction, then watch the simulator answer.", builtIn, adding),
    section(
      "You be the scheduler",
      "Choose which job starts, and where. The engine scores you against FCFS and EASY.",
      rounds.map((words, index) => {
        const round = String(index + 1);
        return card({ round }, `Round ${round} · Goal: ${words.goal}`, words, howItWent(round));
      }),
    ),
  );
}
