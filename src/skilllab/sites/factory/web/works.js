/** The factory's rules, and the state that a seed starts it in. */

import { randomNumbers } from "../../shared/seed.js";

/** @typedef {Record<string, number>} Counts */
/**
 * @typedef {object} State
 * @property {number} seed
 * @property {Counts} inventory
 * @property {Counts} deposits
 * @property {Record<string, Counts>} trays
 */
/** @typedef {{device: string, tray: Counts, gives: Counts}} Recipe */

export const ORES = ["iron_ore", "copper_ore"];
export const ITEMS = [
  ...ORES,
  "worn_gear",
  "iron_plate",
  "copper_plate",
  "iron_gear",
  "copper_coil",
  "electric_motor",
];
/** Each device, with the tool that runs it. */
export const DEVICES = { smelter: "smelt", forge: "forge", assembler: "assemble" };
/** @type {Recipe[]} */
export const RECIPES = [
  { device: "smelter", tray: { iron_ore: 1 }, gives: { iron_plate: 1 } },
  { device: "smelter", tray: { copper_ore: 1 }, gives: { copper_plate: 1 } },
  { device: "forge", tray: { iron_plate: 2 }, gives: { iron_gear: 1 } },
  { device: "forge", tray: { worn_gear: 1 }, gives: { iron_plate: 1 } },
  { device: "assembler", tray: { copper_plate: 1 }, gives: { copper_coil: 2 } },
  { device: "assembler", tray: { iron_gear: 1, copper_coil: 2 }, gives: { electric_motor: 1 } },
];

/** For each count, the values from which a seed draws. */
const ODDS = {
  deposits: { iron_ore: [0, 0, 1, 1, 2, 2, 3, 4], copper_ore: [0, 1, 1, 2, 2, 2, 3, 3] },
  inventory: {
    iron_ore: [0, 0, 0, 1],
    copper_ore: [0, 0, 0, 1],
    worn_gear: [0, 0, 1, 1, 2],
    iron_plate: [0, 0, 0, 1],
    copper_plate: [0, 0, 0, 0, 1],
    iron_gear: [0, 0, 0, 0, 0, 0, 0, 1],
    copper_coil: [0, 0, 0, 0, 0, 1, 2],
    electric_motor: [0],
  },
};
const LEFTOVER_CHANCE = 0.3;
/** Chosen so that the first seeds are solvable, and between them need every recipe. */
const OFFSET = 175_000;

/** @returns {State} */
function startingState(/** @type {number} */ seed) {
  const random = randomNumbers(seed + OFFSET);
  /** @type {<T>(options: T[]) => T} */
  const pick = (options) => options[Math.floor(random() * options.length)];
  const drawn = (/** @type {Record<string, number[]>} */ odds) =>
    Object.fromEntries(Object.entries(odds).map(([item, values]) => [item, pick(values)]));
  const trays = Object.fromEntries(Object.keys(DEVICES).map((device) => [device, {}]));
  const state = { seed, inventory: drawn(ODDS.inventory), deposits: drawn(ODDS.deposits), trays };
  if (random() < LEFTOVER_CHANCE) {
    trays[pick(Object.keys(DEVICES))] = { [pick(ITEMS.slice(0, 5))]: 1 };
  }
  return state;
}

const listed = (/** @type {Counts} */ counts) =>
  Object.entries(counts)
    .map(([item, count]) => `${count} ${item}`)
    .join(" and ") || "nothing";

/** Every change checks first, so that one which throws has changed nothing. */
export class Works {
  #key;
  #start;

  /** @param {number} seed */
  constructor(seed) {
    this.#key = `factory-${seed}`;
    this.#start = JSON.stringify(startingState(seed));
  }

  /** @type {State} */
  get state() {
    return JSON.parse(localStorage.getItem(this.#key) ?? this.#start);
  }

  set state(state) {
    localStorage.setItem(this.#key, JSON.stringify(state));
  }

  /** @param {string} ore */
  mine(ore) {
    const state = this.state;
    if (!state.deposits[ore]) throw new Error(`The ${ore} deposit is used up.`);
    state.deposits[ore] -= 1;
    state.inventory[ore] += 1;
    this.state = state;
    return { mined: ore, have: state.inventory[ore], deposit_left: state.deposits[ore] };
  }

  /**
   * Moves items into a tray (`way` is 1) or back out of it (-1).
   * @param {{device: string, item: string, qty?: number}} order
   * @param {1 | -1} way
   */
  move({ device, item, qty = 1 }, way) {
    const state = this.state;
    if (!Object.hasOwn(DEVICES, device)) {
      throw new Error(`There is no device ${device}. Use ${Object.keys(DEVICES).join(", ")}.`);
    }
    if (!ITEMS.includes(item))
      throw new Error(`There is no item ${item}. Use ${ITEMS.join(", ")}.`);
    if (!Number.isInteger(qty) || qty < 1) throw new Error("qty must be a whole number from 1.");
    const tray = state.trays[device];
    const held = (way > 0 ? state.inventory : tray)[item] ?? 0;
    if (held < qty) {
      const source = way > 0 ? "The inventory" : `The ${device}'s tray`;
      throw new Error(`${source} holds ${held} ${item}, not ${qty}.`);
    }
    state.inventory[item] -= way * qty;
    tray[item] = (tray[item] ?? 0) + way * qty;
    if (!tray[item]) delete tray[item];
    this.state = state;
    return { device, tray };
  }

  /** The recipe that a device's tray matches exactly, if any. */
  match(/** @type {string} */ device) {
    const held = Object.entries(this.state.trays[device]);
    return RECIPES.find(
      (recipe) =>
        recipe.device === device &&
        held.length === Object.keys(recipe.tray).length &&
        held.every(([item, count]) => recipe.tray[item] === count),
    );
  }

  /** @param {string} device */
  run(device) {
    const state = this.state;
    const recipe = this.match(device);
    if (!recipe) {
      const held = listed(state.trays[device]);
      throw new Error(`The ${device}'s tray holds ${held}, which matches no recipe exactly.`);
    }
    state.trays[device] = {};
    for (const [item, count] of Object.entries(recipe.gives)) state.inventory[item] += count;
    this.state = state;
    return { made: recipe.gives };
  }
}
