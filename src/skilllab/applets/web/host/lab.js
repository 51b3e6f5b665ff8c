/** The host page's end of applets/bridge.py. */

/** @type {Map<number, PromiseWithResolvers<any>>} */
const asked = new Map();
let askedCount = 0;

/**
 * @param {"open" | "read" | "admit" | "write" | "restore" | "fault" | "refused"} request
 * @param {unknown[]} details
 * @returns {Promise<any>}
 */
export function lab(request, ...details) {
  const send = Reflect.get(window, "askLab");
  if (!send) return Promise.reject(new Error("An applet runs only in the lab. Use lab.open()."));
  const answer = Promise.withResolvers();
  asked.set(++askedCount, answer);
  send(JSON.stringify([askedCount, request, details]));
  return answer.promise;
}

/** @param {number} id @param {{value?: unknown, error?: string}} outcome */
function labAnswers(id, { value, error }) {
  if (error === undefined) asked.get(id)?.resolve(value);
  else asked.get(id)?.reject(new Error(error));
  asked.delete(id);
}
Object.assign(window, { labAnswers });
