/** What a browser draws outside the page, and so is missing from the stream. */

import { arrowKeys, button, fill, form, h, labelled, submitButton } from "../shared/dom.js";
import { uploadFiles } from "./files.js";
import { watchStatus } from "./status.js";

const TYPE_AHEAD_MS = 700;

/**
 * @param {import("../shared/link.js").Link} link
 * @param {import("./screen.js").PageScreen} screen
 * @param {import("../shared/notice.js").Notice} notice
 */
export function addPopups(link, screen, notice) {
  /** @type {(verb: string, value?: unknown) => Promise<void>} */
  const act = (verb, value) => notice.attempt(() => link.ask("act", { verb, value }));
  const pick = (/** @type {string | null} */ value) =>
    notice.attempt(() => link.ask("pick", { value }));
  const upload = (/** @type {File[]} */ files) => notice.attempt(() => uploadFiles(link, files));

  /**
   * Covers the page for as long as this part of its status is set.
   * @template {keyof import("./status.js").Status} Key
   * @param {Key} key
   * @param {(value: NonNullable<import("./status.js").Status[Key]>) => HTMLElement} view
   */
  function layer(key, view) {
    const element = screen.element.appendChild(h("div", { class: `sl-layer sl-for-${key}` }));
    watchStatus(link, key, (value) => {
      // A page never takes the focus from a person who is working elsewhere.
      const hasFocus = screen.element.contains(document.activeElement);
      fill(element, value ? view(value) : null);
      /** @type {HTMLElement | null} */
      const first =
        element.querySelector("[aria-selected=true]") ??
        element.querySelector("input, button:enabled");
      if (!hasFocus) return;
      if (first) first.focus({ preventScroll: true });
      else screen.focus();
    });
    return element;
  }

  const pickers = layer("picker", (picker) => {
    const view = picker.type === "select" ? optionList(picker, pick) : valuePicker(picker, pick);
    const [x, y, , height] = picker.box;
    screen.place(view, { x, y: y + height });
    requestAnimationFrame(() => keepInside(view, screen.element));
    return view;
  });
  pickers.addEventListener("click", (event) => event.target === pickers && pick(null));
  layer("chooser", ({ multiple }) => chooserView(multiple, upload, (path) => act("upload", path)));
  layer("dialog", (dialog) => dialogView(dialog, act));
  layer("closed", () => h("p", { class: "sl-popup" }, "This page is closed."));
}

/**
 * @param {HTMLElement} popup
 * @param {HTMLElement} frame
 */
function keepInside(popup, frame) {
  const dx = Math.min(0, frame.clientWidth - popup.offsetLeft - popup.offsetWidth);
  const dy = Math.min(0, frame.clientHeight - popup.offsetTop - popup.offsetHeight);
  popup.style.translate = `${dx}px ${dy}px`;
  /** @type {HTMLElement | null} */
  const selected = popup.querySelector("[aria-selected=true]");
  if (selected) popup.scrollTop = selected.offsetTop - popup.clientHeight / 2;
}

/**
 * @param {import("./status.js").Picker} picker
 * @param {(value: string | null) => void} pick
 */
function optionList({ options, value }, pick) {
  const items = options.map(({ label, disabled }) =>
    button(label, () => pick(label), {
      class: "sl-option",
      role: "option",
      "aria-selected": String(label === value),
      disabled,
    }),
  );
  const rows = options.flatMap(({ group }, at) => [
    group !== options[at - 1]?.group &&
      group &&
      h("span", { class: "sl-heading", "aria-hidden": "true" }, group),
    items[at],
  ]);
  let typed = "";
  let typedAt = 0;
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "Escape" || event.key === "Tab") {
      event.preventDefault();
      pick(null);
    } else if (event.key.length === 1) {
      typed = (event.timeStamp - typedAt < TYPE_AHEAD_MS ? typed : "") + event.key.toLowerCase();
      typedAt = event.timeStamp;
      if (typed.trim()) event.preventDefault();
      if (typed.trim())
        items.find((item) => item.textContent?.toLowerCase().startsWith(typed))?.focus();
    }
  };
  const attributes = { class: "sl-popup sl-options", role: "listbox", "aria-label": "Options" };
  return arrowKeys(h("div", { ...attributes, onkeydown }, rows));
}

/**
 * The viewer's own browser lends its calendar, clock or palette.
 * @param {import("./status.js").Picker} picker
 * @param {(value: string | null) => void} pick
 */
function valuePicker({ type, value }, pick) {
  const input = h("input", { type, value, "aria-label": "Value" });
  const actions = { submit: () => pick(input.value), cancel: () => pick(null) };
  return form(
    { label: `Pick a ${type}`, class: "sl-popup sl-row", ...actions },
    input,
    submitButton("Set"),
  );
}

/**
 * @param {NonNullable<import("./status.js").Status["dialog"]>} dialog
 * @param {(verb: string, value?: unknown) => void} act
 */
function dialogView(dialog, act) {
  const answer =
    dialog.kind === "prompt" ? h("input", { value: dialog.default, "aria-label": "Answer" }) : null;
  const cancel = () => act(dialog.kind === "alert" ? "accept" : "dismiss");
  const submit = () => act("accept", answer?.value);
  const view = form(
    { label: "The page says", class: "sl-popup sl-stack", submit, cancel },
    h("b", {}, "The page says"),
    h("p", {}, dialog.message),
    answer,
    h(
      "div",
      { class: "sl-row sl-end" },
      submitButton("OK"),
      dialog.kind !== "alert" && button("Cancel", cancel),
    ),
  );
  view.role = "alertdialog";
  return view;
}

/**
 * @param {boolean} multiple
 * @param {(files: File[]) => void} upload
 * @param {(path: string) => void} usePath
 */
function chooserView(multiple, upload, usePath) {
  const files = h("input", {
    type: "file",
    multiple,
    onchange: () => upload([...(files.files ?? [])]),
  });
  const path = h("input", { required: true, spellcheck: "false" });
  const cancel = () => upload([]);
  const title = multiple ? "Choose files" : "Choose a file";
  const view = form(
    { label: title, class: "sl-popup sl-stack", submit: () => usePath(path.value), cancel },
    h("b", {}, title),
    labelled("From this computer", files),
    labelled("Or a path where the kernel runs", path),
    h("div", { class: "sl-row sl-end" }, submitButton("Use path"), button("Cancel", cancel)),
  );
  view.role = "dialog";
  return view;
}
