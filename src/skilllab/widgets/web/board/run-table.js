import { arrowKeys, button, fill, h, iconButton } from "../shared/dom.js";
import { runDetail } from "./run-detail.js";
import { whileSeen } from "./watching.js";

const TABLE_PAUSE_MS = 1000;
const RUN_COLUMNS = ["Outcome", "By", "On", "Seed", "Goal", "Time", "Tokens"];

/**
 * Runs, newest first. A click opens one.
 * @param {import("../shared/link.js").Link} link
 * @param {import("../shared/notice.js").Notice} notice
 */
export function runTable(link, notice) {
  let page = 0;
  let asked = 0;
  let chosen = "";
  /** @param {number} to */
  const turn = (to) => {
    page = to;
    notice.attempt(load);
  };
  const search = h("input", {
    type: "search",
    class: "sl-grow",
    placeholder: "Search goals, arms and causes",
    "aria-label": "Search runs",
    oninput: () => turn(0),
  });
  const failed = h("input", { type: "checkbox", onchange: () => turn(0) });
  const range = h("small", {});
  const newer = iconButton("back", "Newer runs", () => turn(page - 1));
  const older = iconButton("forward", "Older runs", () => turn(page + 1));
  const body = arrowKeys(h("tbody", {}));
  const head = h(
    "tr",
    {},
    RUN_COLUMNS.map((name) => h("th", { scope: "col" }, name)),
  );
  const table = h("table", { class: "sl-runs", "aria-label": "Runs" }, h("thead", {}, head), body);
  const detail = runDetail(link, () => {
    buttonOf(chosen)?.focus();
    mark("");
  });
  const element = h(
    "div",
    {},
    h(
      "div",
      { class: "sl-bar sl-wrap" },
      search,
      h("label", { class: "sl-row" }, failed, "Failures only"),
      h("span", { class: "sl-row sl-tight" }, newer, range, older),
    ),
    h("div", { class: "sl-runs-box" }, table),
    detail.element,
  );

  /** @param {string | undefined} id */
  const buttonOf = (id) => [...body.querySelectorAll("button")].find((each) => each.value === id);

  /** @param {string} id */
  function mark(id) {
    chosen = id;
    for (const each of body.querySelectorAll("button")) {
      each.setAttribute("aria-pressed", String(each.value === id));
    }
  }

  /** @param {Record<string, string>} run */
  function runRow({ id, outcome, cause, by, where, seed, goal, took, tokens }) {
    const open = () => {
      mark(id);
      notice.attempt(() => detail.open(id));
    };
    const badge = h("span", { class: "sl-badge", "data-badge": outcome }, outcome);
    const first = button([badge, h("small", {}, cause)], () => {}, {
      class: "sl-row",
      value: id,
      title: "Open this run",
    });
    const cells = [by, where, seed, goal, took, tokens].map((text) =>
      h("td", { title: text }, text),
    );
    return h("tr", { onclick: open }, h("td", {}, first), cells);
  }

  async function load() {
    const mine = ++asked;
    const reply = await link.ask("rows", { search: search.value, failed: failed.checked, page });
    if (mine !== asked) return;
    const { rows, first, found } = reply;
    const focused = /** @type {HTMLButtonElement | null} */ (body.querySelector(":focus"))?.value;
    const none = search.value || failed.checked ? "No run matches." : "No run has ended yet.";
    const empty = h("tr", {}, h("td", { colspan: RUN_COLUMNS.length, class: "sl-none" }, none));
    page = reply.page;
    fill(body, rows.length ? rows.map(runRow) : empty);
    mark(chosen);
    buttonOf(focused)?.focus({ preventScroll: true });
    range.textContent = `${found && first + 1}–${first + rows.length} of ${found.toLocaleString("en")}`;
    newer.disabled = !page;
    older.disabled = first + rows.length >= found;
  }

  let known = -1;
  const reload = whileSeen(element, link.signal, TABLE_PAUSE_MS, load);
  link.watch("board", ({ runs }) => {
    if (runs !== known) reload();
    known = runs;
  });
  return element;
}
