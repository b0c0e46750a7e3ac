// The plan's text and values in the page, and the file that they are saved to. No edit on either side is lost.

import { isUnsettled } from "./conflicts.js";
import { recall, remember } from "./storage.js";

export class Draft {
  #queue = Promise.resolve();
  #entry = Promise.resolve(true);

  constructor(session, onConflict) {
    Object.assign(this, { session, onConflict });
    session.watch(
      (now) => [now.file, now.text, now.values, now.defaults],
      (file, text, values, defaults) =>
        file?.id && remember("sessionStorage", file.id, { base: file.text, text, values: [...values], defaults }),
    );
  }

  /** Takes in the file as it now is. */
  refresh() {
    return this.#inTurn(() => this.#read(this.session.file?.text));
  }

  /** Takes in another's version of `base`, and says whether that went without a conflict. */
  include(base, theirs, name) {
    return this.#inTurn(() => this.#merge(base, theirs, name));
  }

  /** Sets a parameter from what was typed in its field. If it can't take that, it keeps its value. */
  enter(name, typed) {
    const { session } = this;
    const entry = this.#inTurn(async () => {
      try {
        session.setValue(name, await session.backend.ask("value", { ...session.question, name, typed }));
        return true;
      } catch (error) {
        session.update({ refusal: { name, text: `\`${typed}\` wasn't taken: ${error.message}` } });
        return false;
      }
    });
    this.#entry = entry;
    return entry.finally(() => this.#entry === entry && (this.#entry = Promise.resolve(true)));
  }

  /** With `withValues`, the values become the plan's defaults. */
  save(withValues) {
    const entry = this.#entry;
    return this.#inTurn(async () => {
      const { session } = this;
      if (withValues && !(await entry)) throw new Error("a value wasn't taken");
      const { file, text } = session;
      if (isUnsettled(text)) throw new Error("some lines still have two versions, so choose between them first");
      const values = withValues ? session.given : {};
      await session.backend.ask("save", { revision: file.revision, text, values });
      // These are no news, so they mustn't undo a move that was made meanwhile.
      session.update({ defaults: { ...session.defaults, ...values } });
      await this.#read(text);
    });
  }

  #inTurn(task) {
    const done = this.#queue.then(task);
    this.#queue = done.catch(() => {});
    return done;
  }

  /** `base` is the last text that the page and the file had in common. */
  async #read(base) {
    const found = await this.session.backend.ask("source");
    base ??= this.#restore(found);
    const file = { text: base, ...found };
    await this.#merge(base, file.text, file.name, { file });
  }

  #restore({ id }) {
    const kept = (id && recall("sessionStorage", id)) || { base: "", text: "", values: [], defaults: {} };
    const values = new Map([...kept.values, ...this.session.values]);
    this.session.update({ text: kept.text, values, defaults: kept.defaults });
    return kept.base;
  }

  async #merge(before, theirs, name, changes) {
    const { session } = this;
    let text, merged;
    // Typing goes on while the server is asked.
    do {
      text = session.text;
      if (theirs === before || text === before) merged = { text: text === before ? theirs : text };
      else merged = await session.backend.ask("merge", { before, text, theirs, name });
    } while (text !== session.text);
    session.update({ ...changes, text: merged.text });
    if (merged.conflicts) this.onConflict(name);
    return !merged.conflicts;
  }
}
