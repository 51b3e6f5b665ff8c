import { pageView } from "../page.js";
import { button, fill, h } from "../shared/dom.js";
import { noticeBar } from "../shared/notice.js";

/**
 * Buttons that each show one of the panes. The others are hidden, and stay as they are.
 * @param {string} label
 * @param {Record<string, HTMLElement>} panes
 */
function paneSwitch(label, panes) {
  const names = Object.keys(panes);
  const buttons = names.map((name) => button(name, () => show(name), { class: "sl-switch" }));
  /** @param {string} shown */
  const show = (shown) => {
    for (const [at, name] of names.entries()) {
      panes[name].hidden = name !== shown;
      buttons[at].setAttribute("aria-pressed", String(name === shown));
    }
  };
  show(names[0]);
  const attributes = { class: "sl-row sl-wrap sl-tight", role: "group", "aria-label": label };
  return { element: h("div", attributes, buttons), show };
}

/**
 * A part of the source, with the line numbers that errors refer to.
 * @param {string} part @param {string} text
 */
function sourceListing(part, text) {
  const lines = text.split("\n").map((line) => h("code", {}, line));
  return h("div", { class: "sl-listing", role: "region", "aria-label": part, tabindex: 0 }, lines);
}

/**
 * An applet's preview, source and evidence.
 * @param {import("../shared/link.js").Link} link
 */
export function studioView(link) {
  const notice = noticeBar();
  const panes = { Preview: pageView(link), Source: h("div"), Evidence: h("div") };
  const views = paneSwitch("View", panes);
  const title = h("div", { class: "sl-row sl-wrap sl-grow" });

  /** @param {string} action @param {() => void} then */
  const asks = (action, then) => async () => {
    controls.disabled = true;
    await notice.attempt(() => link.ask(action).then(then));
    controls.disabled = false;
  };
  const publish = button(
    "Request publication",
    asks("request_publication", () => notice.say("Requested. It now waits in lab.decisions.")),
  );
  const controls = h(
    "fieldset",
    { class: "sl-plain sl-row" },
    button(
      "Run suite",
      asks("run_suite", () => views.show("Evidence")),
    ),
    publish,
  );

  link.watch("standing", ({ name, version, published, status }) => {
    const badges = [published ? "published" : "draft", status].map((word) =>
      h("span", { class: "sl-badge", "data-badge": word }, word),
    );
    fill(title, h("b", {}, name), h("small", {}, version), badges);
    publish.disabled = published || status !== "passed";
  });
  link.watch("source", (/** @type {Record<string, string>} */ source) => {
    const parts = Object.fromEntries(
      Object.entries(source).map(([part, text]) => [part, sourceListing(part, text)]),
    );
    const bar = h("div", { class: "sl-bar" }, paneSwitch("Part", parts).element);
    fill(panes.Source, bar, Object.values(parts));
  });
  link.watch("evidence", (escapedHtml) => {
    if (escapedHtml) panes.Evidence.innerHTML = escapedHtml;
    else fill(panes.Evidence, h("p", { class: "sl-lead" }, "Its suite has not been run yet."));
  });

  const bar = h("div", { class: "sl-bar sl-wrap" }, title, views.element, controls);
  return h("div", { class: "sl-studio" }, bar, notice.element, Object.values(panes));
}
