/** Moves between the sections. Looking at a list runs its read, so that a recording has it. */

import { byId, h, refill } from "../../../shared/dom.js";
import { overview } from "./overview.js";
import { applet, askAndPerform, button, perform } from "./parts.js";
import { LISTS } from "./sections.js";

/** @type {Record<string, import("./sections.js").Section>} */
const SECTIONS = { Overview: { read: "get_overview", draw: overview }, ...LISTS };
const shown = { section: "Overview", filter: "All" };

/** @param {string} section @param {string} filter */
function turnTo(section, filter) {
  const { read, filters } = SECTIONS[section];
  perform(read, filters?.[filter] ?? {}, { refines: section === shown.section });
  Object.assign(shown, { section, filter });
  drawAll();
}

function drawAll() {
  const { draw, filters = {}, add } = SECTIONS[shown.section];
  const entry = (/** @type {string} */ name) =>
    button(name, "section", () => turnTo(name, "All"), {
      "aria-current": name === shown.section && "page",
    });
  const chip = (/** @type {string} */ name) =>
    button(name, "filter", () => turnTo(shown.section, name), {
      "aria-pressed": String(name === shown.filter),
    });
  refill(byId("sections"), ...Object.keys(SECTIONS).map((name) => h("li", {}, entry(name))));
  refill(byId("today"), applet.state.today);
  refill(byId("heading"), shown.section);
  refill(byId("filters"), ...Object.keys(filters).map(chip));
  refill(byId("add"), add && button(add[0], "add", add[1], { class: "primary" }));
  refill(byId("content"), draw(filters[shown.filter] ?? {}));
}

byId("advance").addEventListener("click", () =>
  askAndPerform(
    "Advance the date",
    "advance_date",
    {},
    { name: "days", label: "Days", kind: "count" },
  ),
);
applet.recordsCalls = true;
applet.render(drawAll);
