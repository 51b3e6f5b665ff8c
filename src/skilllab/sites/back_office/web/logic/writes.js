/** The actions that write. One that throws leaves the books as they were. */

import {
  balanceOf,
  daysAfter,
  dollars,
  exposureOf,
  file,
  find,
  TERMS_DAYS,
  toCents,
  totalOf,
} from "./books.js";
import { get_customer, get_invoice, get_order, productOf } from "./reads.js";

/** @param {import("./books.js").Books} books @param {{name: string, email: string, credit_limit: number}} input */
export function add_customer(books, { name, email, credit_limit }) {
  if (Object.values(books.customers).some((known) => known.name === name)) {
    throw new Error(`${name} is a customer already.`);
  }
  const customer = { name, email, credit_limit, hold: false, hold_reason: "" };
  return get_customer(books, { customer_id: file(books.customers, "C", 101, customer) });
}

/** @param {import("./books.js").Books} books @param {{customer_id: string, credit_limit: number}} input */
export function set_credit_limit(books, input) {
  find(books.customers, input.customer_id, "customer").credit_limit = toCents(input.credit_limit);
  return get_customer(books, input);
}

/** @param {import("./books.js").Books} books @param {{customer_id: string, reason?: string}} input */
export function place_credit_hold(books, input) {
  const customer = find(books.customers, input.customer_id, "customer");
  if (customer.hold) throw new Error(`${customer.name} is on hold already.`);
  Object.assign(customer, { hold: true, hold_reason: input.reason ?? "" });
  return get_customer(books, input);
}

/** @param {import("./books.js").Books} books @param {{customer_id: string}} input */
export function release_credit_hold(books, input) {
  const customer = find(books.customers, input.customer_id, "customer");
  if (!customer.hold) throw new Error(`${customer.name} is not on hold.`);
  Object.assign(customer, { hold: false, hold_reason: "" });
  return get_customer(books, input);
}

/** @param {import("./books.js").Books} books @param {{sku: string, quantity: number}} input */
export function receive_stock(books, { sku, quantity }) {
  find(books.stock, sku, "product").on_hand += quantity;
  return productOf(books, sku);
}

/** @param {import("./books.js").Books} books @param {{sku: string, price: number}} input */
export function set_price(books, { sku, price }) {
  find(books.stock, sku, "product").price = toCents(price);
  return productOf(books, sku);
}

/** @param {import("./books.js").Books} books @param {{customer_id: string, sku: string, quantity: number}} input */
export function create_order(books, { customer_id, sku, quantity }) {
  find(books.customers, customer_id, "customer");
  /** @type {import("./books.js").Order} */
  const order = { customer_id, placed: books.today, status: "open", lines: [], shipped: null };
  return add_order_line(books, { order_id: file(books.orders, "SO", 2001, order), sku, quantity });
}

/** @param {import("./books.js").Books} books @param {{order_id: string, sku: string, quantity: number}} input */
export function add_order_line(books, { order_id, sku, quantity }) {
  const { lines } = orderAt(books, order_id, "open");
  const line = lines.find((each) => each.sku === sku);
  if (line) line.quantity += quantity;
  else lines.push({ sku, quantity, price: find(books.stock, sku, "product").price });
  return get_order(books, { order_id });
}

/** @param {import("./books.js").Books} books @param {{order_id: string}} input */
export function allocate_order(books, input) {
  const order = orderAt(books, input.order_id, "open");
  const { name, credit_limit } = inGoodStanding(books, order.customer_id);
  const over = toCents(exposureOf(books, order.customer_id) + totalOf(order) - credit_limit);
  if (over > 0) throw new Error(`This would take ${name} ${dollars(over)} over its credit limit.`);
  for (const { sku, quantity } of order.lines) {
    const { name, available } = productOf(books, sku);
    if (available < quantity)
      throw new Error(`${name}: ${quantity} needed, ${available} in stock.`);
    books.stock[sku].allocated += quantity;
  }
  order.status = "allocated";
  return get_order(books, input);
}

/** @param {import("./books.js").Books} books @param {{order_id: string}} input */
export function ship_order(books, input) {
  const order = orderAt(books, input.order_id, "allocated");
  inGoodStanding(books, order.customer_id);
  for (const { sku, quantity } of order.lines) {
    books.stock[sku].on_hand -= quantity;
    books.stock[sku].allocated -= quantity;
  }
  Object.assign(order, { status: "shipped", shipped: books.today });
  return get_order(books, input);
}

/** @param {import("./books.js").Books} books @param {{order_id: string}} input */
export function cancel_order(books, input) {
  const order = orderAt(books, input.order_id, "open", "allocated");
  if (order.status === "allocated") {
    for (const { sku, quantity } of order.lines) books.stock[sku].allocated -= quantity;
  }
  order.status = "cancelled";
  return get_order(books, input);
}

/** @param {import("./books.js").Books} books @param {{order_id: string}} input */
export function invoice_order(books, { order_id }) {
  const order = orderAt(books, order_id, "shipped");
  order.status = "invoiced";
  const invoice_id = file(books.invoices, "INV", 3001, {
    order_id,
    customer_id: order.customer_id,
    due: daysAfter(books.today, TERMS_DAYS),
    amount: totalOf(order),
    paid: 0,
    reminders: 0,
    last_reminder: null,
  });
  return get_invoice(books, { invoice_id });
}

/** @param {import("./books.js").Books} books @param {{invoice_id: string, amount: number}} input */
export function record_payment(books, { invoice_id, amount }) {
  const invoice = find(books.invoices, invoice_id, "invoice");
  if (toCents(amount) > balanceOf(invoice)) {
    throw new Error(`${invoice_id} has only ${dollars(balanceOf(invoice))} left to pay.`);
  }
  const payment = { invoice_id, date: books.today, amount: toCents(amount) };
  invoice.paid = toCents(invoice.paid + payment.amount);
  const payment_id = file(books.payments, "PAY", 4001, payment);
  return { payment_id, ...get_invoice(books, { invoice_id }) };
}

/** @param {import("./books.js").Books} books @param {{invoice_id: string}} input */
export function send_reminder(books, { invoice_id }) {
  const { status, last_reminder, customer_id } = get_invoice(books, { invoice_id });
  if (status !== "overdue") throw new Error(`${invoice_id} is not overdue.`);
  if (last_reminder === books.today) throw new Error(`${invoice_id} has had a reminder today.`);
  const invoice = books.invoices[invoice_id];
  invoice.last_reminder = books.today;
  return {
    invoice_id,
    sent_to: books.customers[customer_id].email,
    reminders: ++invoice.reminders,
  };
}

/** @param {import("./books.js").Books} books @param {{days: number}} input */
export function advance_date(books, { days }) {
  books.today = daysAfter(books.today, days);
  return { today: books.today };
}

/** @param {import("./books.js").Books} books @param {string} id @param {string[]} stages */
function orderAt(books, id, ...stages) {
  const order = find(books.orders, id, "order");
  if (stages.includes(order.status)) return order;
  throw new Error(`${id} is ${order.status}. It must be ${stages.join(" or ")} for this.`);
}

/** @param {import("./books.js").Books} books @param {string} id */
function inGoodStanding(books, id) {
  const customer = books.customers[id];
  if (customer.hold) throw new Error(`${customer.name} is on credit hold.`);
  return customer;
}
