/** Building blocks for views. A string child always becomes text, never markup. */

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * An element. Functions among the attributes are listeners, as in `{onclick() {}}`.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, any>} [attributes]
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  fill(element, ...children);
  return element;
}

/**
 * Replaces an element's children.
 * @param {Element} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat().flatMap((child) => child || []));
}

const ICON_PATHS = {
  back: "M13 8H3M7 4 3 8l4 4",
  forward: "M3 8h10M9 4l4 4-4 4",
  reload: "M13 8a5 5 0 1 1-1.6-3.7L13 6M13 2.5V6H9.5",
  close: "M4 4l8 8M12 4l-8 8",
  add: "M8 3.5v9M3.5 8h9",
  key: "M7.5 8a2.75 2.75 0 1 1-5.5 0 2.75 2.75 0 0 1 5.5 0H14v2.5M11.5 8v2",
  download: "M8 2.5v8M4.5 7 8 10.5 11.5 7M3 13.5h10",
  size: "M2 3.5h12v7.5H2zM5.5 13.5h5",
  expand: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  panel: "M2 3h12v10H2zM10 3v10",
  copy: "M5.5 5.5h8v8h-8zM10.5 3.5v-1h-8v8h1",
  play: "M5 3.5v9L12.5 8z",
  read: "M2.5 5V3h2M11.5 3h2v2M13.5 11v2h-2M4.5 13h-2v-2M5.5 6.5h5M5.5 9.5h3",
  table: "M2.5 3h11v10h-11zM2.5 6.5h11M2.5 9.75h11M6.5 6.5V13",
  check: "M3 8.5 6.5 12 13 4.5",
};

/** @param {keyof typeof ICON_PATHS} name */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("class", "sl-icon");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", ICON_PATHS[name]);
  return svg;
}

/**
 * @param {Child | Child[]} label
 * @param {() => unknown} onclick
 * @param {Record<string, any>} [attributes]
 */
export function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", class: "sl-button", onclick, ...attributes }, label);
}

/**
 * @param {keyof typeof ICON_PATHS} name
 * @param {string} label
 * @param {() => unknown} onclick
 */
export function iconButton(name, label, onclick) {
  return button(icon(name), onclick, { class: "sl-tool", title: label, "aria-label": label });
}

/** @param {Child | Child[]} label */
export function submitButton(label) {
  return h("button", { type: "submit", class: "sl-button sl-primary" }, label);
}

/**
 * A form that Enter submits and Escape cancels.
 * @param {{label: string, class: string, submit: () => unknown, cancel?: () => unknown}} options
 * @param {...(Child | Child[])} children
 */
export function form({ label, submit, cancel, ...attributes }, ...children) {
  const element = h(
    "form",
    { "aria-label": label, autocomplete: "off", ...attributes },
    ...children,
  );
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  element.addEventListener("keydown", (event) => {
    if (event.key === "Escape") cancel?.();
  });
  return element;
}

/**
 * @param {Child | Child[]} label
 * @param {Child} control
 */
export function labelled(label, control) {
  return h("label", { class: "sl-field" }, h("span", {}, label), control);
}

/**
 * Lets the arrow keys, Home and End move the focus among a container's buttons.
 * @param {HTMLElement} container
 */
export function arrowKeys(container) {
  container.addEventListener("keydown", (event) => {
    const items = [...container.querySelectorAll("button")].filter((item) => !item.disabled);
    const at = items.indexOf(/** @type {HTMLButtonElement} */ (event.target));
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: items.length - 1 }[event.key];
    if (to === undefined || at < 0) return;
    event.preventDefault();
    items[to]?.focus();
  });
  return container;
}

/**
 * Unlike `navigator.clipboard`, this also works on a server that is reached over plain http.
 * @param {string} text
 */
export function copyText(text) {
  const write = (/** @type {ClipboardEvent} */ event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
    event.stopPropagation();
  };
  window.addEventListener("copy", write, true);
  document.execCommand("copy");
  window.removeEventListener("copy", write, true);
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function counted(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}
