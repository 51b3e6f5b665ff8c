// What an element is to a person: its role, its name and its state.

/** @typedef {Record<string, string | boolean | string[]>} Props */

/** @type {Record<string, string>} */
const ROLE_OF_TAG = {
  article: "article",
  aside: "complementary",
  button: "button",
  dd: "definition",
  details: "group",
  dialog: "dialog",
  dt: "term",
  fieldset: "group",
  footer: "contentinfo",
  form: "form",
  h1: "heading",
  h2: "heading",
  h3: "heading",
  h4: "heading",
  h5: "heading",
  h6: "heading",
  header: "banner",
  iframe: "iframe",
  img: "img",
  li: "listitem",
  main: "main",
  nav: "navigation",
  ol: "list",
  output: "status",
  section: "region",
  select: "select",
  summary: "button",
  table: "table",
  td: "cell",
  textarea: "textbox",
  th: "columnheader",
  tr: "row",
  ul: "list",
};

/** @type {Record<string, string>} */
const ROLE_OF_INPUT = {
  button: "button",
  checkbox: "checkbox",
  file: "button",
  image: "button",
  number: "spinbutton",
  radio: "radio",
  range: "slider",
  reset: "button",
  search: "searchbox",
  submit: "button",
};

const CONTROL_ROLES = new Set(
  `button checkbox combobox link menuitem menuitemcheckbox menuitemradio option radio searchbox
  select slider spinbutton switch tab textbox treeitem`.split(/\s+/),
);

/** Attributes that are kept as they are, and the property that each becomes. */
const KEPT_ATTRIBUTES = new Map([
  ["id", "id"],
  ["href", "href"],
  ["name", "field"],
  ["type", "type"],
  ["title", "title"],
  ["placeholder", "placeholder"],
  ["autocomplete", "autocomplete"],
  ["colspan", "colspan"],
  ["data-testid", "testid"],
  ["data-test", "testid"],
  ["aria-live", "live"],
  ["aria-valuenow", "value"],
]);

/** Attributes that hold a state, which is on unless they say "false". */
const STATE_ATTRIBUTES = new Map([
  ["aria-checked", "checked"],
  ["aria-pressed", "checked"],
  ["aria-selected", "selected"],
  ["aria-current", "selected"],
  ["aria-expanded", "expanded"],
  ["aria-disabled", "disabled"],
  ["aria-invalid", "invalid"],
  ["aria-busy", "busy"],
  ["aria-modal", "modal"],
  ["inert", "inert"],
  ["readonly", "readonly"],
  ["draggable", "clickable"],
  ["onclick", "clickable"],
  ["ondblclick", "clickable"],
  ["onmousedown", "clickable"],
]);

const NAMING_ATTRIBUTES = new Set(["aria-label", "aria-labelledby", "alt"]);
const FORM_CONTROLS = new Set(["input", "select", "textarea", "button", "output"]);
const NO_ATTRIBUTES = /** @type {string[]} */ ([]);

/** Fields that were once for a password stay secret when a "show" button changes their type. */
export const passwordFields = new WeakSet();

/** @param {string | null | undefined} text */
export function tidyText(text) {
  return (text ?? "").replace(/\s+/g, " ").trim();
}

/** @param {Element} element */
export function isShown(element) {
  return element.checkVisibility({ visibilityProperty: true });
}

/** The element that this one is drawn in, across shadow roots. @param {Element} element */
export function drawnParent(element) {
  const parent = element.assignedSlot ?? element.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  return parent instanceof Element ? parent : null;
}

/** The control that a label stands in for, when only the label shows. @param {Element} element */
function hiddenControl(element) {
  const control = element instanceof HTMLLabelElement ? element.control : null;
  return control instanceof HTMLInputElement && !isShown(control) ? control : null;
}

/**
 * @param {Element} element
 * @param {string} tag
 * @param {string[]} attributes the names of those that it has
 * @returns {string}
 */
export function roleOf(element, tag = element.localName, attributes = element.getAttributeNames()) {
  if (attributes.includes("role") && tag !== "select") {
    const [role] = tidyText(element.getAttribute("role")).split(" ");
    if (role) return role === "presentation" || role === "none" ? "" : role;
  }
  if (tag === "input") {
    return ROLE_OF_INPUT[/** @type {HTMLInputElement} */ (element).type] ?? "textbox";
  }
  if (tag === "a") return attributes.includes("href") ? "link" : "";
  if (tag === "label") {
    const control = hiddenControl(element);
    return control ? roleOf(control) : "";
  }
  if (attributes.includes("contenteditable") && isEditor(element)) return "textbox";
  return ROLE_OF_TAG[tag] ?? "";
}

/** @param {Element} element */
function isEditor(element) {
  return element instanceof HTMLElement && element.isContentEditable;
}

/** @param {Element} element */
export function attributesOf(element) {
  return element.hasAttributes() ? element.getAttributeNames() : NO_ATTRIBUTES;
}

/** A label's words, without those of the controls in it. @param {Node} node @returns {string} */
function wordsOfLabel(node) {
  if (node instanceof Text) return node.data;
  if (
    !(node instanceof Element) ||
    node.matches("select, textarea, button, output, script, style")
  ) {
    return "";
  }
  return node.getAttribute("alt") ?? Array.from(node.childNodes, wordsOfLabel).join("");
}

