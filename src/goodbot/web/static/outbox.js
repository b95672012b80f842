// Messages that the server has not yet saved. They stay in the browser's storage, so they outlive the page.

/** @typedef {{type: string, id: string, [key: string]: any}} Unsaved */

export class Outbox {
  constructor() {
    this.prefix = "";
    /** @type {Map<string, {order: number, message: Unsaved}>} */
    this.entries = new Map();
  }

  get size() {
    return this.entries.size;
  }

  /** Turn to one lesson's messages. Those of another stay stored until it is opened again. @param {string} scope */
  open(scope) {
    const prefix = `goodbot ${scope} `;
    if (prefix !== this.prefix) this.entries.clear();
    this.prefix = prefix;
    withStorage((storage) => {
      for (const key of Object.keys(storage).filter((key) => key.startsWith(prefix))) {
        this.entries.set(key.slice(prefix.length), JSON.parse(storage[key]));
      }
    });
  }

  /** @returns {Unsaved[]} oldest first */
  messages() {
    return [...this.entries.values()].sort((a, b) => a.order - b.order).map((entry) => entry.message);
  }

  /** @param {Unsaved} message */
  add(message) {
    const entry = { order: Math.max(0, ...[...this.entries.values()].map((other) => other.order)) + 1, message };
    this.entries.set(message.id, entry);
    withStorage((storage) => storage.setItem(this.prefix + message.id, JSON.stringify(entry)));
  }

  clear() {
    for (const id of [...this.entries.keys()]) this.remove(id);
  }

  /** @param {string} id */
  remove(id) {
    this.entries.delete(id);
    withStorage((storage) => storage.removeItem(this.prefix + id));
  }
}

/**
 * A browser may refuse storage, and the page must still work.
 * @template T
 * @param {(storage: Storage) => T} use
 */
export function withStorage(use) {
  try {
    return use(localStorage);
  } catch (error) {
    console.warn("Unsaved feedback will not outlive this page:", error);
  }
}
