// Holds what actions send down sockets, until browser/messages.py lets it go.

import { acted, current, wrap } from "./activity.js";

/** @typedef {{url: string, text: string, isActs: boolean, send: () => void}} Held */

/** In the order of sending. Null unless the lab is watching. @type {Held[] | null} */
let outbox = null;
let tellOfMessage = () => {};

wrap(WebSocket.prototype, "send", (call, [data], socket) => {
  if (!outbox || socket.readyState !== WebSocket.OPEN || !(current.acted || outbox.length)) {
    return call(data);
  }
  const isBuffer = data instanceof ArrayBuffer || ArrayBuffer.isView(data);
  const isBinary = isBuffer || data instanceof Blob;
  const kept = isBuffer ? structuredClone(data) : data; // the page may use its buffer again
  const text = isBinary ? "binary data, which cannot be shown" : String(data);
  outbox.push({ url: socket.url, text, isActs: current.acted, send: () => call(kept) });
  tellOfMessage();
});

const messages = {
  start() {
    outbox = [];
  },
  /** Gives the next message that waits, or null once the lab has stopped watching. */
  async next() {
    while (outbox && !outbox[0]?.isActs) {
      if (outbox.length) outbox.shift()?.send();
      else await new Promise((resolve) => (tellOfMessage = () => resolve(0)));
    }
    return outbox && [outbox[0].url, outbox[0].text];
  },
  /** Sends or drops the message that was given last. @param {boolean} goes */
  decide(goes) {
    const held = outbox?.shift();
    acted(); // so that the reply is waited for
    if (goes) held?.send();
  },
  /** What still waits is dropped. */
  stop() {
    outbox = null;
    tellOfMessage();
  },
};
Object.defineProperty(window, Symbol.for("skilllab.messages"), { value: messages });
