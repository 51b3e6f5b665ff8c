import { inspectorView } from "./inspector/inspector.js";
import { liveView } from "./live/live.js";
import { h, iconButton } from "./shared/dom.js";

/**
 * The live page beside the tool inspector.
 * @param {import("./shared/link.js").Link} link
 */
export function pageView(link) {
  const side = h("div", { class: "sl-side" }, inspectorView(link));
  /** @param {boolean} open */
  const showSide = (open) => {
    side.hidden = !open;
    toggle.setAttribute("aria-pressed", String(open));
  };
  const toggle = iconButton("panel", "Tool inspector", () => showSide(Boolean(side.hidden)));
  showSide(true);
  return h("div", { class: "sl-page" }, liveView(link, toggle), side);
}
