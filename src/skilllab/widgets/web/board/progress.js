import { button, fill, h } from "../shared/dom.js";
import { whileSeen } from "./watching.js";

const TILE_PAUSE_MS = 250;

/** @typedef {{label: string, step: string}} Tile */

/**
 * @param {import("../shared/link.js").Link} link
 * @param {import("../shared/notice.js").Notice} notice
 */
export function jobProgress(link, notice) {
  const name = h("b", { class: "sl-clip" });
  const badge = h("span", { class: "sl-badge" });
  const counts = h("small", { class: "sl-grow" });
  const cancel = button("Cancel", () => notice.attempt(() => link.ask("cancel")), {
    title: "Starts no more runs. Those under way finish.",
  });
  const parts = ["ok", "failed", "crashed"].map((kind) => h("span", { "data-outcome": kind }));
  const meter = h("div", { class: "sl-meter", role: "progressbar", "aria-label": "Runs" }, parts);
  const remarks = h("div", { class: "sl-remarks" });
  link.watch("board", ({ title, runs, job }) => {
    name.textContent = title;
    badge.hidden = meter.hidden = !job;
    cancel.hidden = job?.state !== "running";
    if (!job) return;
    const { state, total, failures, crashes, notes } = job;
    const shares = [runs - failures - crashes, failures, crashes];
    badge.textContent = badge.dataset.badge = state === "done" && runs < total ? "stopped" : state;
    const told = shares.flatMap((count, at) =>
      count ? `${count.toLocaleString("en")} ${parts[at].dataset.outcome}` : [],
    );
    const progress = `${runs.toLocaleString("en")} of ${total.toLocaleString("en")}`;
    counts.textContent = [progress, ...told].join(" · ");
    meter.setAttribute("aria-valuenow", runs);
    meter.setAttribute("aria-valuemax", total);
    for (const [at, part] of parts.entries()) {
      part.style.width = `${(100 * shares[at]) / (total || 1)}%`;
    }
    fill(
      remarks,
      notes.map((/** @type {string} */ note) => h("p", {}, note)),
    );
  });
  const bar = h("div", { class: "sl-bar sl-wrap" }, name, badge, counts, cancel);
  return h("div", {}, bar, meter, remarks);
}

/**
 * The pages now running. A run keeps its tile, and the next run takes it over.
 * @param {import("../shared/link.js").Link} link
 */
export function jobTiles(link) {
  /** @type {ReturnType<typeof pageTile>[]} */
  const lanes = [];
  const others = h("small", {});
  const grid = h("div", { class: "sl-tiles" });
  const element = h("section", { class: "sl-running", "aria-label": "Now running" }, grid, others);
  const film = whileSeen(element, link.signal, TILE_PAUSE_MS, async () => {
    const pictures = await link.ask("pictures");
    for (const lane of lanes) lane.paint(pictures[lane.title() ?? ""]);
    return !element.hidden;
  });
  link.watch("board", ({ job }) => {
    element.hidden = !job || job.state === "done";
    if (element.hidden) return;
    /** @type {Tile[]} */
    const tiles = job.tiles;
    for (const lane of lanes) lane.show(tiles.find(({ label }) => label === lane.title()));
    for (const tile of tiles.filter(({ label }) => !lanes.some((each) => each.title() === label))) {
      let lane = lanes.find((each) => each.title() === undefined);
      if (!lane) {
        lane = pageTile();
        lanes.push(lane);
        grid.append(lane.element);
      }
      lane.show(tile);
    }
    others.textContent = job.more ? `and ${job.more} more` : "";
    film();
  });
  return element;
}

function pageTile() {
  /** @type {Tile | undefined} */
  let shown;
  const image = h("img", { hidden: true });
  const label = h("b", { class: "sl-clip" });
  const step = h("small", { class: "sl-clip" });
  const frame = h("div", { class: "sl-thumb" }, image);
  return {
    element: h("figure", { class: "sl-tile" }, frame, h("figcaption", {}, label, step)),
    title: () => shown?.label,
    /** @param {Tile | undefined} tile */
    show(tile) {
      if (tile?.label !== shown?.label) frame.dataset.past = ""; // the picture is another run's
      shown = tile;
      label.textContent = tile?.label ?? "Idle";
      step.textContent = tile?.step ?? "";
    },
    /** @param {string | undefined} picture */
    paint(picture) {
      if (!picture) return;
      Object.assign(image, { src: picture, alt: `The page of ${shown?.label}`, hidden: false });
      delete frame.dataset.past;
    },
  };
}
