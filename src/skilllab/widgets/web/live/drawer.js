import { button, fill, form, h, submitButton } from "../shared/dom.js";

/** @typedef {ReturnType<typeof drawerView>} Drawer */

/**
 * One small form at a time, under the toolbar. It lies over the page, so that nothing shifts.
 * @param {import("../shared/notice.js").Notice} notice
 */
export function drawerView(notice) {
  const element = h("div", { class: "sl-drawer" });
  /** @type {Element | null} */
  let opener = null;

  function close() {
    const hadFocus = element.contains(document.activeElement);
    fill(element);
    if (hadFocus && opener instanceof HTMLElement) opener.focus({ preventScroll: true });
  }

  return {
    element,
    /**
     * Shows a form, which closes once `submit` has succeeded.
     * @param {string} label
     * @param {HTMLElement[]} fields
     * @param {{verb: string, submit: () => unknown}} [action]
     */
    open(label, fields, action) {
      const wasOpen = element.firstElementChild?.ariaLabel === label;
      close();
      if (wasOpen) return;
      opener = document.activeElement;
      const submit = () =>
        notice.attempt(async () => {
          await action?.submit();
          close();
        });
      const buttons = [
        action && submitButton(action.verb),
        button(action ? "Cancel" : "Close", close),
      ];
      const options = { label, class: "sl-popup sl-stack", submit, cancel: close };
      fill(
        element,
        form(options, h("b", {}, label), fields, h("div", { class: "sl-row sl-end" }, buttons)),
      );
      /** @type {HTMLElement | null} */
      const first = element.querySelector("input, select, button");
      first?.focus({ preventScroll: true });
    },
  };
}
