// Changing the selected job without leaving the replay.

import { inForm, setProps } from "schedscope/dash/page.js";
import { button, element, showDialog } from "schedscope/dom.js";
import { bindKeys } from "schedscope/keys.js";
import { inWords, queryOf, request } from "schedscope/server.js";

const FIELDS = { requested: "Requested time", runtime: "Runtime", size: "Size" };

/** @param {import("schedscope/player.js").Player} player @param {() => string} query the run's */
export function offerChanges(player, query) {
  async function ask() {
    const [{ record, selected }] = player.lanes;
    const job = record.idOf(selected);
    const inputs = Object.entries(FIELDS).map(([name, label]) =>
      element("label", {}, label, element("input", { name, class: "typed" })),
    );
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
      try {
        const address = `/api/batch/changed?${queryOf({ scenario: withLatestEdits(), job })}`;
        const response = await request(address, { method: "POST", body: new FormData(form) });
        setProps({ option: "edits" }, { value: (await response.json()).edits ?? "" });
        form.closest("dialog")?.close();
      } catch (failure) {
        error.textContent = inWords(failure);
      }
    });
    showDialog("changing", `Change job ${job}`, form);
    form.querySelector("input")?.focus();
    try {
      const address = `/api/batch/job?${queryOf({ scenario: query(), job })}`;
      const values = await (await request(address)).json();
      for (const input of form.querySelectorAll("input")) input.placeholder = values[input.name];
    } catch (failure) {
      error.textContent = inWords(failure);
    }
  }

  /** The form may be ahead of the run on screen, so only its edits are read and written. */
  function withLatestEdits() {
    const scenario = new URLSearchParams(query());
    if (inForm("source") !== scenario.get("source"))
      throw new Error("Another input was chosen. Wait for its run, then select a job there.");
    scenario.set("edits", inForm("edits"));
    return String(scenario);
  }

  player.jobTools = () => [button("Change", "Change its request, runtime or size (E)", ask)];
  bindKeys({ e: ask }, () => player.lanes[0]?.selected >= 0);
}
