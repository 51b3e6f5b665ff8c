// Where to point so as to reach an element, and a guard that stops a press from landing elsewhere.

import { onWindow } from "./events.js";
import { drawnParent, meant, tidyText } from "./meaning.js";
import { elementOf, snapshot } from "./snapshot.js";

/** @typedef {{x: number, y: number}} Point */
/** @typedef {Point | {problem: "stale" | "hidden"} | {problem: "covered", by: string}} Aim */

const OWN_ACTION = "a[href], button, input, select, textarea, label, [role=button], [role=link]";
const RECORD = "tr, li, article, [role=row], [role=listitem], [role=option]";
const SPOTS = [0.5, 0.25, 0.75, 0.08, 0.92];
const CONTENT = { subtree: true, childList: true, characterData: true };
const MOST_REWRITES = 2000;

/** The nodes whose content has changed since the last look. @type {Node[]} */
let rewritten = [];
let hasLooked = false;
const rewrites = new MutationObserver((records) => {
  for (const { target } of records) rewritten.push(target);
  if (rewritten.length > MOST_REWRITES) rewrites.disconnect();
});

/** A snapshot, from which the next aim can tell that its target is unchanged. @param {number} held */
export function look(held) {
  const untouched = hasLooked && rewritten.length + rewrites.takeRecords().length === 0;
  rewrites.disconnect();
  hasLooked = true;
  rewritten = [];
  rewrites.observe(document, CONTENT);
  return { ...snapshot(held), untouched };
}

/** Resolves at the next change of the document, or after this long. @param {number} ms */
export function nextChange(ms) {
  return new Promise((resolve) => {
    const done = () => {
      observer.disconnect();
      resolve(null);
    };
    const observer = new MutationObserver(done);
    observer.observe(document, { ...CONTENT, attributes: true });
    setTimeout(done, ms);
  });
}

/** @param {Element} element */
const recordOf = (element) => element.closest(RECORD) ?? element;

/** Frameworks reuse a row's elements for other data. @param {Element} element */
function isRewritten(element) {
  const record = recordOf(element);
  return rewritten.length > MOST_REWRITES || rewritten.some((node) => record.contains(node));
}

/** @param {Element} outer @param {Element | null} inner */
export function holds(outer, inner) {
  while (inner && inner !== outer) inner = drawnParent(inner);
  return inner !== null;
}

/** @param {Point} point */
export function elementAt({ x, y }) {
  let hit = document.elementFromPoint(x, y);
  for (;;) {
    const inner = hit?.shadowRoot?.elementFromPoint(x, y);
    if (!inner || inner === hit) return hit;
    hit = inner;
  }
}

/** Whether a press on `hit` goes to the element, and not to a control inside it or over it.
 * @param {Element} element @param {Element} hit */
function reaches(element, hit) {
  const receiver = meant(hit);
  if (receiver === element || hit === element) return true;
  if (holds(element, hit)) return !(holds(element, receiver) && receiver.matches(OWN_ACTION));
  return holds(hit, element) && hit.matches(OWN_ACTION) && !element.matches(OWN_ACTION);
}

/** Points of an element that are in view, its centre first. @param {Element} element */
function* pointsOn(element) {
  const labels = /** @type {HTMLInputElement} */ (element).labels;
  for (const part of [
    element,
    ...(element.matches("[type=checkbox], [type=radio]") ? (labels ?? []) : []),
  ]) {
    for (const box of part.getClientRects()) {
      const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
      const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
      if (right <= left || bottom <= top) continue;
      for (const down of SPOTS) {
        for (const across of SPOTS) {
          yield { x: left + (right - left) * across, y: top + (bottom - top) * down };
        }
      }
    }
  }
}

/** @param {Element} element @returns {Aim} */
function bestPoint(element) {
  /** @type {Aim} */
  let best = { problem: "hidden" };
  for (const point of pointsOn(element)) {
    const hit = elementAt(point);
    if (!hit) continue;
    if (meant(hit) === element) return point;
    if ("x" in best) continue;
    if (reaches(element, hit)) best = point;
    else if (best.problem === "hidden") {
      best = { problem: "covered", by: tidyText(hit.textContent).slice(0, 60) || hit.localName };
    }
  }
  return best;
}

/** @param {Element} element */
function centre(element) {
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
}

/** The element about to be pressed, what its record said, and whether the press was stopped. */
const guard = { element: /** @type {Element | null} */ (null), text: "", stopped: false };

