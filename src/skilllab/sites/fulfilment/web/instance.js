/** This browser context's instance on the server. */

/** @typedef {{name: string, family: string, available: number}} Product */
/** @typedef {{sku: string, quantity: number, reserved: string | null}} Item */
/**
 * @typedef {object} Order
 * @property {string} customer
 * @property {string} occasion
 * @property {boolean} gift_wrap
 * @property {Item[]} items
 * @property {boolean} wrapped
 * @property {{contents: Record<string, number>, wrapped: boolean} | null} slip
 * @property {string | null} pickup
 */
/** @typedef {{stock: Record<string, Product>, orders: Record<string, Order>}} Depot */
/** @typedef {{state: Depot, result?: any, instance?: string}} Answer */

const EXPIRED = 410;

export class Instance {
  #key;
  /** @type {Promise<unknown>} */
  #latest = Promise.resolve();

  /** @param {number} seed */
  constructor(seed) {
    this.#key = `fulfilment:${seed}`;
    /** The context's instance if the server still has it, else a new one. */
    this.opened = this.#inTurn(async () => {
      try {
        if (localStorage.getItem(this.#key)) return await this.#send("state");
      } catch (error) {
        if (/** @type {Error} */ (error).cause !== EXPIRED) throw error;
      }
      return this.#begin({ seed });
    });
  }

  read() {
    return this.#inTurn(() => this.#send("state"));
  }

  /**
   * @param {string} action
   * @param {object} input
   */
  act(action, input) {
    return this.#inTurn(() => this.#send(action, input));
  }

  /**
   * Moves to a new instance with this state, so restoring never writes to one that is shared.
   * @param {Depot} state
   */
  restore(state) {
    return this.#inTurn(() => this.#begin({ state: state ?? {} }));
  }

  /** Has the server copy this instance, and gives the copy's address. */
  async fork() {
    const { instance } = await this.#inTurn(() => this.#send("fork", {}));
    return `/instances/${instance}/`;
  }

  /** @param {string} address */
  enter(address) {
    return this.#inTurn(() => {
      localStorage.setItem(this.#key, String(address.split("/").at(-2)));
      return this.#send("state");
    });
  }

  /**
   * Requests go one at a time, so that the page never shows an older state after a newer one.
   * @param {() => Promise<Answer>} job
   */
  #inTurn(job) {
    const answer = this.#latest.then(job, job);
    this.#latest = answer;
    return answer;
  }

  /** @param {object} beginning */
  async #begin(beginning) {
    const answer = await request("/instances", beginning);
    localStorage.setItem(this.#key, String(answer.instance));
    return answer;
  }

  /**
   * @param {string} path
   * @param {object} [body]
   */
  #send(path, body) {
    return request(`/instances/${localStorage.getItem(this.#key)}/${path}`, body);
  }
}

/**
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<Answer>}
 */
async function request(path, body) {
  const response = await fetch(path, body && { method: "POST", body: JSON.stringify(body) });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error, { cause: response.status });
  return answer;
}
