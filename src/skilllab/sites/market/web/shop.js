/** The shop's rules and its state, which is kept in the browser's storage. */

import { CATEGORIES, catalogue } from "./catalogue.js";

/** @typedef {import("./catalogue.js").Product} Product */
/** @typedef {{product_id: string, name: string, price: number, quantity: number}} Line */
/** @typedef {{order_id: string, recipient: string, items: Line[], total: number}} Order */
/** @typedef {{cart: Line[], orders: Order[]}} State */
/** @typedef {{query?: string, max_price?: number, category?: string, sort?: string}} Filters */

export const MAX_QUANTITY = 99;

/** @type {Record<string, (a: Product, b: Product) => number>} */
export const SORTS = {
  featured: () => 0,
  price_low: (a, b) => a.price - b.price,
  price_high: (a, b) => b.price - a.price,
  rating: (a, b) => b.rating - a.rating,
};

export class Shop {
  #key;

  /** @param {number} seed */
  constructor(seed) {
    this.products = catalogue(seed);
    this.#key = `market:${seed}`;
  }

  /** @returns {State} */
  get state() {
    return JSON.parse(localStorage.getItem(this.#key) ?? '{"cart": [], "orders": []}');
  }

  set state(state) {
    if (!Array.isArray(state?.cart) || !Array.isArray(state.orders)) {
      throw new Error("Market's state has two lists, cart and orders.");
    }
    const cart = state.cart.map((line) => this.#line(line.product_id, line.quantity));
    localStorage.setItem(this.#key, JSON.stringify({ cart, orders: state.orders }));
  }

  get cart() {
    const items = this.state.cart;
    const cents = items.reduce(
      (sum, line) => sum + Math.round(line.price * 100) * line.quantity,
      0,
    );
    return { items, total: cents / 100 };
  }

  /** @param {Filters} filters */
  search({ query = "", max_price = Infinity, category, sort = "featured" }) {
    if (!Object.hasOwn(SORTS, sort)) throw new Error(`Sort by ${Object.keys(SORTS).join(", ")}.`);
    if (category !== undefined && !CATEGORIES.includes(category)) {
      throw new Error(`The categories are ${CATEGORIES.join(", ")}.`);
    }
    const words = String(query).toLowerCase().split(/\s+/);
    const singulars = words.map((word) => word.replace(/(?<=..)s$/, ""));
    return this.products
      .filter((product) => product.price <= max_price)
      .filter((product) => product.category === (category ?? product.category))
      .filter((product) => singulars.every((word) => product.name.toLowerCase().includes(word)))
      .sort(SORTS[sort]);
  }

  /** @param {string} id */
  product(id) {
    const product = this.products.find((product) => product.id === id);
    if (!product) throw new Error(`No product has the id ${id}. Take one from search_products.`);
    return product;
  }

  /**
   * @param {string} id
   * @param {number} quantity
   */
  add(id, quantity) {
    const { cart, orders } = this.state;
    const added = this.#line(id, quantity);
    const held = cart.find((line) => line.product_id === id);
    if (held) held.quantity += quantity;
    else cart.push(added);
    this.state = { cart, orders };
    return added;
  }

  /**
   * @param {string} id
   * @param {number} quantity
   */
  setQuantity(id, quantity) {
    const state = this.state;
    state.cart[this.#placeInCart(id)].quantity = quantity;
    this.state = state;
  }

  /** @param {string} id */
  remove(id) {
    const state = this.state;
    state.cart.splice(this.#placeInCart(id), 1);
    this.state = state;
  }

  /** @param {string} recipient */
  checkout(recipient) {
    const { cart, orders } = this.state;
    if (!cart.length) throw new Error("The cart is empty. Add a product first.");
    const order = { order_id: `M-${1001 + orders.length}`, recipient, ...this.cart };
    this.state = { cart: [], orders: [...orders, order] };
    return order;
  }

  /**
   * @param {string} id
   * @param {number} quantity
   * @returns {Line}
   */
  #line(id, quantity) {
    const { name, price } = this.product(id);
    if (!Number.isInteger(quantity) || quantity < 1 || quantity > MAX_QUANTITY) {
      throw new Error(`A cart holds from 1 to ${MAX_QUANTITY} of each product.`);
    }
    return { product_id: id, name, price, quantity };
  }

  /** @param {string} id */
  #placeInCart(id) {
    const place = this.state.cart.findIndex((line) => line.product_id === id);
    if (place < 0) throw new Error(`${this.product(id).name} is not in the cart.`);
    return place;
  }
}
