/** Draws the shop, and turns what the person does into domain actions. */

import { byId, drawing, h, refill } from "../../shared/dom.js";

/** @typedef {import("./catalogue.js").Product} Product */
/** @typedef {import("./shop.js").Filters} Filters */

const dollars = (/** @type {number} */ amount) => `$${amount.toFixed(2)}`;
const picture = (/** @type {Product} */ { symbol, glaze }) =>
  h("div", { class: `art glaze-${glaze}` }, drawing(symbol));

export class View {
  #shop;
  #perform;
  #filters = /** @type {HTMLFormElement} */ (byId("filters"));
  #recipient = /** @type {HTMLInputElement} */ (byId("recipient"));
  /** @type {Map<string, HTMLElement>} */
  #cards = new Map();

  /**
   * @param {import("./shop.js").Shop} shop
   * @param {import("../../shared/actions.js").Perform} perform
   */
  constructor(shop, perform) {
    this.#shop = shop;
    /** @type {(...call: Parameters<typeof perform>) => Promise<void>} */
    this.#perform = async (...call) => refill(byId("problem"), await perform(...call));
    for (const product of shop.products) this.#cards.set(product.id, this.#card(product));

    const search = () => this.#perform("search_products", this.#chosen(), { refines: true });
    this.#filters.addEventListener("input", search);
    this.#filters.addEventListener("submit", (event) => {
      event.preventDefault();
      search();
    });
    byId("checkout").addEventListener("submit", (event) => {
      event.preventDefault();
      const recipient = this.#recipient.value.trim();
      this.#perform("checkout", recipient ? { recipient } : {});
    });
  }

  /**
   * @param {Filters} filters
   * @param {Product[]} products
   */
  showResults(filters, products) {
    // Fields that already mean this are left alone, or "12." would become "12" under the caret.
    const chosen = this.#chosen();
    for (const name of /** @type {const} */ (["query", "max_price", "category", "sort"])) {
      const value = filters[name] === "featured" && name === "sort" ? "" : filters[name];
      if (value !== chosen[name]) this.#filters[name].value = value ?? "";
    }
    refill(byId("count"), `${products.length} ${products.length === 1 ? "product" : "products"}`);
    refill(byId("products"), ...products.map(({ id }) => this.#cards.get(id)));
    document.querySelector(".about")?.remove();
    byId("nothing").hidden = products.length > 0;
    byId("shelves").scrollTop = 0;
  }

  /** @param {Product} product */
  showProduct({ id, description }) {
    const card = /** @type {HTMLElement} */ (this.#cards.get(id));
    if (!card.isConnected) this.showResults({}, this.#shop.products);
    document.querySelector(".about")?.remove();
    card.append(h("p", { class: "about" }, description));
    card.scrollIntoView({ block: "nearest" });
  }

  showCart() {
    const { items, total } = this.#shop.cart;
    const order = !items.length && this.#shop.state.orders.at(-1);
    refill(byId("lines"), ...items.map((line) => this.#line(line)));
    refill(byId("total"), dollars(total));
    refill(
      byId("receipt"),
      order && h("strong", {}, `Order ${order.order_id} placed`),
      order && dollars(order.total) + (order.recipient && `, for ${order.recipient}`),
    );
    byId("empty").hidden = items.length > 0;
    byId("pay").toggleAttribute("disabled", !items.length);
    if (order) this.#recipient.value = "";
  }

  /** The filters that the person has set, and no others. */
  #chosen() {
    const entries = [...new FormData(this.#filters)]
      .map(([name, value]) => [name, String(value).trim()])
      .filter(([, text]) => text)
      .map(([name, text]) => [name, name === "max_price" ? Math.max(0, Number(text)) : text]);
    return /** @type {Filters} */ (Object.fromEntries(entries));
  }

  /** @param {Product} product */
  #card(product) {
    const act = (/** @type {string} */ tool) => () =>
      this.#perform(tool, { product_id: product.id });
    return h(
      "li",
      {},
      picture(product),
      h("h3", {}, h("button", { class: "name", onclick: act("get_product") }, product.name)),
      h("span", { class: "price" }, dollars(product.price)),
      h("span", { class: "rating", title: "Rating out of 5" }, product.rating.toFixed(1)),
      h("button", { class: "add", onclick: act("add_to_cart") }, "Add to cart"),
    );
  }

  /** @param {import("./shop.js").Line} line */
  #line({ product_id, name, price, quantity }) {
    /** @type {(label: string, sign: string, to: number) => HTMLElement} */
    const stepper = (label, sign, to) => {
      const onclick = () => this.#perform("set_quantity", { product_id, quantity: to });
      const id = `${product_id}${sign}`;
      return h("button", { id, "aria-label": label, disabled: to < 1, onclick }, sign);
    };
    const remove = () => this.#perform("remove_from_cart", { product_id });
    return h(
      "li",
      {},
      picture(this.#shop.product(product_id)),
      h("h3", {}, name),
      h("span", { class: "price" }, dollars(price * quantity)),
      h(
        "div",
        { class: "stepper" },
        stepper("Fewer", "−", quantity - 1),
        h("span", {}, String(quantity)),
        stepper("More", "+", quantity + 1),
      ),
      h("button", { class: "remove", onclick: remove }, "Remove"),
    );
  }
}
