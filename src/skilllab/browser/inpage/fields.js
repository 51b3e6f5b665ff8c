// Form fields: what kind each is, what it holds, and setting those that keys cannot fill.

import { aim, holds, wasStopped } from "./aim.js";
import { onWindow } from "./events.js";
import { tidyText } from "./meaning.js";
import { focusedElement } from "./memory.js";
import { elementOf } from "./snapshot.js";

const TYPED = new Set(["text", "search", "url", "tel", "email", "password", "number"]);
const PICKED = new Set(["date", "time", "datetime-local", "month", "week", "color", "range"]);

/** @param {Element | null | undefined} element @returns {"line" | "lines" | "picked" | "select" | null} */
export function fieldKind(element) {
  if (element instanceof HTMLSelectElement) return "select";
  if (element instanceof HTMLTextAreaElement) return element.readOnly ? null : "lines";
  if (element instanceof HTMLInputElement) {
    if (element.readOnly) return null;
    return TYPED.has(element.type) ? "line" : PICKED.has(element.type) ? "picked" : null;
  }
  return element instanceof HTMLElement && element.isContentEditable ? "lines" : null;
}

/** @param {Element} field */
export function textIn(field) {
  if ("value" in field) return String(field.value);
  return /** @type {HTMLElement} */ (field).innerText.replaceAll("\u00a0", " ").replace(/\n$/, "");
}

/** Text without the punctuation, spacing and case that a mask may change. @param {string} text */
export function essence(text) {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

/** @param {number} ref */
const fieldAt = (ref) => /** @type {HTMLInputElement} */ (elementOf(ref));

/** What kind of field this is and, if it must be clicked before typing, where. @param {number} ref */
export function approach(ref) {
  const field = fieldAt(ref);
  if (!field?.isConnected) return null;
  const [kind, focused] = [fieldKind(field), holds(field, focusedElement())];
  return {
    kind,
    focused,
    room: field.maxLength ?? -1,
    aim: kind?.startsWith("line") && !focused ? aim(ref, true) : null,
  };
}

/** Whether the element has the focus, after being given it; null if it has gone. @param {number} ref */
export function takeFocus(ref) {
  const element = fieldAt(ref);
  if (!element?.isConnected) return null;
  if (!holds(element, focusedElement())) element.focus();
  return holds(element, focusedElement());
}

/** Selects all in a field, and returns how much that is, or else why it cannot. @param {number} ref */
export function selectContent(ref) {
  const field = fieldAt(ref);
  if (wasStopped() || !field.isConnected) return "stale";
  if (!takeFocus(ref)) return "unfocused";
  if (field.select) field.select();
  else getSelection()?.selectAllChildren(field);
  return essence(textIn(field)).length;
}

/**
 * Whether a field shows this text. One that has gone, as a code field does when full, took it.
 * @param {number} ref @param {string} text @param {boolean} exactly
 */
export function shows(ref, text, exactly) {
  const field = fieldAt(ref);
  const held = textIn(field);
  if (exactly || held === text) return held === text;
  const isFull = held.length === field.maxLength && !holds(field, focusedElement());
  if (isFull && text.startsWith(held)) return true; // the page has moved on to the next box
  return !field.isConnected || (essence(text) === "" ? !essence(held) : isMasked(held, text));
}

/** A mask may add a prefix or decimals, but it never drops what was typed. @param {string} held @param {string} typed */
function isMasked(held, typed) {
  const isSigned = /^(-\d+(\.\d+)?|\d+\.\d+)$/.test(typed);
  if (isSigned)
    return [/[^\d.-]/g, /[^\d,-]/g].some(
      (noise) => +held.replace(noise, "").replace(",", ".") === +typed,
    );
  const extra = essence(held).replace(essence(typed), "");
  return essence(held).includes(essence(typed)) && extra.length <= 3;
}

/** @param {Element} field */
function announce(field) {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Sets a date, time, colour or range. False if the field cannot hold that. @param {number} ref @param {string} value */
export function setPicked(ref, value) {
  const field = fieldAt(ref);
  const before = field.value;
  field.value = value;
  const took =
    field.type === "range"
      ? +field.value === +value
      : field.value === value.toLowerCase() || field.value === value;
  if (!took) field.value = before;
  else if (takeFocus(ref)) announce(field);
  return took;
}

let hasChanged = false;
function noteChange() {
  hasChanged = true;
}
onWindow("input", noteChange);

/**
 * Chooses options by label. If any is missing, changes nothing and lists the labels there are.
 * `byKey` stops one option short, and names the arrow key that makes the change a trusted one.
 * @param {number} ref @param {string[]} labels @param {boolean} byKey
 * @returns {{offered?: string[], key?: string}}
 */
export function chooseOptions(ref, labels, byKey) {
  const select = /** @type {HTMLSelectElement} */ (elementOf(ref));
  const open = Array.from(select.options).filter(
    (option) => !option.matches(":disabled, [hidden]"),
  );
  const matches = labels.map((label) => open.filter((o) => tidyText(o.label) === tidyText(label)));
  const isClear = matches.every((same) => new Set(same.map((option) => option.value)).size === 1);
  if (!isClear || (labels.length !== 1 && !select.multiple)) {
    return { offered: open.map((option) => tidyText(option.label)) };
  }
  const chosen = matches.map(([option]) => option);
  if (Array.from(select.options).every((o) => o.selected === chosen.includes(o))) return {};
  select.focus();
  const at = open.indexOf(chosen[0]);
  const neighbour = open[at - 1] ?? open[at + 1];
  if (byKey && neighbour && !select.multiple && focusedElement() === select) {
    neighbour.selected = true;
    hasChanged = false;
    return { key: at ? "ArrowDown" : "ArrowUp" };
  }
  for (const option of select.options) option.selected = chosen.includes(option);
  announce(select);
  return {};
}

/** Whether a select list has changed since it was left waiting for its key. */
export function tookKey() {
  return hasChanged;
}

/** The state of a checkbox, radio button or switch; null for anything else. @param {Element} element */
export function checkedState(element) {
  const control = element instanceof HTMLLabelElement ? element.control : element;
  if (control?.matches("input[type=checkbox], input[type=radio]")) {
    return /** @type {HTMLInputElement} */ (control).checked;
  }
  return element.hasAttribute("aria-checked") ? element.ariaChecked === "true" : null;
}

/** @param {number} ref */
export function isChecked(ref) {
  const element = elementOf(ref);
  return element?.isConnected ? checkedState(element) : null;
}

/** True also of a control that has gone. @param {number} ref @param {boolean} state */
export function isNot(ref, state) {
  return isChecked(ref) !== state;
}
