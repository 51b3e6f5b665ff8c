// Waits until a page has finished reacting. browser/screen.py calls it after every step.

import { acted, framePatience, LOAD_MS, native, pending, waiters } from "./activity.js";
import { failures, hasChannel, socketsUsed } from "./requests.js";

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

let downloads = 0;
window.navigation?.addEventListener("navigate", ({ downloadRequest }) => {
  if (downloadRequest !== null) downloads++;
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

const offeredFocus = new WeakSet();

/** Chromium gives `autofocus` its effect only as it draws, and keys typed before then are lost. */
async function autofocused() {
  if (document.activeElement !== document.body) return;
  const fields = [...document.querySelectorAll("[autofocus]")].filter(
    (field) => !offeredFocus.has(field) && field.checkVisibility(),
  );
  if (!fields.length) return;
  await new Promise((drawn) => {
    native.requestAnimationFrame(drawn);
    native.setTimeout(drawn, framePatience());
  });
  for (const field of fields) offeredFocus.add(field);
}

/** Resolves when nothing worth waiting for is left. `busy` says that more may yet come. */
async function settle() {
  let waited = false;
  for (;;) {
    await nextTask();
    await autofocused();
    let until = loadingUntil();
    for (const work of pending.values()) until = Math.max(until, work.until);
    if (until <= native.now()) break;
    waited = true;
    await progress(until - native.now());
  }
  await /** @type {any} */ (window).skilllab?.idle?.();
  acted();
  const [visit] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  if (visit && visit.responseStatus >= 400)
    failures.set(`the request for ${new URL(visit.name).pathname} failed`, "");
  if (location.protocol === "chrome-error:") failures.set("the page could not be loaded", "");
  const report = {
    waited,
    busy: hasChannel || pending.size > 0,
    aftermath: [...pending.values()].reduce(
      (ms, { due = 0 }) => Math.max(ms, due - native.now()),
      0,
    ),
    failures: [...failures],
    sockets: [...socketsUsed],
    downloads,
  };
  socketsUsed.clear();
  downloads = 0;
  return report;
}

Object.defineProperty(window, Symbol.for("skilllab.settle"), {
  value: Object.assign(settle, { autofocused }),
});
