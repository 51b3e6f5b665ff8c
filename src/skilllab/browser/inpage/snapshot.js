// The visible page as columns, one entry for each node in document order.
// core/screen/snapshot.py reads them.

import { attributesOf, isShown, propsOf, roleOf } from "./meaning.js";
import { attended, focusedElement, PageMemory, stateOfField } from "./memory.js";

/**
 * @typedef {import("./meaning.js").Props} Props
 * @typedef {object} Columns
 * @property {number[]} refs -1 for a run of text between elements
 * @property {number[]} depths
 * @property {number[]} sizes how many nodes the subtree has
 * @property {string[]} tags
 * @property {string[]} roles
 * @property {string[]} classes
 * @property {string[]} texts with a leading space if apart from the text before
 * @property {(Props | null)[]} props
 * @typedef {{block: boolean, inLine: boolean, pointer: boolean, clips: boolean, inner: Map<string, Look>}} Look
 * @typedef {[from: number, count: number, to: number]} Reuse
 */

/** Smaller pages are read afresh each time, so that no change of style can be missed. */
const BIG_PAGE = 2500;
/** On a big page, how many nodes a part must have for its unchanged children to be reused. */
const BIG_PART = 400;
const COLUMN_NAMES = /** @type {const} */ ([
  "refs",
  "depths",
  "sizes",
  "tags",
  "roles",
  "classes",
  "texts",
  "props",
]);
const CHILDLESS = new Set(["select", "textarea", "iframe", "input", "img", "canvas", "video"]);
const UNDRAWN = new Set(["script", "style", "template", "defs", "title", "desc", "symbol"]);

/** @type {Element[]} */
const referenced = [];
const REF = Symbol("ref");

/** A number that stands for an element as long as it lives. @param {Element} element */
export function refOf(element) {
  const marked = /** @type {Element & {[REF]?: number}} */ (element);
  marked[REF] ??= REF_BASE + referenced.push(element);
  return marked[REF];
}

/** @param {number} ref @returns {Element | undefined} */
export function elementOf(ref) {
  return referenced[ref - REF_BASE - 1];
}

/** @returns {Columns} */
function emptyColumns() {
  return {
    refs: [],
    depths: [],
    sizes: [],
    tags: [],
    roles: [],
    classes: [],
    texts: [],
    props: [],
  };
}

/** One walk over the page. */
export class PageReading {
  /** @param {PageMemory | null} memory */
  constructor(memory) {
    this.memory = memory;
    this.stamp = 1 + Math.floor(Math.random() * 2 ** 48);
    this.columns = emptyColumns();
    /** @type {Reuse[]} */
    this.reused = [];
    /** @type {Set<Document | ShadowRoot>} */
    this.roots = new Set(memory?.roots ?? [document]);
    /** @type {Map<Element, string>} */
    this.fields = new Map(memory?.fields);
    /** @type {Map<Element, Element[]>} */
    this.labels = new Map();
    /** @type {Element[]} */
    this.attended = [];
    this.apart = false;
    this.labelsOf = (/** @type {Element} */ control) => this.labels.get(control) ?? [];
    this.findLabels(document);
    const look = { block: true, inLine: false, pointer: false, clips: false, inner: new Map() };
    const root = document.body ?? document.documentElement;
    const restyled =
      memory?.restyled.has(document.documentElement) || memory?.touched.has(document.head);
    if (root) this.visit(root, 0, look, memory && !restyled ? 0 : -1);
    this.memory = null;
  }

  /** `control.labels` would search the whole document for each. @param {ParentNode} root */
  findLabels(root) {
    for (const label of root.querySelectorAll("label")) {
      const { control } = label;
      if (control) this.labels.set(control, [...this.labelsOf(control), label]);
    }
  }

  /**
   * @param {number} ref @param {number} depth @param {string} tag @param {string} role
   * @param {string} classes @param {Props | null} props
   */
  add(ref, depth, tag, role, classes, props) {
    const { columns } = this;
    columns.refs.push(ref);
    columns.depths.push(depth);
    columns.sizes.push(1);
    columns.tags.push(tag);
    columns.roles.push(role);
    columns.classes.push(classes);
    columns.texts.push("");
    return columns.props.push(props) - 1;
  }

