/** The back office's records, and what follows from them. */

/** @typedef {{name: string, email: string, credit_limit: number, hold: boolean, hold_reason: string}} Customer */
/** @typedef {{name: string, price: number, on_hand: number, allocated: number}} Product */
/** @typedef {{sku: string, quantity: number, price: number}} Line */
/** @typedef {"open" | "allocated" | "shipped" | "invoiced" | "cancelled"} Stage */
/** @typedef {{customer_id: string, placed: string, status: Stage, lines: Line[], shipped: string | null}} Order */
/**
 * @typedef {object} Invoice
 * @property {string} order_id
 * @property {string} customer_id
 * @property {string} due
 * @property {number} amount
 * @property {number} paid
 * @property {number} reminders
 * @property {string | null} last_reminder
 */
/** @typedef {{invoice_id: string, date: string, amount: number}} Payment */
/**
 * @typedef {object} Books
 * @property {string} today
 * @property {Record<string, Customer>} customers
 * @property {Record<string, Product>} stock
 * @property {Record<string, Order>} orders
 * @property {Record<string, Invoice>} invoices
 * @property {Record<string, Payment>} payments
 */

export const TERMS_DAYS = 30;
export const LOW_STOCK = 10;
const DAY_MS = 86_400_000;

/** @param {number} amount */
export const toCents = (amount) => Math.round(amount * 100) / 100;

/** @param {number[]} amounts */
export const sum = (amounts) => toCents(amounts.reduce((total, amount) => total + amount, 0));

/** @param {number} amount */
export const dollars = (amount) =>
  amount.toLocaleString("en-US", { style: "currency", currency: "USD" });

/** @param {string} date @param {number} days */
export const daysAfter = (date, days) =>
  new Date(Date.parse(date) + days * DAY_MS).toISOString().slice(0, 10);

/** @param {string} from @param {string} to */
export const daysBetween = (from, to) => (Date.parse(to) - Date.parse(from)) / DAY_MS;

/**
 * @template T
 * @param {Record<string, T>} records @param {string} id @param {string} noun
 */
export function find(records, id, noun) {
  if (!Object.hasOwn(records, id)) throw new Error(`There is no ${noun} ${id}.`);
  return records[id];
}

/**
 * Files a record under the next id, counted on from `first`.
 * @template T
 * @param {Record<string, T>} records @param {string} prefix @param {number} first @param {T} record
 */
export function file(records, prefix, first, record) {
  let number = first + Object.keys(records).length;
  while (records[`${prefix}-${number}`]) number++;
  records[`${prefix}-${number}`] = record;
  return `${prefix}-${number}`;
}

/** @param {Order} order */
export const totalOf = ({ lines }) => sum(lines.map(({ quantity, price }) => quantity * price));

/** @param {Invoice} invoice */
export const balanceOf = ({ amount, paid }) => toCents(amount - paid);

/**
 * What a customer owes, with the orders that are promised or sent and not yet invoiced.
 * @param {Books} books @param {string} id
 */
export function exposureOf({ orders, invoices }, id) {
  const theirs = (/** @type {{customer_id: string}} */ each) => each.customer_id === id;
  const promised = Object.values(orders).filter(({ status }) => /allocated|shipped/.test(status));
  return sum([
    ...promised.filter(theirs).map(totalOf),
    ...Object.values(invoices).filter(theirs).map(balanceOf),
  ]);
}
