/**
 * The skilllab opt-in: one set of domain actions behind both a site's UI and its WebMCP tools.
 * It depends on nothing, so any site may copy it.
 */

/**
 * @typedef {object} Action
 * @property {string} name
 * @property {string} description
 * @property {object} inputSchema
 * @property {{readOnlyHint?: boolean, consequentialHint?: boolean}} [annotations]
 * @property {(input: any) => unknown} execute Does the work and updates the UI. Throws to refuse.
 */

/**
 * @typedef {object} State
 * @property {() => unknown} getState
 * @property {(state: any) => unknown} setState
 * @property {() => Promise<string>} [fork] Has the server copy its data, and gives that copy's address.
 * @property {(address: string) => unknown} [enterFork] Makes this page work on such a copy.
 */

/**
 * Runs an action for the person. Resolves to the reason if it is refused. With `refines`, it takes
 * the place of a call to the same tool just before it, as a search does while it is being typed.
 * @typedef {(tool: string, input?: object, options?: {refines?: boolean}) =>
 *   Promise<string | undefined>} Perform
 */

/**
 * Offers the actions as tools, and the state to skilllab.
 * @param {Action[]} actions
 * @param {State} state
 * @returns {Perform} What the UI's handlers call, so that they are recorded as tool calls.
 */
export function optIn(actions, state) {
  Object.assign(window, { skilllab: state });
  for (const action of actions) /** @type {any} */ (document).modelContext?.registerTool(action);

  return async (tool, input = {}, { refines = false } = {}) => {
    /** @type {{result?: unknown, error?: string}} */
    const outcome = {};
    try {
      const action = actions.find(({ name }) => name === tool);
      if (!action) throw new Error(`There is no action named ${tool}.`);
      outcome.result = await action.execute(input);
    } catch (error) {
      outcome.error = error instanceof Error ? error.message : String(error);
    }
    const detail = { tool, input, refines, ...outcome };
    dispatchEvent(new CustomEvent("skilllab:action", { detail }));
    return outcome.error;
  };
}
