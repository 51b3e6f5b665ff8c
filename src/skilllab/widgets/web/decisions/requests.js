import { button, counted, fill, h } from "../shared/dom.js";
import { noticeBar } from "../shared/notice.js";
import { requestCard } from "./request.js";

/** @param {number} seconds Since 1970. */
export function clockTime(seconds) {
  return new Date(seconds * 1000).toLocaleTimeString();
}

/**
 * The cards of some requests, and the leases that go with them.
 * @param {import("../shared/link.js").Link} link
 */
export function requestsView(link) {
  const notice = noticeBar();
  const list = h("div", { class: "sl-requests" });
  const more = h("p");
  const leases = h("div", { class: "sl-requests" });
  /** @type {Map<string, ReturnType<typeof requestCard>>} */
  const cards = new Map();

  /** @param {{id: string, holder: string, left: number, expires: number}} lease */
  const leaseRow = ({ id, holder, left, expires }) =>
    h(
      "div",
      { class: "sl-lease sl-row", role: "group", "aria-label": "Lease" },
      h("span", { class: "sl-heading" }, "Lease"),
      h(
        "span",
        { class: "sl-grow" },
        `${holder}: ${counted(left, "write")} left, until ${clockTime(expires)}`,
      ),
      button("Revoke", () => notice.attempt(() => link.ask("revoke_lease", { id }))),
    );

  link.watch("inbox", (inbox) => {
    if (!inbox) return;
    /** @type {import("./request.js").RequestEntry[]} */
    const entries = inbox.requests;
    const places = new Map([...cards.values()].map((card) => [card, card.element.offsetTop]));
    for (const [id, card] of cards) {
      if (entries.some((entry) => entry.id === id)) continue;
      card.element.remove();
      cards.delete(id);
    }
    for (const entry of entries) {
      const card = cards.get(entry.id) ?? requestCard(link, entry);
      if (!cards.has(entry.id)) list.append(card.element);
      cards.set(entry.id, card);
      card.update(entry, inbox.console || inbox.passkeys.length > 0);
    }
    for (const card of cards.values()) if (places.get(card) !== card.element.offsetTop) card.arm();
    fill(more, inbox.more > 0 && `${inbox.more} more will follow as these are decided.`);
    fill(leases, inbox.leases.map(leaseRow));
  });
  return h("div", { class: "sl-requests" }, list, more, leases, notice.element);
}
