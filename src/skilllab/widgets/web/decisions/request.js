import { button, fill, form, h, icon, submitButton } from "../shared/dom.js";
import { noticeBar } from "../shared/notice.js";
import { askSigned } from "./passkeys.js";

/**
 * @typedef {object} RequestEntry
 * @property {string} id
 * @property {string} kind
 * @property {string} title
 * @property {string} source Who asks, and on which site.
 * @property {string} status
 * @property {string} outcome
 * @property {boolean} leasable
 */

/** A card that has just come under the pointer must not take a click meant for something else. */
const ARMING_MS = 500;

/**
 * One request: its evidence and the choices while it is pending, and then how it ended.
 * @param {import("../shared/link.js").Link} link
 * @param {RequestEntry} entry
 */
export function requestCard(link, { id, kind, title, source, leasable }) {
  const notice = noticeBar();
  const badge = h("span", { class: "sl-badge" });
  const evidence = h("div");
  const choices = h("fieldset", { class: "sl-plain", disabled: true });
  const head = h(
    "div",
    { class: "sl-head sl-row sl-wrap" },
    h("span", { class: "sl-heading" }, kind),
    h("span", { class: "sl-name" }, title),
    badge,
    h("small", { class: "sl-aside" }, source),
  );
  const ending = h("div", { role: "status" });
  const attributes = { class: "sl-card sl-request", role: "group", "aria-label": title };
  const element = h("div", { ...attributes, tabindex: -1 }, head, evidence, choices, ending);
  element.append(notice.element);
  const key = icon("key");
  let holds = 0;
  let isLoaded = false;

  /** Keeps the choices disabled until the work has ended. @param {() => unknown} work */
  async function holding(work) {
    holds += 1;
    choices.disabled = true;
    await work();
    holds -= 1;
    choices.disabled = holds > 0 || !isLoaded;
  }

  /** @param {() => unknown} work */
  function decide(work) {
    element.focus({ preventScroll: true });
    return holding(() => notice.attempt(work));
  }

  function offerChoices() {
    const approve = () => decide(() => askSigned(link, "approve", { id }));
    fill(
      choices,
      h(
        "div",
        { class: "sl-choices sl-row sl-wrap" },
        button([key, "Approve"], approve, { class: "sl-button sl-primary" }),
        button("Reject…", askReason),
        leasable && button("Lease…", askTerms),
      ),
    );
  }

  /** @type {(label: string, submit: () => unknown, ...fields: (HTMLElement | string)[]) => void} */
  function askFor(label, submit, ...fields) {
    const cancel = () => {
      offerChoices();
      element.focus({ preventScroll: true });
    };
    const options = { label, class: "sl-choices sl-row sl-wrap", cancel };
    const buttons = [submitButton(label), button("Cancel", cancel)];
    fill(choices, form({ ...options, submit: () => decide(submit) }, fields, buttons));
    choices.querySelector("input")?.focus({ preventScroll: true });
  }

  function askReason() {
    const placeholder = "Why not? Whoever asked is told.";
    const reason = h("input", { type: "text", "aria-label": "Reason", placeholder });
    askFor("Reject", () => link.ask("reject", { id, reason: reason.value }), reason);
  }

  function askTerms() {
    /** @type {(label: string, value: number) => HTMLInputElement} */
    const count = (label, value) =>
      h("input", { type: "number", "aria-label": label, value, min: 1, required: true });
    const [writes, minutes] = [count("Writes", 3), count("Minutes", 5)];
    const grant = () =>
      askSigned(link, "lease", { id, writes: +writes.value, minutes: +minutes.value });
    const terms = ["Let this run make", writes, "writes, this one included, in", minutes, "min"];
    askFor("Grant lease", grant, ...terms);
  }

  async function load() {
    // Python has escaped every text in this.
    evidence.innerHTML = await link.ask("evidence", { id });
    isLoaded = true;
  }

  return {
    element,
    arm: () => holding(() => new Promise((done) => setTimeout(done, ARMING_MS))),
    /** @type {(entry: RequestEntry, needsPasskey: boolean) => void} */
    update({ status, outcome }, needsPasskey) {
      key.style.display = needsPasskey ? "" : "none";
      if (element.dataset.status === status) return;
      element.dataset.status = badge.dataset.badge = badge.textContent = status;
      const isPending = status === "pending";
      evidence.hidden = choices.hidden = !isPending;
      notice.element.hidden = status === "failed"; // the outcome says the same
      fill(ending, outcome && h("p", { class: "sl-lead" }, outcome));
      if (!isPending) return fill(choices);
      offerChoices();
      holding(() => notice.attempt(load));
    },
  };
}
