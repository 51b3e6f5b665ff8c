import { whileSeen } from "../board/watching.js";
import { button, fill, form, h, iconButton, submitButton } from "../shared/dom.js";
import { noticeBar } from "../shared/notice.js";
import { slotFields } from "./slot-fields.js";

const SLOT_PAUSE_MS = 250;

/** @typedef {[string, string][]} Spans A sentence in pieces, with the kind of each. */

/**
 * @typedef {object} Plan
 * @property {string} kind
 * @property {string} by
 * @property {string} site
 * @property {string} badge
 * @property {string} cost
 * @property {[string, string][]} inputs
 * @property {Spans[]} steps
 */

/**
 * @typedef {object} Slot
 * @property {number} number
 * @property {string} state
 * @property {boolean} busy
 * @property {string} message
 * @property {Spans} spans The message.
 * @property {string | null} run
 * @property {string | null} name
 * @property {Plan | null} plan
 * @property {import("./slot-fields.js").Form} form
 */

/**
 * @param {import("../shared/link.js").Link} link
 * @param {Slot} slot
 * @param {(id: string) => void} openRun
 */
export function slotCard(link, slot, openRun) {
  const { number } = slot;
  const notice = noticeBar();
  const fields = slotFields(link, number);
  let isAsking = false;
  let shownPlan = "";

  /** @type {(action: string, args?: object) => Promise<void>} */
  async function act(action, args = {}) {
    if (isAsking) return; // a double click must not run it twice
    isAsking = true;
    await notice.attempt(async () => {
      await fields.confirm();
      await link.ask(action, { number, ...args }).catch((error) => {
        if (error.message !== slot.message) throw error; // or else the slot says so already
      });
    });
    isAsking = false;
  }

  const name = h("input", {
    class: "sl-grow",
    "aria-label": "Name",
    placeholder: "Name",
    required: true,
  });
  const stopNaming = () => {
    naming.hidden = true;
    save.focus();
  };
  const naming = form(
    {
      label: "Save the goal",
      class: "sl-row",
      submit: () => act("save", { name: name.value }).then(stopNaming),
      cancel: stopNaming,
    },
    name,
    submitButton("Save"),
  );
  naming.hidden = true;
  const save = button("Save as…", () => {
    naming.hidden = false;
    naming.reset();
    name.select();
    name.focus();
  });
  const preview = button("Plan", () => act("plan"));
  const dispatch = button("Dispatch", () => act("dispatch"), { class: "sl-button sl-primary" });
  const cancel = button("Cancel", () => notice.attempt(() => link.ask("cancel", { number })));
  const clear = iconButton("close", "Clear the slot", () => {
    fields.forget();
    act("clear");
  });
  const open = button("Open run", () => slot.run && openRun(slot.run));
  const badge = h("span", { class: "sl-badge", role: "status" });
  const title = h("span", { class: "sl-grow sl-clip" });
  const plan = h("div", { class: "sl-plan sl-stack" });
  const message = h("p", {});
  const image = h("img", { alt: `The page of slot ${number}` });
  const page = h("div", { class: "sl-thumb", hidden: true }, image);
  const element = h(
    "section",
    { class: "sl-slot sl-stack", "aria-label": `Slot ${number}` },
    h(
      "div",
      { class: "sl-row" },
      h("span", { class: "sl-heading" }, `Slot ${number}`),
      title,
      badge,
      clear,
    ),
    fields.element,
    h("div", { class: "sl-row sl-wrap" }, preview, dispatch, save, cancel),
    naming,
    notice.element,
    page,
    message,
    open,
    plan,
  );
  const film = whileSeen(element, link.signal, SLOT_PAUSE_MS, async () => {
    const picture = await link.ask("picture", { number });
    page.hidden = !picture;
    if (picture) image.src = picture;
    return slot.busy;
  });
  fields.element.addEventListener("change", () => notice.attempt(fields.sendEdits));
  fields.goal.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    act("plan");
  });

  return {
    element,
    confirm: () => slot.busy || fields.confirm(),
    /** @param {Slot} now */
    show(now) {
      if (now.state !== slot.state || now.run !== slot.run || !shownPlan) film();
      if (now.name || now.state === "empty") name.defaultValue = now.name ?? "";
      slot = now;
      fields.show(now.form);
      fields.element.disabled = clear.disabled = now.busy;
      preview.hidden = dispatch.hidden = save.hidden = now.busy;
      cancel.hidden = !now.busy;
      open.hidden = now.busy || !now.run;
      badge.hidden = now.state === "empty";
      badge.textContent = badge.dataset.badge = now.state;
      title.textContent = now.name;
      fill(message, sentence(now.spans));
      message.hidden = !now.message;
      message.className = ["ready", "failed", "unknown"].includes(now.state) ? "sl-bad" : "";
      if (shownPlan !== JSON.stringify(now.plan)) fill(plan, now.plan && planParts(now.plan));
      shownPlan = JSON.stringify(now.plan);
    },
  };
}

/** @param {Spans} spans */
function sentence(spans) {
  return spans.map(([kind, text]) =>
    kind === "text" ? text : h("code", { class: `sl-${kind}` }, text),
  );
}

/** @param {Plan} plan */
function planParts({ kind, by, site, badge, cost, inputs, steps }) {
  const pairs = inputs.flatMap(([name, value]) => [
    h("code", { class: "sl-input" }, name),
    h("code", {}, value),
  ]);
  const lines = steps.map((step) => h("p", { role: "listitem" }, sentence(step)));
  const isProposed = kind === "agent" && steps.length > 0;
  return [
    h(
      "div",
      { class: "sl-row sl-wrap" },
      h("span", { class: "sl-heading" }, kind),
      h("b", {}, by),
      h("small", {}, `on ${site}`),
      h("span", { class: "sl-badge", "data-badge": badge }, badge),
    ),
    h("div", { class: "sl-pairs" }, pairs),
    lines.length > 0 && h("div", { role: "list", "aria-label": "Plan" }, lines),
    isProposed &&
      h("small", {}, `Proposed by the model${cost && `, for ${cost}`}. The run may differ.`),
  ];
}
