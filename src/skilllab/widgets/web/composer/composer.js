import { runDetail } from "../board/run-detail.js";
import { button, h, icon } from "../shared/dom.js";
import { noticeBar } from "../shared/notice.js";
import { savedGoals } from "./saved-goals.js";
import { slotCard } from "./slot.js";

/**
 * Goals side by side, over the goals that are saved.
 * @param {import("../shared/link.js").Link} link
 */
export function composerView(link) {
  const notice = noticeBar();
  const detail = runDetail(link, () => all.focus({ preventScroll: true }));
  const openRun = (/** @type {string} */ id) => notice.attempt(() => detail.open(id));
  /** @type {ReturnType<typeof slotCard>[]} */
  const cards = [];
  const grid = h("div", { class: "sl-slots" });
  const model = h("small", { class: "sl-grow sl-clip" });
  const all = button([icon("play"), "Dispatch all"], () => notice.attempt(dispatchAll), {
    class: "sl-button sl-primary",
    title: "Starts every goal that has not run yet",
  });

  async function dispatchAll() {
    await Promise.all(cards.map((card) => card.confirm()));
    await link.ask("dispatch_all");
  }

  link.watch("slots", (/** @type {import("./slot.js").Slot[]} */ slots) => {
    for (const [at, slot] of slots.entries()) {
      if (!cards[at]) {
        cards[at] = slotCard(link, slot, openRun);
        grid.append(cards[at].element);
      }
      cards[at].show(slot);
    }
  });
  link.watch("shelf", (shelf) => {
    model.textContent = shelf.model ? `Model for goals that no skill fits: ${shelf.model}` : "";
  });
  return h(
    "section",
    { class: "sl-board", "aria-label": "Composer" },
    h("div", { class: "sl-bar" }, h("b", {}, "Composer"), model, all),
    notice.element,
    grid,
    detail.element,
    savedGoals(link, notice, openRun),
  );
}
