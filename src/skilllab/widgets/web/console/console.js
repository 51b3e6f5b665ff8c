/** The console's page: the notebook's views, each on a link of its own. */

import { boardView } from "../board/board.js";
import { composerView } from "../composer/composer.js";
import { inboxView } from "../decisions/inbox.js";
import { libraryView } from "../library/library.js";
import { fill, h } from "../shared/dom.js";
import { noticeBar } from "../shared/notice.js";
import { socketLink } from "./socket.js";
import { toolBadge, toolsView } from "./tools.js";

const VIEWS = [
  { name: "library", title: "Library", route: "views/library", make: libraryView },
  { name: "runs", title: "Runs", route: "views/runs", make: boardView },
  { name: "composer", title: "Composer", route: "views/composer", make: composerView },
  { name: "decisions", title: "Decisions", route: "views/decisions", make: inboxView },
  { name: "tools", title: "Tools", route: "tools", make: toolsView },
];

const warning = h("p", { class: "sl-notice", role: "alert", "data-tone": "bad" });
const notice = noticeBar();
const workspace = h("small", { class: "sl-clip" });
const waiting = h("span", { class: "sl-badge", "data-badge": "consequential", hidden: true });
const tabs = VIEWS.map(({ name, title }) =>
  h("a", { href: `#${name}` }, title, name === "decisions" && waiting),
);
const panes = VIEWS.map(({ title }) => h("section", { "aria-label": title }));
const header = h("header", {}, h("h1", {}, "skilllab"), workspace, h("nav", {}, tabs));
const content = h("div", {}, panes);

function showCurrent() {
  const current = Math.max(
    VIEWS.findIndex(({ name }) => location.hash === `#${name}`),
    0,
  );
  for (const [at, pane] of panes.entries()) {
    pane.hidden = at !== current;
    tabs[at].ariaCurrent = at === current ? "page" : null;
  }
}

function lost() {
  warning.textContent = "The console has stopped. Start it again, and open its new address.";
  content.inert = true;
}

/**
 * Follows the workspace, and what agents want the person to see.
 * @param {import("../shared/link.js").Link} link
 */
function followShell(link) {
  link.watch("shell", ({ name, pending }) => {
    fill(workspace, name);
    fill(waiting, String(pending), h("span", {}, " waiting"));
    waiting.hidden = !pending;
    document.title = `${pending ? `(${pending}) ` : ""}${name} · skilllab`;
  });
  /** @param {{at: number} | undefined} posted */
  const isNew = (posted) => posted && posted.at > Number(document.body.dataset.opened);
  link.watch("view", (asked) => {
    if (isNew(asked)) location.hash = asked.text;
  });
  link.watch("notice", (said) => isNew(said) && notice.say(h("b", {}, `${said.by}: `), said.text));
}

const dark = matchMedia("(prefers-color-scheme: dark)");
const followTheme = () => {
  document.body.dataset.jpThemeLight = String(!dark.matches);
};
dark.addEventListener("change", followTheme);
followTheme();
addEventListener("hashchange", showCurrent);
showCurrent();

const main = h("main", {}, warning, notice.element, content);
document.body.append(h("div", { class: "sl-root sl-widget sl-console" }, header, main));
notice.attempt(async () => followShell(await socketLink("views/shell", lost)));
for (const [at, { route, make }] of VIEWS.entries()) {
  const fault = noticeBar();
  panes[at].append(fault.element);
  fault.attempt(async () => {
    const link = await socketLink(route, lost);
    fill(panes[at], make(link));
    if (route === "tools") header.append(toolBadge(link));
  });
}
