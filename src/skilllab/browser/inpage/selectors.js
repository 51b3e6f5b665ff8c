// Finds elements by the selectors of Chrome's Recorder, and says what they are.

import { checkedState, fieldKind } from "./fields.js";
import { drawnParent, isShown, meant, roleOf, tidyText } from "./meaning.js";
import { elementOf, refOf } from "./snapshot.js";

/** A root, and every open shadow root inside it. @param {ParentNode} root @returns {ParentNode[]} */
function withShadows(root) {
  const shadows = Array.from(root.querySelectorAll("*")).flatMap((each) => each.shadowRoot ?? []);
  return [root, ...shadows.flatMap(withShadows)];
}

/** @param {ParentNode} root @param {string} selector @returns {Element[]} */
function selectedIn(root, selector) {
  const [, kind, rest] = /^(?:(xpath|pierce|text)\/)?(.*)$/s.exec(selector) ?? [];
  if (!kind) return [...root.querySelectorAll(rest)];
  if (kind === "xpath") {
    const found = document.evaluate(rest, root, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    const nodes = Array.from({ length: found.snapshotLength }, (_, at) => found.snapshotItem(at));
    return nodes.filter((node) => node instanceof Element);
  }
  const css = kind === "text" ? ":not(script, style)" : rest;
  const all = withShadows(root).flatMap((each) => [...each.querySelectorAll(css)]);
  if (kind === "pierce") return all;
  const says = (/** @type {Element} */ each) => tidyText(each.textContent).includes(tidyText(rest));
  return all.filter((each) => says(each) && ![...each.children].some(says));
}

/**
 * The refs of what a selector finds inside some elements, or else in the document.
 * @param {string} selector @param {number[] | null} scopes
 */
export function selectAll(selector, scopes) {
  const hosts = scopes?.flatMap((ref) => elementOf(ref) ?? []);
  const roots = hosts?.flatMap((host) => [host, ...(host.shadowRoot ? [host.shadowRoot] : [])]);
  try {
    const found = (roots ?? [document]).flatMap((root) => selectedIn(root, selector));
    return [...new Set(found)].map(refOf);
  } catch {
    return []; // it is no selector, and the step's others may do
  }
}

/**
 * A decoration lets a press through to its container. A control that does so is just disabled.
 * @param {Element} element @returns {Element}
 */
function pressedFor(element) {
  const isDecoration = getComputedStyle(element).pointerEvents === "none" && !roleOf(element);
  const parent = isDecoration && drawnParent(element);
  return parent ? pressedFor(parent) : element;
}

/**
 * The control that a gesture on an element goes to.
 * @param {number} ref @param {string | null} value the value of an option, to learn its label
 */
export function controlAt(ref, value) {
  const element = elementOf(ref);
  if (!element?.isConnected) return null;
  const isHiddenBox = !isShown(element) && checkedState(element) !== null;
  const labels = isHiddenBox ? /** @type {HTMLInputElement} */ (element).labels : null;
  const control = meant([...(labels ?? [])].find(isShown) ?? pressedFor(element));
  const options = control instanceof HTMLSelectElement ? [...control.options] : [];
  return {
    ref: refOf(control),
    shown: isShown(element) || checkedState(control) !== null,
    field: fieldKind(control),
    checked: checkedState(control),
    radio: control.matches("[type=radio], [role=radio], label:has([type=radio])"),
    by_label: Boolean(element.closest("label")) && !element.matches("input"),
    option: tidyText(options.find((option) => option.value === value)?.label) || null,
  };
}

/**
 * How many of these elements are as a step waits for them to be.
 * @param {number[]} refs @param {Record<string, string>} attributes @param {object} properties
 */
export function countLike(refs, attributes, properties) {
  /** @type {(held: any, wanted: any) => boolean} */
  const has = (held, wanted) =>
    wanted && typeof wanted === "object"
      ? Object.entries(wanted).every(([name, value]) => has(held?.[name], value))
      : held === wanted;
  const fits = (/** @type {Element} */ element) =>
    Object.entries(attributes).every(([name, value]) => element.getAttribute(name) === value);
  const elements = refs.flatMap((ref) => elementOf(ref) ?? []);
  return elements.filter((each) => isShown(each) && fits(each) && has(each, properties)).length;
}
