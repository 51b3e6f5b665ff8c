// What has happened to a big page since it was last read, so that the rest need not be read again.

import { drawnParent, heldBy } from "./meaning.js";

const WATCHED = { subtree: true, childList: true, attributes: true, characterData: true };

/** The last reading of a big page, and what has happened to the page since. */
export class PageMemory {
  /** @param {import("./snapshot.js").PageReading} reading */
  constructor(reading) {
    this.reading = reading;
    /** @type {Set<Document | ShadowRoot>} */
    this.roots = reading.roots;
    /** @type {Map<Element, string>} */
    this.fields = reading.fields;
    /** Elements with a change somewhere inside. @type {Set<Node>} */
    this.touched = new Set();
    /** Elements whose own change may restyle all that is inside. @type {Set<Node>} */
    this.restyled = new Set();
    this.observer = new MutationObserver((records) => this.note(records));
    for (const root of this.roots) this.observer.observe(root, WATCHED);
  }

  /** @param {MutationRecord[]} records */
  note(records) {
    for (const { type, target } of records) {
      if (type === "attributes") this.restyled.add(target);
      if (target instanceof ShadowRoot) this.touch(target.host);
      else this.touch(target instanceof Element ? target : target.parentElement);
    }
  }

  /** @param {Element | null} element */
  touch(element) {
    for (let at = element; at && !this.touched.has(at); at = drawnParent(at)) this.touched.add(at);
  }

  /** Adds the changes that no observer is told of: values, hover and focus. */
  close() {
    this.note(this.observer.takeRecords());
    this.observer.disconnect();
    for (const [field, held] of this.fields) {
      if (stateOfField(field) !== held) this.touch(field);
    }
    for (const element of [...this.reading.attended, ...attended()]) this.touch(element);
  }
}

/** @param {Element} field */
export function stateOfField(field) {
  const { value, checked, filled } = heldBy(field);
  return String(value ?? checked ?? filled);
}

/** The elements under the pointer and with the focus. @returns {Element[]} */
export function attended() {
  let hovered = document.documentElement.matches(":hover") ? document.documentElement : null;
  const found = [focusedElement()];
  while (hovered) {
    found.push(hovered);
    hovered = /** @type {HTMLElement | null} */ (hovered.querySelector(":hover"));
  }
  return found.filter((element) => element !== null);
}

export function focusedElement() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element === document.body ? null : element;
}
