/** Runs an applet's actions in a worker. It is handed a state and hands one back, and no more. */

import { randomNumbers } from "../../../sites/shared/seed.js";
import { frozen, load, located, serve } from "./common.js";

/** @type {Record<string, any>} */
let exported = {};

/**
 * Refuses what JSON would silently turn into something else.
 * @param {string} what @param {unknown} data
 */
function strictJson(what, data) {
  return JSON.stringify(data ?? null, (key, value) => {
    const isLost = typeof value === "number" && !Number.isFinite(value);
    if (isLost || value instanceof Map || value instanceof Set || value instanceof Promise) {
      throw new TypeError(`${what} holds ${value}${key && ` at ${key}`}, which is not JSON.`);
    }
    return value;
  });
}

const answers = {
  /** @param {{source: string, names: string[]}} details */
  async start({ source, names }) {
    exported = await load("logic", source);
    const missing = names.find((name) => typeof exported[name] !== "function");
    if (missing) throw new Error(`logic: it must export a function ${missing}(state, input).`);
  },

  /** @param {{seed: number, state: string}} details */
  async seed({ seed, state }) {
    if (!exported.seed) return state;
    return strictJson("The seeded state", await exported.seed(randomNumbers(seed)));
  },

  /** @param {{name: string, input: object, state: string, readOnly: boolean}} details */
  async run({ name, input, state, readOnly }) {
    const given = readOnly ? frozen(state) : JSON.parse(state);
    try {
      const result = strictJson(`The result of ${name}`, await exported[name](given, input));
      return { result, state: readOnly ? "" : strictJson(`After ${name}, the state`, given) };
    } catch (error) {
      if (!(readOnly && /read.only|not extensible|delete property/.test(`${error}`))) throw error;
      throw new Error(`${located(error)}. ${name} is a read, so it cannot change the state.`);
    }
  },
};

Reflect.deleteProperty(self, "Worker");
addEventListener("message", ({ ports: [port] }) => port && serve(port, answers), { once: true });
