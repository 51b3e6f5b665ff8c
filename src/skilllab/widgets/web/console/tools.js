import { counted, fill, h } from "../shared/dom.js";

/**
 * @typedef {object} Listed
 * @property {string} name
 * @property {string} description
 * @property {object} inputSchema
 * @property {{readOnlyHint: boolean}} annotations
 */

/** Well under the size at which the server drops a link. */
const MAX_CHARACTERS = 4_000_000;
/** @type {(code: string, message: string) => object} */
const fault = (code, message) => ({ isError: true, error: { code, message } });
const GONE = fault("stopped", "The console has stopped.");
const TOO_LONG = fault("limit", `Keep the arguments under ${MAX_CHARACTERS} characters of JSON.`);

/**
 * Keeps the lab's tools registered with the browser, and gives a badge that counts them.
 * @param {import("../shared/link.js").Link} link
 */
export function toolBadge(link) {
  const context = /** @type {any} */ (document).modelContext;
  const badge = h("span", { class: "sl-badge sl-count", role: "status" });
  const gone = new Promise((resolve) => link.signal.addEventListener("abort", () => resolve(GONE)));
  /** @type {Map<string, AbortController>} By the whole definition, so that a change is seen. */
  const registered = new Map();

  /** @param {Listed} tool */
  async function register(tool) {
    const removal = new AbortController();
    /** @param {object} input @param {{signal?: AbortSignal}} options */
    const execute = async (input = {}, { signal } = {}) => {
      if (JSON.stringify(input).length > MAX_CHARACTERS) return TOO_LONG;
      const id = crypto.randomUUID();
      signal?.addEventListener("abort", () => link.tell("abort", { id }));
      return Promise.race([link.ask("call", { name: tool.name, arguments: input, id }), gone]);
    };
    // Results quote pages and goals.
    const annotations = { ...tool.annotations, untrustedContentHint: true };
    await context.registerTool({ ...tool, annotations, execute }, { signal: removal.signal });
    registered.set(JSON.stringify(tool), removal);
  }

  /** @param {Listed[]} tools */
  async function offer(tools) {
    const wanted = new Set(tools.map((tool) => JSON.stringify(tool)));
    for (const [definition, removal] of registered) {
      if (wanted.has(definition)) continue;
      removal.abort();
      registered.delete(definition);
    }
    const added = tools.filter((tool) => context && !registered.has(JSON.stringify(tool)));
    await Promise.allSettled(added.map(register));
    const isOff = tools.length > 0 && registered.size === 0;
    badge.dataset.badge = registered.size ? "ok" : "";
    badge.title = isOff ? "Agents can still use them through `skilllab mcp`." : "";
    fill(badge, counted(registered.size || tools.length, "tool"), isOff && " · no WebMCP here");
  }

  let offering = Promise.resolve();
  /** @param {Listed[]} tools */
  const offerNext = (tools) => {
    offering = offering.then(() => offer(tools));
  };
  link.watch("tools", offerNext);
  link.signal.addEventListener("abort", () => offerNext([]));
  return badge;
}

/**
 * What an agent can do here, for a person to read.
 * @param {import("../shared/link.js").Link} link
 */
export function toolsView(link) {
  const list = h("dl", { class: "sl-tools" });
  link.watch("tools", (/** @type {Listed[]} */ tools) => {
    const entries = tools.flatMap(({ name, description, annotations }) => [
      h(
        "dt",
        {},
        h("code", { class: "sl-name" }, name),
        annotations.readOnlyHint &&
          h("span", { class: "sl-badge", "data-badge": "read-only" }, "read-only"),
      ),
      h("dd", {}, description),
    ]);
    fill(list, entries);
  });
  return list;
}
