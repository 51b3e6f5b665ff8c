// What the live view needs that a stream of pictures lacks: the cursor, pop-up pickers, selection.

import { elementAt } from "./aim.js";
import { onWindow } from "./events.js";
import { fieldKind } from "./fields.js";
import { tell } from "./listen.js";
import { heldBy, meant, tidyText } from "./meaning.js";
import { focusedElement } from "./memory.js";
import { refOf } from "./snapshot.js";

const PICKER_ICON_PX = 28;
let isViewed = false;
let shownCursor = "";

/** @param {boolean} on */
export function viewing(on) {
  isViewed = on;
}

/** @param {PointerEvent} event */
function reportCursor(event) {
  const [element] = event.composedPath();
  if (!isViewed || !(element instanceof Element)) return;
  const { cursor } = getComputedStyle(element);
  const usual = fieldKind(element)?.startsWith("line") ? "text" : "default";
  const named = cursor === "auto" ? usual : (cursor.split(",").at(-1)?.trim() ?? usual);
  if (named !== shownCursor) tell("cursor", { cursor: named });
  shownCursor = named;
}
onWindow("pointerover", reportCursor);

/** A native pop-up is not in the stream, so it is kept shut and described instead.
 * @param {Event} event @param {HTMLSelectElement | HTMLInputElement} field */
function offerPicker(event, field) {
  event.preventDefault();
  field.focus();
  const { x, y, width, height } = field.getBoundingClientRect();
  const isSelect = field instanceof HTMLSelectElement;
  const options = Array.from(isSelect ? field.options : [], (option) => ({
    label: tidyText(option.label),
    disabled: option.matches(":disabled"),
    group: option.closest("optgroup")?.label ?? null,
  }));
  const type = isSelect ? "select" : field.type;
  const { value } = heldBy(field);
  tell("picker", {
    picker: { ref: refOf(field), type, box: [x, y, width, height], value, options },
  });
}

/** @param {MouseEvent | KeyboardEvent} event */
function catchPicker(event) {
  const [field] = event.composedPath();
  if (!isViewed || !event.isTrusted || !(field instanceof Element) || field.matches(":disabled"))
    return;
  const isOpening =
    event instanceof KeyboardEvent
      ? event.key === " " || (event.altKey && event.key === "ArrowDown")
      : event.button === 0;
  if (!isOpening) return;
  if (field instanceof HTMLSelectElement) {
    if (event.type !== "click" && !field.multiple && field.size < 2) offerPicker(event, field);
  } else if (field instanceof HTMLInputElement && fieldKind(field) === "picked") {
    const isOnIcon =
      !(event instanceof MouseEvent) ||
      field.type === "color" ||
      event.offsetX > field.clientWidth - PICKER_ICON_PX;
    if (event.type !== "mousedown" && field.type !== "range" && isOnIcon) offerPicker(event, field);
  }
}
for (const type of /** @type {const} */ (["mousedown", "click", "keydown"])) {
  onWindow(type, catchPicker);
}

export function selectedText() {
  const isPassword = focusedElement()?.matches("[type=password]");
  return isPassword ? "" : String(getSelection() ?? "");
}

/** @param {import("./aim.js").Point} point */
export function refAt(point) {
  const element = elementAt(point);
  return element && refOf(meant(element));
}
