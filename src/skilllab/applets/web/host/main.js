/** The page around an applet: it offers the actions as tools, and the state to skilllab. */

import { lab } from "./lab.js";
import { messageOf, notify, Running } from "./running.js";

const CHECK_UP_MS = 1000;

const starting = lab("open").then(async (/** @type {import("./running.js").Opened} */ opened) => {
  const running = new Running(opened);
  document.title = opened.applet.name;
  document.body.classList.toggle("copy", opened.looksKept);
  const tools = opened.applet.actions.map(({ name, description, input_schema, read_only }) => ({
    name: opened.prefix + name,
    description,
    inputSchema: input_schema,
    annotations: { readOnlyHint: read_only },
    // As JSON, or else the text "7" would arrive as a number.
    execute: (/** @type {unknown} */ input) =>
      running.perform(name, input ?? {}).then(JSON.stringify),
  }));
  await Promise.all(tools.map((tool) => Reflect.get(document, "modelContext")?.registerTool(tool)));

  let isChecking = false;
  setInterval(async () => {
    if (isChecking) return;
    isChecking = true;
    await running.checkUp();
    isChecking = false;
  }, CHECK_UP_MS);
  return running;
});
starting.catch((error) => notify(messageOf(error)));

Object.assign(window, {
  skilllab: {
    getState: async () => (await starting).getState(),
    setState: async (/** @type {unknown} */ state) => (await starting).setState(state),
    idle: () =>
      starting.then(
        (running) => running.idle(),
        () => {},
      ),
  },
});
