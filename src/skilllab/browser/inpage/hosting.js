// Tools that the lab offers on a page. Python answers them.

/** @typedef {{origins: string[], name: string, description: string, inputSchema: object}} Hosted */

/** @type {Map<string, {json: string, withdraw: AbortController, settled: Promise<unknown>}>} */
const hostedTools = new Map();
/** @type {Map<number, (answer: unknown) => void>} */
const hostedCalls = new Map();
let lastHostedCall = 0;

/**
 * Offers these tools in place of any earlier ones, and gives the names that the page took.
 * @param {Hosted[]} tools
 */
export async function hostTools(tools) {
  const context = /** @type {any} */ (document).modelContext;
  if (!context || window !== top) return [];
  const wanted = tools.filter((tool) => tool.origins.includes(origin));
  const kept = new Set(wanted.map((tool) => JSON.stringify(tool)));
  for (const [name, { json, withdraw }] of hostedTools) {
    if (kept.has(json)) continue;
    withdraw.abort();
    hostedTools.delete(name);
  }
  for (const tool of wanted) if (!hostedTools.has(tool.name)) registerHosted(context, tool);
  tellHosted();
  await Promise.all(Array.from(hostedTools.values(), (each) => each.settled));
  return tellHosted();
}

/** @param {any} context @param {Hosted} tool */
function registerHosted(context, tool) {
  const withdraw = new AbortController();
  const execute = (/** @type {object} */ input) =>
    new Promise((resolve) => {
      hostedCalls.set(++lastHostedCall, resolve);
      tellLab(JSON.stringify({ type: "hostedCall", id: lastHostedCall, tool: tool.name, input }));
    });
  const settled = context.registerTool({ ...tool, execute }, { signal: withdraw.signal }).catch(
    () => !withdraw.signal.aborted && hostedTools.delete(tool.name), // the site has that name
  );
  hostedTools.set(tool.name, { json: JSON.stringify(tool), withdraw, settled });
}

function tellHosted() {
  const names = [...hostedTools.keys()];
  tellLab(JSON.stringify({ type: "hosting", names }));
  return names;
}

/** @param {number} id @param {string} json */
export function answerCall(id, json) {
  hostedCalls.get(id)?.(JSON.parse(json));
  hostedCalls.delete(id);
}
