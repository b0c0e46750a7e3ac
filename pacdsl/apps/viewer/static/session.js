// All that the page knows about the plan, and the questions that change it. It touches no element.

import { conflictsIn } from "./conflicts.js";
import { Lane } from "./lane.js";

/** Stands among the steps' ids for the view of what a proposal changes. */
export const CHANGE = "change";
const POLL_MILLISECONDS = 120;
const RETRY_MILLISECONDS = 1000;
const TYPING_MILLISECONDS = 500;
const NOTHING_PICKED = { face: null, picks: [], measurement: null };

const pause = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

export class Session {
  /** The plan as it is on disk, and as it is in the editor. */
  file = null;
  text = "";
  /** The colours and the parameters of the text that is built, and what the checker found in it. */
  listing = null;
  checked = null;
  /** Literals for the parameters that have been set, and each parameter's default when it was last seen. */
  values = new Map();
  defaults = {};
  /** Why a field's text wasn't taken. */
  refusal = null;
  /** The last build, and the last with no error. Each has the `question` that it answers. */
  latest = null;
  good = null;
  showFailure = false;
  /** The ids of layers, and of their single parts. */
  hidden = new Set();
  explosion = 0;
  momentId = null;
  moment = null;
  face = null;
  measuring = false;
  picks = [];
  measurement = null;
  /** A place in the source that has been pointed at. */
  focus = null;
  panel = "plan";
  /** Whether the drawing is shown in place of the model. */
  drafting = false;
  conversation = null;
  doing = null;
  lost = null;
  #watchers = [];
  #valuesBeforeProposal = new Map();
  #typedAt = -Infinity;
  #timer = 0;

  constructor(backend, onError) {
    this.backend = backend;
    const lane = () => new Lane(() => this.update({}), onError);
    this.lanes = { listing: lane(), check: lane(), build: lane(), moment: lane(), face: lane() };
    this.watch(
      (now) => [now.proposal?.text],
      () => {
        this.#valuesBeforeProposal = this.values;
        this.update({ good: null, momentId: this.comparing ? CHANGE : null, moment: null });
      },
    );
    this.watch(
      (now) => [now.file, now.working],
      (file) => file && this.#list(),
    );
  }

  /** Calls `render` with what `read` lists, whenever any of that changes. */
  watch(read, render) {
    this.#watchers.push({ read, render, last: null });
  }

  update(changes) {
    Object.assign(this, changes);
    for (const watcher of this.#watchers) {
      const now = watcher.read(this);
      if (!watcher.last || now.some((value, index) => value !== watcher.last[index]))
        watcher.render(...(watcher.last = now));
    }
  }

  get busy() {
    const { build, moment, face } = this.lanes;
    return build.busy || moment.busy || face.busy || this.latest?.question.text !== this.working;
  }

  get unsaved() {
    return this.file !== null && this.text !== this.file.text;
  }

  /** While its panel is open, a proposal is built in place of the plan. */
  get proposal() {
    return this.panel === "ask" ? this.conversation?.proposal : null;
  }

  get comparing() {
    return Boolean(this.proposal?.sound && this.conversation.base.trim());
  }

  /** The text that is built. */
  get working() {
    return this.proposal?.text ?? this.text;
  }

  /** The values that differ from the defaults of the parameters that the plan now has. */
  get given() {
    const defaults = this.listing?.defaults ?? {};
    const differs = ([name, literal]) => Object.hasOwn(defaults, name) && literal !== defaults[name];
    // A proposal's new default wins over an earlier move of its slider, as it will once it is accepted.
    const stands = ([name, literal]) =>
      !this.proposal || defaults[name] === this.defaults[name] || literal !== this.#valuesBeforeProposal.get(name);
    return Object.fromEntries([...this.values].filter(differs).filter(stands));
  }

  get question() {
    return { text: this.listing.text, values: this.given };
  }

