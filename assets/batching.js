// Dash's renderer dispatches hundreds of actions for one change of a control, and after each one
// every component on the page checks whether it has changed. This tells the components once for
// each burst, and puts off news that changes nothing on screen. Dash's own observers subscribe
// before the store is published, so they still see every action at once.
(() => {
  const CAN_WAIT = ["callbacks", "changed", "history", "isLoading", "loading", "paths", "profile"];
  const WAIT = 400; // milliseconds

  /** Whether going from one state to another changes the screen. @param {any} state @param {any} before */
  function shows(state, before) {
    const parts = Object.keys(state).filter((key) => state[key] !== before[key]);
    const written = Object.keys(state.layoutHashes).filter(
      (path) => state.layoutHashes[path] !== before.layoutHashes[path],
    );
    const isStore = (/** @type {string} */ path) =>
      path.split(",").reduce((part, key) => part?.[key], state.layout)?.type === "Store";
    const onlyStores = written.length && written.every(isStore);
    return parts.some(
      (key) => !CAN_WAIT.includes(key) && !(onlyStores && key.startsWith("layout")),
    );
  }

  /** @param {{subscribe: (listener: () => void) => () => void, getState: () => any}} store */
  function batch(store) {
    const subscribe = store.subscribe;
    store.subscribe = (listener) => {
      let [told, due, timer] = [store.getState(), false, 0];
      const tell = () => {
        told = store.getState();
        listener();
      };
      const settle = () => {
        if (!due) return;
        due = false;
        clearTimeout(timer);
        const state = store.getState();
        if (shows(state, told)) tell();
        else timer = setTimeout(tell, WAIT);
      };
      const unsubscribe = subscribe(() => {
        if (!due) queueMicrotask(settle);
        due = true;
      });
      return () => {
        due = false;
        clearTimeout(timer);
        unsubscribe();
      };
    };
    return store;
  }

  // Should a later Dash stop publishing its store, this does nothing and the page is only slower.
  /** @type {unknown} */
  let published;
  Object.defineProperty(window, "store", {
    configurable: true,
    get: () => published,
    set: (store) => (published = batch(store)),
  });
})();
