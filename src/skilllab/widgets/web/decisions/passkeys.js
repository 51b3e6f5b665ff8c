import { button, fill, form, h, icon, submitButton } from "../shared/dom.js";

/** @typedef {{id: string, name: string, host: string}} Passkey */

/** Browsers offer passkeys only on a secure page that has a host name. */
function checkPasskeysWork() {
  const local = `${location.protocol}//localhost${location.port && `:${location.port}`}`;
  if (/^[\d.]+$|^\[/.test(location.hostname) || !window.isSecureContext)
    throw new Error(`Passkeys do not work on ${location.origin}. Use ${local}, or https.`);
  if (!window.PublicKeyCredential?.parseRequestOptionsFromJSON)
    throw new Error("This browser is too old for passkeys. Update it.");
}

/** @param {Promise<Credential | null>} ceremony */
async function credentialFrom(ceremony) {
  try {
    return /** @type {PublicKeyCredential} */ (await ceremony).toJSON();
  } catch (error) {
    const words = {
      NotAllowedError: "The passkey was not confirmed, so nothing was done.",
      InvalidStateError: "This device already holds an enrolled passkey.",
    }[/** @type {Error} */ (error).name];
    throw words ? new Error(words) : error;
  }
}

/**
 * Asks for an action, with a passkey's signature for exactly that action if Python wants one.
 * @param {import("../shared/link.js").Link} link
 * @param {string} action
 * @param {object} terms
 */
export async function askSigned(link, action, terms) {
  const options = await link.ask("challenge", { action, terms, origin: location.origin });
  if (!options) return link.ask(action, terms);
  checkPasskeysWork();
  const publicKey = PublicKeyCredential.parseRequestOptionsFromJSON(options);
  const assertion = await credentialFrom(navigator.credentials.get({ publicKey }));
  return link.ask(action, { ...terms, assertion });
}

/**
 * The enrolled passkeys, with the means to add and remove them.
 * @param {import("../shared/link.js").Link} link
 * @param {import("../shared/notice.js").Notice} notice
 */
export function passkeysView(link, notice) {
  const keys = h("div", { class: "sl-stack" });
  const name = h("input", { type: "text", "aria-label": "Passkey name", placeholder: "Name" });
  const submit = () =>
    notice.attempt(async () => {
      checkPasskeysWork();
      const options = await askSigned(link, "begin_enrolment", { origin: location.origin });
      const publicKey = PublicKeyCredential.parseCreationOptionsFromJSON(options);
      const credential = await credentialFrom(navigator.credentials.create({ publicKey }));
      await link.ask("enrol", { credential, name: name.value });
      name.value = "";
    });
  const enrolling = form(
    { label: "Enrol a passkey", class: "sl-row sl-wrap", submit },
    name,
    submitButton("Enrol a passkey"),
  );
  link.watch("inbox", (inbox) => {
    if (!inbox) return;
    /** @param {Passkey} key */
    const row = ({ id, name, host }) =>
      h(
        "div",
        { class: "sl-row" },
        icon("key"),
        h("span", { class: "sl-grow" }, name, " ", h("small", {}, `on ${host}`)),
        !inbox.console &&
          button("Remove", () => notice.attempt(() => askSigned(link, "remove_passkey", { id })), {
            "aria-label": `Remove ${name}`,
          }),
      );
    const none = inbox.console
      ? "Approving here takes a passkey. Enrol one in a notebook, under lab.decisions."
      : "None is enrolled, so a button or lab.approve can approve. Once one is, it alone can.";
    fill(keys, inbox.passkeys.length ? inbox.passkeys.map(row) : h("p", {}, none));
    enrolling.hidden = inbox.console;
  });
  return h("div", { class: "sl-stack" }, keys, enrolling);
}
