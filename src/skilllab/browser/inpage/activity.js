// Knows when a page has finished reacting. It runs in the page's own world, because that is where
// timers and requests are made. Each piece of work remembers what caused it, so that the
// consequences of an action are waited for while polls and endless animations are not.

/**
 * @typedef {object} Cause
 * @property {boolean} acted Whether it goes back to input or a tool call, rather than to loading.
 * @property {number} since When that was.
 * @property {string[] | null} chain The work that led here; null once it has become routine.
 * @typedef {{until: number}} Work Waited for, up to that time.
 */

const PATIENCE_MS = {
  acted: { timer: 1000, request: 10000, animation: 700 },
  loaded: { timer: 500, request: 1500, animation: 0 },
};
const FRAME_MS = 34;
const LOAD_MS = 1000;

const native = {
  setTimeout: window.setTimeout.bind(window),
  clearTimeout: window.clearTimeout.bind(window),
  now: performance.now.bind(performance),
};
/** @type {Cause} */
const ROUTINE = { acted: false, since: 0, chain: null };
/** @type {Cause} Whatever ran last is the cause of the promise callbacks that follow it. */
let current = { acted: false, since: 0, chain: [] };
/** @type {Map<unknown, Work>} */
const pending = new Map();
/** @type {Set<() => void>} */
const waiters = new Set();
let hasChannel = false;

const patience = () => (current.acted ? PATIENCE_MS.acted : PATIENCE_MS.loaded);

function acted() {
  current = { acted: true, since: native.now(), chain: [] };
}

/**
 * Notes new work, and returns the cause that it will be of later work.
 * @param {unknown} key @param {string} kind @param {number} waitMs @param {number} repeats
 * @returns {Cause}
 */
function begin(key, kind, waitMs, repeats) {
  const { chain, since } = current;
  const isMoving = kind === "frame" && native.now() - since < patience().animation;
  const isRoutine = !chain || (!isMoving && chain.filter((k) => k === kind).length > repeats);
  pending.set(key, { until: isRoutine ? 0 : native.now() + waitMs });
  return isRoutine ? ROUTINE : { ...current, chain: [...chain, kind] };
}

/** @param {unknown} key @param {Cause} [cause] */
function end(key, cause = current) {
  current = cause;
  if (pending.get(key)?.until) for (const wake of waiters) wake();
  pending.delete(key);
}

/**
 * Replaces a function by one that looks the same.
 * @param {any} owner @param {string} name
 * @param {(call: (...args: any[]) => any, args: any[], self: any) => any} around
 */
function wrap(owner, name, around) {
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
  return begin(key, kind, delay <= patience().timer ? delay + LOAD_MS : 0, 0);
});
trackScheduler("setInterval", "clearInterval", "timer", (key, _, delay) => {
  begin(key, "interval", delay <= FRAME_MS ? patience().animation : 0, 0);
  return ROUTINE;
});
trackScheduler("requestAnimationFrame", "cancelAnimationFrame", "frame", (key) =>
  begin(key, "frame", 3 * FRAME_MS, 1),
);

/** What has gone wrong after actions without the page having to show it, and when. @type {Map<string, string>} */
const failures = new Map();

/**
 * Notes a request, and returns what notes its end with a status: 0 if the network failed.
 * @param {unknown} key @param {unknown} address @param {string} [method]
 */
function beginRequest(key, address, method = "GET") {
  const url = URL.parse(String(address), document.baseURI);
  const name = `${method.toUpperCase()} ${url?.pathname}`;
  const cause = begin(key, name, patience().request, 1);
  return (/** @type {number | null} */ status) => {
    const isWrite = !name.startsWith("GET");
    const isLost = status === 0 && isWrite && url?.origin === location.origin;
    const failure = `the request ${name} failed`;
    if (cause.acted && status !== null) {
      if (isLost || status >= (isWrite ? 400 : 500)) failures.set(failure, `${native.now()}`);
      else failures.delete(failure); // a second try has worked
    }
    end(key, cause);
  };
}

wrap(window, "fetch", (call, [resource, options, ...rest]) => {
  const sent = call(resource, options, ...rest);
  const ended = beginRequest(sent, resource?.url ?? resource, options?.method ?? resource?.method);
  return sent.then(
    (/** @type {Response} */ response) => {
      ended(response.type.startsWith("opaque") ? null : response.status);
      return response;
    },
    (/** @type {any} */ error) => {
      ended(error instanceof TypeError ? 0 : null); // or else the page itself gave it up
      throw error;
    },
  );
});
for (const reader of ["json", "text", "blob", "arrayBuffer"]) {
  wrap(Response.prototype, reader, (call, _, response) => {
    const reading = call();
    const cause = begin(reading, `body ${response.url}`, patience().request, 1);
    return reading.finally(() => end(reading, cause));
  });
}

