import { button, copyText, h, icon } from "../shared/dom.js";
import { pythonLiteral } from "../shared/python.js";

/**
 * A finished call in full.
 * @typedef {{tool: string, arguments: object, ok: boolean, took: string, text: string}} Outcome
 */

/**
 * The result or the error, with the latency.
 * @param {Outcome} outcome
 */
export function outcomeView({ ok, took, text }) {
  const status = h("b", { class: ok ? "sl-good" : "sl-bad" }, ok ? "Result" : "Error");
  return h(
    "div",
    { class: "sl-outcome" },
    h("div", { class: "sl-row" }, status, h("small", {}, took)),
    h("pre", { tabindex: 0, class: !ok && "sl-bad" }, text),
  );
}

/**
 * @param {string} tool
 * @param {() => object} readArguments
 * @param {import("../shared/notice.js").Notice} notice
 */
export function copyAsPython(tool, readArguments, notice) {
  const copy = () => {
    const source = `page.call(${pythonLiteral(tool)}, ${pythonLiteral(readArguments())})`;
    copyText(source);
    notice.say("Copied ", h("code", {}, source));
  };
  return button([icon("copy"), "Copy as Python"], () => notice.attempt(copy));
}
