// What is known about the chosen step and the clicked face.

import { button, byId, el, fillOrHide, prose, toast } from "./dom.js";

export function showCards(session) {
  session.watch(
    (now) => [now.moment],
    (view) => {
      const moment = view && session.moments.find((each) => each.id === view.id);
      fillOrHide(byId("moment"), moment && momentCard(moment, view, session));
    },
  );
  session.watch(
    (now) => [now.face],
    (face) => fillOrHide(byId("face"), face && faceCard(face, session)),
  );
}

function heading(name, facts, close) {
  const listed = el(
    "span.dim.facts",
    {},
    facts.map((each) => el("span", {}, each)),
  );
  return el("div.row", {}, el("b", {}, name), listed, button("✕", close, { className: "close", ariaLabel: "Close" }));
}

function momentCard({ step }, { facts, notes }, session) {
  const legend = notes.map(({ role, text }) => el(`div.legend.${role}`, {}, el("span", {}, prose(text))));
  return [heading(step, facts, () => session.choose(null)), legend];
}

function faceCard({ name, facts, trail, query, current }, session) {
  const makers = trail.map((each) => {
    const link = button(`line ${each.line}`, () => session.update({ focus: each }), {
      className: "link",
      disabled: !current,
    });
    return el(
      "div",
      {},
      prose(`${each.verb} \`${each.op}\`${each.step && ` in \`${each.step}\``}, `),
      link,
      !current && " before the edit",
    );
  });
  const code = el("code", {}, query);
  return [
    heading(name, facts, () => session.pick(null)),
    makers,
    el(
      "div.row.query",
      {},
      code,
      button("Copy", () => copy(code)),
    ),
  ];
}

async function copy(element) {
  try {
    await navigator.clipboard.writeText(element.textContent);
    toast("Copied");
  } catch {
    // Browsers keep the clipboard from a page that came over plain HTTP from another computer.
    getSelection().selectAllChildren(element);
    toast("Press Ctrl-C or ⌘C to copy it");
  }
}
