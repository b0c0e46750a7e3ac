// The outputs, with the tree of an assembly, and the expectations with what was measured.

import { partId } from "./arrangement.js";
import { button, byId, counted, el, fill } from "./dom.js";
import { colorOf } from "./materials.js";

export function showResults(session) {
  /** Each box, with the ids of what it shows. */
  let boxes = [];
  // Which groups are open outlasts a rebuild.
  const open = new Set();

  function box(name, ids, color) {
    const onchange = ({ target }) => session.setHidden(ids, !target.checked);
    const input = el("input", { type: "checkbox", ariaLabel: `Show ${name}`, onchange });
    if (color) input.style.setProperty("--swatch", color);
    boxes.push([input, ids]);
    return input;
  }

  function branch(member, layer, path) {
    const ids = itemsOf(member).map((item) => partId(layer, item));
    const shown = box(member.name, ids, colorOf(layer.drawing, itemsOf(member)[0]));
    if (!member.members) return el("label.part", {}, shown, member.name);
    return group(path, [shown, member.name], member.members, layer);
  }

  function group(path, heading, members, layer) {
    const ontoggle = ({ target }) => (target.open ? open.add(path) : open.delete(path));
    const branches = members.map((member, index) => branch(member, layer, `${path}/${index}`));
    return el("details", { open: open.has(path), ontoggle }, el("summary", {}, heading), branches);
  }

  function layerRow(layer) {
    const facts = layer.facts.map((fact) => el("span", {}, fact));
    const words = el("div", {}, el("span.name", {}, layer.id), el("div.dim.facts", {}, facts));
    const parts = el("span.dim", {}, counted(itemsOf({ members: layer.tree }).length, "part"));
    return [
      el("label.output.marked", {}, box(layer.id, [layer.id], layer.drawing && colorOf(layer.drawing)), words),
      layer.tree.length > 0 && el("div.tree", {}, group(layer.id, parts, layer.tree, layer)),
    ];
  }

  const valueRow = (name, shown) => el("div.output.row", {}, el("span.name", {}, name), el("span.value", {}, shown));
  const tableLink = (count) => button(counted(count, "row"), () => session.update({ panel: "tables" }), LINK);
  const sheetsLink = () => button("Show", () => session.update({ drafting: true }), LINK);

  session.watch(
    (now) => [now.shown, now.shown !== now.latest],
    (built, stale) => {
      boxes = [];
      fill(
        byId("outputs"),
        (built?.layers ?? []).map(layerRow),
        (built?.values ?? []).map(({ name, shown }) => valueRow(name, shown)),
        (built?.sheets ?? []).map((name) => valueRow(name, sheetsLink())),
        (built?.tables ?? []).map(({ name, count }) => valueRow(name, tableLink(count))),
      ).classList.toggle("stale", stale);
    },
  );
  session.watch(
    (now) => [now.hidden, boxes],
    (hidden) => {
      for (const [input, ids] of boxes) {
        const shown = ids.filter((id) => !hidden.has(id)).length;
        Object.assign(input, { checked: shown === ids.length, indeterminate: 0 < shown && shown < ids.length });
      }
    },
  );
  session.watch(
    (now) => [now.latest?.expectations],
    (expectations = []) =>
      fill(
        byId("expectations"),
        expectations.map((expectation) => expectationRow(expectation, session)),
      ),
  );
}

const LINK = { className: "link" };
const itemsOf = (member) => member.members?.flatMap(itemsOf) ?? [member.item];

function expectationRow({ line, ok, measured, shown, source }, session) {
  const [verdict, mark] = measured === null ? ["unknown", "?"] : ok ? ["met", "✓"] : ["failed", "✕"];
  const words = el(
    "div",
    {},
    el("code", {}, source),
    el("div.measured", {}, measured === null ? "not measured" : `measured ${shown}`),
  );
  return button([el("span.mark", { role: "img", ariaLabel: verdict }, mark), words], () => session.reveal({ line }), {
    className: `expectation marked ${verdict}`,
  });
}
