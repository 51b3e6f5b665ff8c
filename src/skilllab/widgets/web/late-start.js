/**
 * anywidget gives a module two seconds to load, and after that drops every message for its widget.
 * A busy machine, or a reload with many widgets, takes longer. Every use of private API for
 * mending that is in this file.
 */

/**
 * Resolves once the widget has its state and hears from Python, however late it started.
 * @param {any} facade The model as anywidget hands it out.
 */
export async function hearing(facade) {
  /** @type {any} */
  let model;
  facade.on("change:_started", (/** @type {unknown} */ itself) => {
    model = itself;
  });
  facade.set("_started", Math.random());
  try {
    await model?._handle_comm_msg({ content: { data: {} } });
  } catch {
    if (model.comm_live) await reconnect(model);
  }
}

/**
 * Routes messages past anywidget, and fetches the state that was dropped.
 * @param {any} model
 */
function reconnect(model) {
  const handle = Object.getPrototypeOf(Object.getPrototypeOf(model))._handle_comm_msg;
  return new Promise((resolve) => {
    model.comm.on_msg(async (/** @type {any} */ message) => {
      await handle.call(model, message);
      if (message.content.data.state?._esm) resolve(undefined);
    });
    model.comm.send({ method: "request_state" }, {});
  });
}
