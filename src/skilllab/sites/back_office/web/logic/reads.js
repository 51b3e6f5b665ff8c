/** The actions that read. The view draws from these too. */

import { balanceOf, daysBetween, exposureOf, find, LOW_STOCK, sum, totalOf } from "./books.js";

/** @typedef {import("./books.js").Books} Books */

/** @param {Books} books @param {{customer_id: string}} input */
export function get_customer(books, { customer_id }) {
  const customer = find(books.customers, customer_id, "customer");
  const { invoices } = list_invoices(books, { customer_id, status: "overdue" });
  const overdue = sum(invoices.map(({ balance }) => balance));
  return { customer_id, ...customer, exposure: exposureOf(books, customer_id), overdue };
}

/** @param {Books} books @param {{hold?: boolean}} input */
export function list_customers(books, { hold }) {
  const all = Object.keys(books.customers).map((id) => get_customer(books, { customer_id: id }));
  return { customers: all.filter((customer) => hold === undefined || customer.hold === hold) };
}

/** @param {Books} books @param {string} sku */
export function productOf(books, sku) {
  const product = find(books.stock, sku, "product");
  const available = product.on_hand - product.allocated;
  return { sku, ...product, available, low: available < LOW_STOCK };
}

/** @param {Books} books @param {{low?: boolean}} input */
export function list_stock(books, { low }) {
  const all = Object.keys(books.stock).map((sku) => productOf(books, sku));
  return { products: all.filter((product) => low === undefined || product.low === low) };
}

/** @param {Books} books @param {{order_id: string}} input */
export function get_order(books, { order_id }) {
  const order = find(books.orders, order_id, "order");
  const { name, hold } = books.customers[order.customer_id];
  const lines = order.lines.map((line) => ({ ...line, name: books.stock[line.sku].name }));
  return { order_id, ...order, lines, customer: name, customer_hold: hold, total: totalOf(order) };
}

/** @param {Books} books @param {{status?: string, customer_id?: string}} input */
export function list_orders(books, input) {
  const all = Object.keys(books.orders).map((order_id) => {
    const { lines, ...summary } = get_order(books, { order_id });
    return summary;
  });
  return { orders: matching(books, all, input) };
}

/** @param {Books} books @param {{invoice_id: string}} input */
export function get_invoice(books, { invoice_id }) {
  const invoice = find(books.invoices, invoice_id, "invoice");
  const balance = balanceOf(invoice);
  const days_overdue = balance && Math.max(0, daysBetween(invoice.due, books.today));
  const status = days_overdue ? "overdue" : balance ? "due" : "paid";
  const customer = books.customers[invoice.customer_id].name;
  return { invoice_id, ...invoice, customer, balance, status, days_overdue };
}

/** @param {Books} books @param {{status?: string, customer_id?: string}} input */
export function list_invoices(books, input) {
  const all = Object.keys(books.invoices).map((invoice_id) => get_invoice(books, { invoice_id }));
  return { invoices: matching(books, all, input) };
}

/** @param {Books} books */
export function list_payments(books) {
  const payments = Object.entries(books.payments).map(([payment_id, payment]) => {
    return { payment_id, ...payment, customer: get_invoice(books, payment).customer };
  });
  return { payments };
}

/** @param {Books} books */
export function get_overview(books) {
  const { invoices } = list_invoices(books, {});
  const late = invoices.filter(({ status }) => status === "overdue");
  return {
    today: books.today,
    receivable: sum(invoices.map(({ balance }) => balance)),
    overdue: sum(late.map(({ balance }) => balance)),
    overdue_invoices: late.length,
    orders_to_ship: list_orders(books, { status: "allocated" }).orders.length,
    customers_on_hold: list_customers(books, { hold: true }).customers.length,
    products_low: list_stock(books, { low: true }).products.length,
  };
}

/**
 * @template {{status: string, customer_id: string}} T
 * @param {Books} books @param {T[]} records @param {{status?: string, customer_id?: string}} wanted
 */
function matching(books, records, { status, customer_id }) {
  if (customer_id !== undefined) find(books.customers, customer_id, "customer");
  return records.filter(
    (each) =>
      (status ?? each.status) === each.status &&
      (customer_id ?? each.customer_id) === each.customer_id,
  );
}
