import { arrowKeys, button, copyText, counted, fill, h, iconButton } from "../shared/dom.js";
import { noticeBar } from "../shared/notice.js";
import { pythonLiteral } from "../shared/python.js";

/**
 * As `Offer` in sharing/library.py.
 * @typedef {object} Offer
 * @property {string} name
 * @property {string} description
 * @property {string} source
 * @property {string} site
 * @property {string} version
 * @property {number} runs
 * @property {number} successes
 * @property {string} license
 * @property {boolean} installed
 * @typedef {{offers: Offer[], faults: string[], shared: boolean}} Listing
 */

const MOST_OFFERS = 200;

/** @param {Offer} offer */
const keyOfOffer = (offer) => JSON.stringify([offer.source, offer.name, Boolean(offer.site)]);

/** @param {Offer} offer */
const factsOfOffer = (offer) =>
  [
    offer.source ? `from ${offer.source}` : "this workspace",
    offer.site ? `on ${offer.site}` : "protocol",
    offer.runs && `${offer.successes} of ${counted(offer.runs, "run")} succeeded`,
  ]
    .filter(Boolean)
    .join(" · ");

/**
 * The skills of the workspace and of a shared folder: search, preview and install.
 * @param {import("../shared/link.js").Link} link
 */
export function libraryView(link) {
  /** @type {Listing} */
  let listing = { offers: [], faults: [], shared: false };
  let chosen = "";
  const notice = noticeBar();
  const search = h("input", {
    type: "search",
    class: "sl-grow",
    placeholder: "Search skills",
    "aria-label": "Search skills",
    oninput: () => showList(),
  });
  const place = h(
    "select",
    { "aria-label": "Where from", onchange: () => showList() },
    h("option", { value: "all" }, "Everywhere"),
    h("option", { value: "own" }, "This workspace"),
    h("option", { value: "shared" }, "Shared folder"),
  );
  const count = h("small", { role: "status" });
  const list = arrowKeys(h("div", { class: "sl-offers", role: "group", "aria-label": "Skills" }));
  const preview = h("section", { class: "sl-preview", "aria-label": "Preview", tabindex: 0 });
  const faults = h("details", { class: "sl-faults" });

  /** @param {Offer} offer */
  const fits = (offer) => {
    const text = [offer.name, offer.description, offer.source, offer.site].join(" ").toLowerCase();
    const words = search.value.toLowerCase().split(/\s+/);
    const isPlaced = place.value !== (offer.source ? "own" : "shared");
    return isPlaced && words.every((word) => text.includes(word));
  };

  /** @param {Offer} offer */
  const row = (offer) =>
    button(
      [
        h(
          "span",
          { class: "sl-row" },
          h("b", { class: "sl-clip" }, offer.name),
          offer.installed && h("span", { class: "sl-badge", "data-badge": "ok" }, "installed"),
        ),
        h("span", { class: "sl-clip" }, offer.description),
        h("small", { class: "sl-clip" }, factsOfOffer(offer)),
      ],
      () => notice.attempt(() => showPreview(offer)),
      { class: "sl-offer", "data-key": keyOfOffer(offer) },
    );

  function markChosen() {
    for (const each of list.querySelectorAll("button")) {
      each.setAttribute("aria-current", String(each.dataset.key === chosen));
    }
  }

  function showList() {
    const found = listing.offers.filter(fits);
    const empty = listing.offers.length ? "Nothing fits." : "No skills yet. Teach or load one.";
    const more = found.length > MOST_OFFERS && "Search to see the rest.";
    const remark = found.length ? more : empty;
    fill(list, found.slice(0, MOST_OFFERS).map(row), remark && h("small", {}, remark));
    fill(count, counted(found.length, "skill"));
    markChosen();
  }

  /** @param {Offer} offer */
  function actionFor({ source, name, site, installed }) {
    if (source && !installed) {
      const install = button(
        "Install",
        () =>
          notice.attempt(async () => {
            notice.say(await link.ask("install", { source, name }));
            preview.focus({ preventScroll: true });
            install.remove();
          }),
        { class: "sl-button sl-primary" },
      );
      return install;
    }
    const code = `lab.${site ? "skills" : "protocols"}[${pythonLiteral(name)}]`;
    return button("Copy as Python", () => {
      copyText(code);
      notice.say("Copied ", h("code", {}, code));
    });
  }

  /** @param {Offer} offer */
  async function showPreview(offer) {
    chosen = keyOfOffer(offer);
    markChosen();
    fill(preview);
    const asked = { source: offer.source, name: offer.name, is_skill: Boolean(offer.site) };
    /** @type {{html: string, origins: string[], needs: string[]}} */
    const { html, origins, needs } = await link.ask("preview", asked);
    if (chosen !== keyOfOffer(offer)) return;
    const card = h("div");
    card.innerHTML = html; // Python has escaped its text
    const facts = h(
      "div",
      { class: "sl-grow" },
      origins.length > 0 && h("p", {}, "May touch ", h("b", {}, origins.join(", "))),
      needs.map((need) => h("p", { class: "sl-warn" }, need)),
      h("small", {}, factsOfOffer(offer), offer.license && ` · licence: ${offer.license}`),
    );
    fill(preview, h("div", { class: "sl-row sl-wrap" }, facts, actionFor(offer)), card);
  }

  link.watch("library", (/** @type {Listing | null} */ latest) => {
    listing = latest ?? listing;
    place.hidden = !listing.shared;
    faults.hidden = !listing.faults.length;
    const summary = h("summary", {}, `${counted(listing.faults.length, "dataset")} cannot be read`);
    fill(faults, summary, ...listing.faults.map((fault) => h("p", {}, fault)));
    showList();
  });
  fill(preview, h("small", {}, "Choose a skill to see its steps and where it may go."));
  const refresh = iconButton("reload", "Refresh the list", () => link.tell("refresh"));
  return h(
    "div",
    { class: "sl-library" },
    h("div", { class: "sl-bar sl-wrap" }, search, place, count, refresh),
    notice.element,
    h("div", { class: "sl-shelves" }, list, preview),
    faults,
  );
}
