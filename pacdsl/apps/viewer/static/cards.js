// What is known about the chosen step, the clicked face, and what lies between two faces.

import { button, byId, el, fillOrHide, prose, toast } from "./dom.js";
import { CHANGE } from "./session.js";

export function showCards(session) {
  session.watch(
    (now) => [now.moment],
    (view) => {
      const name = view?.id === CHANGE ? "Proposal" : session.moments.find(({ id }) => id === view?.id)?.step;
      fillOrHide(byId("moment"), name && momentCard(name, view, session));
    },
  );
  session.watch(
    (now) => [now.face],
    (face) => fillOrHide(byId("face"), face && faceCard(face, session)),
  );
  session.watch(
    (now) => [now.measuring, now.picks, now.measurement],
    (measuring, picks, measurement) =>
      fillOrHide(byId("measurement"), measuring && measurementCard(picks, measurement, session)),
  );
}

function heading(name, facts, close) {
  const listed = el(
    "span.dim.facts",
    {},
    facts.map((fact) => el("span", {}, fact)),
  );
  return el("div.row", {}, el("b", {}, name), listed, button("✕", close, { className: "close", ariaLabel: "Close" }));
}

function momentCard(name, { facts, notes }, session) {
  const legend = notes.map(({ role, text }) => el(`div.legend.${role}`, {}, el("span", {}, prose(text))));
  return [heading(name, facts, () => session.choose(null)), legend];
}

function faceCard({ name, facts, trail, queries, current }, session) {
  const makers = trail.map((maker) => {
    const link = button(`line ${maker.line}`, () => session.reveal(maker), { className: "link", disabled: !current });
    const words = prose(`${maker.verb} \`${maker.op}\`${maker.step && ` in \`${maker.step}\``}, `);
    return el("div", {}, words, link, !current && (session.proposal ? " of the proposal" : " before the edit"));
  });
  // A query holds in one step: a later one may have moved the face, or made others like it.
  const rows = queries.map(([query, steps]) => {
    const code = el("code", {}, query);
    const where = el("span.dim", {}, `in ${steps.join(" or ")}`);
    return el(
      "div.row.query",
      {},
      code,
      where,
      button("Copy", () => copy(code)),
    );
  });
  return [heading(name, facts, () => session.pick(null)), makers, rows];
}

function measurementCard(picks, measurement, session) {
  const next = ["Click a face", "Click another face"].slice(picks.length, picks.length + 1);
  return [
    heading("Measure", next, () => session.setMeasuring(false)),
    picks.map(({ name, facts }) => el("div.dim", {}, `${name}: ${facts.slice(0, 2).join(", ")}`)),
    measurement?.rows.map(([name, figure]) => el("div.row", {}, name, el("b.value", {}, figure))),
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
