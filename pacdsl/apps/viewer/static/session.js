// All that the page knows about the plan, and the questions that change it. It touches no element.

import { Lane } from "./lane.js";

const POLL_MILLISECONDS = 120;
const RETRY_MILLISECONDS = 1000;

const pause = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

export class Session {
  source = null;
  /** Literals for the parameters that have been moved off their defaults. */
  values = new Map();
  /** The last build, and the last with no error. Each has the `question` that it answers. */
  latest = null;
  good = null;
  showFailure = false;
  hidden = new Set();
  momentId = null;
  moment = null;
  face = null;
  /** A place in the source that has been pointed at. */
  focus = null;
  doing = null;
  lost = null;
  #watchers = [];

  constructor(backend, onError) {
    this.backend = backend;
    const lane = () => new Lane(() => this.update({}), onError);
    this.lanes = { build: lane(), moment: lane(), face: lane() };
  }

  /** Calls `render` with what `read` lists, whenever any of that changes. */
  watch(read, render) {
    this.#watchers.push({ read, render, last: null });
  }

  update(changes) {
    Object.assign(this, changes);
    for (const watcher of this.#watchers) {
      const now = watcher.read(this);
      if (!watcher.last || now.some((each, index) => each !== watcher.last[index]))
        watcher.render(...(watcher.last = now));
    }
  }

  get busy() {
    return Object.values(this.lanes).some((each) => each.busy);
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

  async start() {
    if (!this.backend.live) return this.#readSource();
    for (let seen; ; await pause(this.lost ? RETRY_MILLISECONDS : POLL_MILLISECONDS)) {
      if (document.hidden && seen) continue;
      try {
        const { stamp, doing } = await this.backend.ask("status");
        if (stamp && stamp !== seen) await this.#readSource();
        seen = stamp ?? seen;
        this.update({ doing, lost: null });
        if (doing) for (const lane of Object.values(this.lanes)) lane.hurry();
      } catch (error) {
        seen = null;
        this.update({ lost: error.message });
      }
    }
  }

  /** With no literal, the parameter goes back to its default. */
  setValue(name, literal) {
    const values = new Map(this.values);
    if (literal === undefined || literal === this.source.defaults[name]) values.delete(name);
    else values.set(name, literal);
    this.setValues(values);
  }

  setValues(values) {
    this.update({ values });
    this.#build();
  }

  /** The values for the parameters that the plan now has. */
  get given() {
    return Object.fromEntries([...this.values].filter(([name]) => Object.hasOwn(this.source?.defaults ?? {}, name)));
  }

  async save() {
    await this.backend.ask("save", { revision: this.source.revision, values: this.given });
    await this.#readSource();
  }

  toggle(layerId) {
    const hidden = new Set(this.hidden);
    if (!hidden.delete(layerId)) hidden.add(layerId);
    this.update({ hidden, face: null });
  }

  /** With null, the result. */
  choose(momentId) {
    const focus = this.#isCurrent(this.stepped) ? this.moments.find((each) => each.id === momentId) : null;
    this.update({ momentId, focus, face: null, ...(!momentId && { moment: null }) });
    if (momentId) this.#viewMoment();
  }

  /** `hit` is a layer with an item, a face and a point of it, or null. */
  pick(hit) {
    this.update({ face: null, focus: null });
    const drawn = this.moment ?? this.shown;
    this.lanes.face.run(async (signal) => {
      if (!hit) return this.update({ face: null, focus: null });
      const { layer, ...place } = hit;
      const found = await this.backend.ask(
        "face",
        { ...drawn.question, layer: layer.id, key: layer.key, ...place },
        signal,
      );
      if (this.layers !== drawn.layers) return;
      const face = { ...found, layer, item: hit.item, current: this.#isCurrent(drawn) };
      this.update({ face, focus: face.current ? found.trail[0] : null });
    });
  }

  /** Whether its line numbers are those of the text that is listed. */
  #isCurrent(answer) {
    return answer?.question.text === this.source.text;
  }

  async #readSource() {
    const source = await this.backend.ask("source");
    if (source.diagnostics) {
      const latest = { ok: false, diagnostics: source.diagnostics };
      return this.lanes.build.run(async () => this.#accept(latest));
    }
    // An edit to a default is newer than a slider's move, so it wins.
    const before = this.source?.defaults ?? {};
    const edited = (name) =>
      [before, source.defaults].every((each) => name in each) && before[name] !== source.defaults[name];
    const values = new Map([...this.values].filter(([name]) => !edited(name)));
    this.update({ source, values, focus: null });
    this.#build();
  }

  #build() {
    this.lanes.build.run(async (signal) => {
      const question = { text: this.source.text, values: this.given };
      const built = await this.backend.draw("build", question, this.#held(), signal).catch((error) => {
        if (signal.aborted) throw error;
        return { ok: false, diagnostics: [{ severity: "error", message: error.message }] };
      });
      this.#accept({ ...built, question });
    });
  }

  #accept(latest) {
    const kept = (latest.moments ?? this.good?.moments)?.some((each) => each.id === this.momentId);
    const showFailure = this.showFailure && !latest.ok && Boolean(latest.layers?.length);
    const good = latest.ok ? latest : this.good;
    this.update({ latest, good, showFailure, face: null, ...(!kept && { momentId: null, moment: null }) });
    if (kept) this.#viewMoment();
    else if (!good && !latest.layers?.length) this.choose(latest.moments?.find((each) => each.failed)?.id ?? null);
  }

  #viewMoment() {
    this.lanes.moment.run(async (signal) => {
      const id = this.momentId;
      if (!id) return;
      const { question } = this.stepped;
      try {
        const view = await this.backend.draw("moment", { ...question, id }, this.#held(), signal);
        if (this.momentId) this.update({ moment: { ...view, id, question }, face: null });
      } catch (error) {
        if (this.momentId === id && !signal.aborted) this.choose(null);
        throw error;
      }
    });
  }

  #held() {
    return [this.good, this.latest, this.moment].flatMap((each) => each?.layers ?? []);
  }
}
