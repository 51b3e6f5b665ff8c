/** The products. Names and ids are fixed; the seed sets prices, ratings and the featured order. */

import { randomNumbers } from "../../shared/seed.js";

/**
 * @typedef {object} Product
 * @property {string} id
 * @property {string} name
 * @property {string} category
 * @property {number} price
 * @property {number} rating
 * @property {string} description
 * @property {string} symbol Its drawing.
 * @property {number} glaze Its colours.
 */

const KINDS = [
  {
    kind: "Mug",
    category: "kitchen",
    prices: [8, 32],
    names: "Harbour Fern Ember Pebble Saffron Dune",
    description: "Stoneware, 350 ml. Safe in the dishwasher.",
  },
  {
    kind: "Kettle",
    category: "kitchen",
    prices: [24, 78],
    names: "Tern Hearth Copse Brook Amber Skye",
    description: "Enamelled steel, 1.2 litres. Suits any hob.",
  },
  {
    kind: "Bowl",
    category: "kitchen",
    prices: [9, 38],
    names: "Orchard Tide Clay Meadow Quince Cove",
    description: "Glazed inside and out, 18 cm across.",
  },
  {
    kind: "Lamp",
    category: "living",
    prices: [19, 62],
    names: "Halo Dusk Beacon Willow Solstice Nook",
    description: "A warm, dimmable light with a cloth cord.",
  },
  {
    kind: "Vase",
    category: "living",
    prices: [13, 54],
    names: "Heron Poppy Delta Iris Sienna Reed",
    description: "Watertight ceramic for a dozen stems.",
  },
  {
    kind: "Candle",
    category: "living",
    prices: [6, 28],
    names: "Cedar Fig Juniper Honey Moss Clove",
    description: "Soy wax and a cotton wick. Burns for 40 hours.",
  },
  {
    kind: "Clock",
    category: "desk",
    prices: [16, 58],
    names: "Lark Meridian Noon Atlas Finch Vesper",
    description: "A silent movement behind a clear face.",
  },
  {
    kind: "Notebook",
    category: "desk",
    prices: [5, 24],
    names: "Folio Margin Sonnet Ledger Quill Almanac",
    description: "160 dotted pages, sewn to lie flat.",
  },
  {
    kind: "Planter",
    category: "outdoors",
    prices: [11, 44],
    names: "Grove Terrace Sprout Mesa Ivy Patio",
    description: "Frost-proof, with a drainage hole and saucer.",
  },
  {
    kind: "Backpack",
    category: "outdoors",
    prices: [32, 96],
    names: "Ridge Rambler Fjord Summit Heath Trail",
    description: "Waxed canvas, 18 litres, with padded straps.",
  },
];

/** Where a kind's prices lie between its low and its high: four modest ones, then two dear. */
const PRICE_STEPS = [0, 0.12, 0.24, 0.36, 0.62, 0.9];
const RATINGS = [3.7, 3.8, 3.9, 4, 4.1, 4.2, 4.3, 4.4, 4.5, 4.6, 4.7, 4.8, 4.9];

export const CATEGORIES = [...new Set(KINDS.map(({ category }) => category))];

/**
 * The same seed gives the same products, in the featured order. No two have the same price.
 * @param {number} seed
 * @returns {Product[]}
 */
export function catalogue(seed) {
  const random = randomNumbers(seed);
  const pricesInCents = new Set();

  /** @type {<T>(items: T[]) => T[]} */
  const shuffled = (items) =>
    items
      .map((item) => ({ item, place: random() }))
      .sort((a, b) => a.place - b.place)
      .map(({ item }) => item);

  /**
   * Deals values to a kind's products from the cheapest up. The cheapest gets the middle one of the
   * first three, so picking it never looks like picking the first, the last or the best rated.
   * @param {number[]} values
   */
  const dealt = (values) => {
    const deck = shuffled(values);
    const [low, middle, high] = deck.splice(0, 3).sort((a, b) => a - b);
    return [middle, ...shuffled([low, high]), ...deck];
  };

  /** A price of its own, and never whole dollars, so "under $20" and "at most $20" agree. */
  const priceNear = (/** @type {number} */ dollars) => {
    let cents = Math.round(dollars * 20) * 5;
    while (cents % 100 === 0 || pricesInCents.has(cents)) cents += 5;
    pricesInCents.add(cents);
    return cents / 100;
  };

  const placed = KINDS.flatMap(({ kind, category, prices, names, description }, row) => {
    const [low, high] = prices;
    const ratings = dealt(RATINGS);
    const places = dealt(PRICE_STEPS.map(random));
    return shuffled([...names.split(" ").entries()]).map(([column, name], rank) => ({
      place: places[rank],
      product: {
        id: `P${101 + column * KINDS.length + row}`,
        name: `${name} ${kind}`,
        category,
        price: priceNear(low + (high - low) * (PRICE_STEPS[rank] + random() * 0.09)),
        rating: ratings[rank],
        description,
        symbol: `${kind.toLowerCase()}-${column % 2}`,
        glaze: (column + row) % PRICE_STEPS.length,
      },
    }));
  });
  return placed.sort((a, b) => a.place - b.place).map(({ product }) => product);
}
