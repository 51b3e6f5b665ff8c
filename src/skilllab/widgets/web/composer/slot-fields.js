import { fill, h, labelled } from "../shared/dom.js";

/** @typedef {Record<"goal" | "by" | "inputs" | "site" | "seed" | "login", string>} Form */

/**
 * A slot's goal and settings. What is being typed is never replaced by news from elsewhere.
 * @param {import("../shared/link.js").Link} link
 * @param {number} number
 */
export function slotFields(link, number) {
  const sites = h("datalist", { id: `sl-sites-${Math.random().toString(36).slice(2)}` });
  const controls = {
    goal: h("textarea", { rows: 3, "aria-label": "Goal", placeholder: "What should be done?" }),
    by: h("select", {}),
    inputs: h("input", { placeholder: '{"query": "mug"}' }),
    site: h("input", { list: sites.id, placeholder: "name or address" }),
    seed: h("input", { inputmode: "numeric" }),
    login: h("input", {}),
  };
  const names = /** @type {(keyof Form)[]} */ (Object.keys(controls));
  const read = () => Object.fromEntries(names.map((name) => [name, controls[name].value]));
  const chosen = h("span", {});
  const element = h(
    "fieldset",
    { class: "sl-plain sl-stack" },
    controls.goal,
    h(
      "details",
      {},
      h("summary", { class: "sl-clip" }, h("small", {}, "Settings", chosen)),
      h(
        "div",
        { class: "sl-stack" },
        labelled("Run with", controls.by),
        labelled("Site", controls.site),
        labelled("Inputs", controls.inputs),
        h(
          "div",
          { class: "sl-row" },
          labelled("Seed", controls.seed),
          labelled("Login", controls.login),
        ),
        sites,
      ),
    ),
  );
  /** @type {string[]} */
  let skills = [];
  /** @type {Form | undefined} */
  let stored;
  let edits = 0;
  let editsSent = 0;
  /** @type {Promise<unknown>} */
  let sending = Promise.resolve();

  /** @param {string} value */
  function offerRunners(value) {
    const named = new Set([...skills.map((name) => `skill:${name}`), value]);
    const options = [...named].filter((each) => each.startsWith("skill:"));
    fill(
      controls.by,
      new Option("Whatever fits", ""),
      new Option("An agent", "agent"),
      options.map((each) => new Option(each.slice("skill:".length), each)),
    );
    controls.by.value = value;
  }

  function restore() {
    if (!stored || edits !== editsSent) return;
    if (controls.by.value !== stored.by) offerRunners(stored.by);
    for (const name of names) {
      if (controls[name].value !== stored[name]) controls[name].value = stored[name];
    }
  }

  /** @param {boolean} always */
  function send(always) {
    async function next() {
      const sent = edits;
      if (sent === editsSent && !always) return;
      await link.ask("set", { number, form: read() });
      editsSent = sent;
    }
    sending = sending.then(next, next);
    return sending;
  }

  element.addEventListener("input", () => edits++);
  link.watch("shelf", (shelf) => {
    if (!controls.by.length || String(shelf.skills) !== String(skills)) {
      skills = shelf.skills;
      offerRunners(controls.by.value);
    }
    fill(
      sites,
      shelf.sites.map((/** @type {string} */ name) => new Option(name, name)),
    );
  });
  return {
    element,
    goal: controls.goal,
    /** @param {Form} form */
    show(form) {
      stored = form;
      restore();
      const { by, site, seed, inputs, login } = form;
      const told = [by.replace("skill:", ""), site, seed && `seed ${seed}`, inputs, login];
      chosen.textContent = told.map((each) => each && ` · ${each}`).join("");
    },
    sendEdits: () => send(false),
    /** Makes the slot hold what is on screen, so that nothing unseen is acted on. */
    confirm: () => send(true),
    forget() {
      editsSent = edits;
      restore();
    },
  };
}
