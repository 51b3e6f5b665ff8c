/** The front page: the main figures, the age of what is owed, and where the orders stand. */

import { h } from "../../../shared/dom.js";
import { dollars, sum } from "../logic/books.js";
import { get_overview, list_customers, list_invoices, list_orders } from "../logic/reads.js";
import { applet, badge, capitalized, table } from "./parts.js";

/** @type {[string, number, number][]} */
const AGES = [
  ["Not yet due", 0, 0],
  ["1 to 14 days", 1, 14],
  ["15 to 30 days", 15, 30],
  ["Over 30 days", 31, Number.POSITIVE_INFINITY],
];

/** @param {string} label @param {string} figure @param {string} note */
const tile = (label, figure, note) =>
  h("li", {}, h("h3", {}, label), h("strong", {}, figure), h("p", { class: "muted" }, note));

/** @param {string} title @param {[string, number][]} rows @param {(size: number) => string} words */
function bars(title, rows, words) {
  const most = Math.max(1, ...rows.map(([, size]) => size));
  const drawn = rows.map(([label, size]) =>
    h("li", { style: `--share: ${size / most}` }, label, h("i", {}), h("b", {}, words(size))),
  );
  return h("section", {}, h("h3", {}, title), h("ul", { class: "bars" }, ...drawn));
}

export function overview() {
  const books = applet.state;
  const now = get_overview(books);
  const { invoices } = list_invoices(books, {});
  /** @type {[string, number][]} */
  const ages = AGES.map(([label, from, to]) => {
    const aged = invoices.filter(({ days_overdue }) => from <= days_overdue && days_overdue <= to);
    return [label, sum(aged.map(({ balance }) => balance))];
  });
  /** @type {[string, number][]} */
  const stages = ["open", "allocated", "shipped", "invoiced"].map((status) => [
    capitalized(status),
    list_orders(books, { status }).orders.length,
  ]);
  const watched = list_customers(books, {})
    .customers.filter(({ overdue, hold }) => overdue || hold)
    .sort((a, b) => b.overdue - a.overdue)
    .map(({ name, exposure, overdue, hold }) => [
      h("b", {}, name),
      badge(hold ? "on hold" : "active"),
      ...[exposure, overdue].map(dollars),
    ]);
  return h(
    "div",
    { class: "overview" },
    h(
      "ul",
      { class: "tiles" },
      tile("Receivable", dollars(now.receivable), "on unpaid invoices"),
      tile("Past due", dollars(now.overdue), `invoices to chase: ${now.overdue_invoices}`),
      tile("To ship", String(now.orders_to_ship), "orders with stock set aside"),
      tile("Running low", String(now.products_low), "products to reorder"),
    ),
    bars("Receivables by age", ages, dollars),
    bars("Orders by stage", stages, String),
    table("Accounts to watch", ["Account to watch", "Status", "#Exposure", "#Past due"], watched),
  );
}
