// Colours, underlines and notes in the editor. The server counts lines and columns from 1, in code points.

import { el } from "./dom.js";
import * as CM from "./vendor/codemirror.min.js";

const { Decoration } = CM;

export function offsetOf(doc, line, column) {
  if (line > doc.lines) return doc.length;
  const { from, text } = doc.line(line);
  return from + [...text].slice(0, column - 1).join("").length;
}

/** Decorations that move with the text until they are replaced. `decorate` makes them from what `show` is given. */
function marking(decorate) {
  const replace = CM.StateEffect.define();
  const field = CM.StateField.define({
    create: () => Decoration.none,
    update: (old, { effects, changes }) => effects.find((effect) => effect.is(replace))?.value ?? old.map(changes),
    provide: (own) => CM.EditorView.decorations.from(own),
  });
  const show = (view, what) =>
    view.dispatch({ effects: replace.of(Decoration.set(decorate(view.state.doc, what), true)) });
  return { field, show };
}

export const colors = marking((doc, tokens) =>
  tokens.flatMap(([line, column, length, style]) =>
    underline(doc, { line, column, end_line: line, end_column: column + length }, style),
  ),
);

export const marks = marking((doc, { found, focus, noteFor }) => [
  ...found.flatMap((diagnostic) => [
    ...underline(doc, diagnostic, diagnostic.severity),
    Decoration.widget({ widget: new Note(noteFor(diagnostic)), block: true, side: 1 }).range(
      offsetOf(doc, diagnostic.line, Infinity),
    ),
  ]),
  ...(focus?.column ? underline(doc, focus, "focus") : []),
  ...(focus ? linesOf(focus) : []).map((line) =>
    Decoration.line({ class: "focused" }).range(doc.line(Math.min(line, doc.lines)).from),
  ),
]);

const linesOf = ({ line, end_line = line }) => Array.from({ length: end_line - line + 1 }, (_, index) => line + index);

/** A place with no width, such as the end of a line, marks the character before it. */
function underline(doc, { line, column, end_line, end_column }, style) {
  const to = offsetOf(doc, end_line, end_column);
  const from = Math.min(offsetOf(doc, line, column), to - 1);
  return from < 0 ? [] : [Decoration.mark({ class: style }).range(from, to)];
}

class Note extends CM.WidgetType {
  constructor(element) {
    super();
    this.element = element;
  }

  /** CodeMirror doesn't measure a widget's own margins. */
  toDOM() {
    return el("div.under", {}, this.element);
  }
}
