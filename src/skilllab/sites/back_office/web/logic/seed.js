/** Seeded books: some three months of trade, made with the actions themselves. */

import { daysAfter, TERMS_DAYS, toCents } from "./books.js";
import {
  add_customer,
  add_order_line,
  allocate_order,
  create_order,
  invoice_order,
  place_credit_hold,
  record_payment,
  send_reminder,
  ship_order,
} from "./writes.js";

const CUSTOMERS = [
  "Acme Ltd",
  "Birch & Bell",
  "Cobalt Studio",
  "Dunmore Hotels",
  "Elm Street Clinic",
  "Foxglove Books",
  "Granite Legal",
  "Harbour Schools",
];
/** @type {Record<string, [string, number]>} */
const PRODUCTS = {
  "DSK-10": ["Oak desk", 240],
  "CHR-20": ["Task chair", 130],
  "LMP-30": ["Desk lamp", 35],
  "SHF-40": ["Steel shelving", 90],
  "CAB-50": ["Filing cabinet", 115],
  "BRD-60": ["Whiteboard", 55],
  "ARM-70": ["Monitor arm", 45],
  "MAT-80": ["Floor mat", 25],
};

/** @param {() => number} random */
export function seed(random) {
  const between = (/** @type {number} */ low, /** @type {number} */ high) =>
    low + Math.floor(random() * (high - low + 1));
  /** @type {<T>(items: T[]) => T[]} */
  const shuffled = (items) =>
    items
      .map((item) => ({ item, place: random() }))
      .sort((a, b) => a.place - b.place)
      .map(({ item }) => item);

  const today = daysAfter("2026-04-01", between(0, 180));
  /** @type {import("./books.js").Books} */
  const books = { today, customers: {}, stock: {}, orders: {}, invoices: {}, payments: {} };
  for (const [sku, [name, price]] of Object.entries(PRODUCTS)) {
    const asked = toCents(price * (0.9 + random() * 0.3));
    books.stock[sku] = { name, price: asked, on_hand: 1000, allocated: 0 };
  }
  const ids = CUSTOMERS.map((name) => {
    const email = `accounts@${name.split(" ")[0].toLowerCase()}.example`;
    return add_customer(books, { name, email, credit_limit: 1e6 }).customer_id;
  });
  const [held] = shuffled(ids.slice(1));
  const others = ids.filter((id) => id !== held);

  /** @param {number} daysAgo @param {string} [customer_id] */
  function order(daysAgo, customer_id = shuffled(others)[0]) {
    books.today = daysAfter(today, -daysAgo);
    const [sku, ...more] = shuffled(Object.keys(PRODUCTS)).slice(0, between(1, 3));
    const { order_id } = create_order(books, { customer_id, sku, quantity: between(1, 6) });
    for (const sku of more) add_order_line(books, { order_id, sku, quantity: between(1, 4) });
    return { order_id };
  }

  /** @param {number} daysAgo @param {number} share What part has been paid. @param {string} [customer] */
  function sale(daysAgo, share, customer) {
    const sold = order(daysAgo, customer);
    const { invoice_id, amount } = invoice_order(
      books,
      ship_order(books, allocate_order(books, sold)),
    );
    books.today = daysAfter(today, -between(1, 5));
    if (share) record_payment(books, { invoice_id, amount: toCents(amount * share) });
    if (share < 1 && daysAgo > TERMS_DAYS + 5 && random() < 0.4)
      send_reminder(books, { invoice_id });
  }

  // Those that are past their date are paid or overdue in no pattern, and the rest are not yet due.
  const late = [0, 0, 0.5, ...Array(between(0, 3)).fill(0)];
  const shares = shuffled([...late, ...Array(8 - late.length).fill(1)]);
  for (const [at, share] of shares.entries()) {
    sale(
      TERMS_DAYS + (7 - at) * 7 + between(1, 7),
      share,
      at === shares.indexOf(0) ? held : undefined,
    );
  }
  for (const [at, share] of shuffled([0, 0, 1]).entries()) sale(22 - at * 6 + between(0, 5), share);
  ship_order(books, allocate_order(books, order(6)));
  const waiting = shuffled([...Array(between(4, 6)).fill("allocated"), "open", "open", "held"]);
  for (const [at, stage] of waiting.entries()) {
    const placed = order(5 - Math.floor(at / 2), stage === "held" ? held : undefined);
    if (stage !== "open") allocate_order(books, placed);
  }

  books.today = today;
  place_credit_hold(books, { customer_id: held, reason: "Late payments" });
  for (const customer of Object.values(books.customers))
    customer.credit_limit = between(15, 30) * 1000;
  const scarce = shuffled(Object.keys(PRODUCTS).slice(1)).slice(0, 2);
  for (const [sku, product] of Object.entries(books.stock)) {
    product.on_hand = product.allocated + (scarce.includes(sku) ? between(0, 8) : between(15, 80));
  }
  return books;
}
