import { h } from "./shared/dom.js";
import { noticeBar } from "./shared/notice.js";

/**
 * A card from Python, which has escaped its text. A button with `data-action` asks for that action.
 * @param {import("./shared/link.js").Link} link
 */
export function cardView(link) {
  const notice = noticeBar();
  const body = h("fieldset", { class: "sl-plain", tabindex: -1 });
  link.watch("html", (html) => {
    body.innerHTML = html;
  });
  body.addEventListener("click", async ({ target }) => {
    const { action, args = "{}" } =
      /** @type {Element} */ (target).closest("button")?.dataset ?? {};
    if (!action) return;
    body.disabled = true;
    await notice.attempt(async () => notice.say(await link.ask(action, JSON.parse(args))));
    body.disabled = false;
    body.focus({ preventScroll: true });
  });
  return h("div", {}, body, notice.element);
}
