// Questions about the site as a whole: its tool forms, its storage, and whether it wants a login.

import { isShown } from "./meaning.js";
import { refOf } from "./snapshot.js";

const SIGN_IN =
  /\b(sign|log)[ _-]?(in|on)\b|anmelden|connexion|iniciar sesi|accedi|entrar|ログイン|登录/i;

/** @param {string} name */
const toolForm = (name) =>
  Array.from(document.forms).find((f) => f.getAttribute("toolname") === name);

/** By form, the fields that an earlier call filled. @type {WeakMap<HTMLFormElement, string[]>} */
const filledByCall = new WeakMap();

/**
 * A form keeps what the last call put in the fields that this one leaves out: take that back.
 * @param {string} name @param {string[]} given
 */
export function clearLeftovers(name, given) {
  const form = toolForm(name);
  if (!form) return;
  const leftovers = (filledByCall.get(form) ?? []).filter((field) => !given.includes(field));
  filledByCall.set(form, given);
  for (const control of /** @type {Iterable<HTMLInputElement>} */ (form.elements)) {
    if (!leftovers.includes(control.name)) continue;
    if (control instanceof HTMLSelectElement) {
      for (const option of control.options) option.selected = option.defaultSelected;
    } else if (control.matches("[type=checkbox], [type=radio]")) {
      control.checked = control.defaultChecked;
    } else control.value = control.defaultValue;
  }
}

/** The submit button of a form that a tool has filled and left for a person. @param {string} name */
export function awaitedSubmit(name) {
  const form = toolForm(name);
  const button = Array.from(form?.elements ?? []).find((e) => e.matches(":tool-submit-active"));
  return button ? refOf(button) : null;
}

export function storedItems() {
  if (!location.protocol.startsWith("http")) return null;
  try {
    return { origin: location.origin, local: { ...localStorage }, session: { ...sessionStorage } };
  } catch {
    return null; // a sandboxed frame has no storage
  }
}

export function lacksWebMCP() {
  if ("modelContext" in document) return null;
  return isSecureContext ? "browser" : "insecure";
}

function pageStatus() {
  const [visit] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  return visit?.responseStatus ?? 0;
}

export function isServerError() {
  return pageStatus() >= 500;
}

/** Whether this is a sign-in page, or a refusal for want of a login. */
export function asksToSignIn() {
  if (pageStatus() === 401) return true;
  const fields = Array.from(document.querySelectorAll("input[type=password]")).filter(isShown);
  if (fields.length !== 1) return false;
  const around = fields[0]?.closest("form") ?? document;
  const buttons = around.querySelectorAll("button, [type=submit], [role=button]");
  const labels = Array.from(buttons, (b) => b.textContent || b.getAttribute("value"));
  return [document.title, location.pathname, ...labels].some((words) => SIGN_IN.test(words ?? ""));
}

/** Whether anything hints that the visitor is signed out. Asked only once a run has failed. */
export function seemsSignedOut() {
  const requests = /** @type {PerformanceResourceTiming[]} */ (
    performance.getEntriesByType("resource")
  );
  const texts = document.querySelectorAll("h1, h2, a, button, [role=alert]");
  const offers = Array.from(texts)
    .filter(isShown)
    .map((element) => element.textContent ?? "");
  return (
    asksToSignIn() ||
    requests.some((request) => request.responseStatus === 401) ||
    offers.some(
      (text) => (text.length < 40 && SIGN_IN.test(text)) || /session.{0,12}expired/i.test(text),
    )
  );
}
