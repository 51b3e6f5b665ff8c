// Tools that the lab offers on a page.

let hostedProtocols = new AbortController();

/**
 * Offers these protocols in place of any earlier ones, and gives the names that the page took.
 * @param {string} origin The only one whose documents get them.
 * @param {{name: string, description: string, inputSchema: object, text: string}[]} protocols
 */
export async function hostProtocols(origin, protocols) {
  hostedProtocols.abort();
  hostedProtocols = new AbortController();
  const context = /** @type {any} */ (document).modelContext;
  if (!context || window !== top || location.origin !== origin) return [];
  const { signal } = hostedProtocols;
  const registered = protocols.map(async ({ text, ...tool }) => {
    const annotations = { readOnlyHint: true };
    await context.registerTool({ ...tool, annotations, execute: () => text }, { signal });
    return tool.name;
  });
  const outcomes = await Promise.allSettled(registered);
  return outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? [outcome.value] : []));
}
