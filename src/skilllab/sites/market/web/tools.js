/** The shop's domain actions. Agents call them as tools, and the UI calls the same ones. */

import { CATEGORIES } from "./catalogue.js";
import { MAX_QUANTITY, SORTS } from "./shop.js";

const PRODUCT_ID = { type: "string", description: "A product's id, from search_products." };
const QUANTITY = { type: "integer", minimum: 1, maximum: MAX_QUANTITY };
const READS = { readOnlyHint: true };

/**
 * @param {Record<string, object>} properties
 * @param {string[]} required
 */
function takes(properties, ...required) {
  return { type: "object", properties, required, additionalProperties: false };
}

/** @param {import("./catalogue.js").Product} product */
function summary({ id, name, category, price, rating }) {
  return { id, name, category, price, rating };
}

/**
 * @param {import("./shop.js").Shop} shop
 * @param {import("./view.js").View} view
 * @returns {import("../../shared/actions.js").Action[]}
 */
export function shopActions(shop, view) {
  const shownCart = () => {
    view.showCart();
    return shop.cart;
  };
  return [
    {
      name: "search_products",
      description:
        "Find products and show them. Gives each one's id, name, category, price in dollars and " +
        "rating out of 5. With no arguments it lists the whole shop.",
      annotations: READS,
      inputSchema: takes({
        query: { type: "string", description: "Words in the product's name, such as mug or lamp." },
        max_price: { type: "number", minimum: 0, description: "The most to pay, in dollars." },
        category: { type: "string", enum: CATEGORIES, description: "Only this category." },
        sort: {
          type: "string",
          enum: Object.keys(SORTS),
          description: "The order of the results. The default, featured, is not by price.",
        },
      }),
      execute(filters) {
        const products = shop.search(filters);
        view.showResults(filters, products);
        return { count: products.length, products: products.map(summary) };
      },
    },
    {
      name: "get_product",
      description: "Show one product, with its description.",
      annotations: READS,
      inputSchema: takes({ product_id: PRODUCT_ID }, "product_id"),
      execute({ product_id }) {
        const product = shop.product(product_id);
        view.showProduct(product);
        return { ...summary(product), description: product.description };
      },
    },
    {
      name: "add_to_cart",
      description: "Put a product in the cart, on top of any already there. Gives what was added.",
      inputSchema: takes(
        { product_id: PRODUCT_ID, quantity: { ...QUANTITY, default: 1, description: "How many." } },
        "product_id",
      ),
      execute({ product_id, quantity = 1 }) {
        const added = shop.add(product_id, quantity);
        return { ...added, cart_total: shownCart().total };
      },
    },
    {
      name: "get_cart",
      description: "List what is in the cart, with the total in dollars.",
      annotations: READS,
      inputSchema: takes({}),
      execute: shownCart,
    },
    {
      name: "set_quantity",
      description: "Change how many of a product the cart holds. Gives the cart.",
      inputSchema: takes(
        { product_id: PRODUCT_ID, quantity: { ...QUANTITY, description: "How many in all." } },
        "product_id",
        "quantity",
      ),
      execute({ product_id, quantity }) {
        shop.setQuantity(product_id, quantity);
        return shownCart();
      },
    },
    {
      name: "remove_from_cart",
      description: "Take all of a product out of the cart. Gives the cart.",
      inputSchema: takes({ product_id: PRODUCT_ID }, "product_id"),
      execute({ product_id }) {
        shop.remove(product_id);
        return shownCart();
      },
    },
    {
      name: "checkout",
      description: "Order everything in the cart, which leaves it empty. Gives the order.",
      annotations: { consequentialHint: true },
      inputSchema: takes({ recipient: { type: "string", description: "Who it is for." } }),
      execute({ recipient = "" }) {
        const order = shop.checkout(String(recipient));
        view.showCart();
        return order;
      },
    },
  ];
}
