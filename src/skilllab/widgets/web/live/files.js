/** Files cross in pieces, since Jupyter's server refuses a message over 10 MB. */

import { h } from "../shared/dom.js";

const PIECE_BYTES = 1 << 20;

/**
 * Hands files of the viewer's machine to the page's open file chooser.
 * @param {import("../shared/link.js").Link} link
 * @param {File[]} files
 */
export async function uploadFiles(link, files) {
  await link.ask("begin_upload", { sizes: Object.fromEntries(files.map((f) => [f.name, f.size])) });
  for (const file of files) {
    for (let at = 0; at < file.size; at += PIECE_BYTES) {
      const piece = await file.slice(at, at + PIECE_BYTES).arrayBuffer();
      await link.ask("upload_piece", { name: file.name }, piece);
    }
  }
  await link.ask("finish_upload");
}

/**
 * Copies one of the page's downloads to the viewer's machine.
 * @param {import("../shared/link.js").Link} link
 * @param {string} path
 */
export async function saveDownload(link, path) {
  /** @type {DataView<ArrayBuffer>[]} */
  const pieces = [];
  do {
    const offset = pieces.length * PIECE_BYTES;
    pieces.push(await link.ask("download_piece", { path, offset, size: PIECE_BYTES }));
  } while (pieces.at(-1)?.byteLength === PIECE_BYTES);
  const href = URL.createObjectURL(new Blob(pieces, { type: "application/octet-stream" }));
  h("a", { href, download: fileName(path) }).click();
  URL.revokeObjectURL(href);
}

/** @param {string} path */
export function fileName(path) {
  return path.replace(/.*[\\/]/, "");
}
