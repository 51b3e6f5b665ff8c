/** Building pages from data. Text always goes in as text. */

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * An element. Attributes named `on…` are listeners, and those that are false are left out.
 * @param {string} tag
 * @param {Record<string, string | boolean | (() => unknown)>} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  refill(element, ...children);
  return element;
}

/**
 * Replaces an element's children. The focus stays on the control that has the same id.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function refill(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement?.id;
  parent.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * A decorative copy of one of the page's SVG symbols.
 * @param {string} symbol
 */
export function drawing(symbol) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(namespace, "use")).setAttribute("href", `#${symbol}`);
  return svg;
}
