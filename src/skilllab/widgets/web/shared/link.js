/**
 * All that a view knows of Python. Any transport can stand behind it.
 * @typedef {object} Link
 * @property {(topic: string, show: (value: any) => void) => void} watch
 *   Calls `show` with the topic's value now, and whenever it changes.
 * @property {(show: (jpeg: DataView, number: number) => void) => void} frames
 * @property {(action: string, args?: object) => void} tell Acts, in order, with no reply.
 * @property {(action: string, args?: object, bytes?: ArrayBuffer) => Promise<any>} ask
 *   Acts, and gives the result or rejects with the reason.
 * @property {AbortSignal} signal Aborted when the view is taken down.
 */

/**
 * The part of anywidget's model that is used here.
 * @typedef {object} Model
 * @property {(key: string) => any} get
 * @property {(event: string, listener: (...args: any[]) => void) => void} on
 * @property {(event: string, listener: (...args: any[]) => void) => void} off
 * @property {(content: object, callbacks?: undefined, buffers?: ArrayBuffer[]) => void} send
 */

/**
 * A link over a widget's comm, which is all that a remote kernel offers.
 * @param {Model} model
 * @param {AbortSignal} signal
 * @param {() => void} lost Called when the kernel turns out to have gone.
 * @returns {Link}
 */
export function commLink(model, signal, lost) {
  /** @type {Map<string, {resolve: (value: any) => void, reject: (error: Error) => void}>} */
  const waiting = new Map();
  /** @type {Model["on"]} */
  const listen = (event, listener) => {
    model.on(event, listener);
    signal.addEventListener("abort", () => model.off(event, listener));
  };
  /** @type {(content: object, bytes?: ArrayBuffer) => void} */
  const send = (content, bytes) => {
    try {
      model.send(content, undefined, bytes ? [bytes] : []);
    } catch {
      lost();
    }
  };
  listen("msg:custom", ({ reply, value, error }, buffers) => {
    if (error) waiting.get(reply)?.reject(new Error(error));
    else waiting.get(reply)?.resolve(buffers?.[0] ?? value);
    waiting.delete(reply);
  });
  return {
    signal,
    watch(topic, show) {
      listen(`change:${topic}`, () => show(model.get(topic)));
      show(model.get(topic));
    },
    frames(show) {
      listen("msg:custom", ({ frame }, buffers) => frame && show(buffers[0], frame));
    },
    tell: (action, args = {}) => send({ action, args }),
    ask: (action, args = {}, bytes = undefined) =>
      new Promise((resolve, reject) => {
        // Every view of a widget hears every reply, so ids cannot just count up.
        const request = Math.random().toString(36).slice(2);
        waiting.set(request, { resolve, reject });
        send({ action, args, request }, bytes);
      }),
  };
}