/**
 * A point that reaches the element, which is scrolled into view if need be.
 * @param {number} ref @param {boolean} pressing whether to guard the press that follows
 * @returns {Aim}
 */
export function aim(ref, pressing) {
  const element = elementOf(ref);
  if (!element?.isConnected || isRewritten(element)) return { problem: "stale" };
  let found = bestPoint(element);
  if ("problem" in found) {
    centre(element);
    found = bestPoint(element);
  }
  Object.assign(guard, { element: pressing && "x" in found ? element : null, stopped: false });
  guard.text = recordOf(element).textContent;
  return found;
}

/** Whether the page changed under the pointer, so that the press was kept from it. */
export function wasStopped() {
  const { stopped } = guard;
  Object.assign(guard, { element: null, stopped: false });
  return stopped;
}

/** @param {Event} event */
function keepPressOnTarget(event) {
  if (!event.isTrusted) return;
  if (event.type === "pointerdown" && guard.element) {
    const hit = /** @type {Element} */ (event.composedPath()[0]);
    guard.stopped =
      !reaches(guard.element, hit) || recordOf(guard.element).textContent !== guard.text;
    guard.element = null;
  }
  if (guard.stopped) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}
const PRESS = "pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu";
for (const type of PRESS.split(" ")) onWindow(type, keepPressOnTarget);

/** The middle of where something is to be dropped, whatever is over it. @param {number} ref */
export function middleOf(ref) {
  const element = elementOf(ref);
  if (!element?.isConnected) return { problem: "stale" };
  const [first] = pointsOn(element);
  if (!first || !holds(element, elementAt(first))) centre(element);
  return pointsOn(element).next().value ?? { problem: "hidden" };
}

/** Where a child frame's content begins in this one. @param {number} ref */
export function cornerOf(ref) {
  const frame = /** @type {Element} */ (elementOf(ref));
  const { x, y } = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  return {
    x: x + frame.clientLeft + Number.parseFloat(paddingLeft),
    y: y + frame.clientTop + Number.parseFloat(paddingTop),
  };
}

/** A point in a child frame as a point in this one. @param {number} ref @param {Point} inner @returns {Aim} */
export function throughFrame(ref, inner) {
  const frame = elementOf(ref);
  if (!frame?.isConnected) return { problem: "stale" };
  const outer = () => ({ x: cornerOf(ref).x + inner.x, y: cornerOf(ref).y + inner.y });
  if (elementAt(outer()) !== frame) centre(frame);
  if (!elementAt(outer())) scrollBy({ top: outer().y - innerHeight / 2, behavior: "instant" });
  const hit = elementAt(outer());
  if (hit === frame) return outer();
  return hit ? { problem: "covered", by: hit.localName } : { problem: "hidden" };
}

/** Resolves once the compositor knows where things are, which routes input between processes. */
export function painted() {
  return new Promise((done) =>
    requestAnimationFrame(() => requestAnimationFrame(() => done(null))),
  );
}

/** @type {Event | null} */
let dragStart = null;
/** @param {Event} event */
function noteDragStart(event) {
  dragStart = event;
}
onWindow("dragstart", noteDragStart);

export function isDragStarting() {
  const isStarting = dragStart !== null && !dragStart.defaultPrevented;
  dragStart = null;
  return isStarting;
}

/** The part of the page that scrolls when the wheel turns over an element. @param {Element | null} element */
export function scrollerOf(element) {
  for (let at = element; at && at !== document.body; at = drawnParent(at)) {
    const scrolls = /auto|scroll/.test(getComputedStyle(at).overflowY);
    if (scrolls && at.scrollHeight > at.clientHeight && at !== document.documentElement) return at;
  }
  return null;
}

/**
 * Scrolls to an edge, or else down by most of a screen. False if it was there already.
 * @param {number | null} ref @param {"start" | "end" | null} edge
 */
export async function scrollOn(ref, edge) {
  const element = ref === null ? null : (elementOf(ref) ?? null);
  const box = scrollerOf(element) ?? document.scrollingElement;
  if (!box) return false;
  const from = box.scrollTop;
  const top = edge === null ? from + box.clientHeight * 0.8 : edge === "end" ? box.scrollHeight : 0;
  box.scrollTo({ top, behavior: "instant" });
  await painted();
  return box.scrollTop !== from;
}
