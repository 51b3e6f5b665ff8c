// A dry run on the blank page of a context that is waiting for a run. A new process is slow at
// doing anything for the first time.

import { look, painted } from "./aim.js";
import { approach, selectContent, shows } from "./fields.js";
import { refOf } from "./snapshot.js";

const SAMPLE = `<h1>Sample</h1><form><label>Name <input></label><select><option>One</select>
<input type=checkbox><button>Save</button></form><ul><li><a href="#">Link</a> <b>Bold</b></ul>
<table><tr><th>Head<tr><td style="font-family: system-ui, sans-serif">The quick 0123456789</table>`;

export async function rehearse() {
  document.body.innerHTML = SAMPLE;
  look(0);
  const field = refOf(/** @type {Element} */ (document.querySelector("input")));
  approach(field);
  selectContent(field);
  document.execCommand("insertText", false, "Text");
  shows(field, "text", false);
  await painted();
  document.body.replaceChildren();
}
