// A lab's page: hand each finished run to the player, and keep the pins.

import { withPlace } from "schedscope/dash/address.js";
import { offerChanges } from "schedscope/dash/changing.js";
import { Here } from "schedscope/dash/here.js";
import { inForm, propsOf, setProps } from "schedscope/dash/page.js";
import { clearPins, compareLink, pinned, togglePin } from "schedscope/dash/pins.js";
import { byId } from "schedscope/dom.js";
import { announce } from "schedscope/notices.js";

/** @typedef {{lab: string, query: string}} Ticket */
/** @typedef {{source: string, metrics: object, history: boolean, input: string, name: string}} Figures */

/** @type {Here | undefined} */
let here;
/** @type {{ticket: Ticket, figures: Figures}} */
let shown;
let panelSeen = false;
let comparison = "";

/**
 * @param {Ticket} ticket @param {Figures} figures @param {Record<string, object>} parts properties by id
 * @param {import("schedscope/dash/here.js").Linked} linked
 */
export async function showRun(ticket, figures, parts, linked) {
  const afresh = figures.source !== shown?.figures.source;
  shown = { ticket, figures };
  here ??= start(linked);
  // The server packs the replay while Dash draws the rest.
  const showing = here.show(ticket.query, [ticket], afresh);
  for (const [id, properties] of Object.entries(parts)) change(id, properties);
  showPins();
  if (await showing) change("branch", { disabled: false });
  if (shown.ticket !== ticket) return;
  showPanel();
  requestAnimationFrame(() => setTimeout(() => change("painted", { data: shown.ticket })));
}

export const shownQuery = () => shown.ticket.query;

/** An input that was refused leaves the last run on screen, which must not pass for its own. */
function showWhose() {
  const { input, name } = shown.figures;
  const other = byId("run-progress").dataset.state !== "done" && inForm("source") !== input;
  const text = `The chosen input has not run. The results on screen are still those of ${name}.`;
  if (other) announce({ text, warning: true });
  else if (byId("input-notices").hidden) announce();
  byId("input-notices").hidden = other;
}

/** A panel can take seconds to work out, so it is asked for only while it can be seen. */
function showPanel() {
  change("panel-seen", { data: panelSeen && shown.ticket });
}

/** Like `setProps`, which costs a pass over the page even if nothing changes.
 * @param {string} id @param {object} properties */
function change(id, properties) {
  const props = propsOf(id);
  const differs = (/** @type {[string, unknown]} */ [name, value]) =>
    JSON.stringify(props[name] ?? null) !== JSON.stringify(value);
  if (Object.entries(properties).some(differs)) setProps(id, properties);
}

/** @param {import("schedscope/dash/here.js").Linked} linked */
function start(linked) {
  const made = new Here(linked);
  if (shown.ticket.lab === "batch") offerChanges(made.player, () => shown.ticket.query);
  if (shown.ticket.lab === "buffer") import("schedscope/dash/observations.js");
  byId("run-progress").addEventListener("concluded", showWhose);
  byId("pin").addEventListener("click", () => togglePin(shown.ticket, shown.figures, showPins));
  byId("clear-pins").addEventListener("click", () => clearPins(shown.ticket.lab, showPins));
  byId("branch").addEventListener("click", () => {
    const { lab, query } = shown.ticket;
    const { time } = made.player;
    const place = { branch: time, ...made.placeToCompare, time };
    location.assign(withPlace(compareLink(lab, [query, query]), place));
  });
  // The place changes too often to keep the links up with it, so it is added as one is used.
  for (const link of document.querySelectorAll('#compare, nav a[href^="/compare"]'))
    for (const use of ["click", "auxclick", "contextmenu"])
      link.addEventListener(use, () =>
        link.setAttribute("href", withPlace(comparison, made.placeToCompare)),
      );
  new IntersectionObserver(
    (entries) => {
      panelSeen = Boolean(entries.at(-1)?.isIntersecting);
      showPanel();
    },
    { rootMargin: "0px 0px -8px 0px" },
  ).observe(byId("panel-area"));
  return made;
}

function showPins() {
  const { lab, query } = shown.ticket;
  const pins = pinned(lab);
  const isPinned = pins.some((pin) => pin.query === query);
  const queries = [...new Set([...pins.map((pin) => pin.query), query])];
  comparison = compareLink(lab, queries.length > 1 ? queries : [query, query]);
  change("pin", {
    disabled: false,
    children: isPinned ? "Unpin" : pins.length ? "Pin too" : "Pin as baseline",
  });
  change("compare", {
    hidden: !pins.length,
    href: pins.length ? comparison : "/compare",
    children: queries.length > 2 ? `Compare ${queries.length}` : "Compare",
  });
  change("clear-pins", { hidden: pins.length === Number(isPinned) });
  byId("headline").classList.toggle("pinned", pins.length > 0);
  change("baseline", { data: pins[0]?.figures ?? null });
  // The other tools start from the run that is on screen.
  document.querySelector('nav a[href^="/compare"]')?.setAttribute("href", comparison);
  const scenario = new URLSearchParams({ lab, scenario: query });
  document.querySelector('nav a[href^="/sweep"]')?.setAttribute("href", `/sweep?${scenario}`);
  const log = shown.figures.history ? `?${query}` : sessionStorage.getItem("last:/history");
  document.querySelector('nav a[href^="/history"]')?.setAttribute("href", `/history${log ?? ""}`);
  if (lab === "batch") {
    const current = new URLSearchParams({ scenario: query });
    document.querySelector('nav a[href^="/tune"]')?.setAttribute("href", `/tune?${current}`);
  }
  // A plan that is being written goes along, and takes this run as its baseline.
  const plan = new URLSearchParams(sessionStorage.getItem("last:/plan") ?? "");
  if (shown.figures.history) plan.set("scenario", query);
  document.querySelector('nav a[href^="/plan"]')?.setAttribute("href", `/plan?${plan}`);
}
