import { fill, h } from "../shared/dom.js";
import { copyAsPython, outcomeView } from "./outcome.js";

/** @typedef {{index: number, text: string, caller: string, ok: boolean, took: string}} LogEntry */

const LOG_INTERVAL_MS = 200;

/**
 * The calls of every caller, newest first. A call's result is fetched when its row is opened.
 * @param {import("../shared/link.js").Link} link
 * @param {import("../shared/notice.js").Notice} notice
 */
export function logView(link, notice) {
  const count = h("span", { class: "sl-count" });
  const rows = h("div", { class: "sl-log-rows", role: "log", "aria-label": "Calls" });
  let total = 0;
  let shown = 0;
  let isCatchingUp = false;

  /** @param {LogEntry} entry */
  function logRow({ index, text, caller, ok, took }) {
    const body = h("div", { class: "sl-stack" });
    const open = async () => {
      const outcome = await link.ask("outcome", { index });
      const copy = copyAsPython(outcome.tool, () => outcome.arguments, notice);
      const sent = h("pre", { tabindex: 0 }, JSON.stringify(outcome.arguments, null, 2));
      fill(body, sent, outcomeView(outcome), h("div", {}, copy));
    };
    const summary = h(
      "summary",
      { class: "sl-row", title: text },
      h("span", { class: ok ? "sl-good" : "sl-bad" }, ok ? "✓" : "✕"),
      h("code", { class: "sl-grow sl-clip" }, text),
      h("span", { class: "sl-badge" }, caller),
      h("small", {}, took),
    );
    const ontoggle = () => body.firstChild || notice.attempt(open);
    return h("details", { ontoggle }, summary, body);
  }

  async function catchUp() {
    isCatchingUp = true;
    while (shown < total) {
      const { entries, kept, end } = await link.ask("log_from", { start: shown });
      rows.prepend(...entries.map(logRow).reverse());
      while (rows.children.length > kept) rows.lastChild?.remove();
      shown = end;
      await new Promise((resume) => setTimeout(resume, LOG_INTERVAL_MS));
    }
    isCatchingUp = false;
  }

  link.watch("calls", (/** @type {number} */ number) => {
    total = number;
    count.textContent = String(total);
    if (!isCatchingUp) catchUp();
  });
  const heading = h("summary", { class: "sl-heading" }, "Calls", count);
  return h("details", { class: "sl-log", open: true }, heading, rows);
}
