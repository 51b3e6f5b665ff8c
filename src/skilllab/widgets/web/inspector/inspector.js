import { arrowKeys, button, fill, h, icon } from "../shared/dom.js";
import { noticeBar } from "../shared/notice.js";
import { logView } from "./log.js";
import { toolBadges, toolView } from "./tool.js";

/**
 * The page's tools, a form for the chosen one, and the log of calls.
 * @param {import("../shared/link.js").Link} link
 */
export function inspectorView(link) {
  /** @type {import("./tool.js").Tool[]} */
  let tools = [];
  /** @type {import("./tool.js").Tool | undefined} */
  let chosen;
  let problem = "";
  const notice = noticeBar();
  const count = h("span", { class: "sl-count", role: "status", "aria-label": "Number of tools" });
  const search = h("input", {
    type: "search",
    class: "sl-grow",
    placeholder: "Search",
    "aria-label": "Search tools",
    oninput: () => choose(undefined),
  });
  const list = arrowKeys(h("div", { class: "sl-tools" }));
  const detail = h("div", { class: "sl-detail" });
  const gone = h("p", { class: "sl-bad" }, "The page no longer offers this tool.");
  const back = button([icon("back"), "All tools"], leave, { class: "sl-button sl-back" });
  const element = h(
    "section",
    { class: "sl-inspector", "aria-label": "Tool inspector" },
    h("div", { class: "sl-bar" }, h("span", { class: "sl-heading" }, "Tools", count), search),
    h("div", { class: "sl-panes" }, list, detail),
    notice.element,
    logView(link, notice),
  );

  function showList() {
    const words = search.value.toLowerCase().split(/\s+/);
    const found = tools.filter(({ name, description }) =>
      words.every((word) => `${name} ${description}`.toLowerCase().includes(word)),
    );
    const none = tools.length ? "No tool matches." : "This page offers no WebMCP tools.";
    count.textContent = `${found.length < tools.length ? `${found.length} of ` : ""}${tools.length}`;
    fill(list, found.length ? found.map(toolRow) : h("p", { class: "sl-empty" }, problem || none));
    gone.hidden = tools.some(({ name }) => name === chosen?.name);
  }

  /** @param {import("./tool.js").Tool} tool */
  function toolRow(tool) {
    const name = h("code", { class: "sl-name sl-clip" }, tool.name);
    const rows = [
      h("span", { class: "sl-row" }, name, toolBadges(tool)),
      h("small", {}, tool.description),
    ];
    const open = () => {
      choose(tool);
      /** @type {HTMLElement | null} */
      const first = detail.querySelector("input, select, textarea, [type=submit]");
      first?.focus({ preventScroll: true });
    };
    const current = String(tool.name === chosen?.name);
    return button(rows, open, { class: "sl-item", value: tool.name, "aria-current": current });
  }

  /** @param {import("./tool.js").Tool | undefined} tool */
  function choose(tool) {
    chosen = tool;
    element.classList.toggle("sl-chosen", Boolean(tool));
    const hint = h("p", { class: "sl-empty" }, "Choose a tool to read about it and call it.");
    fill(detail, tool ? [back, gone, toolView(tool, link, notice)] : hint);
    showList();
  }

  function leave() {
    const name = chosen?.name;
    choose(undefined);
    ([...list.querySelectorAll("button")].find((row) => row.value === name) ?? search).focus();
  }

  detail.addEventListener("keydown", (event) => event.key === "Escape" && leave());
  choose(undefined);
  link.watch("tools", (offer) => {
    ({ tools, problem } = offer);
    const current = tools.find(({ name }) => name === chosen?.name);
    // A tool that leaves keeps its form and its result: calls that navigate remove their own tool.
    if (current && JSON.stringify(current) !== JSON.stringify(chosen)) choose(current);
    else showList();
  });
  return h("div", { class: "sl-inspector-box" }, element);
}
