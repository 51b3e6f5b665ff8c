/** Draws the dashboard, and turns what the person does into domain actions. */

import { byId, drawing, h, refill } from "../../shared/dom.js";

/** @typedef {import("./instance.js").Depot} Depot */
/** @typedef {import("./instance.js").Order} Order */

/** The stock level that fills its bar. */
const FULL_SHELF = 60;

const badge = (/** @type {string} */ tone, /** @type {string} */ text) =>
  h("span", { class: `badge ${tone}` }, text);

export class Dashboard {
  #perform;
  /** @type {Depot} */
  #depot = { stock: {}, orders: {} };
  #openId = "";
  /** What was looked up for the open order's items, by SKU. */
  #checks = /** @type {Map<string, {available: number, in_stock: boolean}>} */ (new Map());
  #offers = /** @type {Map<string, string>} */ (new Map());
  #slot = /** @type {HTMLSelectElement} */ (byId("slot"));

  /** @param {import("../../shared/actions.js").Perform} perform */
  constructor(perform) {
    /** @type {(tool: string, input: object) => Promise<void>} */
    this.#perform = async (tool, input) => refill(byId("problem"), await perform(tool, input));
    for (const tool of ["gift_wrap", "make_packing_slip"]) {
      byId(tool).addEventListener("click", () => this.#perform(tool, { order_id: this.#openId }));
    }
    byId("book_pickup").addEventListener("click", () =>
      this.#perform("book_pickup", { order_id: this.#openId, slot: this.#slot.value }),
    );
  }

  /**
   * Follows an action, whoever took it.
   * @param {string} tool
   * @param {{order_id?: string, sku: string}} input
   * @param {any} result
   */
  note(tool, { order_id = this.#openId, sku }, result) {
    if (order_id !== this.#openId || tool === "release") this.open(order_id);
    if (tool === "check_stock") this.#checks.set(sku, result);
    if (tool === "find_substitute") this.#offers.set(sku, result.sku);
  }

  /**
   * Turns to an order, or to none, and forgets what was looked up.
   * @param {string} orderId
   */
  open(orderId) {
    this.#openId = orderId;
    this.#checks.clear();
    this.#offers.clear();
  }

  /** @param {Depot} depot */
  show(depot) {
    this.#depot = depot;
    const orders = Object.entries(depot.orders);
    const booked = orders.filter(([, order]) => order.pickup).length;
    refill(byId("progress"), `${booked} of ${orders.length} booked`);
    refill(byId("orders"), ...orders.map(([id, order]) => this.#orderEntry(id, order)));
    refill(byId("stock"), ...Object.keys(depot.stock).map((sku) => this.#shelf(sku)));
    const order = depot.orders[this.#openId];
    byId("welcome").hidden = Boolean(order);
    byId("order").hidden = !order;
    if (order) this.#showOrder(order);
  }

  /** @param {Order} order */
  #showOrder(order) {
    refill(byId("customer"), order.customer);
    refill(byId("occasion"), `${this.#openId} · ${order.occasion}`);
    refill(byId("wish"), order.gift_wrap ? badge("gift", "Wrap requested") : badge("", "No wrap"));
    refill(byId("items"), ...order.items.map((item) => this.#item(order, item)));
    const reserved = order.items.every((item) => item.reserved);
    for (const [id, ready, done] of /** @type {const} */ ([
      ["gift_wrap", reserved, order.wrapped],
      ["make_packing_slip", reserved, order.slip],
      ["book_pickup", order.slip, order.pickup],
    ])) {
      byId(id).toggleAttribute("disabled", Boolean(!ready || done || order.pickup));
      byId(id).closest("li")?.classList.toggle("done", Boolean(done));
    }
    this.#slot.disabled = Boolean(order.pickup);
    if (order.pickup) this.#slot.value = order.pickup;
    refill(
      byId("slip"),
      ...Object.entries(order.slip?.contents ?? {}).map(([sku, quantity]) =>
        h("li", {}, `${quantity} × ${this.#depot.stock[sku].name}`),
      ),
      order.slip?.wrapped && h("li", {}, "Gift-wrapped"),
    );
  }

  /**
   * @param {string} order_id
   * @param {Order} order
   */
  #orderEntry(order_id, { customer, items, pickup }) {
    const started = items.some((item) => item.reserved);
    return h(
      "li",
      { "aria-current": String(order_id === this.#openId) },
      this.#button(order_id, "get_order", { order_id }, order_id),
      h("span", { class: "muted" }, customer),
      pickup ? badge("good", "Booked") : started ? badge("warn", "Packing") : badge("", "Open"),
    );
  }

  /**
   * @param {Order} order
   * @param {import("./instance.js").Item} item
   */
  #item(order, item) {
    const { stock } = this.#depot;
    const shown = item.reserved ?? this.#offers.get(item.sku) ?? item.sku;
    const glaze = Object.keys(stock).indexOf(shown) % 6;
    const [status, button] = this.#nextFor(item);
    return h(
      "li",
      {},
      h("div", { class: `art glaze-${glaze}` }, drawing(stock[shown].family)),
      h("h3", {}, stock[item.sku].name),
      h("p", { class: "muted" }, `${item.sku} × ${item.quantity}`, status),
      !order.pickup && button,
    );
  }

  /**
   * Where an item stands, and the button for what comes next.
   * @param {import("./instance.js").Item} item
   */
  #nextFor({ sku, quantity, reserved }) {
    const order_id = this.#openId;
    const name = (/** @type {string} */ other) => this.#depot.stock[other].name;
    /** @type {(label: string, tool: string, input: object) => HTMLElement} */
    const button = (label, tool, input) => this.#button(label, tool, input, sku);
    const [check, offer] = [this.#checks.get(sku), this.#offers.get(sku)];
    if (reserved) {
      return [
        badge("good", reserved === sku ? "Reserved" : `${name(reserved)} reserved`),
        button("Release", "release", { order_id, sku: reserved }),
      ];
    }
    if (offer) {
      return [
        badge("gift", `${name(offer)} instead`),
        button("Reserve", "reserve", { order_id, sku: offer, quantity }),
      ];
    }
    if (!check) return [null, button("Check stock", "check_stock", { sku, quantity })];
    return check.in_stock
      ? [
          badge("", `${check.available} in stock`),
          button("Reserve", "reserve", { order_id, sku, quantity }),
        ]
      : [
          badge("warn", check.available ? `Only ${check.available} left` : "Sold out"),
          button("Find substitute", "find_substitute", { sku, quantity }),
        ];
  }

  /** @param {string} sku */
  #shelf(sku) {
    const { name, available } = this.#depot.stock[sku];
    const style = `--level: ${Math.min(1, available / FULL_SHELF)}`;
    const attributes = { style, class: available < 4 && "low" };
    return h("li", attributes, h("span", {}, name), h("span", {}, String(available)));
  }

  /**
   * @param {string} label
   * @param {string} tool
   * @param {object} input
   * @param {string} id Keeps the focus in its row when the row is drawn again.
   */
  #button(label, tool, input, id) {
    return h("button", { id, class: tool, onclick: () => this.#perform(tool, input) }, label);
  }
}
