import { button, h, icon, iconButton, labelled } from "../shared/dom.js";

const SECRET_NAME = /pass(word|code|phrase)|secret|token|otp|^pin$/i;

/**
 * The fields that are filled in before a recording starts.
 * @param {string[]} names The inputs to offer, so that demonstrations of one task agree on them.
 */
export function goalFields(names) {
  const goal = h("input", { placeholder: "What will you show?" });
  const rows = h("div", { class: "sl-stack" });

  /** @param {string} known */
  function addInput(known) {
    const name = h("input", { "aria-label": "Input name", placeholder: "name", value: known });
    const value = h("input", {
      "aria-label": "Input value",
      placeholder: "value",
      autocomplete: "new-password",
    });
    const mask = () =>
      value.setAttribute("type", SECRET_NAME.test(name.value) ? "password" : "text");
    const remove = iconButton("close", "Remove input", () => {
      row.remove();
      add.focus();
    });
    const row = rows.appendChild(h("div", { class: "sl-row" }, name, value, remove));
    name.addEventListener("input", mask);
    mask();
    return name;
  }

  /** @param {Element} row */
  function readInput(row) {
    const [name, value] = row.querySelectorAll("input");
    if (!value.value) return [];
    if (!name.value.trim()) throw new Error("An input has a value but no name.");
    return [[name.value.trim(), value.type === "password" ? value.value : typedValue(value.value)]];
  }

  const add = button([icon("add"), "Add input"], () => addInput("").focus());
  const help = h("small", {}, "Optional: what differs between runs.");
  names.forEach(addInput);
  return {
    fields: [labelled("Goal", goal), rows, h("div", { class: "sl-row" }, add, help)],
    read() {
      const entries = [...rows.children].flatMap(readInput);
      const inputs = Object.fromEntries(entries);
      if (Object.keys(inputs).length < entries.length) throw new Error("Two inputs share a name.");
      return { goal: goal.value.trim(), inputs };
    },
  };
}

/**
 * JSON where the text is JSON, except for a number so long that it would lose digits.
 * @param {string} text
 */
function typedValue(text) {
  try {
    const value = JSON.parse(text);
    const isCode = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
    return isCode ? text : value;
  } catch {
    return text;
  }
}
