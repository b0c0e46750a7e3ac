// The outputs, and the expectations with what was measured.

import { button, byId, el, fill } from "./dom.js";
import { colorOf } from "./materials.js";

export function showResults(session) {
  session.watch(
    (now) => [now.shown, now.hidden, now.shown !== now.latest],
    (built, hidden, stale) => {
      const layers = (built?.layers ?? []).map((each) => layerRow(each, !hidden.has(each.id), session));
      const values = (built?.values ?? []).map(({ name, shown }) =>
        el("div.output.row", {}, el("span.name", {}, name), el("span.value", {}, shown)),
      );
      fill(byId("outputs"), layers, values).classList.toggle("stale", stale);
    },
  );
  session.watch(
    (now) => [now.latest?.expectations],
    (expectations = []) =>
      fill(
        byId("expectations"),
        expectations.map((each) => expectationRow(each, session)),
      ),
  );
}

function layerRow(layer, checked, session) {
  const box = el("input", {
    type: "checkbox",
    checked,
    ariaLabel: `Show ${layer.id}`,
    onchange: () => session.toggle(layer.id),
  });
  if (layer.drawing) box.style.setProperty("--swatch", colorOf(layer.drawing));
  const facts = el(
    "div.dim.facts",
    {},
    layer.facts.map((each) => el("span", {}, each)),
  );
  return el("label.output.marked", {}, box, el("div", {}, el("span.name", {}, layer.id), facts));
}

function expectationRow({ line, ok, measured, shown, source }, session) {
  const [verdict, mark] = measured === null ? ["unknown", "?"] : ok ? ["met", "✓"] : ["failed", "✕"];
  const words = el(
    "div",
    {},
    el("code", {}, source),
    el("div.measured", {}, measured === null ? "not measured" : `measured ${shown}`),
  );
  return button(
    [el("span.mark", { role: "img", ariaLabel: verdict }, mark), words],
    () => session.update({ focus: { line } }),
    {
      className: `expectation marked ${verdict}`,
    },
  );
}
