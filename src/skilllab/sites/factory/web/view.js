/** Draws the factory floor, and turns what the person does into domain actions. */

import { byId, drawing, h, refill } from "../../shared/dom.js";
import { DEVICES, ITEMS, ORES, RECIPES } from "./works.js";

/** @typedef {import("./works.js").Counts} Counts */

const BELT_LENGTH = 16;
const spaced = (/** @type {string} */ name) => name.replaceAll("_", " ");
const sentence = (/** @type {string} */ name) => name[0].toUpperCase() + spaced(name).slice(1);
/** @type {(count: number, make: () => Node) => Node[]} */
const copies = (count, make) => Array.from({ length: count }, make);
const heap = (/** @type {Counts} */ counts) =>
  Object.entries(counts).flatMap(([item, count]) => copies(count, () => drawing(item)));
const inWords = (/** @type {Counts} */ counts) =>
  Object.entries(counts)
    .map(([item, count]) => `${count} ${spaced(item)}`)
    .join(" and ");

/** Plays an element's animation of this class from its start. */
function play(/** @type {Element} */ element, /** @type {string} */ animation) {
  element.setAttribute("data-play", animation);
  for (const each of element.getAnimations({ subtree: true })) {
    each.currentTime = 0;
    each.play();
  }
}

export class View {
  #works;
  #perform;

  /**
   * @param {import("./works.js").Works} works
   * @param {import("../../shared/actions.js").Perform} perform
   */
  constructor(works, perform) {
    this.#works = works;
    this.#perform = perform;
    for (const ore of ORES) byId(`mine-${ore}`).onclick = () => perform(`mine_${ore}`);
    for (const [device, tool] of Object.entries(DEVICES)) {
      byId(`run-${device}`).onclick = () => perform(tool);
      const recipes = RECIPES.filter((recipe) => recipe.device === device).map(
        ({ tray, gives }) => {
          const words = `${inWords(tray)} gives ${inWords(gives)}`;
          const label = { role: "img", "aria-label": words, title: words };
          return h("p", label, ...heap(tray), h("i", {}), ...heap(gives));
        },
      );
      refill(byId(`recipes-${device}`), ...recipes);
    }
  }

  /**
   * Makes a change, and shows it or the reason why it was refused.
   * @template T
   * @param {string | null} station The deposit or device at work.
   * @param {() => T} change
   */
  show(station, change) {
    const before = this.#works.state.inventory;
    try {
      const result = change();
      this.draw();
      for (const [item, count] of Object.entries(this.#works.state.inventory)) {
        if (count <= before[item]) continue;
        play(byId(`bin-${item}`), "gain");
        if (station) this.#send(item, count - before[item]);
      }
      if (station) play(byId(station), "work");
      return result;
    } catch (error) {
      refill(byId("problem"), spaced(/** @type {Error} */ (error).message));
      if (station) play(byId(station), "jam");
      throw error;
    }
  }

  draw() {
    const { inventory, deposits, trays } = this.#works.state;
    refill(byId("problem"));
    for (const ore of ORES) {
      const left = deposits[ore];
      refill(byId(`seam-${ore}`), ...heap({ [ore]: Math.min(left, 4) }));
      refill(byId(`left-${ore}`), left ? `${left} left` : "Used up");
    }
    for (const device of Object.keys(DEVICES)) {
      const held = Object.entries(trays[device]).map(([item, n]) => this.#held(device, item, n));
      refill(byId(`tray-${device}`), ...held);
      byId(device).classList.toggle("ready", Boolean(this.#works.match(device)));
    }
    refill(byId("inventory"), ...ITEMS.map((item) => this.#bin(item, inventory[item])));
    document.body.classList.toggle("built", inventory.electric_motor > 0);
    refill(byId("order"), inventory.electric_motor ? "Motor built" : "Wanted: 1 electric motor");
  }

  /** Puts new products on the belt, which carries the latest few. */
  #send(/** @type {string} */ item, /** @type {number} */ count) {
    const belt = byId("belt");
    belt.prepend(...heap({ [item]: count }));
    while (belt.children.length > BELT_LENGTH) belt.lastElementChild?.remove();
  }

  /**
   * @param {string} device
   * @param {string} item
   * @param {number} count
   */
  #held(device, item, count) {
    const label = `Unload ${spaced(item)} from ${device}`;
    const onclick = () => this.#perform("unload", { device, item, qty: 1 });
    const attributes = { id: `${device}-${item}`, "aria-label": label, title: label, onclick };
    return h("li", {}, h("button", attributes, drawing(item)), h("b", {}, `×${count}`));
  }

  /**
   * @param {string} item
   * @param {number} count
   */
  #bin(item, count) {
    const loaders = Object.keys(DEVICES).map((device) => {
      const label = `Load ${spaced(item)} into ${device}`;
      const onclick = () => this.#perform("load", { device, item, qty: 1 });
      const named = { id: `${item}-${device}`, class: device, "aria-label": label, title: label };
      return h("button", { ...named, disabled: !count, onclick }, drawing(`${device}-sign`));
    });
    return h(
      "li",
      { id: `bin-${item}`, class: count ? "" : "bare" },
      drawing(item),
      h("h3", {}, sentence(item)),
      h("b", {}, String(count)),
      h("div", {}, ...loaders),
    );
  }
}
