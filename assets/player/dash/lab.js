// A lab's page: hand each finished run to the player, and keep the address and the pins.

import { Address, numberInAddress } from "schedscope/dash/address.js";
import { setProps } from "schedscope/dash/page.js";
import { compareLink, pinned, togglePin } from "schedscope/dash/pins.js";
import { Player } from "schedscope/player.js";
import { serverSource } from "schedscope/sources.js";

/** @typedef {{lab: string, query: string}} Ticket */

/** @type {Player | null} */
let player = null;
/** @type {{ticket: Ticket, metrics: object}} */
let shown;
let tab = new URLSearchParams(location.search).get("tab");

const address = new Address(() => ({
  step: player?.lanes[0]?.step ?? null,
  job: player?.selection ?? null,
  tab,
}));

/** @param {Ticket} ticket @param {object} metrics */
export async function showRun(ticket, metrics) {
  shown = { ticket, metrics };
  const step = player ? undefined : numberInAddress("step");
  player ??= start();
  showPins();
  player.onRest = null;
  await player.show(
    [serverSource(ticket)],
    step === undefined ? undefined : { step: Math.floor(step) },
  );
  if (shown.ticket !== ticket) return;
  address.open(ticket.query);
  player.onRest = () => address.update();
}

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

function start() {
  const made = new Player(byId("stage"));
  made.selection = new URLSearchParams(location.search).get("job");
  byId("pin").addEventListener("click", () => {
    togglePin(shown.ticket, shown.metrics);
    showPins();
  });
  byId("branch").addEventListener("click", () => {
    const { lab, query } = shown.ticket;
    location.assign(`${compareLink(lab, [query, query])}&branch=${made.time}&time=${made.time}`);
  });
  byId("tabs").addEventListener("change", ({ target }) => {
    tab = /** @type {HTMLInputElement} */ (target).value;
    address.update();
  });
  // A panel can take seconds to work out, which would slow the controls for nothing.
  new IntersectionObserver(
    (entries) => setProps("panel-seen", { data: entries.at(-1)?.isIntersecting }),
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
  setProps("pin", { children: isPinned ? "Unpin" : pins.length ? "Pin too" : "Pin as baseline" });
  setProps("compare", {
    hidden: !pins.length,
    href,
    children: queries.length > 2 ? `Compare ${queries.length}` : "Compare",
  });
  setProps("baseline", { data: pins[0]?.metrics ?? null });
  // The other tools start from the run that is on screen.
  document.querySelector('nav a[href^="/compare"]')?.setAttribute("href", href);
  const scenario = new URLSearchParams({ lab, scenario: query });
  document.querySelector('nav a[href^="/sweep"]')?.setAttribute("href", `/sweep?${scenario}`);
}
