// Dash's renderer dispatches hundreds of actions for one change of a control, and after each one
// every component on the page checks whether it has changed. This tells the components once for
// each burst, and puts off news that changes nothing on screen.
//
// It leans on two things that Dash does not promise: a Redux store in `window.store`, and the names
// of its parts. The page is only slower without either, since news is delayed and never withheld.
(() => {
  const CAN_WAIT = /^(callbacks|changed|history|isLoading|layoutHashes|loading|paths|profile)$/;
  const WAIT = 400; // milliseconds

  /** Whether two layouts differ outside their Stores. @param {any} now @param {any} before @returns {boolean} */
  function differ(now, before) {
    if (now === before) return false;
    if (!(now instanceof Object && before instanceof Object)) return true;
    if (now.type === "Store" && before.type === "Store") return false;
    return Object.keys({ ...now, ...before }).some((key) => differ(now[key], before[key]));
  }

  /** Whether going from one state to another changes the screen. @param {any} now @param {any} before */
  const shows = (now, before) =>
    Object.keys(now).some((key) =>
      key === "layout"
        ? differ(now.layout, before.layout)
        : now[key] !== before[key] && !CAN_WAIT.test(key),
    );

  /** Dash's own observers have subscribed by now, so they still see every action at once. @param {any} store */
  function batch(store) {
    const { subscribe, getState } = store ?? {};
    if (typeof subscribe !== "function" || typeof getState !== "function") return;
    store.subscribe = (/** @type {() => void} */ listener) => {
      let [told, due, timer] = [store.getState(), false, 0];
      const tell = () => {
        clearTimeout(timer);
        [told, timer] = [store.getState(), 0];
        listener();
      };
      const settle = () => {
        if (!due) return;
        due = false;
        timer ||= setTimeout(tell, WAIT); // first, in case the state cannot be read
        if (shows(store.getState(), told)) tell();
      };
      const unsubscribe = subscribe.call(store, () => {
        if (!due) queueMicrotask(settle);
        due = true;
      });
      return () => {
        due = false;
        clearTimeout(timer);
        unsubscribe();
      };
    };
  }

  /** @type {unknown} */
  let published;
  Object.defineProperty(window, "store", {
    configurable: true,
    get: () => published,
    set: (store) => batch((published = store)),
  });
})();
