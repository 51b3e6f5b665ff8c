/** Controls made from a JSON Schema. Pages may register any nonsense as a schema. */

import { h } from "../shared/dom.js";

/**
 * @typedef {object} Control
 * @property {HTMLElement} element
 * @property {() => any} read The value, or undefined where it was left empty.
 */

/** @type {Record<string, string>} */
const INPUT_TYPES = { date: "date", password: "password" };

/**
 * The fields of an object.
 * @param {any} schema
 * @param {Record<string, any>} values What the fields start with.
 * @returns {Control}
 */
export function objectControl(schema, values) {
  const properties = propertiesOf(schema);
  const required = Array.isArray(schema.required) ? schema.required : [];
  const fields = Object.entries(properties).map(([name, property]) => {
    const given = Object.hasOwn(values, name) ? values[name] : property?.default;
    return { name, ...schemaField(name, property ?? {}, required.includes(name), given) };
  });
  const unlisted = Object.entries(values).filter(([name]) => !Object.hasOwn(properties, name));
  return {
    element: h("div", { class: "sl-stack" }, ...fields.map((field) => field.element)),
    read() {
      const entries = [...fields.map(({ name, read }) => [name, read()]), ...unlisted];
      return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
    },
  };
}

/**
 * A box for any JSON.
 * @param {string} name
 * @param {unknown} value
 * @param {number} rows
 * @returns {Control}
 */
export function jsonControl(name, value, rows) {
  const attributes = { rows, "aria-label": name, placeholder: "JSON", spellcheck: "false" };
  const element = h("textarea", attributes, JSON.stringify(value, null, 2));
  return {
    element,
    read() {
      try {
        return element.value.trim() ? JSON.parse(element.value) : undefined;
      } catch (error) {
        throw new Error(`${name} is not valid JSON: ${/** @type {Error} */ (error).message}`);
      }
    },
  };
}

/**
 * @param {any} schema
 * @returns {Record<string, any>}
 */
export function propertiesOf(schema) {
  return isRecord(schema?.properties) ? schema.properties : {};
}

/** @param {unknown} value */
export function isRecord(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * @param {string} name
 * @param {any} schema
 * @param {boolean} required
 * @param {any} value
 * @returns {Control}
 */
function schemaField(name, schema, required, value) {
  const type = [schema.type].flat().find((one) => typeof one === "string" && one !== "null");
  const { element, read } = controlFor(name, { ...schema, type }, required, value);
  if (element.matches("div")) element.role = "group";
  element.ariaLabel = name;
  const kind = [type, required && "required"].filter(Boolean).join(", ");
  const heading = h("span", {}, h("code", {}, name), h("small", {}, kind));
  const help = typeof schema.description === "string" && h("small", {}, schema.description);
  const tag = element.role === "group" ? "div" : "label";
  return { element: h(tag, { class: "sl-field" }, heading, element, help), read };
}

/** @type {typeof schemaField} */
function controlFor(name, schema, required, value) {
  const choices = choicesOf(schema);
  const itemChoices = schema.type === "array" && choicesOf(schema.items);
  if (choices) return choiceControl(choices, value);
  if (itemChoices) return checklistControl(itemChoices, required, value);
  if (Object.keys(propertiesOf(schema)).length) {
    const { element, read } = objectControl(schema, isRecord(value) ? value : {});
    return { element, read: () => (required || Object.keys(read()).length ? read() : undefined) };
  }
  const isNumber = schema.type === "number" || schema.type === "integer";
  const fits = value === undefined || typeof value === (isNumber ? "number" : "string");
  if (!fits || !(isNumber || schema.type === "string")) return jsonControl(name, value, 2);
  const textType = schema.writeOnly ? "password" : INPUT_TYPES[schema.format];
  const element = h("input", { type: isNumber ? "number" : textType, step: "any", value });
  const read = () => (isNumber ? element.valueAsNumber : element.value);
  return { element, read: () => (element.value === "" ? undefined : read()) };
}

/** @typedef {{value: unknown, label: string}} Choice */

/**
 * @param {any} schema
 * @returns {Choice[] | undefined}
 */
function choicesOf(schema) {
  const choice = (/** @type {unknown} */ value, /** @type {unknown} */ title = value) => ({
    value,
    label: typeof title === "string" ? title : JSON.stringify(title),
  });
  const branches = schema?.oneOf ?? schema?.anyOf;
  if (Array.isArray(branches) && branches.every((branch) => branch?.const !== undefined)) {
    return branches.map((branch) => choice(branch.const, branch.title));
  }
  const values = schema?.type === "boolean" ? [true, false] : schema?.enum;
  return Array.isArray(values) ? values.map((value) => choice(value)) : undefined;
}

/**
 * @param {Choice[]} choices
 * @param {unknown} chosen
 * @returns {Control}
 */
function choiceControl(choices, chosen) {
  const options = choices.map(({ value, label }) =>
    h("option", { selected: JSON.stringify(value) === JSON.stringify(chosen) }, label),
  );
  const element = h("select", {}, h("option", {}), options);
  return { element, read: () => choices[element.selectedIndex - 1]?.value };
}

/**
 * @param {Choice[]} choices
 * @param {boolean} required
 * @param {unknown} chosen
 * @returns {Control}
 */
function checklistControl(choices, required, chosen) {
  const boxes = choices.map(({ value }) =>
    h("input", { type: "checkbox", checked: [chosen].flat().includes(value) }),
  );
  const labels = choices.map(({ label }, at) => h("label", { class: "sl-row" }, boxes[at], label));
  return {
    element: h("div", {}, labels),
    read() {
      const values = choices.filter((_, at) => boxes[at].checked).map(({ value }) => value);
      return required || values.length ? values : undefined;
    },
  };
}
