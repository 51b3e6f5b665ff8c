import { fill, h, iconButton } from "./dom.js";

/** @typedef {ReturnType<typeof noticeBar>} Notice */

/** A line that says how the last request went. */
export function noticeBar() {
  const element = h("div", { class: "sl-notice", role: "status" });
  const clear = () => fill(element);
  /**
   * @param {"good" | "bad"} tone
   * @param {import("./dom.js").Child[]} message
   */
  const show = (tone, message) => {
    element.dataset.tone = tone;
    fill(element, h("span", {}, message), iconButton("close", "Dismiss message", clear));
  };
  return {
    element,
    say: (/** @type {import("./dom.js").Child[]} */ ...message) => show("good", message),
    /**
     * Does the work, and shows the reason if it fails.
     * @param {() => unknown} work
     */
    async attempt(work) {
      clear();
      try {
        await work();
      } catch (error) {
        show("bad", [/** @type {Error} */ (error).message]);
      }
    },
  };
}
