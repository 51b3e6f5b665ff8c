/** The entry for anywidget. Nothing that it imports knows about Jupyter, apart from `commLink`. */

import { cardView } from "./card.js";
import { inspectorView } from "./inspector/inspector.js";
import { liveView } from "./live/live.js";
import { pageView } from "./page.js";
import { h } from "./shared/dom.js";
import { commLink } from "./shared/link.js";

/** @type {Record<string, (link: import("./shared/link.js").Link) => HTMLElement>} */
const VIEWS = { card: cardView, inspector: inspectorView, live: liveView, page: pageView };

/** @param {{model: import("./shared/link.js").Model, el: HTMLElement, signal: AbortSignal}} host */
export function render({ model, el, signal }) {
  const warning = h("p", { class: "sl-notice", role: "alert", "data-tone": "bad" });
  const lost = () => {
    warning.textContent = "The kernel has gone. Run this cell again.";
    view.inert = true;
  };
  const view = VIEWS[model.get("view")](commLink(model, signal, lost));
  const attributes = {
    class: "sl-root sl-widget",
    "data-lm-suppress-shortcuts": "true",
    "data-jp-suppress-context-menu": true,
    // JupyterLab cancels Enter in any field of a cell, if it has seen the key go down.
    onkeydown: (/** @type {Event} */ event) => event.stopPropagation(),
  };
  el.append(h("div", attributes, warning, view));
}
