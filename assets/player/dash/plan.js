// The Plan page. The server checks each draft, and runs a plan only when it is asked to.

import { takeSlides } from "schedscope/brief/slides.js";
import { Address } from "schedscope/dash/address.js";
import { propsOf, setProps } from "schedscope/dash/page.js";
import { button, byId, element } from "schedscope/dom.js";
import { announce, noticeSlot, tell } from "schedscope/notices.js";
import { answerParts } from "schedscope/plan/answer.js";
import { Editor } from "schedscope/plan/editor.js";

/** @typedef {import("schedscope/plan/answer.js").Answer} Answer */
/** @typedef {import("schedscope/plan/editor.js").Draft} Draft */
/** @typedef {{path: string[], text: string, whole: string}} Fault */
/**
 * As in dashboard/pages/plan.py. A fault in the baseline leaves out all the rest.
 * @typedef {object} Checked
 * @property {number} revision
 * @property {Fault} [fault]
 * @property {Draft} [draft] the starting point that was asked for
 * @property {Draft} [proposed] with the mixes of nodes that were asked for
 * @property {string} [said] about those
 * @property {Draft} [concealed]
 * @property {import("schedscope/plan/editor.js").Fields} [fields]
 * @property {Record<string, string[]>} starts each one's label and note
 * @property {string | null} start the one that the draft is, untouched
 * @property {string[][]} changes
 * @property {string[]} names
 * @property {string} [query]
 * @property {Answer | null} [answer] from the runs that are finished
 */

const TYPING_PAUSE = 600; // milliseconds
const STALE = "The plan has changed since this answer. Run it to bring the answer up to date.";
const STOPPED = "The run stopped when this page was reloaded or left. Choose Resume to go on.";
const LEFT_RUNNING = "stopped:/plan";

const address = new Address(() => ({}));
const editor = new Editor(edited, () => check({ propose: true }));
const starts = element("div", { class: "row starts", role: "group", "aria-label": "Start from" });
const note = noticeSlot("plan-note");
const stale = noticeSlot("plan-stale");
const halted = noticeSlot("plan-stopped");
const trouble = element("span", { id: "plan-fault", class: "error", role: "alert" });
const runner = button("Run the plan", "", () => check({ then: run }), {
  id: "run-plan",
  class: "primary",
});
const folder = button("", "", () => fold(!editor.host.hidden), { id: "fold-plan", class: "" });

let [revision, timer] = [0, 0];
/** The draft's query once it is known to be sound, and that of the plan that is running. */
let [query, running] = ["", ""];
/** The query of the plan that was running when this tab last left the page. */
let stopped = sessionStorage.getItem(LEFT_RUNNING);
/** @type {{propose?: boolean, then?: () => void}} what was asked with this revision */
let wish = {};
/** @type {Answer | null} */ let shown = null;
/** @type {Element | null} */ let blamed = null;
/** Whether the next answer takes the editor's place, which it must not while that is in use. */
let leading = true;

/** @param {typeof wish & {start?: string}} [asked] */
function check(asked = {}) {
  clearTimeout(timer);
  wish = asked;
  // A starting point that is untouched follows the baseline.
  const start = asked.start ?? (asked.propose ? null : chosenStart());
  const draft = structuredClone(editor.draft);
  setProps("plan-draft", { data: { revision: ++revision, draft, start, propose: asked.propose } });
}

const chosenStart = () =>
  starts.querySelector("[aria-pressed=true]")?.getAttribute("value") ?? null;

/** @param {Draft} [before] @param {string} [said] */
function edited(before, said) {
  revision++; // so that no answer about an earlier draft is taken
  [query, leading] = ["", false];
  for (const each of starts.querySelectorAll("button")) each.ariaPressed = "false";
  clearTimeout(timer);
  timer = setTimeout(check, TYPING_PAUSE);
  tell(note);
  offerUndo(before, said);
  showState();
}

/** Until the next change, which Undo would take back too. @param {Draft} [before] */
function offerUndo(before, text = "") {
  if (!before) return document.querySelector("#announced .undo")?.parentElement?.remove();
  const undo = () => {
    editor.draft = before;
    editor.draw();
    edited();
  };
  announce({ text, undo });
}

function run() {
  [running, leading, stopped] = [query, true, null];
  setProps("plan-asked", { data: { query, revision } });
  showState();
}

/** @param {boolean} folded */
function fold(folded) {
  editor.host.hidden = folded;
  folder.textContent = folded ? "Edit the plan" : "Hide the plan";
  folder.ariaExpanded = String(!folded);
  leading = false;
}

