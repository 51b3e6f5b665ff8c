/** The `applet` object: all that an applet's view has of the world outside its frame. */

import { frozen, load, located, moduleAddress, serve } from "./common.js";

const { port1: host, port2: ours } = new MessageChannel();
/** @type {((state: any) => unknown)[]} */
const renderers = [];
/** @type {Map<number, PromiseWithResolvers<unknown>>} */
const calls = new Map();
/** @type {unknown} */
let shown;
let callCount = 0;

class Refusal extends Error {}

const applet = {
  /** If set, a recording has the view's calls in place of the clicks that led to them. */
  recordsCalls: false,

  get state() {
    return shown;
  },

  /**
   * Has a function draw the state, now and after every change.
   * @param {(state: any) => unknown} draw
   */
  render(draw) {
    renderers.push(draw);
    if (shown) draw(shown);
  },

  /**
   * Runs an action. With `refines`, a recording keeps it in place of the same call just before.
   * @param {string} action
   */
  call(action, input = {}, { refines = false } = {}) {
    const answer = Promise.withResolvers();
    calls.set(++callCount, answer);
    const recorded = applet.recordsCalls && { refines };
    host.postMessage({ call: callCount, action, input: JSON.stringify(input), recorded });
    return answer.promise;
  },
};
Object.assign(window, { applet });

/** @param {{state: string}} details */
function show({ state }) {
  shown = frozen(state);
  for (const draw of renderers) {
    try {
      draw(shown);
    } catch (error) {
      reportError(error);
    }
  }
}

serve(host, {
  show,

  /** @param {{css: string, js: string, logic: string, state: string}} details */
  async start({ css, js, logic, state }) {
    if (document.readyState === "loading") {
      await new Promise((parsed) => addEventListener("DOMContentLoaded", parsed));
    }
    const map = JSON.stringify({ imports: { logic: moduleAddress("logic", logic) } });
    document.head.append(
      Object.assign(document.createElement("style"), { textContent: css }),
      Object.assign(document.createElement("script"), { type: "importmap", textContent: map }),
    );
    show({ state });
    await load("js", js);
  },

  /** @param {{call: number, result: unknown, error?: string}} details */
  answer({ call, result, error }) {
    if (error === undefined) calls.get(call)?.resolve(result);
    else calls.get(call)?.reject(new Refusal(error));
    calls.delete(call);
  },
});

/** @param {string} fault */
const report = (fault) => host.postMessage({ fault });

/** @param {string} file @param {number} line @param {number} column */
function placeOf(file, line, column) {
  const part = file === "about:srcdoc" || file === "about" ? "html" : file;
  return /^(html|js|logic)$/.test(part) && line ? `${part}:${line}:${column}: ` : "";
}

addEventListener("error", ({ error, message, filename, lineno, colno, defaultPrevented }) => {
  if (defaultPrevented || !error) return;
  const text = located(error);
  report(text === String(error) ? placeOf(filename, lineno, colno) + message : text);
});
addEventListener("unhandledrejection", ({ reason }) => {
  if (reason instanceof Refusal) host.postMessage({ notice: reason.message });
  else report(located(reason));
});
addEventListener("securitypolicyviolation", (event) => {
  const place = placeOf(event.sourceFile, event.lineNumber, event.columnNumber);
  report(`${place}${event.blockedURI} was blocked. An applet has no network, eval or workers.`);
});

// A followed link or a sent form would only take the view away.
addEventListener("submit", (event) => {
  if (/** @type {HTMLFormElement} */ (event.target).method !== "dialog") event.preventDefault();
});
addEventListener("click", (event) => {
  const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
  const address = link?.getAttribute("href");
  if (typeof address !== "string" || event.defaultPrevented) return;
  event.preventDefault();
  if (address.startsWith("#")) location.hash = address;
});

// The sandbox ignores these without a word, which would leave an author guessing.
for (const name of ["alert", "confirm", "prompt", "open"]) {
  Reflect.set(window, name, () => {
    throw new TypeError(`An applet has no ${name}(). Use an element of its own page.`);
  });
}

parent.postMessage(null, "*", [ours]);
