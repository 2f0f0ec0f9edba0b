// Changing the selected job without leaving the replay.

import { setProps } from "schedscope/dash/page.js";
import { button, element, showDialog } from "schedscope/dom.js";
import { show } from "schedscope/format.js";
import { bindKeys } from "schedscope/keys.js";
import { inWords, queryOf, request } from "schedscope/server.js";

// Each field of the log, with the column and the unit that show its present value.
const FIELDS = {
  requested: ["Requested time", "limit", "duration"],
  runtime: ["Runtime", "runtime", "duration"],
  size: ["Size", "asked_size", "count"],
};

/** @param {import("schedscope/player.js").Player} player @param {() => string} query the run's */
export function offerChanges(player, query) {
  function ask() {
    const [{ replay, selected }] = player.lanes;
    const job = replay.idOf(selected);
    const inputs = Object.entries(FIELDS).map(([name, [label, column, unit]]) => {
      const placeholder = show(replay.value(column, selected), unit);
      return element("label", {}, label, element("input", { name, placeholder, class: "typed" }));
    });
    const error = element("p", { class: "error", role: "alert" });
    const hint = element(
      "span",
      { class: "hint" },
      "Blank keeps a value. Times read as 90, 15min or 2h.",
    );
    const rerun = element("button", { class: "primary" }, "Change and rerun");
    const form = element(
      "form",
      {},
      ...inputs,
      error,
      element("div", { class: "row" }, rerun, hint),
    );
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      const address = `/api/batch/changed?${queryOf({ scenario: query(), job })}`;
      try {
        const response = await request(address, { method: "POST", body: new FormData(form) });
        setProps("form-open", { data: await response.json() });
        form.closest("dialog")?.close();
      } catch (failure) {
        error.textContent = inWords(failure);
      }
    });
    showDialog("changing", `Change job ${job}`, form);
    form.querySelector("input")?.focus();
  }

  player.jobTools = () => [button("Change", "Change its request, runtime or size (E)", ask)];
  bindKeys({ e: ask }, () => player.lanes[0]?.selected >= 0);
}
