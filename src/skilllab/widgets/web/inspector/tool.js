import { button, fill, form, h, icon, submitButton } from "../shared/dom.js";
import { copyAsPython, outcomeView } from "./outcome.js";
import { isRecord, jsonControl, objectControl, propertiesOf } from "./schema-form.js";

/** @typedef {{name: string, description: string, schema: any, badges: string[]}} Tool */

/** @param {Tool} tool */
export function toolBadges(tool) {
  return tool.badges.map((badge) => h("span", { class: "sl-badge", "data-badge": badge }, badge));
}

/**
 * One tool: what it says of itself, and a form that calls it.
 * @param {Tool} tool
 * @param {import("../shared/link.js").Link} link
 * @param {import("../shared/notice.js").Notice} notice
 */
export function toolView(tool, link, notice) {
  /** @type {Record<string, (values: object) => import("./schema-form.js").Control>} */
  const modes = {
    Form(values) {
      const control = objectControl(tool.schema, values);
      if (Object.keys(propertiesOf(tool.schema)).length) return control;
      return { ...control, element: h("small", {}, "This tool lists no arguments.") };
    },
    JSON: (values) => jsonControl("Arguments", values, 7),
    Schema: (values) => ({
      element: h("pre", { tabindex: 0 }, JSON.stringify(tool.schema, null, 2)),
      read: () => values,
    }),
  };
  let control = modes.Form({});
  const editor = h("div", {}, control.element);
  const result = h("div", { "aria-live": "polite" });
  const call = submitButton([icon("play"), "Call"]);

  function readArguments() {
    const values = control.read() ?? {};
    if (!isRecord(values)) throw new Error('Arguments must be a JSON object, as in {"a": 1}.');
    return values;
  }

  /** @param {string} mode */
  function switchTo(mode) {
    control = modes[mode](readArguments());
    fill(editor, control.element);
    for (const one of switches) one.ariaPressed = String(one.textContent === mode);
  }

  async function run() {
    if (call.ariaDisabled) return;
    const request = { name: tool.name, arguments: readArguments() };
    // Not `disabled`, which would drop the keyboard's focus.
    call.ariaDisabled = "true";
    fill(result, h("small", {}, "Calling…"));
    const outcome = await link.ask("call", request).finally(() => {
      call.ariaDisabled = null;
      fill(result);
    });
    fill(result, outcomeView(outcome));
    const pane = result.closest(".sl-detail");
    pane?.scrollTo(0, pane.scrollHeight);
  }

  const switches = Object.keys(modes).map((mode) =>
    button(mode, () => notice.attempt(() => switchTo(mode)), {
      class: "sl-switch",
      "aria-pressed": String(mode === "Form"),
    }),
  );
  return form(
    { label: `Call ${tool.name}`, class: "sl-stack", submit: () => notice.attempt(run) },
    h(
      "div",
      { class: "sl-row sl-wrap" },
      h("code", { class: "sl-name" }, tool.name),
      toolBadges(tool),
    ),
    h("p", {}, tool.description),
    h("div", { class: "sl-switches" }, switches),
    editor,
    h(
      "div",
      { class: "sl-row sl-wrap sl-actions" },
      call,
      copyAsPython(tool.name, readArguments, notice),
    ),
    result,
  );
}
