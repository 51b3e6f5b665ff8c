import { button, h, icon, iconButton, labelled } from "../shared/dom.js";

const SECRET_NAME = /pass(word|code|phrase)|secret|token|otp|^pin$/i;

/** @typedef {{name: string, isSecret: boolean}} KnownInput */

/**
 * The fields that are filled in before a recording starts.
 * @param {KnownInput[]} offered The last recording's inputs, so that those of one task agree.
 */
export function goalFields(offered) {
  const goal = h("input", { placeholder: "What will you show?" });
  const rows = h("div", { class: "sl-stack" });

  /** @param {KnownInput} input */
  function addInput({ name: known, isSecret }) {
    const name = h("input", { "aria-label": "Input name", placeholder: "name", value: known });
    const value = h("input", {
      "aria-label": "Input value",
      placeholder: "value",
      autocomplete: "new-password",
    });
    const mask = () => value.setAttribute("type", secret.checked ? "password" : "text");
    const secret = h("input", { type: "checkbox", onchange: mask });
    const guessSecret = () => {
      secret.checked ||= SECRET_NAME.test(name.value);
      mask();
    };
    const remove = iconButton("close", "Remove input", () => {
      row.remove();
      add.focus();
    });
    const tick = h("label", { class: "sl-row", title: "Never stored or shown" }, secret, "Secret");
    const row = rows.appendChild(h("div", { class: "sl-row" }, name, value, tick, remove));
    name.addEventListener("change", guessSecret);
    secret.checked = isSecret;
    mask();
    return name;
  }

  /** @param {Element} row */
  function readInput(row) {
    const [name, value, { checked: isSecret }] = row.querySelectorAll("input");
    if (!value.value) return [];
    if (!name.value.trim()) throw new Error("An input has a value but no name.");
    return [
      {
        name: name.value.trim(),
        isSecret,
        value: isSecret ? value.value : typedValue(value.value),
      },
    ];
  }

  const add = button([icon("add"), "Add input"], () =>
    addInput({ name: "", isSecret: false }).focus(),
  );
  const help = h("small", {}, "Optional: what differs between runs.");
  offered.forEach(addInput);
  return {
    fields: [labelled("Goal", goal), rows, h("div", { class: "sl-row" }, add, help)],
    read() {
      const entries = [...rows.children].flatMap(readInput);
      const inputs = Object.fromEntries(entries.map(({ name, value }) => [name, value]));
      if (Object.keys(inputs).length < entries.length) throw new Error("Two inputs share a name.");
      const secrets = entries.filter(({ isSecret }) => isSecret).map(({ name }) => name);
      return { goal: goal.value.trim(), inputs, secrets };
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
