/** The entry for anywidget. No view knows about Jupyter: each is given a link. */

import { hearing } from "./late-start.js";
import { h } from "./shared/dom.js";
import { commLink } from "./shared/link.js";

/** @param {(link: import("./shared/link.js").Link) => HTMLElement} makeView */
export function widgetOf(makeView) {
  let started = Promise.resolve();
  /** @param {{model: import("./shared/link.js").Model, el: HTMLElement, signal: AbortSignal}} host */
  async function render({ model, el, signal }) {
    await started;
    if (signal.aborted) return;
    const warning = h("p", { class: "sl-notice", role: "alert", "data-tone": "bad" });
    const lost = () => {
      warning.textContent = "The kernel has gone. Run this cell again.";
      view.inert = true;
    };
    const view = makeView(commLink(model, signal, lost));
    const attributes = {
      class: "sl-root sl-widget",
      "data-lm-suppress-shortcuts": "true",
      "data-jp-suppress-context-menu": true,
      // JupyterLab cancels Enter in any field of a cell, if it has seen the key go down.
      onkeydown: (/** @type {Event} */ event) => event.stopPropagation(),
    };
    el.append(h("div", attributes, warning, view));
  }
  /** Tells Python, even while no view is on screen, that this front end can be heard. */
  function initialize(/** @type {{model: import("./shared/link.js").Model}} */ { model }) {
    started = hearing(model);
    model.send({});
  }
  return { initialize, render };
}