function showState() {
  const current = shown?.query === query ? shown : null;
  runner.hidden =
    Boolean(query) && (running === query || Boolean(current?.complete && !current.failed));
  const cutShort = Boolean(query) && stopped === query && !current?.complete;
  const again = current?.complete ? "Retry the failed runs" : "Resume";
  runner.textContent = current || cutShort ? again : "Run the plan";
  if (halted.hasChildNodes() !== cutShort) tell(halted, ...(cutShort ? [{ text: STOPPED }] : []));
  folder.hidden = !shown;
  const outdated = Boolean(shown) && !current;
  byId("plan-answer").classList.toggle("outdated", outdated);
  const text = running && running === query ? "This is the earlier plan’s answer." : STALE;
  if (stale.textContent !== (outdated ? text : ""))
    tell(stale, ...(outdated ? [{ text, warning: true }] : []));
}

/** Beside the nearest field that the path leads to. @param {Fault | undefined} fault @param {boolean} seek */
function blame(fault, seek) {
  blamed?.replaceChildren();
  trouble.textContent = "";
  if (!fault) return;
  const { path, text, whole } = fault;
  const slots = path.map((_, cut) =>
    editor.host.querySelector(
      `[data-at="${CSS.escape(path.slice(0, path.length - cut).join("."))}"]`,
    ),
  );
  const inSidebar = path[0] === "baseline" && document.getElementById(`error-${path[1]}`);
  blamed = inSidebar || slots.find(Boolean) || null;
  if (blamed && !inSidebar) fold(false);
  blamed?.closest("details")?.setAttribute("open", "");
  if (!blamed?.parentElement?.offsetParent) return void (trouble.textContent = whole);
  blamed.textContent = text;
  trouble.textContent = "Correct the marked field first.";
  if (seek) blamed.scrollIntoView({ block: "center" });
}

/** @param {Checked} checked */
function showStarts({ starts: offered, start }) {
  const buttons = Object.entries(offered).map(([value, [label]]) => {
    const choose = () => (fold(false), check({ start: value }));
    const own = { class: "", value, id: `start-${value}` };
    const made = document.getElementById(own.id) ?? button(label, "", choose, own);
    made.ariaPressed = String(value === start);
    return made;
  });
  // A button that is put back loses the focus, and any click that has begun.
  if (buttons.length !== starts.children.length - 1 || buttons.some((each) => !each.isConnected))
    starts.replaceChildren(element("span", {}, "Start from"), ...buttons);
  if (start) tell(note, { text: offered[start][1] });
}

function open() {
  const bar = element("div", { class: "row running" }, runner, folder, trouble, halted, note);
  byId("plan-editor").append(starts, bar, editor.host);
  editor.draft = propsOf("plan-draft").data.draft ?? editor.draft;
  fold(false);
  leading = true;
  const link = element("a", { download: "", hidden: "" });
  const save = () => Object.assign(link, { href: `/api/plan/plan.toml?${query}` }).click();
  document.body.append(link);
  addEventListener("pagehide", () => sessionStorage.setItem(LEFT_RUNNING, running));
  byId("save-plan").addEventListener("click", () => check({ then: save }));
}

/** @param {Checked} checked */
export function showDraft(checked) {
  if (!starts.isConnected) open();
  if (checked.revision !== revision) return;
  const [{ fields, fault, answer }, before, asked] = [checked, editor.draft, wish];
  wish = {};
  if (fields) {
    const wasOwn = !chosenStart() && Object.values(before).some((part) => Object.keys(part).length);
    const concealing = editor.fields && fields.pseudonyms && !editor.fields.pseudonyms;
    const own = (asked.propose && checked.proposed) || (concealing && checked.concealed) || before;
    const draft = checked.draft ?? own;
    const differs = JSON.stringify(draft) !== JSON.stringify(before);
    const redraw = differs || JSON.stringify(fields) !== JSON.stringify(editor.fields);
    Object.assign(editor, { fields, changes: checked.changes, names: checked.names });
    if (differs) editor.draft = draft;
    if (redraw) editor.draw();
    else editor.update();
    showStarts(checked);
    if (asked.propose && !fault) {
      edited(before, checked.said);
      return check();
    }
    if (differs && wasOwn && checked.start) offerUndo(before, "This replaced your plan.");
    if (differs && !checked.draft) return check(asked); // so that the server has this draft too
  }
  blame(fault, Boolean(asked.then || asked.propose));
  query = checked.query ?? "";
  if (query) address.open(query);
  if (answer && running !== query) showAnswer(answer);
  else if (!running) leading = false;
  showState();
  if (query) asked.then?.();
}

/** @param {Answer} answer */
export function showAnswer(answer) {
  // The answer to the plan on screen does not give way to that of an earlier one.
  if (shown?.query === query && answer.query !== query) return;
  if (JSON.stringify(answer) !== JSON.stringify(shown)) {
    byId("plan-answer").replaceChildren(stale, ...answerParts(answer));
    takeSlides();
  }
  shown = answer;
  if (leading) {
    fold(true);
    scrollTo(0, 0);
  }
  showState();
}

/** @param {{state: string, serial: number}} status */
export function showRunning({ state, serial }) {
  if (!window.dash_clientside.schedscope.isLatest("plan", serial)) return;
  const asked = propsOf("plan-asked").data;
  running = state === "busy" ? asked.query : "";
  showState();
}
