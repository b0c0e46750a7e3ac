// One task at a time, and the latest wins: of those that arrive meanwhile, only the last is run.

// About what it costs the server to give up on a run, and start a new worker.
const PATIENCE_MILLISECONDS = 2500;

export class Lane {
  #waiting = null;
  #running = null;
  #usual = 0;

  constructor(onChange, onError) {
    this.onChange = onChange;
    this.onError = onError;
  }

  get busy() {
    return this.#running !== null;
  }

  /** `task` gets a signal that tells it to give up. */
  run(task) {
    this.#waiting = task;
    if (!this.#running) this.#drain();
  }

  /** To be called while the server is at work. A superseded task is given up, unless it is new or due to end. */
  hurry() {
    if (!this.#running) return;
    const worked = performance.now() - (this.#running.began ??= performance.now());
    const overlong = Math.min(worked, Math.abs(worked - this.#usual)) > PATIENCE_MILLISECONDS;
    if (this.#waiting && overlong) this.#running.controller.abort();
  }

  async #drain() {
    while (this.#waiting) {
      const task = this.#waiting;
      const controller = new AbortController();
      this.#waiting = null;
      this.#running = { controller, began: null };
      this.onChange();
      await task(controller.signal).catch((error) => controller.signal.aborted || this.onError(error));
      if (!controller.signal.aborted) this.#usual = performance.now() - (this.#running.began ?? performance.now());
    }
    this.#running = null;
    this.onChange();
  }
}
