/** The lists of customers, stock, orders, invoices and payments. */

import { h } from "../../../shared/dom.js";
import { dollars } from "../logic/books.js";
import {
  list_customers,
  list_invoices,
  list_orders,
  list_payments,
  list_stock,
} from "../logic/reads.js";
import {
  applet,
  askAndPerform,
  badge,
  button,
  capitalized,
  closeButton,
  perform,
  showDialog,
  table,
} from "./parts.js";

/**
 * @typedef {object} Section
 * @property {string} read The action that opening it stands for.
 * @property {(input: any) => Node} draw
 * @property {Record<string, object>} [filters] The action's input, by a button's words.
 * @property {[string, () => void]} [add]
 */

/** @param {string[]} statuses */
const byStatus = (...statuses) =>
  Object.fromEntries([["All", {}], ...statuses.map((status) => [capitalized(status), { status }])]);

/** @param {Record<string, {name: string}>} records @returns {[string, string][]} */
const choices = (records) => Object.entries(records).map(([id, { name }]) => [id, name]);

/** @type {import("./parts.js").Field} */
const QUANTITY = { name: "quantity", label: "Quantity", kind: "count" };
/** @type {import("./parts.js").Field} */
const LIMIT = { name: "credit_limit", label: "Credit limit", kind: "money" };
const productField = () => ({
  name: "sku",
  label: "Product",
  options: choices(applet.state.stock),
});

/** @param {ReturnType<typeof list_customers>["customers"][0]} customer */
function customerRow({ customer_id, name, credit_limit, exposure, overdue, hold, hold_reason }) {
  const which = { customer_id };
  const reason = { name: "reason", label: "Reason", optional: true };
  return [
    customer_id,
    h("b", {}, name),
    ...[credit_limit, exposure, overdue].map(dollars),
    h("span", { title: hold_reason || false }, badge(hold ? "on hold" : "active")),
    [
      button("Set limit", customer_id, () =>
        askAndPerform(name, "set_credit_limit", which, { ...LIMIT, value: credit_limit }),
      ),
      hold
        ? button("Release hold", customer_id, () => perform("release_credit_hold", which))
        : button("Place hold", customer_id, () =>
            askAndPerform(`Put ${name} on hold`, "place_credit_hold", which, reason),
          ),
    ],
  ];
}

/** @param {ReturnType<typeof list_stock>["products"][0]} product */
function productRow({ sku, name, price, on_hand, allocated, available, low }) {
  /** @type {import("./parts.js").Field} */
  const asked = { name: "price", label: "Unit price", kind: "money", value: price };
  return [
    sku,
    [h("b", {}, name), " ", low && badge("low")],
    dollars(price),
    ...[on_hand, allocated, available].map(String),
    [
      button("Set price", sku, () => askAndPerform(name, "set_price", { sku }, asked)),
      button("Receive", sku, () => askAndPerform(name, "receive_stock", { sku }, QUANTITY)),
    ],
  ];
}

/** @param {string} order_id */
async function showOrder(order_id) {
  /** @type {ReturnType<typeof import("../logic/reads.js").get_order>} */
  const { customer, lines, total } = await perform("get_order", { order_id });
  const rows = lines.map(({ name, quantity, price }) => [name, `${quantity}`, dollars(price)]);
  showDialog(
    `${order_id} for ${customer}`,
    table("Lines", ["Product", "#Quantity", "#Price"], rows),
    h("footer", {}, h("b", {}, `Total ${dollars(total)}`), closeButton("Close")),
  );
}

