import { button, fill, form, h, iconButton } from "../shared/dom.js";
import { watchStatus } from "./status.js";

/**
 * Back, forward, reload and the address; and the tabs, once there are several.
 * @param {import("../shared/link.js").Link} link
 * @param {import("../shared/notice.js").Notice} notice
 * @param {() => void} focusPage
 */
export function navigationView(link, notice, focusPage) {
  /** @type {(verb: string, value?: unknown) => Promise<void>} */
  const act = (verb, value) => notice.attempt(() => link.ask("act", { verb, value }));
  const back = iconButton("back", "Back", () => act("back"));
  const forward = iconButton("forward", "Forward", () => act("forward"));
  const reload = iconButton("reload", "Reload", () => act("reload"));
  const address = h("input", { "aria-label": "Address", spellcheck: "false", required: true });
  const tabs = h("div", { class: "sl-tabs", role: "group", "aria-label": "Tabs" });
  const submit = () => {
    act("goto", address.value);
    focusPage();
  };
  const cancel = () => bar.reset();
  const bar = form({ label: "Go to an address", class: "sl-address", submit, cancel }, address);

  /** @type {(tab: import("./status.js").Status["tabs"][0], at: number) => HTMLElement} */
  const tabView = ({ title, url, active }, at) => {
    const name = title || url;
    const choose = () => active || act("switch_tab", at);
    return h(
      "div",
      { class: "sl-tab", "aria-current": String(active) },
      button(name, choose, { class: "sl-clip", title: url }),
      active && iconButton("close", "Close tab", () => act("close_tab")),
    );
  };

  address.addEventListener("focus", () => address.select());
  watchStatus(link, "url", (url) => {
    const isEditing = document.activeElement === address && address.value !== address.defaultValue;
    address.defaultValue = url;
    if (!isEditing) bar.reset();
  });
  watchStatus(link, "back", (possible) => back.toggleAttribute("disabled", !possible));
  watchStatus(link, "forward", (possible) => forward.toggleAttribute("disabled", !possible));
  watchStatus(link, "loading", (loading) => bar.classList.toggle("sl-loading", loading));
  watchStatus(link, "tabs", (open) => {
    const hadFocus = tabs.contains(document.activeElement);
    fill(tabs, open.length > 1 && open.map(tabView));
    if (hadFocus) focusPage();
  });
  return { tabs, controls: [back, forward, reload, bar] };
}
