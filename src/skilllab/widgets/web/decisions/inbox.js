import { fill, h } from "../shared/dom.js";
import { noticeBar } from "../shared/notice.js";
import { passkeysView } from "./passkeys.js";
import { clockTime, requestsView } from "./requests.js";

/**
 * All that waits for a person in a workspace, with its passkeys and the end of its audit log.
 * @param {import("../shared/link.js").Link} link
 */
export function inboxView(link) {
  const notice = noticeBar();
  const count = h("span", { role: "status" });
  const events = h("div", { class: "sl-events" });
  const requests = h("div", { class: "sl-desk" }, requestsView(link));

  /** @param {{at: number, event: string, text: string, by: string}} line */
  const eventRow = ({ at, event, text, by }) => [
    h("small", { title: new Date(at * 1000).toLocaleString() }, clockTime(at)),
    h("span", { class: "sl-badge", "data-badge": event }, event),
    h("span", {}, text, " ", by && h("small", {}, `by ${by}`)),
  ];

  link.watch("inbox", (inbox) => {
    if (!inbox) return;
    fill(count, inbox.pending ? `${inbox.pending} pending` : "Nothing is pending");
    requests.hidden = !inbox.requests.length && !inbox.leases.length;
    fill(events, inbox.log.length ? inbox.log.flatMap(eventRow) : h("small", {}, "Empty"));
  });
  return h(
    "section",
    { class: "sl-card", "aria-label": "Decisions" },
    h("div", { class: "sl-head sl-row" }, h("span", { class: "sl-heading" }, "Decisions"), count),
    requests,
    h(
      "div",
      { class: "sl-section" },
      h("div", { class: "sl-heading" }, "Passkeys"),
      passkeysView(link, notice),
    ),
    notice.element,
    h("details", { class: "sl-desk" }, h("summary", {}, "Audit log"), events),
  );
}