  /** Text as it joins the text before it. @param {string} data */
  spaced(data) {
    const trimmed = data.trim();
    const apart = this.apart || data[0] !== trimmed[0];
    if (!trimmed) {
      this.apart = apart;
      return "";
    }
    this.apart = data[data.length - 1] !== trimmed[trimmed.length - 1];
    const words = /[^\S ]| {2}/.test(trimmed) ? trimmed.replace(/\s+/g, " ") : trimmed;
    return apart ? ` ${words}` : words;
  }

  /**
   * @param {Element} element
   * @param {number} depth
   * @param {Look} outer the look of its parent
   * @param {number} was its place in the last reading, or -1 if that cannot be trusted
   */
  visit(element, depth, outer, was) {
    const tag = element.localName;
    if (tag === "br") this.apart = true;
    if (tag === "br" || UNDRAWN.has(tag)) return;
    const shown = isShown(element);
    if (!shown && depth && !mayShowChildren(element)) return;
    const attributes = attributesOf(element);
    const classes = attributes.includes("class") ? (element.getAttribute("class") ?? "") : "";
    const look = lookOf(element, tag, classes, attributes, outer);
    if (look.clips && depth && !(element.clientHeight && element.clientWidth)) return;
    let props = propsOf(element, tag, attributes, this.labelsOf);
    const role = roleOf(element, tag, attributes);
    if (look.pointer && !outer.pointer && role !== "link") props = { ...props, clickable: true };
    if (role === "textbox" && !CHILDLESS.has(tag)) {
      props = { ...props, value: /** @type {HTMLElement} */ (element).innerText?.trim() ?? "" };
    }
    const at = this.add(refOf(element), depth, tag, role, classes, props);
    const isApart = look.block && !(look.inLine && tag === "span" && isOneLetter(element));
    if (isApart) this.apart = true;
    if (!CHILDLESS.has(tag)) this.visitChildren(element, tag, at, look, was);
    else if (props) this.fields.set(element, stateOfField(element));
    if (isApart) this.apart = true;
    this.columns.sizes[at] = this.columns.refs.length - at;
  }

  /**
   * @param {Element} element @param {string} tag @param {number} at
   * @param {Look} look @param {number} was
   */
  visitChildren(element, tag, at, look, was) {
    const { texts, depths } = this.columns;
    const shadow = element.shadowRoot;
    const slotted =
      tag === "slot" ? /** @type {HTMLSlotElement} */ (element).assignedNodes() : null;
    if (!shadow && !slotted?.length && !element.firstElementChild) {
      texts[at] = this.spaced(element.textContent ?? "");
      return;
    }
    if (shadow) {
      this.roots.add(shadow);
      this.findLabels(shadow);
    }
    const depth = depths[at] + 1;
    const places = this.placesOfChildren(element, was);
    const folded = tag === "details" && !element.hasAttribute("open");
    const visitNode = (/** @type {Node} */ node) => {
      const type = node.nodeType;
      if (type === Node.ELEMENT_NODE) {
        const child = /** @type {Element} */ (node);
        const place = places?.get(refOf(child)) ?? -1;
        if (place < 0 || !this.reuse(child, place, was)) this.visit(child, depth, look, place);
      } else if (type === Node.TEXT_NODE && !folded) {
        const text = this.spaced(/** @type {Text} */ (node).data);
        if (text) texts[this.add(-1, depth, "", "", "", null)] = text;
      }
    };
    if (slotted?.length) slotted.forEach(visitNode);
    else
      for (let node = (shadow ?? element).firstChild; node; node = node.nextSibling)
        visitNode(node);
  }

  /** Where the children of a big part were last time, by ref. @param {Element} element @param {number} was */
  placesOfChildren(element, was) {
    if (was < 0 || !this.memory || this.memory.restyled.has(element)) return null;
    const { refs, sizes } = this.memory.reading.columns;
    if (sizes[was] < BIG_PART) return null;
    /** @type {Map<number, number>} */
    const places = new Map();
    for (let at = was + 1; at < was + sizes[was]; at += sizes[at]) places.set(refs[at], at);
    return places;
  }

