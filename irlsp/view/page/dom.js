/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`The page has no #${id}.`);
  return found;
}

/**
 * Strings become text, never markup.
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} text
 * @param {() => void} action
 */
export function linkButton(text, action) {
  const button = element("button", "link", text);
  button.addEventListener("click", action);
  return button;
}

/** @param {string} message Empty to take the banner away. */
export function showBanner(message) {
  byId("problem", HTMLElement).textContent = message;
  byId("banner", HTMLElement).hidden = !message;
}

/** @param {string} message Why the last click did not do quite what it usually does. Empty to take it away. */
export function showNotice(message) {
  byId("notice", HTMLElement).textContent = message;
  byId("notice", HTMLElement).hidden = !message;
}

/** Runs tasks of which only the newest matters: starting one cancels the one before. */
export class Latest {
  #controller = new AbortController();

  /** @param {(signal: AbortSignal) => Promise<void>} task */
  async run(task) {
    this.cancel();
    const { signal } = (this.#controller = new AbortController());
    try {
      await task(signal);
    } catch (error) {
      if (signal.aborted) return;
      showBanner(error instanceof Error ? error.message : String(error));
      document.body.dataset.state = "failed";
    }
  }

  cancel() {
    this.#controller.abort();
  }
}
