/** What the back office's pages are built of: tables, buttons and forms that run actions. */

import { byId, h, refill } from "../../../shared/dom.js";

/** @typedef {import("../../../shared/dom.js").Child} Child */
/**
 * @typedef {object} Field
 * @property {string} name
 * @property {string} label
 * @property {string | number} [value]
 * @property {"text" | "email" | "count" | "money"} [kind]
 * @property {[string, string][]} [options] Each with its value and its words.
 * @property {boolean} [optional]
 */

/**
 * @type {{state: import("../logic/books.js").Books, render: (draw: () => void) => void,
 *   recordsCalls: boolean,
 *   call: (action: string, input?: object, options?: {refines?: boolean}) => Promise<any>}}
 */
export const applet = Reflect.get(window, "applet");

const TONES = {
  good: ["paid", "shipped", "active"],
  warn: ["allocated", "due", "low"],
  bad: ["overdue", "on hold"],
};
const INPUTS = {
  text: { type: "text" },
  email: { type: "email" },
  count: { type: "number", min: "1", step: "1" },
  money: { type: "number", min: "0", step: "0.01" },
};
const dialog = /** @type {HTMLDialogElement} */ (byId("dialog"));

/** @param {string} text */
export const capitalized = (text) => text[0].toUpperCase() + text.slice(1);

/** @param {string} status */
export function badge(status) {
  const [tone] = Object.entries(TONES).find(([, all]) => all.includes(status)) ?? [""];
  return h("span", { class: `badge ${tone}` }, capitalized(status));
}

/**
 * Runs an action, and shows why if it is refused.
 * @param {Parameters<typeof applet.call>} call
 */
export async function perform(...call) {
  const problem = dialog.open ? byId("form-problem") : byId("problem");
  refill(problem);
  try {
    return await applet.call(...call);
  } catch (error) {
    return refill(problem, /** @type {Error} */ (error).message);
  }
}

/**
 * @param {string} label
 * @param {string} record With the label, it keeps the focus here when the page is drawn again.
 * @param {() => unknown} onclick
 * @param {Record<string, string | boolean>} [attributes]
 */
export const button = (label, record, onclick, attributes) =>
  h("button", { type: "button", id: `${record} ${label}`, onclick, ...attributes }, label);

/**
 * A heading that begins with # is that of a column of numbers.
 * @param {string} name @param {string[]} headings @param {(Child | Child[])[][]} rows
 */
export function table(name, headings, rows) {
  if (!rows.length) return h("p", { class: "empty" }, "There are none.");
  const kinds = headings.map((text) =>
    text === "Actions" ? "actions" : text[0] === "#" && "number",
  );
  const head = headings.map((text, at) => h("th", { class: kinds[at] }, text.replace("#", "")));
  const body = rows.map((cells) =>
    h("tr", {}, ...cells.map((cell, at) => h("td", { class: kinds[at] }, ...[cell].flat()))),
  );
  const parts = [h("thead", {}, h("tr", {}, ...head)), h("tbody", {}, ...body)];
  return h("table", { "aria-label": name }, ...parts);
}

/** @param {string} title @param {Child[]} content */
export function showDialog(title, ...content) {
  refill(dialog, h("h2", { id: "dialog-title" }, title), ...content);
  dialog.showModal();
}

/** @param {string} label */
export const closeButton = (label) => button(label, "dialog", () => dialog.close());

/**
 * Asks for the rest of an action's input, and runs it.
 * @param {string} title @param {string} action @param {object} known @param {Field[]} fields
 */
export function askAndPerform(title, action, known, ...fields) {
  const controls = fields.map(control);
  const save = async () => {
    const given = fields.flatMap(({ name, kind = "text" }, at) => {
      const { value } = controls[at];
      return value ? [[name, INPUTS[kind].type === "number" ? Number(value) : value]] : [];
    });
    if (await perform(action, { ...known, ...Object.fromEntries(given) })) dialog.close();
  };
  showDialog(
    title,
    h(
      "form",
      { onsubmit: save },
      ...fields.map(({ label }, at) => h("label", {}, label, controls[at])),
      h("p", { id: "form-problem", role: "alert" }),
      h("footer", {}, closeButton("Cancel"), h("button", { class: "primary" }, "Save")),
    ),
  );
}

/** @param {Field} field */
function control({ kind = "text", value = "", options, optional = false }) {
  const made = options
    ? h("select", {}, ...options.map(([value, words]) => h("option", { value }, words)))
    : h("input", { ...INPUTS[kind], value: String(value), required: !optional });
  return /** @type {HTMLInputElement} */ (made);
}
