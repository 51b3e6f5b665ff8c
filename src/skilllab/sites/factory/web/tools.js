/** The factory's domain actions. They do not tell the recipes: a protocol or a skill does. */

import { DEVICES, ITEMS, ORES } from "./works.js";

const NO_ARGUMENTS = { type: "object", properties: {}, additionalProperties: false };
const TRANSFER = {
  type: "object",
  properties: {
    device: { type: "string", enum: Object.keys(DEVICES) },
    item: { type: "string", enum: ITEMS },
    qty: { type: "integer", minimum: 1, description: "How many. The default is 1." },
  },
  required: ["device", "item"],
  additionalProperties: false,
};

/**
 * @param {import("./works.js").Works} works
 * @param {import("./view.js").View} view
 * @returns {import("../../shared/actions.js").Action[]}
 */
export function factoryActions(works, view) {
  return [
    {
      name: "get_state",
      description: "Give the inventory, the ore left in the deposits, and each device's tray.",
      annotations: { readOnlyHint: true },
      inputSchema: NO_ARGUMENTS,
      execute: () => works.state,
    },
    ...ORES.map((ore) => ({
      name: `mine_${ore}`,
      description: `Mine 1 ${ore} into the inventory. The deposit is finite.`,
      inputSchema: NO_ARGUMENTS,
      execute: () => view.show(ore, () => works.mine(ore)),
    })),
    {
      name: "load",
      description: "Move items from the inventory into a device's tray.",
      inputSchema: TRANSFER,
      execute: (order) => view.show(null, () => works.move(order, 1)),
    },
    {
      name: "unload",
      description: "Move items from a device's tray back into the inventory.",
      inputSchema: TRANSFER,
      execute: (order) => view.show(null, () => works.move(order, -1)),
    },
    ...Object.entries(DEVICES).map(([device, name]) => ({
      name,
      description:
        `Run the ${device}. Its tray must match a recipe exactly, or nothing changes. ` +
        "The product goes into the inventory.",
      inputSchema: NO_ARGUMENTS,
      execute: () => view.show(device, () => works.run(device)),
    })),
  ];
}
