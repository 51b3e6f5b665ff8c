// Requests and messages as work to wait for, and the failures that a page may keep to itself.

import { begin, current, end, native, PATIENCE_MS, patience, wrap } from "./activity.js";

/** Whether the page has a socket or a worker, from which news can come at any time. */
export let hasChannel = false;
/** What has gone wrong after actions without the page having to show it, and when. @type {Map<string, string>} */
export const failures = new Map();
/** The addresses of the sockets that actions have sent messages down. @type {Set<string>} */
export const socketsUsed = new Set();

/**
 * Notes a request, and returns what notes its end with a status: 0 if the network failed.
 * @param {unknown} key @param {unknown} address @param {string} [method]
 */
function beginRequest(key, address, method = "GET") {
  const url = URL.parse(String(address), document.baseURI);
  const name = `${method.toUpperCase()} ${url?.pathname}`;
  const cause = begin(key, name, patience().request, 1);
  return (/** @type {number | null} */ status) => {
    const isWrite = !name.startsWith("GET");
    const isLost = status === 0 && isWrite && url?.origin === location.origin;
    const failure = `the request ${name} failed`;
    if (cause.acted && status !== null) {
      if (isLost || status >= (isWrite ? 400 : 500)) failures.set(failure, `${native.now()}`);
      else failures.delete(failure); // a second try has worked
    }
    end(key, cause);
  };
}

wrap(window, "fetch", (call, [resource, options, ...rest]) => {
  const sent = call(resource, options, ...rest);
  const ended = beginRequest(sent, resource?.url ?? resource, options?.method ?? resource?.method);
  return sent.then(
    (/** @type {Response} */ response) => {
      ended(response.type.startsWith("opaque") ? null : response.status);
      return response;
    },
    (/** @type {any} */ error) => {
      ended(error instanceof TypeError ? 0 : null); // or else the page itself gave it up
      throw error;
    },
  );
});
for (const reader of ["json", "text", "blob", "arrayBuffer"]) {
  wrap(Response.prototype, reader, (call, _, response) => {
    const reading = call();
    const cause = begin(reading, `body ${response.url}`, patience().request, 1);
    return reading.finally(() => end(reading, cause));
  });
}

/** @type {WeakMap<XMLHttpRequest, any[]>} */
const openedWith = new WeakMap();
wrap(XMLHttpRequest.prototype, "open", (call, args, request) => {
  openedWith.set(request, args);
  return call(...args);
});
wrap(XMLHttpRequest.prototype, "send", (call, args, request) => {
  const [method, address] = openedWith.get(request) ?? [];
  const ended = beginRequest(request, address, method);
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  /** @param {Event} event */
  const onProgress = ({ type }) => {
    if (type === "readystatechange" && !(request.readyState === 4 && request.status)) return;
    listening.abort();
    ended(type === "abort" ? null : request.status);
  };
  for (const type of ["readystatechange", "error", "timeout", "abort"]) {
    request.addEventListener(type, onProgress, options);
  }
  try {
    return call(...args);
  } catch (error) {
    listening.abort(); // a blocking request that fails has no event
    ended(0);
    throw error;
  }
});
// A message sent because of an action is waited on until any reply comes.
for (const [owner, method] of /** @type {const} */ ([
  [WebSocket.prototype, "send"],
  [Worker.prototype, "postMessage"],
])) {
  wrap(owner, method, (call, args, peer) => {
    const cause = begin(peer, "message", current.acted ? PATIENCE_MS.loaded.timer : 0, 1);
    if (current.acted && peer.url) socketsUsed.add(peer.url.split("?")[0]);
    peer.addEventListener("message", () => end(peer, cause), { once: true, capture: true });
    return call(...args);
  });
}
for (const name of /** @type {const} */ (["WebSocket", "EventSource", "Worker"])) {
  /** @type {any} */ (window)[name] = new Proxy(window[name], {
    construct(target, args, newTarget) {
      hasChannel = true;
      return Reflect.construct(target, args, newTarget);
    },
  });
}

// The browser's own refusal to submit a form is not in the document. A page that merely asks is not refused.
let isAsking = false;
for (const { prototype } of [
  HTMLFormElement,
  HTMLInputElement,
  HTMLSelectElement,
  HTMLTextAreaElement,
]) {
  wrap(prototype, "checkValidity", (call) => {
    isAsking = true;
    const isValid = call();
    isAsking = false;
    return isValid;
  });
}
/** @param {Event} event */
function noteRefusal(event) {
  const { validationMessage } = /** @type {HTMLInputElement} */ (event.target);
  if (!isAsking) failures.set(`the form was refused: ${validationMessage}`, `${native.now()}`);
}
addEventListener("invalid", noteRefusal, true);
