import { button, fill, h } from "../shared/dom.js";

/**
 * The run that is under way on the page, with a button that stops it.
 * @param {import("./menus.js").Parts} parts
 */
export function activityView({ link, notice }) {
  const title = h("b", { class: "sl-clip" });
  const latest = h("code", { class: "sl-grow sl-clip", "aria-live": "polite" });
  const stop = button("Stop run", () => notice.attempt(() => link.ask("stop_run")));
  const panel = h(
    "section",
    { class: "sl-bar", "aria-label": "Run", hidden: true },
    h("span", { class: "sl-heading" }, "Running"),
    title,
    latest,
    stop,
  );
  link.watch("activity", (/** @type {{title: string, latest: string} | null} */ activity) => {
    panel.hidden = !activity;
    fill(title, activity?.title ?? "");
    fill(latest, activity?.latest ?? "");
  });
  return panel;
}
