// The table of an observing plan (dashboard/panels/observations.py): each change becomes an edit.

import { changeEdits } from "schedscope/dash/edits.js";
import { setProps } from "schedscope/dash/page.js";
import { byId } from "schedscope/dom.js";

const grid = () => window.dash_ag_grid.getApi("observations-grid");
const encoded = encodeURIComponent;
let handled = 0;

/** @param {(edits: string[]) => string[]} change @returns {Promise<boolean>} whether it was made */
async function attempt(change) {
  const refusal = await changeEdits("buffer", change);
  say(refusal && `Not changed. ${refusal}`);
  return !refusal;
}

/** @param {string} text */
function say(text) {
  if (document.getElementById("observations-error"))
    setProps("observations-error", { children: text });
}

/**
 * Dash calls this again when the table is redrawn, so only what is new counts.
 * @param {{timestamp: number, data: any, colId: string, value?: string, oldValue: string}[]} [cells]
 */
export function editPlan(cells) {
  const fresh = (cells ?? []).filter(({ timestamp }) => timestamp > handled);
  for (const { timestamp, data, colId, value, oldValue } of fresh) {
    handled = timestamp;
    const name = colId === "name" ? oldValue : data.name;
    const edit = `${encoded(name)}:${colId}=${encoded(value ?? "")}`;
    attempt((edits) => [...edits, edit]).then((made) => {
      const row =
        made || !document.getElementById("observations-grid") ? null : grid().getRowNode(data.id);
      row?.updateData({ ...row.data, [colId]: oldValue });
    });
  }
}

/** Its row comes with the next run, and is then brought into view. @param {string} edit */
async function add(edit) {
  if (!(await attempt((edits) => [...edits, edit]))) return;
  const name = decodeURIComponent(edit.split(":")[0]);
  const watcher = new MutationObserver(() => {
    const table = document.getElementById("observations-grid");
    if (!table) return watcher.disconnect();
    const row = table.querySelector(".ag-row") && grid()?.getRowNode(name);
    if (!row) return;
    watcher.disconnect();
    grid().ensureNodeVisible(row);
    table.closest(".panel")?.scrollIntoView({ block: "nearest" });
  });
  watcher.observe(byId("panel-area"), { subtree: true, childList: true, attributes: true });
}

addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  if (target.id === "observations-add") add(target.dataset.edit ?? "");
  if (target.id === "observations-undo") attempt((edits) => edits.slice(0, -1));
  if (target.id === "observations-reset") attempt(() => []);
  if (target.id !== "observations-drop") return;
  /** @type {{name: string}[]} */
  const rows = grid().getSelectedRows();
  if (!rows.length) return say("Tick the observations to drop.");
  attempt((edits) => [...edits, ...rows.map(({ name }) => `${encoded(name)}:drop`)]);
});
