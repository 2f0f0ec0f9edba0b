// The Moments page: put the bookmarked moments in order, save them, and present them.

import { withPlace } from "schedscope/dash/address.js";
import { KEY, MOST_MOMENTS, bookmarked, keep } from "schedscope/dash/bookmarks.js";
import { compareLink } from "schedscope/dash/pins.js";
import { longRequest } from "schedscope/dash/requests.js";
import { button, byId, clamp, element } from "schedscope/dom.js";
import { inLink } from "schedscope/place.js";
import { Player } from "schedscope/player.js";
import { Deck } from "schedscope/presenting/deck.js";
import { present, presenting } from "schedscope/presenting/mode.js";
import { saveAnswer } from "schedscope/saving.js";
import { inWords } from "schedscope/server.js";
import { serverSource } from "schedscope/sources.js";

/** @typedef {import("schedscope/presenting/deck.js").Moment} Moment */

/** @type {Deck} */
let deck;
/** @type {{at: number, removed: Moment[], added: Moment[]}[]} what Undo takes back, the latest last */
const replacements = [];

/** @param {string} route @param {BodyInit} body */
const post = (route, body) =>
  longRequest("Opening", `/api/moments/${route}`, { method: "POST", body });

/** @param {Moment} moment @returns {Promise<import("schedscope/presenting/deck.js").Content>} */
async function open(moment) {
  /** @type {{labels: string[], attempts: string[], tiles: [string, string][], notices: import("schedscope/notices.js").Notice[]}} */
  const { labels, attempts, tiles, notices } = await (
    await post("headline", JSON.stringify([moment]))
  ).json();
  const { lab, runs } = moment;
  const sources = runs.map((query, i) =>
    serverSource({ lab, query, attempt: attempts[i] }, labels[i]),
  );
  return { sources, tiles, notices };
}

/** The moment on the page it came from. @param {Moment} moment */
function linkTo({ caption, lab, runs, ...place }) {
  if (runs.length > 1) return withPlace(compareLink(lab, runs), place);
  const page = `/${lab === "batch" ? "" : encodeURIComponent(lab)}?${runs[0]}`;
  return withPlace(page, inLink(runs[0], place));
}

/** @param {number} at @param {number} length how many go @param {Moment[]} added */
function replace(at, length, added = []) {
  const moments = bookmarked();
  const removed = moments.splice(at, length, ...added);
  if (removed.length || added.length) replacements.push({ at, removed, added });
  keep(moments);
  showAll(at);
}

/** Take back the last replacement alone. Whatever was bookmarked or reworded since then stays. */
function undo() {
  const { at, removed, added } = replacements.pop() ?? { at: 0, removed: [], added: [] };
  const moments = bookmarked();
  for (const text of added.map((each) => JSON.stringify(each))) {
    const index = moments.findIndex((each) => JSON.stringify(each) === text);
    if (index >= 0) moments.splice(index, 1);
  }
  moments.splice(at, 0, ...removed);
  keep(moments);
  showAll(at);
}

/** @param {Moment} moment @param {number} index @param {Moment[]} moments */
function entry(moment, index, moments) {
  const name = `moment ${index + 1}`;
  const caption = element("textarea", { rows: "2", maxlength: "300" }, moment.caption);
  caption.ariaLabel = `Caption of ${name}`;
  caption.addEventListener("focus", () => deck.index !== index && deck.go(index));
  caption.addEventListener("input", () => {
    keep(
      bookmarked().map((each, at) => (at === index ? { ...each, caption: caption.value } : each)),
    );
    deck.relabel();
  });
  /** @param {string} sign @param {string} way @param {1 | -1} by */
  const mover = (sign, way, by) => {
    const move = () => {
      const moved = bookmarked();
      moved.splice(index + by, 0, ...moved.splice(index, 1));
      keep(moved);
      showAll(index + by);
      const row = byId("moment-list").children[index + by];
      /** @type {HTMLElement | null} */ (
        row.querySelector(`[data-way=${way}]:enabled`) ?? row.querySelector("button")
      )?.focus();
    };
    const title = `Move ${name} ${way}`;
    const made = button(sign, title, move, { "aria-label": title, "data-way": way });
    made.disabled = !moments[index + by];
    return made;
  };
  const remove = () => {
    replace(index, 1);
    byId("undo-moments").focus();
  };
  const tools = [
    button(`${index + 1} · ${moment.lab}`, `Show ${name}`, () => deck.go(index)),
    mover("↑", "earlier", -1),
    mover("↓", "later", 1),
    element("a", { href: linkTo(moment), title: `Open ${name} in its lab` }, "Open"),
    button("Remove", `Remove ${name}`, remove),
  ];
  return element("li", {}, element("div", {}, ...tools), caption);
}

/** @param {number} index */
function showAll(index) {
  const moments = bookmarked();
  byId("moment-list").replaceChildren(...moments.map(entry));
  byId("moments").classList.toggle("none", !moments.length);
  byId("undo-moments").hidden = !replacements.length;
  const excess = moments.length - MOST_MOMENTS;
  byId("moments-error").textContent =
    excess > 0 ? `Only ${MOST_MOMENTS} moments can be saved or exported. Remove ${excess}.` : "";
  if (moments.length) deck.go(clamp(index, 0, moments.length - 1));
  else present(false);
}

/** Report a failure beside the buttons. @param {() => Promise<void>} action */
const reporting = (action) => () =>
  action().catch((error) => (byId("moments-error").textContent = inWords(error)));

const save = () => post("moments.toml", JSON.stringify(bookmarked())).then(saveAnswer);

export function showMoments() {
  deck = new Deck(byId("slide"), new Player(byId("stage")), bookmarked, open);
  deck.onTurn = () => {
    [...byId("moment-list").children].forEach((row, index) => {
      row.ariaCurrent = index === deck.index ? "step" : null;
    });
    history.replaceState(null, "", `?moment=${deck.index + 1}`);
    // The server then has the next run ready.
    const next = bookmarked()[deck.index + 1];
    if (next && presenting()) open(next).catch(() => {});
  };

  const file = element("input", { id: "moments-file", type: "file", accept: ".toml", hidden: "" });
  const load = async () => {
    const [chosen] = file.files ?? [];
    if (!chosen) return;
    const content = await chosen.arrayBuffer();
    file.value = "";
    replace(0, Infinity, await (await post("read", content)).json());
  };
  file.addEventListener("change", reporting(load));
  document.body.append(file);
  byId("report-form").append(element("input", { type: "hidden", name: "moments" }));
  byId("open-moments").addEventListener("click", () => file.click());
  byId("save-moments").addEventListener("click", reporting(save));
  byId("clear-moments").addEventListener("click", () => replace(0, Infinity));
  byId("undo-moments").addEventListener("click", undo);
  addEventListener("storage", ({ key }) => key === KEY && showAll(deck.index));
  // Going back may bring this page as it was left, without the moments bookmarked since.
  addEventListener("pageshow", ({ persisted }) => persisted && showAll(deck.index));
  showAll((parseInt(new URLSearchParams(location.search).get("moment") ?? "") || 1) - 1);
}
