// The plan's text in CodeMirror. In a report it can only be read.

import { assistance } from "./assistance.js";
import { button, byId, el, fill, note, toast } from "./dom.js";
import { colors, marks, offsetOf } from "./markings.js";
import * as CM from "./vendor/codemirror.min.js";

export function showEditor(session, draft) {
  const view = new CM.EditorView({ parent: byId("editor"), state: stateOf("", session) });
  let opened = false;
  session.watch(
    (now) => [now.file !== null, now.text],
    (read, text) => {
      // Opening the file is no edit, and can't be undone.
      if (!opened) view.setState(stateOf(text, session));
      else if (text !== view.state.doc.toString()) replaceText(view, text);
      opened = read;
    },
  );
  session.watch(
    (now) => [now.listing],
    (listing) => listing?.text === session.text && colors.show(view, listing.colors),
  );
  session.watch(
    (now) => [now.latest, now.checked, now.file],
    (latest, checked, file) => {
      const elsewhere = new Set([file?.problem, ...session.diagnostics].filter((found) => found && !found.here));
      fill(
        byId("problems"),
        [...elsewhere].map((found) => note(found)),
      );
    },
  );
  session.watch(
    (now) => [now.latest, now.checked, now.focus, now.file !== null],
    (latest, checked, focus) => {
      const { text } = session;
      // Until there are some for this text, the earlier ones move with the typing.
      const found = latest?.question.text === text ? session.diagnostics : checked?.text === text && checked.found;
      if (!found) return;
      const noteFor = (diagnostic) => note(diagnostic, fixButtons(diagnostic, text, view));
      marks.show(view, { found: found.filter(({ here }) => here), focus, noteFor });
    },
  );
  const reveal = (line) => {
    if (!line) return;
    const offset = offsetOf(view.state.doc, line, 1);
    view.dispatch({ effects: CM.EditorView.scrollIntoView(offset, { yMargin: 60 }) });
  };
  session.watch((now) => [now.focus?.line, now.focus], reveal);
  session.watch(
    (now) => [now.latest?.diagnostics.find(({ here, severity }) => here && severity === "error")?.line],
    (line) => view.hasFocus || reveal(line),
  );
  if (session.backend.live) offerSaving(session, draft);
}

function stateOf(text, session) {
  const { live } = session.backend;
  const chooseStep = (view, { from }) => {
    const line = view.state.doc.lineAt(from).number;
    const moment = session.latest?.moments?.findLast((step) => step.line <= line && line <= step.end_line);
    if (moment) session.choose(moment.id === session.momentId ? null : moment.id);
  };
  const onEdit = ({ docChanged, state }) => {
    if (docChanged && state.doc.toString() !== session.text) session.type(state.doc.toString());
  };
  return CM.EditorState.create({
    doc: asText(text),
    extensions: [
      CM.EditorView.cspNonce.of(document.querySelector("style").nonce),
      CM.EditorView.contentAttributes.of({ "aria-label": "The plan" }),
      CM.EditorView.lineWrapping,
      CM.EditorView.updateListener.of(onEdit),
      CM.EditorState.readOnly.of(!live || !session.file),
      CM.EditorState.languageData.of(() => [
        { commentTokens: { line: "#" }, closeBrackets: { brackets: [...'([{"'] } },
      ]),
      CM.lineNumbers({ domEventHandlers: { click: chooseStep } }),
      CM.history(),
      CM.bracketMatching(),
      CM.closeBrackets(),
      live ? assistance(session.backend) : [],
      CM.keymap.of([...CM.closeBracketsKeymap, ...CM.defaultKeymap, ...CM.historyKeymap, ...CM.searchKeymap]),
      colors.field,
      marks.field,
    ],
  });
}

/** CodeMirror would also end a line at a lone carriage return, and so change it. */
const asText = (text) => CM.Text.of(text.split("\n"));

/** By the least changes, so that the cursor stays where it was. */
function replaceText(view, text) {
  const changes = CM.diff(view.state.doc.toString(), text, { scanLimit: 500 }).map(({ fromA, toA, fromB, toB }) => ({
    from: fromA,
    to: toA,
    insert: asText(text.slice(fromB, toB)),
  }));
  view.dispatch({ changes });
}

/** A fix counts code points in the text that it was found in. */
function fixButtons({ fix, choices = fix ? [fix] : [] }, text, view) {
  if (view.state.readOnly) return null;
  const at = (offset) => [...text].slice(0, offset).join("").length;
  const apply = (edits) => {
    if (view.state.doc.toString() !== text) return;
    view.dispatch({ changes: edits.map((edit) => ({ from: at(edit.start), to: at(edit.end), insert: edit.text })) });
  };
  const offer = ({ label = "Fix", title = "", edits }) =>
    button(label, () => apply(edits), { className: "link", title });
  return el("span.fixes", {}, choices.map(offer));
}

function offerSaving(session, draft) {
  const save = () =>
    draft.save(false).then(
      () => toast(`Saved ${session.file.name}`),
      (error) => toast(`Not saved: ${error.message}`, "error"),
    );
  byId("save-text").onclick = save;
  session.watch(
    (now) => [now.unsaved || Boolean(now.file?.problem && now.text)],
    (wanted) => (byId("save-text").disabled = !wanted),
  );
  addEventListener("keydown", (event) => {
    if (event.key.toLowerCase() !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    const inControls = event.target.closest?.("#parameters");
    // Leaving a field is what enters its value.
    if (inControls) event.target.dispatchEvent(new Event("blur"));
    byId(inControls && !byId("save").disabled ? "save" : "save-text").click();
  });
  addEventListener("beforeunload", (event) => session.unsaved && event.preventDefault());
}
