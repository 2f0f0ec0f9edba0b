// Bookmarking moments. The sequence is kept in this browser, so every tab adds to the same one.

import { button, element, showDialog } from "schedscope/dom.js";
import { plural } from "schedscope/format.js";
import { bindKeys } from "schedscope/keys.js";
import { iconButton } from "schedscope/transport.js";

/** @typedef {import("schedscope/presenting/deck.js").Moment} Moment */

export const KEY = "schedscope-moments-1";
export const MOST_MOMENTS = 200; // as in dashboard/moments.py

/** @returns {Moment[]} */
export function bookmarked() {
  try {
    const kept = JSON.parse(localStorage.getItem(KEY) ?? "[]");
    return Array.isArray(kept) ? kept : [];
  } catch {
    return [];
  }
}

/** @param {Moment[]} moments */
export const keep = (moments) => localStorage.setItem(KEY, JSON.stringify(moments));

function refuse() {
  const full = `This moment was not added, since a sequence holds at most ${MOST_MOMENTS}. `;
  const cure = element(
    "a",
    { href: "/moments" },
    "Save the sequence and clear it, or remove some.",
  );
  showDialog("sequence-full", "The sequence is full", element("p", {}, full, cure));
}

/**
 * @param {import("schedscope/player.js").Player} player
 * @param {() => {lab: string, runs: string[]} & import("schedscope/place.js").Place} shown
 * @returns {HTMLButtonElement} disabled, for the caller to enable once a run is shown
 */
export function offerBookmarks(player, shown) {
  const count = element("span", { class: "count", role: "status" });
  const include = element("input", { type: "checkbox", name: "moments", checked: "" });
  const offer = element("label", { id: "report-moments" }, include);
  document.getElementById("download-report")?.before(offer);
  const recount = () => {
    const total = bookmarked().length;
    offer.hidden = include.disabled = !total;
    offer.replaceChildren(include, ` Include the ${plural(total, "bookmarked moment")}`);
    const unseen = element("span", { class: "unseen" }, " bookmarked");
    count.replaceChildren(...(total ? [String(total), unseen] : []));
  };

  function ask() {
    if (mark.disabled) return;
    if (player.playing) player.toggle();
    const [{ replay, step }] = player.lanes;
    if (bookmarked().length >= MOST_MOMENTS) return refuse();
    const moment = shown();
    const caption = element("input", { id: "caption", class: "typed", maxlength: "300" });
    caption.value = replay.describe(step).slice(0, 300);
    const earlier = bookmarked().length;
    const form = element(
      "form",
      { method: "dialog" },
      element("label", {}, "Caption", caption),
      element(
        "div",
        { class: "row" },
        button("Add to the sequence", "", () => {}, { type: "submit", class: "primary" }),
        earlier
          ? element("a", { href: "/moments" }, `See the ${plural(earlier, "moment")} so far`)
          : element(
              "span",
              { class: "hint" },
              "Then press P to present, and → to go through them.",
            ),
      ),
    );
    form.addEventListener("submit", () => {
      if (bookmarked().length >= MOST_MOMENTS) return refuse(); // another tab filled it
      keep([...bookmarked(), { caption: caption.value.trim(), ...moment }]);
      recount();
    });
    showDialog("bookmarking", "Bookmark this moment", form);
    caption.focus();
    caption.select();
  }

  const mark = iconButton("bookmark", "bookmark", "Bookmark this moment (B)", ask);
  mark.disabled = true;
  player.transport.root.lastElementChild?.before(element("span", { class: "mark" }, mark, count));
  bindKeys({ b: ask });
  addEventListener("storage", recount);
  recount();
  return mark;
}
