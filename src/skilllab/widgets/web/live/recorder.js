import { button, counted, fill, form, h, icon, iconButton } from "../shared/dom.js";
import { goalFields } from "./goal.js";
import { watchStatus } from "./status.js";

/** @typedef {{verb: string, detail: string, kind: string}} StepLine */

/** What a person is to click, for each kind of mark. */
const MARK_TARGETS = { read: "the value", read_rows: "any row", expect: "what must show" };

/**
 * The Record button, and the panel that lists the steps as they happen.
 * @param {import("./menus.js").Parts} parts
 */
export function recorderView({ link, notice, drawer, screen }) {
  let isRecording = false;
  let isClosed = false;
  /** @type {import("./goal.js").KnownInput[]} */
  let lastInputs = [];
  const label = h("span");
  const dot = h("span", { class: "sl-dot" });
  const toggle = button([dot, label], () => (isRecording ? notice.attempt(stop) : askForGoal()));
  const goal = h("b", { class: "sl-clip" });
  const count = h("small", { class: "sl-grow" });
  const marking = h("div");
  const steps = h("ol", { class: "sl-steps", "aria-label": "Steps", "aria-live": "polite" });
  const discard = button("Discard", () => notice.attempt(() => link.ask("discard_recording")));
  const read = button([icon("read"), "Read this value"], () => askForMark("read"));
  const table = button([icon("table"), "Read this table"], () => askForMark("read_rows"));
  const check = button([icon("check"), "Check this"], () => askForMark("expect"));
  const panel = h(
    "section",
    { class: "sl-recording", "aria-label": "Recording" },
    h(
      "div",
      { class: "sl-bar sl-wrap" },
      goal,
      count,
      h("div", { class: "sl-row sl-wrap" }, read, table, check, discard),
    ),
    marking,
    steps,
  );

  function askForGoal() {
    const { fields, read } = goalFields(lastInputs);
    const submit = async () => {
      const request = read();
      await link.ask("start_recording", request);
      lastInputs = Object.keys(request.inputs).map((name) => ({
        name,
        isSecret: request.secrets.includes(name),
      }));
      screen.focus();
    };
    drawer.open("Record a demonstration", fields, { verb: "Start", submit });
  }

  async function stop() {
    const { name, length } = await link.ask("stop_recording");
    notice.say(
      `Saved ${counted(length, "step")} as `,
      h("code", {}, `lab.demos[${JSON.stringify(name)}]`),
    );
  }

  function endMark() {
    screen.aim(null);
    fill(marking);
  }

  /** @param {keyof typeof MARK_TARGETS} verb */
  function askForMark(verb) {
    const name =
      verb !== "expect"
        ? h("input", { "aria-label": "Output name", placeholder: "Name of the output" })
        : null;
    const named = h("input", {
      "aria-label": "Label",
      placeholder: "its label, then Enter",
      required: true,
    });
    const cancel = () => {
      endMark();
      screen.focus();
    };
    /** @param {object} where */
    const mark = (where) =>
      notice.attempt(async () => {
        await link.ask("mark", { verb, name: name?.value.trim() || null, ...where });
        cancel();
      });
    const submit = () => mark({ label: named.value });
    const options = { label: "Mark", class: "sl-bar sl-wrap sl-marking", submit, cancel };
    const prompt = h("span", {}, `Click ${MARK_TARGETS[verb]} on the page, or type`);
    fill(
      marking,
      form(options, name, prompt, named, h("button", { hidden: true }), button("Cancel", cancel)),
    );
    screen.aim(mark);
    (name ?? named).focus({ preventScroll: true });
  }

  /** @type {(step: StepLine, index: number) => HTMLElement} */
  function stepRow(line, index) {
    const { verb, detail, kind } = line;
    const remove = () => notice.attempt(() => link.ask("delete_step", { index, line }));
    return h(
      "li",
      { class: "sl-row" },
      h("span", { class: "sl-verb", "data-kind": kind }, verb),
      h("span", { class: "sl-grow sl-clip", title: detail }, detail),
      iconButton("close", `Delete step ${index + 1}`, remove),
    );
  }

  /** What was recorded on a page that has since closed can still be saved. */
  const enable = () => toggle.toggleAttribute("disabled", isClosed && !isRecording);
  watchStatus(link, "closed", (closed) => {
    isClosed = closed;
    enable();
  });
  link.watch("recording", (/** @type {{goal: string, steps: StepLine[]} | null} */ recording) => {
    isRecording = Boolean(recording);
    enable();
    label.textContent = recording ? "Stop" : "Record";
    toggle.className = `sl-button sl-record${recording ? " sl-on" : ""}`;
    panel.hidden = !recording;
    if (!recording) return endMark();
    const grew = recording.steps.length > steps.children.length;
    const hadFocus = steps.contains(document.activeElement);
    goal.textContent = recording.goal || "Recording";
    count.textContent = counted(recording.steps.length, "step");
    fill(steps, recording.steps.map(stepRow));
    if (grew) steps.scrollTop = steps.scrollHeight;
    if (hadFocus) screen.focus();
  });
  return { toggle, panel };
}
