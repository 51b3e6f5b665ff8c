// Our listeners. They are added as the document starts, so that none of the page's comes first.

/** Not passive, or the page would scroll before it had been looked at. */
const FIRST = { capture: true, passive: false };
/** @type {[string, (event: any) => void][]} */
const listeners = [];

/** @param {string} type @param {(event: any) => void} listener */
export function onWindow(type, listener) {
  listeners.push([type, listener]);
  addEventListener(type, listener, FIRST);
}

/** Listeners go deaf when a window gets another document, as in a pop-up or `document.open()`. */
export function listenAgain() {
  for (const [type, listener] of listeners) {
    removeEventListener(type, listener, FIRST);
    addEventListener(type, listener, FIRST);
  }
}
