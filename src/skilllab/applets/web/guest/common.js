/** What the view's frame and the logic's worker both need. Neither is trusted by the host. */

/**
 * Answers the host's questions with the function of each one's name.
 * @param {MessagePort} port
 * @param {Record<string, (details: any) => unknown>} answers
 */
export function serve(port, answers) {
  port.onmessage = async ({ data: { id, question, details } }) => {
    try {
      port.postMessage({ id, value: await answers[question]?.(details) });
    } catch (error) {
      port.postMessage({ id, error: isRefusal(error) ? error.message : located(error) });
    }
  };
}

/**
 * A plain Error is how an action says no. Anything else is a fault in the code.
 * @param {unknown} error
 * @returns {error is Error}
 */
export const isRefusal = (error) => error instanceof Error && error.name === "Error";

/**
 * An error with its place, as in "logic:12:5: TypeError: …".
 * @param {any} error
 */
export function located(error) {
  const place = /[( ]((?:js|logic|about:srcdoc):\d+:\d+)\)?$/m.exec(error?.stack ?? "")?.[1];
  return place ? `${place.replace("about:srcdoc", "html")}: ${error}` : String(error);
}

/**
 * The address from which a part of the source is imported, under its own name.
 * @param {string} part @param {string} source
 */
export const moduleAddress = (part, source) =>
  `data:text/javascript;charset=utf-8,${encodeURIComponent(`${source.toWellFormed()}\n//# sourceURL=${part}`)}`;

/**
 * @param {string} part @param {string} source
 * @returns {Promise<Record<string, any>>}
 */
export async function load(part, source) {
  try {
    return await import(moduleAddress(part, source));
  } catch (error) {
    const text = located(error);
    throw new Error(text === String(error) ? `${part}${syntaxPlace(error)}: ${error}` : text);
  }
}

/**
 * A syntax error has no stack. Only the event that reports it knows its place.
 * @param {unknown} error
 */
function syntaxPlace(error) {
  let place = "";
  /** @param {ErrorEvent} event */
  const note = (event) => {
    event.preventDefault();
    if (error instanceof SyntaxError) place = `:${event.lineno}:${event.colno}`;
  };
  addEventListener("error", note, { capture: true, once: true });
  reportError(error);
  return place;
}

/**
 * JSON as a value that cannot be changed.
 * @param {string} text
 */
export const frozen = (text) => JSON.parse(text, (_, value) => Object.freeze(value));
