// The masthead's menus, and its button that unfolds the sidebar in a narrow window.
// The styles show whatever follows an expanded button.

const nav = /** @type {HTMLElement} */ (document.querySelector(".masthead nav"));
const unfolder = document.getElementById("open-sidebar");

const expanded = () =>
  /** @type {HTMLElement | null} */ (nav.querySelector("[aria-expanded=true]"));

/** @param {Element | null} opener the one menu to leave open */
function openMenu(opener) {
  for (const each of nav.querySelectorAll(".opener")) each.ariaExpanded = String(each === opener);
}

/** @param {boolean} open */
function unfoldSidebar(open) {
  if (unfolder) unfolder.ariaExpanded = String(open);
  document.documentElement.toggleAttribute("data-sidebar", open);
}

/** Down and up go round a menu's links. @param {Element} opener @param {1 | -1} by */
function moveWithin(opener, by) {
  openMenu(opener);
  const links = [.../** @type {Element} */ (opener.nextElementSibling).querySelectorAll("a")];
  const at = links.findIndex((link) => link === document.activeElement);
  links.at(at < 0 ? Math.min(by, 0) : (at + by) % links.length)?.focus();
}

nav.addEventListener("click", ({ target }) => {
  const opener = /** @type {HTMLElement} */ (target).closest("button");
  if (!opener) return;
  opener.focus(); // Safari does not focus a clicked button, and the keys would go to the player
  openMenu(opener === expanded() ? null : opener);
});
nav.addEventListener("keydown", (event) => {
  const opener = /** @type {Element} */ (event.target).closest(".opener") ?? expanded();
  if (!opener) return;
  if (event.key === "Escape") {
    expanded()?.focus();
    openMenu(null);
  } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    event.preventDefault();
    moveWithin(opener, event.key === "ArrowDown" ? 1 : -1);
  }
});
for (const type of ["pointerdown", "focusin"]) {
  addEventListener(type, ({ target }) => {
    if (target instanceof Node && !expanded()?.parentNode?.contains(target)) openMenu(null);
  });
}
// Going back may restore the page as it was left.
addEventListener("pagehide", () => openMenu(null));

unfolder?.addEventListener("click", () => unfoldSidebar(unfolder.ariaExpanded === "false"));
unfolder?.addEventListener("keydown", ({ key }) => key === "Escape" && unfoldSidebar(false));
// On a phone the rest of the page is under a veil, which is the workbench's own.
addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.matches(".workbench")) unfoldSidebar(false);
});

// The other pages open as this tab left them.
for (const link of nav.querySelectorAll("a:not([aria-current])")) {
  const path = link.getAttribute("href") ?? "";
  link.setAttribute("href", path + (sessionStorage.getItem(`last:${path}`) ?? ""));
}
