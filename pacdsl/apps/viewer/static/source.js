// The plan's text, with its diagnostics in place. Columns count code points from 1, as the server's do.

import { byId, el, fill, prose } from "./dom.js";

export function showSource(session) {
  let listing = null;
  session.watch(
    (now) => [now.source],
    (source) => (listing = source && new Listing(source)),
  );
  session.watch(
    (now) => [now.source, now.latest, now.focus],
    (source, latest, focus) => {
      const current = latest?.question?.text === source?.text;
      const found = latest?.diagnostics ?? [];
      fill(byId("problems"), found.filter((each) => !each.here).map(note));
      listing?.mark(current ? found.filter((each) => each.here) : [], focus);
    },
  );
  session.watch(
    (now) => [now.focus?.line, now.focus],
    (line) => listing?.reveal(line),
  );
  session.watch(
    (now) => [now.latest?.diagnostics.find((each) => each.here && each.severity === "error")?.line],
    (line) => listing?.reveal(line),
  );
  byId("lines").onclick = ({ target }) => {
    const line = Number(target.closest(".line")?.dataset.line);
    const moment = session.latest?.moments?.findLast((each) => each.line <= line && line <= each.end_line);
    if (moment && getSelection().isCollapsed) session.choose(moment.id === session.momentId ? null : moment.id);
  };
}

class Listing {
  #marked = [];

  constructor({ text, colors }) {
    this.texts = text.replace(/^\ufeff/, "").split(/\r*\n/);
    this.colors = this.texts.map(() => []);
    for (const [line, column, length, style] of colors) this.colors[line - 1].push([column, column + length, style]);
    this.rows = this.texts.map((_, index) => this.#draw(el("div.entry"), index + 1, [], null));
    fill(byId("lines"), this.rows);
  }

  mark(diagnostics, focus) {
    const marked = [...diagnostics, focus].filter(Boolean).flatMap(linesOf);
    for (const line of new Set([...this.#marked, ...marked])) {
      if (this.rows[line - 1]) this.#draw(this.rows[line - 1], line, diagnostics, focus);
    }
    this.#marked = marked;
  }

  reveal(line) {
    this.rows[line - 1]?.scrollIntoView({ block: "nearest" });
  }

  #draw(row, line, diagnostics, focus) {
    const ranges = [...this.colors[line - 1]];
    for (const each of diagnostics) ranges.push(...rangeOn(line, each, each.severity));
    if (focus?.column) ranges.push(...rangeOn(line, focus, "focus"));
    const focused = focus && linesOf(focus).includes(line);
    const text = el(`div.line.${focused ? "focused" : ""}`, {}, el("code", {}, styled(this.texts[line - 1], ranges)));
    text.dataset.line = line;
    return fill(row, text, diagnostics.filter((each) => each.line === line).map(note));
  }
}

const linesOf = ({ line, end_line = line }) => Array.from({ length: end_line - line + 1 }, (_, index) => line + index);

function rangeOn(line, place, style) {
  if (line < place.line || line > place.end_line) return [];
  const start = line === place.line ? place.column : 1;
  return [[start, line === place.end_line ? Math.max(place.end_column, start + 1) : Infinity, style]];
}

function styled(text, ranges) {
  // The space gives a fault at the end of a line something to underline.
  const characters = [...text, " "];
  const styles = characters.map(() => "");
  for (const [start, end, style] of ranges) {
    for (let column = start; column < end && column <= styles.length; column++) styles[column - 1] += `.${style}`;
  }
  const starts = [...styles.keys()].filter((index) => styles[index] !== styles[index - 1]);
  return starts.map((start, index) => {
    const words = characters.slice(start, starts[index + 1]).join("");
    return styles[start] ? el(`span${styles[start]}`, {}, words) : words;
  });
}

function note({ severity, code, message, hint, here, file, line, excerpt }) {
  return el(
    `div.note.${severity}`,
    {},
    el("div", {}, code && el("b", {}, code), prose(message)),
    !here && file && el("div.dim", {}, `${file}, line ${line}: `, el("code", {}, excerpt)),
    hint && el("div.dim", {}, prose(hint)),
  );
}
