/** The toolbar's buttons that open a form. */

import { button, h, icon, iconButton, labelled } from "../shared/dom.js";
import { fileName, saveDownload } from "./files.js";
import { watchStatus } from "./status.js";

/**
 * @typedef {object} Parts
 * @property {import("../shared/link.js").Link} link
 * @property {import("../shared/notice.js").Notice} notice
 * @property {import("./drawer.js").Drawer} drawer
 * @property {import("./screen.js").PageScreen} screen
 */

const PAGE_SIZES = {
  Phone: [390, 720],
  Tablet: [820, 720],
  Laptop: [1280, 720],
  Desktop: [1920, 1080],
};

/** @param {Parts} parts */
export function loginButton({ link, notice, drawer }) {
  return iconButton("key", "Save login", () => {
    const name = h("input", { required: true, placeholder: "work" });
    const help = "Keeps this page's cookies and storage, for runs to start from.";
    const submit = async () => {
      await link.ask("save_login", { name: name.value });
      notice.say(
        "Saved. Use it with ",
        h("code", {}, `lab.open(site, login=${JSON.stringify(name.value)})`),
      );
    };
    drawer.open("Save this login", [labelled("Name", name), h("small", {}, help)], {
      verb: "Save",
      submit,
    });
  });
}

/** @param {Parts} parts */
export function sizeButton({ link, drawer, screen }) {
  return iconButton("size", "Page size", () => {
    const canvas = /** @type {HTMLCanvasElement} */ (screen.element.firstChild);
    const [width, height] = [canvas.width, canvas.height].map((value) =>
      h("input", { type: "number", required: true, value }),
    );
    const pane = /** @type {HTMLElement} */ (screen.element.parentElement);
    const sizes = { "Fit pane": [pane.clientWidth, Math.round(innerHeight * 0.6)], ...PAGE_SIZES };
    const presets = Object.entries(sizes).map(([name, size]) =>
      button(name, () => {
        [width.valueAsNumber, height.valueAsNumber] = size;
        width.form?.requestSubmit();
      }),
    );
    const fields = [
      h("div", { class: "sl-row" }, labelled("Width", width), labelled("Height", height)),
      h("div", { class: "sl-row sl-wrap" }, presets),
    ];
    const submit = () =>
      link.ask("resize", { width: width.valueAsNumber, height: height.valueAsNumber });
    drawer.open("Resize the page", fields, { verb: "Resize", submit });
  });
}

/** @param {Parts} parts */
export function downloadsButton({ link, notice, drawer }) {
  /** @type {string[] | undefined} */
  let paths;
  const saveButton = (/** @type {string} */ path) =>
    button(
      [icon("download"), fileName(path)],
      () => notice.attempt(() => saveDownload(link, path)),
      {
        title: "Save to this computer",
      },
    );
  const row = (/** @type {string} */ path) =>
    h("div", {}, saveButton(path), h("small", { class: "sl-path" }, path));
  const element = iconButton("download", "Downloads", () =>
    drawer.open("Downloaded files", (paths ?? []).map(row)),
  );
  watchStatus(link, "downloads", (now) => {
    if (paths && now.length > paths.length)
      notice.say("Downloaded ", saveButton(now[now.length - 1]));
    paths = now;
    element.hidden = !now.length;
  });
  return element;
}
