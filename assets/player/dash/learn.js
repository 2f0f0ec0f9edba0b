// The Learn page: its contents, a lesson or a round of the game, whichever the address names.

import { Address } from "schedscope/dash/address.js";
import { offerHomework } from "schedscope/dash/homework.js";
import { isCancelled, longRequest } from "schedscope/dash/requests.js";
import { button, byId, element } from "schedscope/dom.js";
import { contentsPage } from "schedscope/learn/contents.js";
import { Lesson } from "schedscope/learn/lesson.js";
import { ReplayDesk } from "schedscope/learn/player.js";
import { answered, keepAnswers, keepMoves, played } from "schedscope/learn/progress.js";
import { ScoredGame } from "schedscope/learn/scored.js";
import { inWords, queryOf } from "schedscope/server.js";

/** @typedef {Record<string, string>} Place */

const host = byId("learn");
const problem = element("p", { id: "learn-error", class: "warning", role: "alert", hidden: "" });
const desk = new ReplayDesk();
const [lesson, game] = [new Lesson(desk), new ScoredGame(desk)];
/** @type {import("schedscope/learn/contents.js").Contents} */
let contents = { lessons: [], rounds: [], host: false };
let latest = 0;

// An answer is one character: the choice's number, 0 if it was only shown, and - if it is open.
// A typed number is 1 if it was right, and else 2.
const spelledAnswers = () => lesson.answers.map((at) => (at === undefined ? "-" : at + 1)).join("");
const address = new Address(() => ({
  step: lesson.bundle && lesson.index + 1,
  answers: lesson.bundle && spelledAnswers(),
  moves: game.position?.moves.join() || null,
}));

export function showLearn() {
  open(Object.fromEntries(new URLSearchParams(location.search)), false);
}

/** @param {string} route @param {RequestInit} [options] */
const ask = async (route, options) =>
  (await longRequest("Opening", `/api/learn/${route}`, options)).json();

/** Do something slow, and show why if it fails. @param {() => Promise<void>} work */
async function attempt(work) {
  host.setAttribute("aria-busy", "true");
  problem.hidden = true;
  try {
    await work();
  } catch (error) {
    showContents(true);
    if (isCancelled(error)) return;
    problem.textContent = inWords(error);
    problem.hidden = false;
  } finally {
    host.removeAttribute("aria-busy");
  }
}

/** @param {Place} place @param {boolean} [focus] */
function open(place, focus = true) {
  const ticket = ++latest;
  return attempt(async () => {
    contents = await ask("contents");
    const route = place.lesson
      ? `lessons/${encodeURIComponent(place.lesson)}`
      : place.round && roundRoute(place.round, place.moves ?? played(place.round).moves);
    const found = route && (await ask(route));
    if (ticket !== latest) return;
    if (!found) return showContents(focus);
    lesson.close();
    game.close();
    host.replaceChildren(desk.root);
    const shown = place.lesson ? openLesson(place, found) : openRound(place.round, found);
    document.title = `${found.title} · SchedScope`;
    if (focus) desk.title.focus();
    await shown;
  });
}

/** @param {Place} place */
const queryFor = (place) => queryOf({ v: 1, ...place });

/** A link that opens its place without loading the page again. @param {Place} place @param {...(Node | string)} content */
function link(place, ...content) {
  const made = element("a", { href: `/learn?${queryFor(place)}` }, ...content);
  made.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    open(place);
  });
  return made;
}

/** @param {Place | null} next @param {string} words */
function ending(next, words) {
  const made = link(next ?? {}, next ? words : "All lessons");
  return [Object.assign(made, { id: "learn-next", className: "button primary" })];
}

const home = () => Object.assign(link({}, "← All lessons"), { id: "all-lessons" });

/** @param {boolean} focus */
function showContents(focus) {
  lesson.close();
  game.close();
  host.replaceChildren(contentsPage(contents, { link, upload, remove }, problem));
  document.title = "Learn · SchedScope";
  address.open(queryFor({}));
  if (focus) host.querySelector("h1")?.focus();
}

