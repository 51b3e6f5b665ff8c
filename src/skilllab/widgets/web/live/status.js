/**
 * @typedef {object} Picker A select list or a date-like field, whose pop-up is not in the stream.
 * @property {number} ref
 * @property {string} type "select", or the type of an input.
 * @property {[number, number, number, number]} box
 * @property {string} value
 * @property {{label: string, disabled: boolean, group: string | null}[]} options
 */

/**
 * @typedef {object} Status The "page" topic.
 * @property {string} url
 * @property {boolean} loading
 * @property {boolean} back
 * @property {boolean} forward
 * @property {boolean} closed
 * @property {{title: string, url: string, active: boolean}[]} tabs
 * @property {{kind: string, message: string, default: string} | null} dialog
 * @property {{multiple: boolean} | null} chooser
 * @property {Picker | null} picker
 * @property {string} cursor
 * @property {string[]} downloads
 */

/**
 * Watches one part of the page's status.
 * @template {keyof Status} Key
 * @param {import("../shared/link.js").Link} link
 * @param {Key} key
 * @param {(value: Status[Key]) => void} show
 */
export function watchStatus(link, key, show) {
  /** @type {string | undefined} */
  let shown;
  link.watch("page", (/** @type {Status} */ status) => {
    const now = JSON.stringify(status[key]);
    if (now === shown) return;
    shown = now;
    show(status[key]);
  });
}
