// A control for each parameter. They are kept across builds, so that one in the hand isn't taken away.

import { button, byId, el, fill, toast } from "./dom.js";

export function showParameters(session) {
  let rows = new Map();
  session.watch(
    (now) => [now.latest?.controls, now.values],
    (controls, values) => {
      if (controls) {
        const before = rows;
        rows = new Map(controls.map((each) => [identity(each), before.get(identity(each)) ?? new Row(each, session)]));
        if ([...rows.keys()].join() !== [...before.keys()].join())
          fill(
            byId("controls"),
            [...rows.values()].map((row) => row.element),
          );
      }
      const asked = new Map(Object.entries(session.latest?.question?.values ?? {}));
      for (const control of controls ?? []) {
        // An answer to an earlier value would pull a slider back.
        const current = asked.get(control.name) === values.get(control.name);
        rows.get(identity(control)).update(control, values.has(control.name), current);
      }
      byId("save").disabled = byId("reset").disabled = !Object.keys(session.given).length;
    },
  );
  byId("reset").onclick = () => session.setValues(new Map());
  byId("save").onclick = () =>
    session.save().then(
      () => toast(`Saved as the defaults in ${session.source.name}`),
      (error) => toast(`Not saved: ${error.message}`, "error"),
    );
}

const identity = ({ name, kind, label, unit, labels }) => JSON.stringify([name, kind, label, unit, labels]);

class Row {
  constructor(control, session) {
    const set = (literal) => session.setValue(control.name, literal);
    this.control = control;
    this.inputs = INPUTS[control.kind](() => this.control, set);
    for (const input of this.inputs) Object.assign(input, { ariaLabel: control.name, disabled: !session.backend.live });
    const [field, slider] = this.inputs;
    const name = button(control.name, () => session.update({ focus: { line: this.control.line } }), {
      className: "name",
    });
    this.undo = button("↺", () => set(undefined), { className: "undo", ariaLabel: `Reset ${control.name}` });
    this.element = el(
      `div.parameter.${control.kind}`,
      {},
      el(
        "div.row",
        {},
        name,
        this.undo,
        el("label.field", {}, field, control.unit && el("span.dim", {}, control.unit)),
      ),
      control.label && el("div.dim", {}, control.label),
      slider,
    );
  }

  update(control, changed, current) {
    this.control = control;
    this.element.classList.toggle("changed", changed);
    this.undo.title = `Back to ${control.default}`;
    const { min, max, step = "any", value } = control;
    for (const input of this.inputs) {
      if (control.kind === "slider")
        Object.assign(input, { min, max, step, title: `${min} to ${max} ${control.unit}` });
      if (control.kind === "number") input.step = step;
      if (!current || value === null || input.typing) continue;
      input[{ toggle: "checked", choice: "selectedIndex" }[control.kind] ?? "value"] = value;
    }
  }
}

/** A field whose text is left alone from the first key until it is entered. */
function typed(properties, enter) {
  const input = el("input", { spellcheck: false, ...properties });
  input.oninput = () => (input.typing = true);
  input.onblur = () => (input.typing = false);
  input.onchange = () => {
    input.typing = false;
    enter(input.value);
  };
  return input;
}

const numeral = (text, control) => (text === "" ? undefined : Number(text) + control.suffix);
const quoted = (text) => `"${text.replace(/["\\]/g, "\\$&")}"`;

/** By kind: given the control's latest description, and a function that takes a literal, the inputs. */
const INPUTS = {
  number: (control, set) => [typed({ type: "number" }, (text) => set(numeral(text, control())))],
  slider(control, set) {
    const [field] = INPUTS.number(control, set);
    const oninput = ({ target }) => set(numeral((field.value = target.value), control()));
    return [field, el("input", { type: "range", oninput })];
  },
  choice(control, set) {
    const onchange = ({ target }) => set(control().literals[target.selectedIndex]);
    return [
      el(
        "select",
        { onchange },
        control().labels.map((each) => el("option", {}, each)),
      ),
    ];
  },
  toggle: (_, set) => [el("input", { type: "checkbox", onchange: ({ target }) => set(String(target.checked)) })],
  text: (_, set) => [typed({ type: "text" }, (text) => set(quoted(text)))],
  expression: (_, set) => [typed({ type: "text" }, (text) => set(text.trim() || undefined))],
};
