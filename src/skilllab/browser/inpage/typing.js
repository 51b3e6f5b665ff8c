// Reports what a person does with the keyboard: edits as the field's text, other keys as presses.

import { onWindow } from "./events.js";
import { checkedState, essence, fieldKind, textIn } from "./fields.js";
import { activation, hear, modifiersOf, tell } from "./listen.js";
import { heldBy, meant, passwordFields, roleOf } from "./meaning.js";
import { refOf, snapshot } from "./snapshot.js";

const NO_STEP = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|Dead|Process|Unidentified)$/;
const CARET = /^(ArrowLeft|ArrowRight|Home|End|Delete|Backspace)$/;
const VERTICAL = /^(ArrowUp|ArrowDown|PageUp|PageDown)$/;
const CLIPBOARD = /^[acvxyz]$/i;
const ONE_TIME =
  /one.?time|\bt?otp\b|\b(2fa|mfa)\b|(verification|security|authenticat\w+).code|passcode/i;

/**
 * The field being edited. A mask shows other text than was typed, so `typed` follows the keys, for
 * as long as they only add to or take from the end of a field that began empty. Where the page
 * moves the focus on from a full field, as between the boxes of a code, all is typed into `first`.
 * @type {{field: Element, first: Element, typed: string | null, before: object | null} | null}
 */
let edit = null;
/** Whether the text about to be inserted has already been counted as a key. */
let isKeyed = false;

/** @param {Element} field */
function editOf(field) {
  if (edit?.field === field) return edit;
  const isEmpty = fieldKind(field)?.startsWith("line") && !essence(textIn(field));
  const room = /** @type {HTMLInputElement | undefined} */ (edit?.field)?.maxLength ?? -1;
  if (edit?.typed && isEmpty && room > 0 && textIn(edit.field).length >= room) {
    edit.field = field;
    // A snapshot would spell out a code box by box, where no mask could find it.
    if (secretName(edit.first)) passwordFields.add(field).add(edit.first);
  } else edit = { field, first: field, typed: isEmpty ? "" : null, before: snapshot() };
  return edit;
}

/** @param {Element} field */
function selectedLength(field) {
  const { selectionStart, selectionEnd } = /** @type {HTMLInputElement} */ (field);
  return selectionStart == null
    ? String(getSelection()).length
    : (selectionEnd ?? 0) - selectionStart;
}

/** @param {Element} field @param {(typed: string) => string} change */
function follow(field, change) {
  const current = editOf(field);
  const selected = selectedLength(field);
  if (selected && selected >= textIn(field).length) current.typed = change("");
  else current.typed = current.typed === null || selected ? null : change(current.typed);
}

/** What to call a field's value if it is a secret. @param {Element} field */
function secretName(field) {
  const label = /** @type {HTMLInputElement} */ (field).labels?.[0]?.textContent;
  const hints = ["autocomplete", "name", "aria-label", "placeholder"].map((a) =>
    field.getAttribute(a),
  );
  if (ONE_TIME.test([label, ...hints].join(" ").replaceAll("_", " "))) return "code";
  return heldBy(field).type === "password" ? "password" : null;
}

/** @param {Element} field @param {boolean} [newline] */
function reportEdit(field, newline) {
  const current = editOf(field);
  const checked = checkedState(field);
  let step;
  if (checked !== null) step = { verb: "check", value: checked };
  else if (fieldKind(field) === "select") step = { verb: "select", value: heldBy(field).value };
  else
    step = {
      verb: "fill",
      value: current.typed ?? textIn(field),
      secret: secretName(current.first),
    };
  tell("step", { ...step, target: refOf(current.first), snapshot: current.before, newline });
  current.before = null;
}

/** For pages that cancel an edit and make it themselves, so that no input event comes. @param {Event} event @param {Element} field */
function reportIfCancelled(event, field) {
  const before = textIn(field);
  const check = () => {
    if (!event.defaultPrevented || edit?.field !== field || textIn(field) === before) return;
    reportEdit(field);
  };
  addEventListener("keyup", check, { capture: true, once: true });
  setTimeout(check);
}

