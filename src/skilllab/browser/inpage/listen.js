// Reports what a person does with the pointer, each with the page as it was just before.
// browser/recorder.py makes steps of the reports.

import { holds, scrollerOf } from "./aim.js";
import { onWindow } from "./events.js";
import { checkedState, fieldKind } from "./fields.js";
import { meant } from "./meaning.js";
import { storedItems } from "./session.js";
import { refOf, snapshot } from "./snapshot.js";

const DRAG_PX = 6;
/** A larger page takes too long to read for everything that the pointer merely crosses. */
const SMALL_PAGE_NODES = 1000;
const HOVER_LOOKS_MS = [0, 150, 450];

let listening = false;

/** @param {boolean} on */
export function listen(on) {
  listening = on;
}

/**
 * Handles a person's events while recording, with the element that they mean.
 * @template {keyof WindowEventMap} T
 * @param {T} type @param {(event: WindowEventMap[T], element: Element) => void} handle
 */
export function hear(type, handle) {
  onWindow(type, (event) => {
    const [first] = event.composedPath();
    if (listening && event.isTrusted && first instanceof Node) handle(event, meant(first));
  });
}

/** @param {string} type @param {object} [details] */
export function tell(type, details) {
  tellLab(JSON.stringify({ type, ...details }));
}

/** @param {MouseEvent | KeyboardEvent} event */
export function modifiersOf(event) {
  const held = {
    ControlOrMeta: event.ctrlKey || event.metaKey,
    Alt: event.altKey,
    Shift: event.shiftKey,
  };
  return Object.entries(held).flatMap(([name, isHeld]) => (isHeld ? [name] : []));
}

/** What a click on an element amounts to. @param {Element} element */
export function activation(element) {
  const checked = checkedState(element);
  if (checked === null) return { verb: "click" };
  const control = element instanceof HTMLLabelElement ? element.control : element;
  return { verb: "check", value: control?.matches("[type=radio], [role$=radio]") || !checked };
}

/** The press under way. @type {{element: Element, x: number, y: number, around: Set<EventTarget>} | null} */
let press = null;

hear("pointerdown", (event, element) => {
  press = null;
  if (element.matches(":disabled")) return;
  const pressed = /** @type {Element} */ (event.composedPath()[0]);
  if (
    pressed.scrollHeight > pressed.clientHeight &&
    pressed.clientWidth &&
    event.offsetX >= pressed.clientWidth
  ) {
    return scrolling(pressed);
  }
  const keys = event.button === 1 ? ["ControlOrMeta"] : modifiersOf(event);
  const plain =
    keys.length && !fieldKind(element)
      ? { verb: "click", value: keys.join("+") }
      : activation(element);
  const step = event.button === 2 ? { verb: "right_click" } : plain;
  tell("step", { ...step, target: refOf(element), snapshot: snapshot() });
  const around = new Set(event.composedPath());
  if (event.button === 0) press = { element, x: event.clientX, y: event.clientY, around };
});

/** @param {MouseEvent} event */
function released(event) {
  if (!press) return tell("rest");
  const { element, around } = press;
  const [dx, dy] = [Math.round(event.clientX - press.x), Math.round(event.clientY - press.y)];
  press = null;
  const isDrop = event.type === "drop";
  const isSlip =
    element.matches("a, button") &&
    holds(element, /** @type {Element} */ (event.composedPath()[0]));
  if (!isDrop && (Math.hypot(dx, dy) < DRAG_PX || fieldKind(element) || isSlip))
    return tell("rest");
  const under = document
    .elementsFromPoint(event.clientX, event.clientY)
    .filter((e) => !holds(element, e));
  const elsewhere = under.filter((each) => !around.has(each)).map((each) => refOf(meant(each)));
  const selected = !isDrop && String(getSelection()) !== "";
  tell("dragged", { onto: elsewhere, by: [dx, dy], selected });
}
hear("pointerup", released);
hear("drop", released);
hear("dragend", () => press && tell("abandoned"));
hear("dblclick", (_, element) => tell("doubled", { target: refOf(element) }));

let scrolledAt = Number.NEGATIVE_INFINITY;
/** @param {Element} element */
function scrolling(element) {
  const scroller = scrollerOf(element);
  const isNew = performance.now() - scrolledAt > 500;
  scrolledAt = performance.now();
  const step = { verb: "scroll", target: scroller && refOf(scroller) };
  if (isNew) tell("step", { ...step, snapshot: snapshot() });
}
hear("wheel", (event, element) => event.deltaY && scrolling(element));
hear("scrollend", (event) => {
  const box = event.target instanceof Element ? event.target : document.scrollingElement;
  if (!box) return;
  const isAtEnd = box.scrollTop + box.clientHeight >= box.scrollHeight - 2;
  tell("scrolled", { edge: isAtEnd ? "end" : box.scrollTop < 1 ? "start" : null });
});

// A hover is a step only if it reveals something, so report when the set of shown things changes.
const hover = { element: /** @type {Element | null} */ (null), shown: "", nodes: 0 };

/** @param {Element} element */
function lookWhileOver(element) {
  if (hover.element !== element || press) return;
  const seen = snapshot();
  const { refs } = seen.columns;
  hover.nodes = refs.length;
  const shown = `${refs.length} ${refs.reduce((sum, ref) => sum + ref, 0)}`;
  if (shown !== hover.shown) tell("seen", { snapshot: seen });
  hover.shown = shown;
}

hear("pointerover", (_, element) => {
  if (element === hover.element || press) return;
  hover.element = element;
  tell("over", { target: refOf(element) });
  for (const ms of HOVER_LOOKS_MS.slice(hover.nodes < SMALL_PAGE_NODES ? 0 : 1)) {
    setTimeout(lookWhileOver, ms, element);
  }
});

// A site that opts in says which of its tools a person's use of its UI amounted to.
onWindow("skilllab:action", (event) => {
  const { tool, input, result, error, refines } = /** @type {CustomEvent} */ (event).detail ?? {};
  if (typeof tool === "string") tell("acted", { tool, input, result, error, refines });
});

// A login may live in the storage of an origin that the page only passed through.
onWindow("beforeunload", () => tell("leaving", { stored: storedItems() }));
