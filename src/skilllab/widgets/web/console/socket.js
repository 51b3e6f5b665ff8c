import { commLink } from "../shared/link.js";

/**
 * A link over a WebSocket, which stands in for a widget's model. It is given once it has topics.
 * @param {string} route
 * @param {() => void} lost Called when the server has gone.
 * @returns {Promise<import("../shared/link.js").Link>}
 */
export function socketLink(route, lost) {
  const socket = new WebSocket(`ws://${location.host}/${route}${location.search}`);
  const closed = new AbortController();
  /** @type {Record<string, any>} */
  const topics = {};
  /** @type {Record<string, Set<(...args: any[]) => void>>} */
  const listeners = {};
  /** @type {(event: string, ...args: any[]) => void} */
  const emit = (event, ...args) => {
    for (const listener of listeners[event] ?? []) listener(...args);
  };
  /** @type {import("../shared/link.js").Model} */
  const model = {
    get: (topic) => topics[topic],
    on(event, listener) {
      listeners[event] = (listeners[event] ?? new Set()).add(listener);
    },
    off: (event, listener) => listeners[event]?.delete(listener),
    send: (content) => socket.send(JSON.stringify(content)),
  };
  socket.addEventListener("close", () => {
    closed.abort();
    lost();
  });
  socket.addEventListener("message", ({ data }) => {
    const message = JSON.parse(data);
    if (!message.topics) return emit("msg:custom", message);
    Object.assign(topics, message.topics);
    for (const topic of Object.keys(message.topics)) emit(`change:${topic}`);
  });
  return new Promise((resolve, reject) => {
    /** @param {MessageEvent} first */
    const linked = (first) => {
      const { fault } = JSON.parse(first.data);
      if (fault) reject(new Error(fault));
      else resolve(commLink(model, closed.signal, lost));
    };
    socket.addEventListener("message", linked, { once: true });
  });
}