/**
 * The name that an element is given, as opposed to the text in it.
 * @param {Element} element
 * @param {(control: Element) => Element[]} labelsOf
 */
function givenName(element, labelsOf) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  return (
    tidyText(ids.map((id) => root.getElementById(id)?.textContent ?? "").join(" ")) ||
    tidyText(element.getAttribute("aria-label")) ||
    tidyText(labelsOf(element).map(wordsOfLabel).join(" ")) ||
    tidyText(element.getAttribute("alt"))
  );
}

/** What a form control holds now. No attribute shows it. @param {Element} element @returns {Props} */
export function heldBy(element) {
  if (element instanceof HTMLSelectElement) {
    const chosen = Array.from(element.selectedOptions, (option) => tidyText(option.label));
    return { value: element.multiple ? chosen : (chosen[0] ?? "") };
  }
  if (element instanceof HTMLTextAreaElement) return { value: element.value };
  if (!(element instanceof HTMLInputElement)) return {};
  const { type, value } = element;
  if (type === "password") passwordFields.add(element);
  if (passwordFields.has(element))
    return { type: "password", filled: value !== "", legible: type !== "password" && value !== "" };
  if (type === "checkbox" || type === "radio") return { checked: element.checked };
  if (type === "file") return { value: Array.from(element.files ?? [], (f) => f.name).join(", ") };
  if (ROLE_OF_INPUT[type] !== "button") return { value };
  return type === "image"
    ? {}
    : { name: tidyText(value) || (type === "reset" ? "Reset" : "Submit") };
}

/**
 * All that is known of an element apart from its tag, role, classes and text; null if nothing.
 * @param {Element} element
 * @param {string} tag
 * @param {string[]} attributes
 * @param {(control: Element) => Element[]} labelsOf
 * @returns {Props | null}
 */
export function propsOf(element, tag, attributes, labelsOf) {
  /** @type {Props | null} */
  let props = null;
  let named = FORM_CONTROLS.has(tag) && labelsOf(element).length > 0;
  for (const attribute of attributes) {
    const kept = KEPT_ATTRIBUTES.get(attribute);
    const state = STATE_ATTRIBUTES.get(attribute);
    if (NAMING_ATTRIBUTES.has(attribute)) named = true;
    if (!kept && !state) continue;
    const value = element.getAttribute(attribute) ?? "";
    props ??= {};
    if (kept) props[kept] = value.slice(0, 300);
    if (state) props[state] = value !== "false";
  }
  const more = extraProps(element, tag);
  if (more) props = { ...props, ...more };
  const name = named && givenName(element, labelsOf);
  return name ? { ...props, name } : props;
}

/** What only some kinds of element have. @param {Element} element @param {string} tag */
function extraProps(element, tag) {
  switch (tag) {
    case "button":
      return element.matches(":disabled") ? { disabled: true } : null;
    case "input":
    case "textarea":
      return controlProps(element);
    case "select": {
      const { options } = /** @type {HTMLSelectElement} */ (element);
      return { ...controlProps(element), options: Array.from(options, (o) => tidyText(o.label)) };
    }
    case "label": {
      const control = hiddenControl(element);
      return control && controlProps(control);
    }
    case "summary":
      return { expanded: element.parentElement?.hasAttribute("open") ?? false };
    case "dialog":
      return element.matches(":modal") ? { modal: true } : null;
    case "img":
    case "iframe":
      return { src: (element.getAttribute("src") ?? "").slice(0, 200) };
    case "use":
      return { src: element.getAttribute("href") ?? element.getAttribute("xlink:href") ?? "" };
    case "svg": {
      const name = tidyText(element.querySelector(":scope > title")?.textContent);
      return name ? { name } : null;
    }
    default:
      return null;
  }
}

/** @param {Element} control */
function controlProps(control) {
  const props = heldBy(control);
  if (control.matches(":disabled")) props.disabled = true;
  if (control.matches(":user-invalid")) props.invalid = true;
  return props;
}

/**
 * The control or item that a person means by pointing at a node.
 * @param {Node} target
 * @returns {Element}
 */
export function meant(target) {
  const start = (target instanceof Element ? target : target.parentElement) ?? document.body;
  for (let at = /** @type {Element | null} */ (start); at; at = drawnParent(at)) {
    if (CONTROL_ROLES.has(roleOf(at)) && isShown(at)) return at;
    if (at instanceof HTMLLabelElement && at.control && isShown(at.control)) return at.control;
  }
  let item = start;
  for (let up = drawnParent(item); up && (!isShown(item) || isEmphasis(item)); ) {
    item = up;
    up = drawnParent(item);
  }
  return item === document.documentElement ? (document.body ?? item) : item;
}

/** Whether an element only marks some letters of a longer text. @param {Element} element */
function isEmphasis(element) {
  if (!element.matches("b, strong, em, mark, u, tspan")) return false;
  return (
    getComputedStyle(element).cursor === getComputedStyle(element.parentElement ?? element).cursor
  );
}
