// The language server's completion and hover, in the editor.

import { el, prose } from "./dom.js";
import * as CM from "./vendor/codemirror.min.js";

const WORD = /^[\p{L}\p{N}_]*$/u;

export function assistance(backend) {
  const ask = (name, { doc }, offset, more) => {
    const { number, from } = doc.lineAt(offset);
    const question = { text: doc.toString(), line: number - 1, character: offset - from, ...more };
    // The header already says when the server is lost.
    return backend.ask(name, question).catch(() => null);
  };

  async function complete({ state, pos, explicit }) {
    const last = state.sliceDoc(Math.max(pos - 1, 0), pos);
    if (!explicit && !last.trim()) return null;
    const items = await ask("complete", state, pos, { trigger: explicit || WORD.test(last) ? "" : last });
    if (!items?.length) return null;
    const { from, to } = rangeIn(state.doc, items[0].textEdit.range);
    const options = items.map(({ label, detail, documentation, textEdit }, rank) => ({
      label,
      detail,
      apply: textEdit.newText,
      sortText: String(rank).padStart(5, "0"),
      info: documentation && (() => explanation(documentation.value)),
    }));
    return { from, to, options, validFor: (typed) => WORD.test(typed) && !/^\d/.test(typed) };
  }

  async function hover({ state }, offset) {
    const found = await ask("hover", state, offset);
    if (!found) return null;
    const { from, to } = rangeIn(state.doc, found.range);
    return { pos: from, end: to, above: true, create: () => ({ dom: explanation(found.contents.value) }) };
  }

  return [
    CM.autocompletion({ override: [complete], icons: false }),
    CM.keymap.of([{ key: "Tab", run: CM.acceptCompletion }]),
    CM.hoverTooltip(hover, { hideOnChange: true }),
  ];
}

function rangeIn(doc, { start, end }) {
  const at = ({ line, character }) => Math.min(doc.line(Math.min(line + 1, doc.lines)).from + character, doc.length);
  return { from: at(start), to: at(end) };
}

/** The server's Markdown has only fenced code, code in backticks, and escapes. */
function explanation(markdown) {
  const parts = markdown.split(/^`{3,}(?:pac)?$/m).map((part) => part.trim());
  const unescaped = (words) => words.replace(/\\([^`\w\s]|_)/g, "$1");
  return el(
    "div.explanation",
    {},
    parts.map((part, index) => part && (index % 2 ? el("pre", {}, part) : el("p", {}, prose(unescaped(part))))),
  );
}
