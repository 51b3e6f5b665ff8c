import { requestsView } from "../decisions/requests.js";
import { h, iconButton } from "../shared/dom.js";
import { noticeBar } from "../shared/notice.js";
import { activityView } from "./activity.js";
import { drawerView } from "./drawer.js";
import { downloadsButton, loginButton, sizeButton } from "./menus.js";
import { navigationView } from "./navigation.js";
import { addPopups } from "./popups.js";
import { recorderView } from "./recorder.js";
import { screenView } from "./screen.js";
import { watchStatus } from "./status.js";

/**
 * The live page in a browser's frame.
 * @param {import("../shared/link.js").Link} link
 * @param {...HTMLElement} extras More buttons for the toolbar.
 */
export function liveView(link, ...extras) {
  const notice = noticeBar();
  const drawer = drawerView(notice);
  const screen = screenView(link, () => recorder.toggle.focus());
  const parts = { link, notice, drawer, screen };
  const navigation = navigationView(link, notice, screen.focus);
  const recorder = recorderView(parts);
  const expand = iconButton("expand", "Full screen", () =>
    document.fullscreenElement
      ? document.exitFullscreen()
      : screen.element.closest(".sl-root")?.requestFullscreen(),
  );
  const controls = h(
    "fieldset",
    { class: "sl-plain sl-controls" },
    navigation.controls,
    h(
      "div",
      { class: "sl-row sl-tight" },
      downloadsButton(parts),
      loginButton(parts),
      sizeButton(parts),
      expand,
      extras,
    ),
  );
  addPopups(link, screen, notice);
  watchStatus(link, "closed", (closed) => controls.toggleAttribute("disabled", closed));
  return h(
    "section",
    { class: "sl-live", "aria-label": "Browser" },
    navigation.tabs,
    h("div", { class: "sl-bar" }, controls, recorder.toggle),
    h("div", { class: "sl-stage" }, drawer.element, screen.element),
    activityView(parts),
    requestsView(link),
    recorder.panel,
    notice.element,
  );
}
