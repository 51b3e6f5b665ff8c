import { optIn } from "../../shared/actions.js";
import { byId } from "../../shared/dom.js";
import { SEED } from "../../shared/seed.js";
import { Instance } from "./instance.js";
import { Dashboard } from "./view.js";

/** @type {Omit<import("../../shared/actions.js").Action, "execute">[]} */
const tools = JSON.parse(byId("tools").textContent);
const instance = new Instance(SEED);
/** @type {Dashboard} */
const dashboard = new Dashboard((...call) => perform(...call));

const perform = optIn(
  tools.map((tool) => ({
    ...tool,
    async execute(input) {
      const { state, result } = await instance.act(tool.name, input);
      dashboard.note(tool.name, input, result);
      dashboard.show(state);
      return result;
    },
  })),
  {
    getState: async () => (await instance.read()).state,
    async setState(state) {
      const restored = await instance.restore(state);
      dashboard.open("");
      dashboard.show(restored.state);
    },
    fork: () => instance.fork(),
    enterFork: async (address) => dashboard.show((await instance.enter(address)).state),
  },
);

instance.opened.then(({ state }) => dashboard.show(state));
