import { h } from "../shared/dom.js";
import { noticeBar } from "../shared/notice.js";
import { jobProgress, jobTiles } from "./progress.js";
import { runTable } from "./run-table.js";

/**
 * A job's progress and running pages, if there is a job, over a table of runs.
 * @param {import("../shared/link.js").Link} link
 */
export function boardView(link) {
  const notice = noticeBar();
  return h(
    "section",
    { class: "sl-board", "aria-label": "Board" },
    jobProgress(link, notice),
    notice.element,
    jobTiles(link),
    runTable(link, notice),
  );
}