  /** The build's own, with the warnings that only the checker gives. It tries the ends of the parameters' ranges. */
  get diagnostics() {
    const built = this.latest?.diagnostics ?? [];
    if (this.checked?.text !== this.latest?.question.text) return built;
    const isNew = ({ code, line }) => !built.some((other) => other.code === code && other.line === line);
    return [...built, ...(this.checked?.found ?? []).filter((found) => found.severity === "warning" && isNew(found))];
  }

  /** The build whose outputs are drawn. */
  get shown() {
    return this.good && !this.showFailure ? this.good : this.latest;
  }

  /** The build whose steps are listed: one that failed its check has none. */
  get stepped() {
    return this.latest?.moments ? this.latest : this.good;
  }

  get moments() {
    return this.stepped?.moments ?? [];
  }

  /** Whether an error has left an earlier model on show. */
  get stale() {
    return this.latest?.ok === false && (this.moment ?? this.shown).question !== this.latest.question;
  }

  get layers() {
    return (this.moment ?? this.shown)?.layers;
  }

  /** The last build's diagnostics that have a place, each where it is on what is drawn. */
  get pins() {
    return (this.moment && this.moment.question === this.latest.question ? this.moment : this.latest)?.pins;
  }

  /** `onFiles` is called whenever the plan or a file that it reads has changed. */
  async follow(onFiles) {
    if (!this.backend.live) return onFiles();
    for (let seen = {}; ; await pause(this.lost ? RETRY_MILLISECONDS : POLL_MILLISECONDS)) {
      if (document.hidden && seen.stamp) continue;
      try {
        const { stamp, doing, conversation } = await this.backend.ask("status");
        if (stamp && stamp !== seen.stamp) await onFiles();
        if (conversation !== seen.conversation) this.update({ conversation: await this.backend.ask("conversation") });
        seen = { stamp: stamp ?? seen.stamp, conversation };
        this.update({ doing, lost: null });
        if (doing) for (const lane of Object.values(this.lanes)) lane.hurry();
      } catch (error) {
        seen = {};
        this.update({ lost: error.message });
      }
    }
  }

  /** The editor's text, after a key. It is built once the typing pauses. */
  type(text) {
    this.#typedAt = performance.now();
    this.update({ text });
  }

  /** With no literal, the parameter goes back to its default. */
  setValue(name, literal) {
    const values = new Map(this.values);
    if (literal === undefined) values.delete(name);
    else values.set(name, literal);
    this.setValues(values);
  }

  setValues(values) {
    this.update({ values, refusal: null });
    this.#build();
  }

  setHidden(ids, hide) {
    const hidden = new Set(this.hidden);
    for (const id of ids) hide ? hidden.add(id) : hidden.delete(id);
    this.update({ hidden, ...NOTHING_PICKED });
  }

  setMeasuring(measuring) {
    this.update({ measuring, ...NOTHING_PICKED });
  }

  /** Opens the plan at a place. A proposal's lines aren't the plan's. */
  reveal(focus) {
    if (!this.proposal) this.update({ focus: { ...focus }, panel: "plan" });
  }

  /** With null, the result. */
  choose(momentId) {
    const focus = this.#isCurrent(this.stepped) ? this.moments.find(({ id }) => id === momentId) : null;
    this.update({ momentId, focus, ...NOTHING_PICKED, ...(!momentId && { moment: null }) });
    if (momentId) this.#viewMoment();
  }

  /** `hit` is a layer with an item, a face and a point of it, or null. */
  pick(hit) {
    this.update({ face: null, focus: null });
    const drawn = this.moment ?? this.shown;
    this.lanes.face.run(async (signal) => {
      if (!hit) return this.update({ ...NOTHING_PICKED, focus: null });
      const { layer, ...within } = hit;
      const place = { layer: layer.id, key: layer.key, ...within };
      const found = await this.backend.ask("face", { ...drawn.question, ...place }, signal);
      if (this.layers !== drawn.layers) return;
      const face = { ...found, place, layer, item: hit.item, current: this.#isCurrent(drawn) };
      if (!this.measuring) return this.update({ face, focus: face.current ? found.trail[0] : null });
      const picks = this.picks.length === 1 ? [...this.picks, face] : [face];
      this.update({ picks, measurement: null });
      if (picks.length === 1) return;
      const question = { ...drawn.question, picks: picks.map((picked) => picked.place) };
      const measurement = await this.backend.ask("measure", question, signal);
      if (this.picks === picks) this.update({ measurement });
    });
  }

  /** Whether its line numbers are those of the editor's text. */
  #isCurrent(answer) {
    return answer?.question.text === this.text;
  }

