/** The two places where an applet's code runs. Each has an origin of its own and one port. */

import { byId, h } from "../../../sites/shared/dom.js";

/** @param {string} id */
const runtime = (id) =>
  `data:text/javascript,${encodeURIComponent(`(() => {"use strict";${byId(id).textContent}})()`)}`;

export class Guest {
  /** Why it was stopped, if it was. */
  stopped = "";
  /** @type {Map<string, PromiseWithResolvers<any>>} */
  #waiting = new Map();
  #name;
  #seconds;
  #port;
  #remove;

  /**
   * @param {string} name
   * @param {number} seconds How long it may take over an answer.
   * @param {Promise<MessagePort>} port
   * @param {() => void} remove
   * @param {(message: any) => void} [hear] Takes what it says unasked.
   */
  constructor(name, seconds, port, remove, hear) {
    this.#name = name;
    this.#seconds = seconds;
    this.#remove = remove;
    this.#port = port.then((opened) => {
      opened.onmessage = ({ data }) => {
        if (this.stopped) return opened.close();
        const answer = this.#waiting.get(data?.id);
        if (!answer) hear?.(data);
        else if (data.error === undefined) answer.resolve(data.value);
        else answer.reject(new Error(String(data.error)));
      };
      return opened;
    });
  }

  /**
   * Its answer. One that does not come in time stops it.
   * @param {string} question
   * @param {object} [details]
   * @param {string} [subject] What is blamed for a late answer.
   */
  async ask(question, details, subject = "a script") {
    if (this.stopped) throw new Error(this.stopped);
    const [id, answer] = [crypto.randomUUID(), Promise.withResolvers()];
    this.#waiting.set(id, answer);
    this.#port.then((port) => port.postMessage({ id, question, details }));
    try {
      return await this.limit(answer.promise, subject);
    } finally {
      this.#waiting.delete(id);
    }
  }

  /**
   * @template T
   * @param {Promise<T>} work @param {string} subject
   */
  limit(work, subject) {
    // An interval, because the lab waits for a page's short timeouts.
    const timer = setInterval(() => this.stopAsLate(subject), this.#seconds * 1000);
    return work.finally(() => clearInterval(timer));
  }

  /** @param {string} subject */
  stopAsLate(subject) {
    this.stop(`${subject} did not finish within ${this.#seconds} s`);
  }

  /** @param {string} cause */
  stop(cause) {
    this.stopped ||= `${this.#name}: ${cause}, so it was stopped.`;
    this.#remove();
    for (const { reject } of this.#waiting.values()) reject(new Error(this.stopped));
  }
}

/** @param {number} seconds */
export function logicGuest(seconds) {
  const worker = new Worker(runtime("logic"), { type: "module" });
  const { port1, port2 } = new MessageChannel();
  worker.postMessage(null, [port2]);
  return new Guest("logic", seconds, Promise.resolve(port1), () => worker.terminate());
}

/**
 * @param {{name: string, html: string}} applet
 * @param {number} seconds
 * @param {(message: any) => void} hear
 */
export function viewGuest({ name, html }, seconds, hear) {
  const head = [
    h("meta", { "http-equiv": "Content-Security-Policy", content: "worker-src 'none'" }),
    h("script", { src: runtime("view") }),
  ];
  const frame = /** @type {HTMLIFrameElement} */ (
    h("iframe", {
      title: name,
      sandbox: "allow-scripts allow-forms",
      allow: "tools 'none'",
      // All on the first line, so that errors give the lines of the applet's own HTML.
      srcdoc: `<!doctype html>${head.map((tag) => tag.outerHTML).join("")}${html}`,
    })
  );
  /** @type {Promise<MessagePort>} */
  const port = new Promise((resolve) => {
    addEventListener("message", ({ source, ports: [sent] }) => {
      if (source === frame.contentWindow && sent) resolve(sent);
    });
  });
  const guest = new Guest("js", seconds, port, () => frame.remove(), hear);
  Object.assign(window, { stopView: () => guest.stopAsLate("a script") }); // for applets/warden.py
  const leaves = () => guest.stop("the view tried to navigate");
  addEventListener("securitypolicyviolation", (event) => {
    if (event.effectiveDirective === "frame-src") leaves();
  });
  frame.addEventListener("load", () => frame.addEventListener("load", leaves), { once: true });
  document.body.append(frame);
  return guest;
}