/** @param {Place} place @param {import("schedscope/learn/lesson.js").Bundle} bundle */
function openLesson({ lesson: name, step, answers: linked }, bundle) {
  const at = contents.lessons.findIndex((each) => each.name === name);
  const [card, next] = contents.lessons.slice(at);
  // A link's answers are shown as they are, and are kept only once the learner adds to them.
  const answers = linked ?? answered(card).answers;
  const resumed = `${answers}-`.indexOf("-");
  const route = `/api/learn/lessons/${encodeURIComponent(name)}`;
  /** @param {string} kind @param {string} words @param {string} title */
  const file = (kind, words, title) =>
    element(
      "a",
      { id: `lesson-${kind}`, href: `${route}/lesson.${kind}`, download: "", title },
      words,
    );
  const setting = () => offerHomework(route, contents.rounds);
  const homework = button("Homework", "Make a variant for each student", setting, {
    id: "lesson-homework",
  });
  desk.above.replaceChildren(
    home(),
    file("html", "Export", "Save one HTML file that plays with no server"),
    file("toml", "Source", "Save this lesson's TOML file, to edit"),
    contents.host ? homework : "",
  );
  /** @param {string} run @param {number} lane */
  const labLink = (run, lane) => {
    const { runs, steps, selection, colour } = bundle.steps[lesson.index].show;
    const place = { run, step: steps[lane], job: selection, colour };
    const words = runs.length > 1 ? `: ${bundle.runs[run].label}` : "";
    const href = `${route}/lab?${queryOf(place)}`;
    return element("a", { href }, `Open in the lab${words}`);
  };
  const onChange = () => address.update();
  address.open(queryFor({ lesson: name }));
  return lesson.open(
    bundle,
    {
      labLink,
      onChange,
      onAnswers: (right) => keepAnswers(card, spelledAnswers(), right),
      ending: () => ending(next ? { lesson: next.name } : null, "Next lesson"),
    },
    parseInt(step) ? parseInt(step) - 1 : linked === undefined ? resumed : 0,
    [...answers].map((letter) => (/\d/.test(letter) ? Number(letter) - 1 : undefined)),
  );
}

/** @param {string} round @param {string} moves */
const roundRoute = (round, moves) => `rounds/${encodeURIComponent(round)}?${queryOf({ moves })}`;

/** @param {string} round @param {import("schedscope/learn/game.js").Position} position */
function openRound(round, position) {
  const count = contents.rounds.length;
  const next = Number(round) < count ? { round: String(Number(round) + 1) } : null;
  desk.above.replaceChildren(home(), element("span", {}, `Round ${round} of ${count}`));
  address.open(queryFor({ round }));
  const referee = {
    ask: (/** @type {string[]} */ moves) => ask(roundRoute(round, moves.join())),
    onChange: () => address.update(),
    onMove: (/** @type {typeof position} */ { moves, result }) =>
      keepMoves(round, moves.join(), Boolean(result?.met)),
    ending: () => ending(next, "Next round"),
  };
  return game.open(referee, position);
}

function upload() {
  const picker = element("input", { type: "file", accept: ".toml" });
  picker.addEventListener("change", () => {
    const body = picker.files?.[0];
    if (!body) return;
    attempt(async () => {
      const sent = { method: "POST", body };
      let answer = await ask("lessons?replace=no", sent);
      if (answer.exists) {
        const question = `There is a lesson called '${answer.exists}' already. Replace it with '${body.name}'? To keep both, cancel and give one another title.`;
        if (!confirm(question)) return;
        answer = await ask("lessons", sent);
      }
      const { name, error } = answer;
      if (error) throw new Error(`'${body.name}' was not added. ${error}`);
      await open({ lesson: name });
    });
  });
  picker.click();
}

/** @param {import("schedscope/learn/contents.js").LessonCard} card */
function remove({ name, title }) {
  if (!confirm(`Remove '${title}' from this server? Your own file is not touched.`)) return;
  attempt(async () => {
    await ask(`lessons/${name}`, { method: "DELETE" });
    await open({});
  });
}
