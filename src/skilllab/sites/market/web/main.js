import { optIn } from "../../shared/actions.js";
import { SEED } from "../../shared/seed.js";
import { Shop } from "./shop.js";
import { shopActions } from "./tools.js";
import { View } from "./view.js";

const shop = new Shop(SEED);
/** @type {View} */
const view = new View(shop, (...call) => perform(...call));
const perform = optIn(shopActions(shop, view), {
  getState: () => shop.state,
  setState(state) {
    shop.state = state;
    view.showCart();
  },
});

view.showResults({}, shop.products);
view.showCart();
addEventListener("storage", () => view.showCart());