/** Whether a key works on a control's value, rather than asking for something to be done.
 * @param {KeyboardEvent} event @param {Element} element */
function isEditing(event, element) {
  const { key } = event;
  const kind = fieldKind(element);
  if (!kind) return element.matches("[type=radio]") && key.startsWith("Arrow");
  if (key === "Tab" || key === "Escape") return false;
  if (kind === "select") return true;
  if (VERTICAL.test(key)) return kind !== "line" || element.matches("[type=number]");
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.altKey;
  return CARET.test(key) || (isShortcut ? CLIPBOARD.test(key) : [...key].length === 1);
}

/** @param {KeyboardEvent} event @param {Element} field */
function followKey(event, field) {
  const { key, ctrlKey, metaKey, altKey } = event;
  const current = editOf(field);
  if (!fieldKind(field)?.startsWith("line")) return;
  const isShortcut = (ctrlKey || metaKey) && !altKey;
  if (key === "Backspace" && !isShortcut && !altKey) follow(field, (t) => t.replace(/.$/su, ""));
  else if (key.length === 1 && !isShortcut) {
    follow(field, (typed) => typed + key);
    isKeyed = true;
  } else if (!/^[acv]$/i.test(key)) current.typed = null;
  reportIfCancelled(event, field);
}

hear("keydown", (event, element) => {
  isKeyed = false;
  if (NO_STEP.test(event.key) || event.isComposing) return;
  if (isEditing(event, element)) return followKey(event, element);
  const keys = modifiersOf(event).filter(
    (name) => name !== "Shift" || event.key.length > 1 || event.ctrlKey,
  );
  const shortcut = [...keys, event.key === " " ? "Space" : event.key].join("+");
  if (shortcut === "ControlOrMeta+c") return;
  const role = roleOf(element);
  const activates =
    (shortcut === "Enter" && (role === "button" || role === "link")) ||
    (shortcut === "Space" && (role === "button" || checkedState(element) !== null));
  const step = activates ? activation(element) : { verb: "press", value: shortcut };
  const target = element === document.body ? null : refOf(element);
  edit = null;
  tell("step", { ...step, target, snapshot: snapshot() });
});
hear("keyup", () => {
  isKeyed = false;
  tell("rest");
});
hear("pointerdown", () => {
  edit = null;
});

hear("beforeinput", (event, field) => {
  if (!fieldKind(field)?.startsWith("line")) return;
  const current = editOf(field);
  const { inputType, data } = event;
  if (inputType === "insertText" || (inputType === "insertFromPaste" && data)) {
    if (!isKeyed) follow(field, (typed) => typed + data);
  } else if (inputType !== "deleteContentBackward") current.typed = null;
  isKeyed = false;
  reportIfCancelled(event, field);
});

hear("input", (event, field) => {
  const [control] = event.composedPath();
  if (control instanceof HTMLInputElement && control.type === "file") {
    const value = Array.from(control.files ?? [], (file) => file.name);
    return tell("step", { verb: "upload", value, target: null });
  }
  const isToggle = control instanceof Element && checkedState(control) !== null;
  const label =
    isToggle && field !== control ? /** @type {HTMLInputElement} */ (control).labels?.[0] : null;
  const { inputType } = /** @type {InputEvent} */ (event);
  if (isToggle) edit = null;
  if (isToggle || fieldKind(field)) {
    reportEdit(label ? meant(label) : field, /^insert(LineBreak|Paragraph)$/.test(inputType));
  }
});

// A password is a secret from the moment it is typed, whether or not anyone is recording.
onWindow("input", (event) => {
  const [field] = event.composedPath();
  if (field instanceof HTMLInputElement && heldBy(field).type === "password") {
    tell("password", { target: refOf(field), value: field.value });
  }
});

/** Makes the next edit begin afresh, after the lab has acted on the page itself. */
export function forgetEdit() {
  edit = null;
}
