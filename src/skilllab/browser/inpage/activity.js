// Keeps track of a page's unfinished work. It runs in the page's own world, because that is where
// timers and requests are made. Each piece of work remembers what caused it, so that the
// consequences of an action are waited for while polls and endless animations are not.

/**
 * @typedef {object} Cause
 * @property {boolean} acted Whether it goes back to input or a tool call, rather than to loading.
 * @property {number} since When that was.
 * @property {string[] | null} chain The work that led here; null once it has become routine.
 * @typedef {object} Work
 * @property {number} until It is waited for up to that time.
 * @property {number} [due] When it fires, if it is a timer that an action set.
 */

export const PATIENCE_MS = {
  acted: { timer: 1000, request: 10000, animation: 700 },
  loaded: { timer: 500, request: 1500, animation: 0 },
};
const AFTERMATH_MS = 5000;
const FRAME_MS = 34;
const DRAW_MS = 3000;
export const LOAD_MS = 1000;

export const native = {
  setTimeout: window.setTimeout.bind(window),
  clearTimeout: window.clearTimeout.bind(window),
  requestAnimationFrame: window.requestAnimationFrame.bind(window),
  now: performance.now.bind(performance),
};
/** @type {Cause} */
const ROUTINE = { acted: false, since: 0, chain: null };
/** @type {Cause} Whatever ran last is the cause of the promise callbacks that follow it. */
export let current = { acted: false, since: 0, chain: [] };
/** @type {Map<unknown, Work>} */
export const pending = new Map();
/** @type {Set<() => void>} */
export const waiters = new Set();

export const patience = () => (current.acted ? PATIENCE_MS.acted : PATIENCE_MS.loaded);

/** A page in front is sure to be drawn, if late on a busy machine. One out of sight may not be. */
export const framePatience = () => (window === top && !document.hidden ? DRAW_MS : 3 * FRAME_MS);

export function acted() {
  current = { acted: true, since: native.now(), chain: [] };
}

/**
 * Notes new work, and returns the cause that it will be of later work.
 * @param {unknown} key @param {string} kind @param {number} waitMs @param {number} repeats
 * @returns {Cause}
 */
export function begin(key, kind, waitMs, repeats) {
  const { chain, since } = current;
  const isMoving = kind === "frame" && native.now() - since < patience().animation;
  const isRoutine = !chain || (!isMoving && chain.filter((k) => k === kind).length > repeats);
  pending.set(key, { until: isRoutine ? 0 : native.now() + waitMs });
  return isRoutine ? ROUTINE : { ...current, chain: [...chain, kind] };
}

/** @param {unknown} key @param {Cause} [cause] */
export function end(key, cause = current) {
  current = cause;
  if (pending.get(key)?.until) for (const wake of waiters) wake();
  pending.delete(key);
}

/**
 * Replaces a function by one that looks the same.
 * @param {any} owner @param {string} name
 * @param {(call: (...args: any[]) => any, args: any[], self: any) => any} around
 */
export function wrap(owner, name, around) {
  owner[name] = new Proxy(owner[name], {
    apply: (target, self, args) => around((...a) => Reflect.apply(target, self, a), args, self),
  });
}

/**
 * Tracks a function that schedules a callback, and the one that cancels it.
 * @param {string} set @param {string} clear @param {string} family
 * @param {(key: string, callback: Function, delay: number) => Cause} note
 */
function trackScheduler(set, clear, family, note) {
  wrap(window, set, (call, [callback, delay, ...rest]) => {
    if (typeof callback !== "function") return call(callback, delay, ...rest);
    /** @this {unknown} @param {unknown[]} args */
    function fire(...args) {
      if (set === "setInterval") current = cause;
      else end(key, cause);
      return callback.apply(this, args);
    }
    const id = call(fire, delay, ...rest);
    const key = `${family}${id}`;
    const cause = note(key, callback, Number(delay) || 0);
    return id;
  });
  wrap(window, clear, (call, [id]) => {
    end(`${family}${id}`);
    return call(id);
  });
}

trackScheduler("setTimeout", "clearTimeout", "timer", (key, callback, delay) => {
  if (delay <= FRAME_MS) return begin(key, "frame", delay + LOAD_MS, 4);
  const kind = `${delay} ${Function.prototype.toString.call(callback).slice(0, 80)}`;
  const cause = begin(key, kind, delay <= patience().timer ? delay + LOAD_MS : 0, 0);
  const work = pending.get(key);
  if (work && cause.acted && delay <= AFTERMATH_MS) work.due = native.now() + delay;
  return cause;
});
trackScheduler("setInterval", "clearInterval", "timer", (key, _, delay) => {
  begin(key, "interval", delay <= FRAME_MS ? patience().animation : 0, 0);
  return ROUTINE;
});
trackScheduler("requestAnimationFrame", "cancelAnimationFrame", "frame", (key) =>
  begin(key, "frame", framePatience(), 1),
);

const INPUT = ["pointerdown", "pointerup", "pointerover", "keydown", "keyup", "input", "change"];
for (const type of [...INPUT, "drop", "scroll"]) {
  addEventListener(type, acted, { capture: true, passive: true });
}
/** @type {any} */ (document).modelContext?.addEventListener("toolactivated", acted);
