// A lab's page: hand each finished run to the player, and keep the address and the pins.

import { Address, numberInAddress } from "schedscope/dash/address.js";
import { offerBookmarks } from "schedscope/dash/bookmarks.js";
import { offerChanges } from "schedscope/dash/changing.js";
import { setProps } from "schedscope/dash/page.js";
import { clearPins, compareLink, pinned, togglePin } from "schedscope/dash/pins.js";
import { byId } from "schedscope/dom.js";
import { Player } from "schedscope/player.js";
import { serverSource } from "schedscope/sources.js";

/** @typedef {{lab: string, query: string}} Ticket */
/** @typedef {{source: string, metrics: object, history: boolean}} Figures */

/** @type {Player | null} */
let player = null;
/** @type {{ticket: Ticket, figures: Figures}} */
let shown;
let panelSeen = false;
let tab = new URLSearchParams(location.search).get("tab");

const address = new Address(() => ({
  step: player?.lanes[0]?.step ?? null,
  job: player?.selection ?? null,
  colour: player?.colouring.chosen ?? null,
  tab,
}));

/** @param {Ticket} ticket @param {Figures} figures @param {Record<string, object>} parts properties by id */
export async function showRun(ticket, figures, parts) {
  /** @type {import("schedscope/sources.js").Place | undefined} */
  let place;
  if (!player) {
    const step = numberInAddress("step");
    place = { step: step && Math.floor(step) };
    player = start();
    if (ticket.lab === "batch") offerChanges(player, () => shown.ticket.query);
  } else if (figures.source !== shown.figures.source) {
    // The clock, the zoom and the selection mean nothing in another input.
    place = {};
    player.selection = null;
    for (const { timeline } of player.lanes) timeline.zoomed = null;
  }
  shown = { ticket, figures };
  player.onRest = null;
  // The server packs the replay while Dash draws the rest.
  const showing = player.show([serverSource(ticket)], place);
  for (const [id, properties] of Object.entries(parts)) change(id, properties);
  showPins();
  await showing;
  if (shown.ticket !== ticket) return;
  address.open(ticket.query);
  player.onRest = () => address.update();
  showPanel();
  requestAnimationFrame(() => setTimeout(() => change("painted", { data: shown.ticket })));
}

/** A panel can take seconds to work out, so it is asked for only while it can be seen. */
function showPanel() {
  change("panel-seen", { data: panelSeen && shown.ticket });
}

/** Like `setProps`, which costs a pass over the page even if nothing changes.
 * @param {string} id @param {object} properties */
function change(id, properties) {
  const { props } = window.dash_component_api.getLayout(id);
  const differs = (/** @type {[string, unknown]} */ [name, value]) =>
    JSON.stringify(props[name] ?? null) !== JSON.stringify(value);
  if (Object.entries(properties).some(differs)) setProps(id, properties);
}

function start() {
  const made = new Player(byId("stage"));
  made.selection = new URLSearchParams(location.search).get("job");
  made.colouring.wanted = new URLSearchParams(location.search).get("colour");
  offerBookmarks(made, () => ({ lab: shown.ticket.lab, runs: [shown.ticket.query] }));
  byId("pin").addEventListener("click", () => togglePin(shown.ticket, shown.figures, showPins));
  byId("clear-pins").addEventListener("click", () => clearPins(shown.ticket.lab, showPins));
  byId("branch").addEventListener("click", () => {
    const { lab, query } = shown.ticket;
    location.assign(`${compareLink(lab, [query, query])}&branch=${made.time}&time=${made.time}`);
  });
  byId("tabs").addEventListener("change", ({ target }) => {
    tab = /** @type {HTMLInputElement} */ (target).value;
    address.update();
  });
  new IntersectionObserver(
    (entries) => {
      panelSeen = Boolean(entries.at(-1)?.isIntersecting);
      showPanel();
    },
    {
      rootMargin: "0px 0px -8px 0px",
    },
  ).observe(byId("panel-area"));
  return made;
}

function showPins() {
  const { lab, query } = shown.ticket;
  const pins = pinned(lab);
  const isPinned = pins.some((pin) => pin.query === query);
  const queries = [...new Set([...pins.map((pin) => pin.query), query])];
  const href = compareLink(lab, queries.length > 1 ? queries : [query, query]);
  change("pin", { children: isPinned ? "Unpin" : pins.length ? "Pin too" : "Pin as baseline" });
  change("compare", {
    hidden: !pins.length,
    href: pins.length ? href : "/compare",
    children: queries.length > 2 ? `Compare ${queries.length}` : "Compare",
  });
  change("clear-pins", { hidden: pins.length === Number(isPinned) });
  byId("headline").classList.toggle("pinned", pins.length > 0);
  change("baseline", { data: pins[0]?.figures ?? null });
  // The other tools start from the run that is on screen.
  document.querySelector('nav a[href^="/compare"]')?.setAttribute("href", href);
  const scenario = new URLSearchParams({ lab, scenario: query });
  document.querySelector('nav a[href^="/sweep"]')?.setAttribute("href", `/sweep?${scenario}`);
  const log = shown.figures.history ? `?${query}` : sessionStorage.getItem("last:/history");
  document.querySelector('nav a[href^="/history"]')?.setAttribute("href", `/history${log ?? ""}`);
}