  /**
   * Copies an untouched subtree that is big, or one of very many.
   * @param {Element} element @param {number} from @param {number} parent
   */
  reuse(element, from, parent) {
    if (!this.memory || this.memory.touched.has(element)) return false;
    const old = this.memory.reading.columns;
    const count = old.sizes[from];
    if (count >= BIG_PART ? !isShown(element) : !this.memory.reading.isCrowded(parent))
      return false;
    const to = this.columns.refs.length;
    for (let at = from; at < from + count; at++) {
      const { refs, depths, tags, roles, classes, props } = old;
      const copy = this.add(refs[at], depths[at], tags[at], roles[at], classes[at], props[at]);
      this.columns.sizes[copy] = old.sizes[at];
      this.columns.texts[copy] = old.texts[at];
    }
    const last = this.reused.at(-1);
    if (last && last[0] + last[1] === from && last[2] + last[1] === to) last[1] += count;
    else this.reused.push([from, count, to]);
    this.apart = true;
    return true;
  }

  /** Whether a node has the many children of a long list. @param {number} parent */
  isCrowded(parent) {
    const { sizes } = this.columns;
    let children = 0;
    for (let at = parent + 1; at < parent + sizes[parent] && children < 40; at += sizes[at]) {
      children++;
    }
    return children === 40;
  }

  /** The columns without the runs that were reused. */
  news() {
    const fresh = emptyColumns();
    let from = 0;
    for (const [, count, to] of [...this.reused, [0, 0, this.columns.refs.length]]) {
      for (const name of COLUMN_NAMES) {
        /** @type {unknown[]} */
        const column = fresh[name];
        for (let at = from; at < to; at++) column.push(this.columns[name][at]);
      }
      from = to + count;
    }
    return fresh;
  }
}

/** Words are split into such boxes to be animated. @param {Element} element */
function isOneLetter(element) {
  return element.textContent?.length === 1;
}

/** An element with no box of its own, such as a slot. @param {Element} element */
function mayShowChildren(element) {
  const { display, visibility } = getComputedStyle(element);
  return display === "contents" && visibility === "visible";
}

/**
 * Styles are slow to ask for, so elements with the same tags and classes above them share a look.
 * @param {Element} element @param {string} tag @param {string} classes
 * @param {string[]} attributes @param {Look} outer
 */
function lookOf(element, tag, classes, attributes, outer) {
  let key = classes ? `${tag} ${classes}` : tag;
  if (attributes.includes("style")) key += element.getAttribute("style");
  let look = outer.inner.get(key);
  if (!look) {
    const { display, cursor, overflowY } = getComputedStyle(element);
    const boxed = display !== "inline" && display !== "contents";
    const clips = boxed && overflowY !== "visible" && element instanceof HTMLElement;
    look = {
      block: boxed || tag === "text",
      inLine: display === "inline-block",
      pointer: cursor === "pointer",
      clips,
      inner: new Map(),
    };
    outer.inner.set(key, look);
  }
  return look;
}

/** @type {PageMemory | null} */
let pageMemory = null;

/**
 * The page as it shows now, ready for JSON.
 * @param {number} [held] the stamp of a snapshot that the caller has; what it shares is left out
 */
export function snapshot(held) {
  const memory = pageMemory;
  memory?.close();
  const reading = new PageReading(memory);
  const isBig = reading.columns.refs.length >= BIG_PAGE;
  if (isBig) reading.attended = attended();
  pageMemory = isBig ? new PageMemory(reading) : null;
  const focus = focusedElement();
  const head = {
    url: location.href,
    title: document.title,
    focus: focus && refOf(focus),
    stamp: reading.stamp,
  };
  if (!memory || memory.reading.stamp !== held) return { ...head, columns: reading.columns };
  return { ...head, columns: reading.news(), reused: reading.reused };
}
