// A control for each parameter. They are kept across builds, so that one in the hand isn't taken away.

import { button, byId, el, fill, fillOrHide, prose, toast } from "./dom.js";

export function showParameters(session, draft) {
  let rows = new Map();
  const offerSaving = () => {
    // A click on Save is what enters a value that has just been typed, so it must not be disabled until then.
    const changed = Object.keys(session.given).length || [...rows.values()].some((row) => row.typing);
    byId("reset").disabled = !changed;
    byId("save").disabled = !changed || Boolean(session.proposal);
  };
  session.watch(
    (now) => [now.latest, now.values, now.listing, now.refusal],
    (latest) => {
      if (latest?.controls) {
        const before = rows;
        const rowFor = (control) => before.get(identity(control)) ?? new Row(control, session, draft, offerSaving);
        rows = new Map(latest.controls.map((control) => [identity(control), rowFor(control)]));
        if ([...rows.keys()].join() !== [...before.keys()].join())
          fill(
            byId("controls"),
            [...rows.values()].map((row) => row.element),
          );
        for (const control of latest.controls) rows.get(identity(control)).describe(control, latest.question);
      }
      for (const row of rows.values()) row.update();
      offerSaving();
    },
  );
  byId("reset").onclick = () => session.setValues(new Map());
  byId("save").onclick = () =>
    draft.save(true).then(
      () => toast(`Saved as the defaults in ${session.file.name}`),
      (error) => toast(`Not saved: ${error.message}`, "error"),
    );
}

const identity = ({ name, kind, label, unit, labels }) => JSON.stringify([name, kind, label, unit, labels]);

class Row {
  /** From the first key in its field until that text has been taken or refused. */
  typing = false;

  constructor(control, session, draft, onTyping) {
    Object.assign(this, { control, session, draft, onTyping });
    this.inputs = INPUTS[control.kind](this);
    for (const input of this.inputs) Object.assign(input, { ariaLabel: control.name, disabled: !session.backend.live });
    const [field, slider] = this.inputs;
    const name = button(control.name, () => session.reveal({ line: this.control.line }), { className: "name" });
    this.undo = button("↺", () => this.set(undefined), { className: "undo", ariaLabel: `Reset ${control.name}` });
    this.refusal = el("div.refusal", { role: "alert", hidden: true });
    const labelled = el("label.field", {}, field, control.unit && el("span.dim", {}, control.unit));
    this.element = el(
      `div.parameter.${control.kind}`,
      {},
      el("div.row", {}, name, this.undo, labelled),
      control.label && el("div.dim", {}, control.label),
      slider,
      this.refusal,
    );
  }

  set(literal) {
    this.session.setValue(this.control.name, literal);
  }

  /** `question` is the one that the build which describes it answered. */
  describe(control, question) {
    Object.assign(this, { control, question });
  }

  update() {
    const { control, session, question } = this;
    const { name, kind, min, max, step, value } = control;
    const given = new Map(Object.entries(session.given)).get(name);
    const refusal = session.refusal?.name === name && session.refusal.text;
    this.element.classList.toggle("changed", given !== undefined);
    this.undo.title = `Back to ${control.default}`;
    fillOrHide(this.refusal, refusal && prose(refusal));
    // An answer to an earlier value would pull a slider back.
    const built = new Map(Object.entries(question.values)).get(name) ?? control.default;
    const current = built === (given ?? session.listing.defaults[name]);
    for (const input of this.inputs) {
      if (kind === "slider") input.title = `${min} to ${max} ${control.unit}`;
      if (input.type === "range") Object.assign(input, { min, max, step });
      if (!current || value === null || this.typing) continue;
      const shown = kind === "expression" ? built : value;
      input[{ toggle: "checked", choice: "selectedIndex" }[kind] ?? "value"] = shown;
    }
  }

  /** A field whose text is left alone from the first key until `enter` is done with it. */
  field(properties, enter) {
    const input = el("input", { type: "text", spellcheck: false, autocomplete: "off", ...properties });
    let before = "";
    let keys = 0;
    const finish = async () => {
      if (!this.typing || input.entered === keys) return;
      const entered = (input.entered = keys);
      const taken = await enter(input.value);
      if (entered !== keys) return;
      this.typing = false;
      if (taken === false) input.value = before;
      this.update();
      this.onTyping();
    };
    input.onbeforeinput = () => void (this.typing || (before = input.value));
    input.oninput = () => {
      keys++;
      this.typing = true;
      this.onTyping();
    };
    input.onchange = input.onblur = finish;
    return input;
  }

  /** The server reads it, with the language's own parser. An empty field goes back to the default. */
  enter(text) {
    return text.trim() ? this.draft.enter(this.control.name, text) : this.set(undefined);
  }
}

const quoted = (text) => `"${text.replace(/["\\]/g, "\\$&")}"`;

/** By kind: a row's inputs. */
const INPUTS = {
  number(row) {
    const field = row.field({ role: "spinbutton" }, (text) => row.enter(text));
    field.onkeydown = (event) => {
      const { step = 1, suffix, min = -Infinity, max = Infinity } = row.control;
      const next = Number(field.value) + { ArrowUp: step, ArrowDown: -step }[event.key];
      if (Number.isNaN(next)) return;
      event.preventDefault();
      row.set((field.value = Number(Math.min(Math.max(next, min), max).toPrecision(12))) + suffix);
    };
    return [field];
  },
  slider(row) {
    const [field] = INPUTS.number(row);
    const oninput = ({ target }) => row.set((field.value = target.value) + row.control.suffix);
    return [field, el("input", { type: "range", oninput })];
  },
  choice(row) {
    const onchange = ({ target }) => row.set(row.control.literals[target.selectedIndex]);
    const options = row.control.labels.map((label) => el("option", {}, label));
    return [el("select", { onchange }, options)];
  },
  toggle: (row) => [el("input", { type: "checkbox", onchange: ({ target }) => row.set(String(target.checked)) })],
  text: (row) => [row.field({}, (text) => row.set(quoted(text)))],
  expression: (row) => [row.field({}, (text) => row.enter(text))],
};