/** @type {WeakMap<XMLHttpRequest, any[]>} */
const openedWith = new WeakMap();
wrap(XMLHttpRequest.prototype, "open", (call, args, request) => {
  openedWith.set(request, args);
  return call(...args);
});
wrap(XMLHttpRequest.prototype, "send", (call, args, request) => {
  const [method, address] = openedWith.get(request) ?? [];
  const ended = beginRequest(request, address, method);
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  /** @param {Event} event */
  const onProgress = ({ type }) => {
    if (type === "readystatechange" && !(request.readyState === 4 && request.status)) return;
    listening.abort();
    ended(type === "abort" ? null : request.status);
  };
  for (const type of ["readystatechange", "error", "timeout", "abort"]) {
    request.addEventListener(type, onProgress, options);
  }
  return call(...args);
});
// A message sent because of an action is waited on until any reply comes.
for (const [owner, method] of /** @type {const} */ ([
  [WebSocket.prototype, "send"],
  [Worker.prototype, "postMessage"],
])) {
  wrap(owner, method, (call, args, peer) => {
    const cause = begin(peer, "message", current.acted ? PATIENCE_MS.loaded.timer : 0, 1);
    peer.addEventListener("message", () => end(peer, cause), { once: true, capture: true });
    return call(...args);
  });
}
for (const name of /** @type {const} */ (["WebSocket", "EventSource", "Worker"])) {
  /** @type {any} */ (window)[name] = new Proxy(window[name], {
    construct(target, args, newTarget) {
      hasChannel = true;
      return Reflect.construct(target, args, newTarget);
    },
  });
}

// The browser's own refusal to submit a form is not in the document. A page that merely asks is not refused.
let isAsking = false;
for (const { prototype } of [
  HTMLFormElement,
  HTMLInputElement,
  HTMLSelectElement,
  HTMLTextAreaElement,
]) {
  wrap(prototype, "checkValidity", (call) => {
    isAsking = true;
    const isValid = call();
    isAsking = false;
    return isValid;
  });
}
/** @param {Event} event */
function noteRefusal(event) {
  const { validationMessage } = /** @type {HTMLInputElement} */ (event.target);
  if (!isAsking) failures.set(`the form was refused: ${validationMessage}`, `${native.now()}`);
}
addEventListener("invalid", noteRefusal, true);

const INPUT = ["pointerdown", "pointerup", "pointerover", "keydown", "keyup", "input", "change"];
for (const type of [...INPUT, "drop", "scroll"]) {
  addEventListener(type, acted, { capture: true, passive: true });
}
/** @type {any} */ (document).modelContext?.addEventListener("toolactivated", acted);

/** @type {MessageChannel | undefined} */
let loopback;

/** Lets queued tasks run, such as a framework's render. A timer would be held back for longer. */
const nextTask = () =>
  new Promise((resolve) => {
    loopback ??= new MessageChannel();
    loopback.port1.addEventListener("message", resolve, { once: true });
    loopback.port1.start();
    loopback.port2.postMessage(0);
  });

/** Waits for some work to end, or for this long. @param {number} ms */
const progress = (ms) =>
  new Promise((resolve) => {
    const wake = () => {
      waiters.delete(wake);
      native.clearTimeout(timer);
      resolve(0);
    };
    const timer = native.setTimeout(wake, ms);
    waiters.add(wake);
  });

// A pop-up or a frame can keep its window while its document is replaced, so ask each time.
let parsedAt = 0;
addEventListener("DOMContentLoaded", () => {
  parsedAt = native.now();
  for (const wake of waiters) wake();
});
addEventListener("load", () => {
  for (const wake of waiters) wake();
});

/** Until when the document's own loading is waited for. Slow images and adverts are not. */
function loadingUntil() {
  if (document.readyState === "complete") return 0;
  return parsedAt ? parsedAt + LOAD_MS : 30 * LOAD_MS;
}

/** Resolves when nothing worth waiting for is left. `busy` says that more may yet come. */
async function settle() {
  let waited = false;
  for (;;) {
    await nextTask();
    let until = loadingUntil();
    for (const work of pending.values()) until = Math.max(until, work.until);
    if (until <= native.now()) break;
    waited = true;
    await progress(until - native.now());
  }
  acted();
  const [visit] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  if (visit && visit.responseStatus >= 400)
    failures.set(`the request for ${new URL(visit.name).pathname} failed`, "");
  return { waited, busy: hasChannel || pending.size > 0, failures: [...failures] };
}

Object.defineProperty(window, Symbol.for("skilllab.settle"), { value: settle });

export {};