/** @param {ReturnType<typeof list_orders>["orders"][0]} order */
function orderRow({ order_id, customer, customer_hold, placed, total, status }) {
  const step = (/** @type {string} */ label, /** @type {string} */ action) =>
    button(label, order_id, () => perform(action, { order_id }));
  const addLine = () =>
    askAndPerform(`Add to ${order_id}`, "add_order_line", { order_id }, productField(), QUANTITY);
  const isWaiting = status === "open" || status === "allocated";
  return [
    button(order_id, "order", () => showOrder(order_id), { class: "link" }),
    [h("b", {}, customer), " ", isWaiting && customer_hold && badge("on hold")],
    placed,
    dollars(total),
    badge(status),
    [
      status === "open" && button("Add line", order_id, addLine),
      isWaiting && step("Cancel", "cancel_order"),
      status === "open" && step("Allocate", "allocate_order"),
      status === "allocated" && step("Ship", "ship_order"),
      status === "shipped" && step("Send invoice", "invoice_order"),
    ],
  ];
}

/** @param {ReturnType<typeof list_invoices>["invoices"][0]} invoice */
function invoiceRow({ invoice_id, customer, due, balance, status, reminders, last_reminder }) {
  /** @type {import("./parts.js").Field} */
  const amount = { name: "amount", label: "Amount", kind: "money", value: balance };
  const pay = () =>
    askAndPerform(`Payment of ${invoice_id}`, "record_payment", { invoice_id }, amount);
  const remind = () => perform("send_reminder", { invoice_id });
  const disabled = last_reminder === applet.state.today;
  return [
    invoice_id,
    h("b", {}, customer),
    due,
    dollars(balance),
    badge(status),
    String(reminders),
    [
      status === "overdue" && button("Remind", invoice_id, remind, { disabled }),
      status !== "paid" && button("Record payment", invoice_id, pay),
    ],
  ];
}

/** @type {Record<string, Section>} */
export const LISTS = {
  Customers: {
    read: "list_customers",
    filters: { All: {}, "On hold": { hold: true } },
    draw: (input) =>
      table(
        "Customers",
        ["Id", "Customer", "#Limit", "#Exposure", "#Overdue", "Status", "Actions"],
        list_customers(applet.state, input).customers.map(customerRow),
      ),
    add: [
      "New customer",
      () => {
        /** @type {import("./parts.js").Field} */
        const email = { name: "email", label: "Email", kind: "email" };
        askAndPerform(
          "New customer",
          "add_customer",
          {},
          { name: "name", label: "Name" },
          email,
          LIMIT,
        );
      },
    ],
  },
  Stock: {
    read: "list_stock",
    filters: { All: {}, Low: { low: true } },
    draw: (input) =>
      table(
        "Stock",
        ["SKU", "Product", "#Price", "#On hand", "#Allocated", "#Available", "Actions"],
        list_stock(applet.state, input).products.map(productRow),
      ),
  },
  Orders: {
    read: "list_orders",
    filters: byStatus("open", "allocated", "shipped", "invoiced"),
    draw: (input) =>
      table(
        "Orders",
        ["Order", "Customer", "Placed", "#Total", "Status", "Actions"],
        list_orders(applet.state, input).orders.reverse().map(orderRow),
      ),
    add: [
      "New order",
      () => {
        const who = {
          name: "customer_id",
          label: "Customer",
          options: choices(applet.state.customers),
        };
        askAndPerform("New order", "create_order", {}, who, productField(), QUANTITY);
      },
    ],
  },
  Invoices: {
    read: "list_invoices",
    filters: byStatus("due", "overdue", "paid"),
    draw: (input) =>
      table(
        "Invoices",
        ["Invoice", "Customer", "Due on", "#Balance", "Status", "#Reminders", "Actions"],
        list_invoices(applet.state, input).invoices.map(invoiceRow),
      ),
  },
  Payments: {
    read: "list_payments",
    draw: () =>
      table(
        "Payments",
        ["Payment", "Customer", "Invoice", "Date", "#Amount"],
        list_payments(applet.state).payments.map((paid) => [
          paid.payment_id,
          h("b", {}, paid.customer),
          paid.invoice_id,
          paid.date,
          dollars(paid.amount),
        ]),
      ),
  },
};
