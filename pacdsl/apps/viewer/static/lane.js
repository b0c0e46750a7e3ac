// One task at a time, and the latest wins: of those that arrive meanwhile, only the last is run.

// Giving up on a run costs the server a new worker, so a short one is left to finish, and is shown.
const PATIENCE_MILLISECONDS = 2000;

export class Lane {
  #waiting = null;
  #running = null;

  constructor(onChange, onError) {
    this.onChange = onChange;
    this.onError = onError;
  }

  get busy() {
    return this.#running !== null;
  }

  /** `task` gets a signal that tells it to give up. */
  run(task) {
    const first = !this.#waiting;
    this.#waiting = task;
    if (!this.#running) this.#drain();
    else if (first) {
      const { controller, started } = this.#running;
      this.#running.timer = setTimeout(() => controller.abort(), started + PATIENCE_MILLISECONDS - performance.now());
    }
  }

  async #drain() {
    while (this.#waiting) {
      const task = this.#waiting;
      const controller = new AbortController();
      this.#waiting = null;
      this.#running = { controller, started: performance.now() };
      this.onChange();
      await task(controller.signal).catch((error) => controller.signal.aborted || this.onError(error));
      clearTimeout(this.#running.timer);
    }
    this.#running = null;
    this.onChange();
  }
}
