import { optIn } from "../../shared/actions.js";
import { SEED } from "../../shared/seed.js";
import { factoryActions } from "./tools.js";
import { View } from "./view.js";
import { Works } from "./works.js";

const works = new Works(SEED);
/** @type {View} */
const view = new View(works, (...call) => perform(...call));
const perform = optIn(factoryActions(works, view), {
  getState: () => works.state,
  setState(state) {
    works.state = state;
    view.draw();
  },
});

view.draw();
addEventListener("storage", () => view.draw());