  #list() {
    clearTimeout(this.#timer);
    this.lanes.listing.run(async () => {
      const listing = await this.backend.ask("listing", { text: this.working });
      this.update({ listing, focus: null, ...(listing.text === this.text && this.#afterEdit(listing.defaults)) });
      clearTimeout(this.#timer);
      const settled = () => (this.#check(), this.#build());
      this.#timer = setTimeout(settled, this.#typedAt + TYPING_MILLISECONDS - performance.now());
    });
  }

  /** An edit to a default is newer than a slider's move, so it wins. */
  #afterEdit(edited) {
    const defaults = { ...this.defaults, ...edited };
    const stays = ([name]) => !Object.hasOwn(this.defaults, name) || this.defaults[name] === defaults[name];
    return { defaults, values: new Map([...this.values].filter(stays)) };
  }

  #check() {
    if (!this.backend.live) return;
    this.lanes.check.run(async () => {
      const { text } = this.listing;
      const conflicts = conflictsIn(text);
      const found = conflicts.length || !text.trim() ? conflicts : await this.backend.ask("check", { text });
      this.update({ checked: { text, found } });
    });
  }

  #build() {
    this.lanes.build.run(async (signal) => {
      const { question, file } = this;
      // The page's copy of a file that has gone is no longer the plan, until it is edited or saved.
      if (file.problem && question.text === file.text)
        return this.#accept({ ok: false, diagnostics: [file.problem], question });
      if (!question.text.trim())
        return this.#accept({ ok: true, empty: true, diagnostics: [], controls: [], question });
      const conflicts = conflictsIn(question.text);
      if (conflicts.length) return this.#accept({ ok: false, diagnostics: conflicts, question });
      const built = await this.backend.draw("build", question, this.#held(), signal).catch((error) => {
        if (signal.aborted) throw error;
        return { ok: false, diagnostics: [{ severity: "error", message: error.message }] };
      });
      this.#accept({ ...built, question });
    });
  }

  #accept(latest) {
    const good = latest.ok ? latest : this.good;
    const listed = (latest.moments ?? good?.moments)?.some(({ id }) => id === this.momentId);
    const kept = listed || (this.momentId === CHANGE && this.comparing);
    const showFailure = this.showFailure && !latest.ok && Boolean(latest.layers?.length);
    this.update({ latest, good, showFailure, ...NOTHING_PICKED, ...(!kept && { momentId: null, moment: null }) });
    if (kept) this.#viewMoment();
    else if (!good && !latest.layers?.length) this.choose(latest.moments?.find(({ failed }) => failed)?.id ?? null);
  }

  #viewMoment() {
    this.lanes.moment.run(async (signal) => {
      const id = this.momentId;
      const question = this.stepped?.question;
      if (!id || !question || (id === CHANGE && question.text !== this.proposal?.text)) return;
      const [name, more] = id === CHANGE ? ["change", { before: this.conversation.base }] : ["moment", { id }];
      try {
        const view = await this.backend.draw(name, { ...question, ...more }, this.#held(), signal);
        if (this.momentId) this.update({ moment: { ...view, id, question }, ...NOTHING_PICKED });
      } catch (error) {
        if (this.momentId === id && !signal.aborted) this.choose(null);
        throw error;
      }
    });
  }

  #held() {
    return [this.good, this.latest, this.moment].flatMap((answer) => answer?.layers ?? []);
  }
}
