/** Turns what a person does to the picture of a page into input for the page. */

import { copyText } from "../shared/dom.js";

/** @typedef {(event: object) => void} Feed */

const BUTTONS = ["left", "middle", "right"];
const PIXELS_PER_WHEEL_UNIT = [1, 40, 600];
const MOVE_INTERVAL_MS = 25;
const SCROLL_GESTURE_MS = 300;
const IME_KEY_CODE = 229;
const IS_MAC = /Mac|iPhone|iPad/.test(navigator.platform);

/**
 * Where a mouse event falls, in the page's own pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {MouseEvent} event
 */
export function pagePoint(canvas, event) {
  const box = canvas.getBoundingClientRect();
  return {
    x: ((event.clientX - box.left) * canvas.width) / box.width,
    y: ((event.clientY - box.top) * canvas.height) / box.height,
  };
}

/**
 * The keys held. "Shortcut" is Command on a Mac and Control elsewhere.
 * @param {MouseEvent | KeyboardEvent} event
 */
function modifiersOf(event) {
  // AltGr, which Windows reports as Control and Alt, only chooses the character.
  if (event.getModifierState("AltGraph")) return event.shiftKey ? ["Shift"] : [];
  const shortcut = IS_MAC ? "Meta" : "Control";
  return ["Alt", "Control", "Meta", "Shift"]
    .filter((key) => event.getModifierState(key))
    .map((key) => (key === shortcut ? "Shortcut" : key));
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Feed} feed
 * @param {AbortSignal} signal
 */
export function forwardMouse(canvas, feed, signal) {
  /** @type {{type: string, dx?: number, dy?: number} | undefined} */
  let held;
  let timer = 0;
  let scrolledAt = Number.NEGATIVE_INFINITY;
  const pressed = new Set();
  const at = (/** @type {MouseEvent} */ event) => ({
    ...pagePoint(canvas, event),
    modifiers: modifiersOf(event),
  });

  function flush() {
    if (held) feed(held);
    held = undefined;
  }

  /** Sends at once, then at most once an interval. @param {NonNullable<typeof held>} event */
  function throttle(event) {
    if (held?.type !== event.type) flush();
    held = event;
    const tick = () => {
      timer = held ? window.setTimeout(tick, MOVE_INTERVAL_MS) : 0;
      flush();
    };
    if (!timer) tick();
  }

  /** @param {MouseEvent} event */
  function press(event) {
    const isDown = event.type === "mousedown";
    const button = BUTTONS[event.button];
    if (!button || (!isDown && !pressed.delete(button))) return;
    if (isDown) pressed.add(button);
    event.preventDefault();
    flush();
    feed({ type: isDown ? "down" : "up", button, count: event.detail || 1, ...at(event) });
  }

  /** @param {WheelEvent} event */
  function wheel(event) {
    // A scroll of the notebook that passes over the picture goes on.
    if (event.timeStamp - scrolledAt < SCROLL_GESTURE_MS) return;
    event.preventDefault();
    const unit = PIXELS_PER_WHEEL_UNIT[event.deltaMode];
    const dx = (held?.dx ?? 0) + event.deltaX * unit;
    const dy = (held?.dy ?? 0) + event.deltaY * unit;
    throttle({ type: "wheel", dx, dy, ...at(event) });
  }

  /** @param {Event} event */
  function noteOuterWheel({ target, timeStamp }) {
    if (target !== canvas || timeStamp - scrolledAt < SCROLL_GESTURE_MS) scrolledAt = timeStamp;
  }

  canvas.addEventListener("pointerdown", (event) => canvas.setPointerCapture(event.pointerId));
  canvas.addEventListener("mousedown", press);
  canvas.addEventListener("mouseup", press);
  canvas.addEventListener("mousemove", (event) => throttle({ type: "move", ...at(event) }));
  canvas.addEventListener("wheel", wheel, { passive: false });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  window.addEventListener("wheel", noteOuterWheel, { capture: true, passive: true, signal });
}

/**
 * @param {HTMLTextAreaElement} field Unseen. It holds the focus, and receives pasted and composed text.
 * @param {Feed} feed
 * @param {{selection: () => Promise<string>, leave: () => void}} host
 */
export function forwardKeyboard(field, feed, { selection, leave }) {
  const down = new Set();

  /** @param {KeyboardEvent} event */
  function key(event) {
    const { type, key, code, keyCode } = event;
    const modifiers = modifiersOf(event);
    const shortcut = modifiers.includes("Shortcut") && key.toLowerCase();
    const isPaste = shortcut === "v" || (event.shiftKey && key === "Insert");
    const isTyping = key === "Dead" || (IS_MAC && event.altKey && key.length === 1);
    if (event.isComposing || keyCode === IME_KEY_CODE || isPaste || isTyping) return;
    event.preventDefault();
    if (type === "keyup") {
      if (!down.delete(code)) return;
    } else if (key === "Escape" && event.shiftKey) {
      return leave();
    } else {
      down.add(code);
      if (shortcut === "c" || shortcut === "x") selection().then((text) => text && copyText(text));
    }
    feed({ type, key, code, keyCode, modifiers });
  }

  /** @param {string | null | undefined} text */
  function insert(text) {
    field.value = "";
    feed({ type: text ? "text" : "compose", text: text ?? "" });
  }

  field.addEventListener("keydown", key);
  field.addEventListener("keyup", key);
  field.addEventListener("paste", (event) => {
    event.preventDefault();
    event.stopPropagation();
    insert(event.clipboardData?.getData("text/plain"));
  });
  field.addEventListener("compositionupdate", ({ data }) => feed({ type: "compose", text: data }));
  field.addEventListener("compositionend", ({ data }) => insert(data));
  field.addEventListener("input", (event) => {
    if (!(/** @type {InputEvent} */ (event).isComposing) && field.value) insert(field.value);
  });
}
