import { h, iconButton } from "../shared/dom.js";

/**
 * A place for one run's card: its steps, output and picture.
 * @param {import("../shared/link.js").Link} link
 * @param {() => void} closed
 */
export function runDetail(link, closed) {
  const card = h("div", { class: "sl-grow" });
  const element = h(
    "section",
    { class: "sl-run", "aria-label": "Chosen run", tabindex: -1, hidden: true },
    card,
    iconButton("close", "Close the run", close),
  );
  function close() {
    element.hidden = true;
    closed();
  }
  element.addEventListener("keydown", (event) => event.key === "Escape" && close());
  return {
    element,
    /** @param {string} id */
    async open(id) {
      card.innerHTML = await link.ask("open_run", { id }); // Python has escaped its text
      element.hidden = false;
      element.focus({ preventScroll: true });
      element.scrollIntoView({ block: "nearest" });
    },
  };
}
