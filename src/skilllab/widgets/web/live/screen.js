import { h } from "../shared/dom.js";
import { forwardKeyboard, forwardMouse, pagePoint } from "./input.js";
import { watchStatus } from "./status.js";
import { paintFrames } from "./stream.js";

/** @typedef {ReturnType<typeof screenView>} PageScreen */

/**
 * The picture of the page, which takes the mouse and the keyboard.
 * @param {import("../shared/link.js").Link} link
 * @param {() => void} leave Moves the focus out, since Tab belongs to the page.
 */
export function screenView(link, leave) {
  const canvas = h("canvas", { role: "img", "aria-label": "Live page" });
  const field = h("textarea", {
    class: "sl-keys",
    "aria-label": "Keyboard of the live page. Shift+Escape leaves it.",
    autocapitalize: "off",
    spellcheck: "false",
  });
  const hint = h("small", { class: "sl-hint", "aria-hidden": "true" }, "Shift+Esc leaves the page");
  const cover = h("div", { class: "sl-aim", hidden: true });
  const element = h("div", { class: "sl-screen" }, canvas, field, hint, cover);
  const feed = (/** @type {object} */ event) => link.tell("feed", { event });
  const focus = () => field.focus({ preventScroll: true });

  /**
   * Puts an element's corner at a point of the page.
   * @param {HTMLElement} child
   * @param {{x: number, y: number}} point
   */
  function place(child, { x, y }) {
    child.style.left = `${(100 * x) / canvas.width}%`;
    child.style.top = `${(100 * y) / canvas.height}%`;
  }

  paintFrames(canvas, link);
  forwardMouse(canvas, feed, link.signal);
  forwardKeyboard(field, feed, { leave, selection: () => link.ask("selection") });
  canvas.addEventListener("mousedown", (event) => {
    // An input method opens its list of candidates beside the field.
    place(field, pagePoint(canvas, event));
    focus();
  });
  watchStatus(link, "cursor", (cursor) => {
    // Only the keyword: a page must not make the viewer's browser fetch an image.
    canvas.style.cursor = /[a-z-]+$/.exec(cursor)?.[0] ?? "";
  });
  return {
    element,
    focus,
    place,
    /**
     * While set, clicks go to `take` and not to the page.
     * @param {((point: {x: number, y: number}) => void) | null} take
     */
    aim(take) {
      cover.hidden = !take;
      cover.onclick = take && ((event) => take(pagePoint(canvas, event)));
    },
  };
}
