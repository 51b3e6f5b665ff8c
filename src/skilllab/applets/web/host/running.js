/** An applet at work. Actions run one at a time, and only a write's state is ever stored. */

import { byId } from "../../../sites/shared/dom.js";
import { logicGuest, viewGuest } from "./guests.js";
import { lab } from "./lab.js";

/** @typedef {{name: string, description: string, input_schema: object, read_only: boolean}} Action */
/**
 * @typedef {object} Opened
 * @property {{name: string, html: string, css: string, js: string, logic: string, actions: Action[]}} applet
 * @property {number | null} seed Given if the state has yet to be seeded.
 * @property {boolean} looksKept It is a copy that a person could take for the real state.
 * @property {string} prefix
 * @property {number} seconds
 * @property {number} maxBytes
 */

const MAX_WAITING = 1000;
const MAX_FAULTS = 20;
const IS_FAULT = /^(js|logic|html):|^[A-Z]\w+Error: /;

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {string} text */
export function notify(text) {
  byId("notice").textContent = text.slice(0, 1000);
}

export class Running {
  /** The state as JSON. */
  #state = "";
  /** @type {Promise<unknown>} */
  #latest = Promise.resolve();
  #waiting = 0;
  /** @type {Set<string>} */
  #faults = new Set();
  /** @type {import("./guests.js").Guest | undefined} */
  #logic;
  /** @type {Promise<unknown> | undefined} */
  #viewStarts;
  #opened;
  #view;

  /** @param {Opened} opened */
  constructor(opened) {
    this.#opened = opened;
    this.#view = viewGuest(opened.applet, opened.seconds, (message) => this.#hear(message));
    this.#inTurn(() => this.#start()).catch((error) => this.#fault(error));
  }

  /** @param {string} name @param {unknown} input */
  perform(name, input) {
    return this.#inTurn(async () => {
      try {
        return await this.#attempt(name, input);
      } catch (error) {
        if (IS_FAULT.test(messageOf(error))) await this.#fault(error);
        throw error;
      }
    });
  }

  getState() {
    return this.#inTurn(async () => {
      this.#take(await lab("read"));
      return JSON.parse(this.#state);
    });
  }

  /** @param {unknown} state */
  setState(state) {
    return this.#inTurn(async () => this.#take(await lab("restore", state)));
  }

  /** Resolves once the view shows the stored state, and has nothing more to ask. */
  async idle() {
    await this.#latest;
    await this.#viewStarts;
    await this.#view.limit(this.#drain(), "a chain of calls");
    if (this.#view.stopped) await this.#fault(this.#view.stopped);
  }

  /** Finds scripts that hang, and writes made elsewhere. */
  async checkUp() {
    await this.idle();
    if (!this.#logic?.stopped) await this.#logic?.ask("ping").catch((error) => this.#fault(error));
  }

  async #drain() {
    this.#inTurn(async () => this.#take(await lab("read"))).catch((error) => this.#fault(error));
    for (let seen; seen !== this.#latest; ) {
      seen = this.#latest;
      await seen;
      await this.#view.ask("ping").catch(() => {}); // its calls arrive before this answer does
    }
  }

  async #start() {
    const { applet, seed } = this.#opened;
    this.#take(await lab("read"));
    const logic = await this.#startedLogic();
    if (seed !== null) {
      await this.#store(await logic.ask("seed", { seed, state: this.#state }, "seed"));
      this.#take(await lab("read"));
    }
    const { css, js } = applet;
    // Not awaited: the view may itself wait for an action.
    this.#viewStarts = this.#view
      .ask("start", { css, js, logic: applet.logic, state: this.#state }, "starting")
      .catch((error) => this.#fault(error));
  }

  async #startedLogic() {
    if (this.#logic && !this.#logic.stopped) return this.#logic;
    const { applet, seconds } = this.#opened;
    const logic = logicGuest(seconds);
    const names = applet.actions.map(({ name }) => name);
    try {
      await logic.ask("start", { source: applet.logic, names }, "starting");
    } catch (error) {
      logic.stop("it did not start");
      throw error;
    }
    this.#logic = logic;
    return logic;
  }

  /** @param {string} name @param {unknown} input */
  async #attempt(name, input) {
    for (;;) {
      this.#take(await lab("admit", name, input));
      const readOnly = this.#opened.applet.actions.find((a) => a.name === name)?.read_only;
      const logic = await this.#startedLogic();
      const done = await logic.ask("run", { name, input, state: this.#state, readOnly }, name);
      const result = JSON.parse(this.#bounded(`The result of ${name}`, done.result));
      // If another page wrote meanwhile, the action is worked out again.
      if (readOnly || done.state === this.#state || (await this.#store(done.state))) return result;
    }
  }

  /** @param {string} state */
  async #store(state) {
    const isStored = await lab("write", JSON.parse(this.#bounded("The state", state)));
    if (isStored) this.#take(await lab("read"));
    return isStored;
  }

  /** @param {string} what @param {unknown} json */
  #bounded(what, json) {
    const { maxBytes } = this.#opened;
    if (typeof json === "string" && json.length <= maxBytes) return json;
    throw new Error(`${what} is over the limit of ${maxBytes.toLocaleString("en")} bytes.`);
  }

  /** @param {object | null} state Null if it is as last heard. */
  #take(state) {
    if (!state) return;
    this.#state = JSON.stringify(state);
    if (this.#viewStarts) this.#view.ask("show", { state: this.#state }).catch(() => {});
  }

  /** @param {any} message From the view, so it may be anything. */
  #hear(message) {
    if (typeof message?.fault === "string") this.#fault(message.fault);
    else if (typeof message?.notice === "string") this.#refused(message.notice);
    else if (this.#waiting >= MAX_WAITING) this.#view.stop(`${MAX_WAITING} calls were waiting`);
    else if (typeof message?.action === "string") this.#call(message);
  }

  /** @param {{call: unknown, action: string, input: unknown, recorded: any}} message */
  async #call({ call, action, input: json, recorded }) {
    /** @type {{input?: unknown, result?: unknown, error?: string}} */
    const outcome = {};
    if (!this.#faults.size) notify("");
    try {
      outcome.input = JSON.parse(this.#bounded("The input", json));
      outcome.result = await this.perform(action, outcome.input);
    } catch (error) {
      outcome.error = messageOf(error);
    }
    if (recorded) {
      const detail = {
        tool: this.#opened.prefix + action,
        refines: !!recorded.refines,
        ...outcome,
      };
      dispatchEvent(new CustomEvent("skilllab:action", { detail }));
    }
    this.#view.ask("answer", { call, ...outcome }).catch(() => {});
  }

  /** @param {string} reason Why a call was refused, which the view has not caught. */
  #refused(reason) {
    notify(reason);
    lab("refused", reason.slice(0, 1000));
  }

  /** @param {unknown} error */
  async #fault(error) {
    const text = messageOf(error).slice(0, 1000);
    if (this.#faults.has(text) || this.#faults.size >= MAX_FAULTS) return;
    this.#faults.add(text);
    notify(text);
    await lab("fault", text);
  }

  /**
   * @template T
   * @param {() => Promise<T>} job
   */
  #inTurn(job) {
    this.#waiting++;
    const answer = this.#latest.then(job).finally(() => this.#waiting--);
    this.#latest = answer.catch(() => {});
    return answer;
  }
}
