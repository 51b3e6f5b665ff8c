import { button, counted, fill, h } from "../shared/dom.js";

/**
 * @typedef {object} SavedGoal
 * @property {string} name
 * @property {string} goal
 * @property {string | null} skill
 * @property {boolean} archived
 * @property {number} runs
 * @property {number} successes
 * @property {string | null} last_run
 */

/**
 * @param {import("../shared/link.js").Link} link
 * @param {import("../shared/notice.js").Notice} notice
 * @param {(id: string) => void} openRun
 */
export function savedGoals(link, notice, openRun) {
  const active = h("div", { role: "list", "aria-label": "Saved goals" });
  const shelved = h("div", { role: "list", "aria-label": "Archived goals" });
  const summary = h("small", {});
  const archive = h("details", {}, h("summary", {}, summary), shelved);
  const heading = h("div", { class: "sl-heading", tabindex: -1 }, "Saved goals");
  const element = h("div", { class: "sl-saved" }, heading, active, archive);
  let isAsking = false;

  /** @param {SavedGoal} saved */
  function goalRow({ name, goal, skill, archived, runs, successes, last_run: last }) {
    /** @type {(label: string, action: string, args?: object) => HTMLElement} */
    const asking = (label, action, args = {}) =>
      button(label, async () => {
        if (isAsking) return;
        isAsking = true;
        await notice.attempt(() => link.ask(action, { name, ...args }));
        isAsking = false;
        if (!actions.isConnected) heading.focus({ preventScroll: true });
      });
    const offer = () =>
      fill(
        actions,
        last && button("Last run", () => openRun(last)),
        !archived && [asking("Run", "run_saved"), asking("Edit", "load")],
        asking(archived ? "Restore" : "Archive", "archive", { archived: !archived }),
        button("Delete", confirm),
      );
    const confirm = () => {
      const keep = button("Keep", offer);
      fill(actions, asking("Delete for good", "delete"), keep);
      keep.focus();
    };
    const actions = h("span", { class: "sl-row sl-wrap" });
    offer();
    return h(
      "div",
      { role: "listitem", "aria-label": name, class: "sl-row sl-wrap" },
      h("span", { class: "sl-grow" }, h("b", {}, name), " ", goal || skill),
      h("small", {}, runs ? `${successes} of ${counted(runs, "run")} ok` : "never run"),
      actions,
    );
  }

  link.watch("shelf", (/** @type {{goals: SavedGoal[]}} */ { goals }) => {
    fill(active, goals.filter(({ archived }) => !archived).map(goalRow));
    fill(shelved, goals.filter(({ archived }) => archived).map(goalRow));
    summary.textContent = `Archived (${shelved.childElementCount})`;
    active.hidden = !active.childElementCount;
    archive.hidden = !shelved.childElementCount;
    element.hidden = !goals.length;
  });
  return element;
}
