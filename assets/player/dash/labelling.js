// Dash's components give screen readers wrong roles and missing names, and have no properties to
// correct them with. They are corrected here as they appear. Each selector describes the mistake
// itself, and none of Dash's classes, so it stops matching once Dash has put that right.

/** @type {Record<string, (found: any) => void>} what to do to each match of a selector */
const REPAIRS = {
  // A hidden input takes the focus on a menu button's behalf.
  "input[aria-hidden=true] + button[aria-haspopup][tabindex='-1']": (menu) => {
    menu.previousElementSibling.hidden = true;
    menu.tabIndex = 0;
  },
  // Outside an open menu these are native check boxes and radio buttons, dressed as a list box.
  "label[aria-selected]:not([role=dialog] *)": (label) => {
    label.role = label.ariaSelected = null;
    label.parentElement.role = label.querySelector("[type=radio]") ? "radiogroup" : null;
  },
  "[role=listbox]:empty:not([aria-label], [role=dialog] *)": (list) => (list.role = null),
  // The button beside it is the way in.
  "input[type=file][style]": (input) => (input.hidden = true),
  // Tab leads into a grid's rows, where the arrows take over.
  ".ag-row .ag-cell:first-child": (cell) => {
    const rows = cell.closest(".ag-viewport");
    if (rows && !rows.querySelector("[tabindex='0']")) cell.tabIndex = 0;
  },
};
const ANY = Object.keys(REPAIRS).join();

/** @param {Element} root */
function repair(root) {
  for (const found of [root, ...root.querySelectorAll(ANY)]) {
    for (const [selector, mend] of Object.entries(REPAIRS))
      if (found.matches(selector)) mend(found);
  }
}

export function repairLabels() {
  repair(document.body);
  new MutationObserver((changes) => {
    for (const { type, target, addedNodes } of changes) {
      for (const node of type === "attributes" ? [target] : addedNodes) {
        if (node instanceof Element && !node.closest("#stage, svg")) repair(node);
      }
    }
  }).observe(document.body, { childList: true, subtree: true, attributeFilter: ["aria-selected"] });
}
