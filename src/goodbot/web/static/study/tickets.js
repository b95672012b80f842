// The secret with which this browser finds its participant again, when the study's link is opened a second time.

import { withStorage } from "../outbox.js";

const PREFIX = `goodbot ticket ${new URL("..", location.href).pathname} `;

/** @param {string} visitor the link's token and the ids that came with it */
export function keptTicket(visitor) {
  return withStorage((storage) => storage.getItem(PREFIX + visitor));
}

/** Call on consent, and not before. @param {string} visitor @param {string} ticket */
export function keepTicket(visitor, ticket) {
  withStorage((storage) => storage.setItem(PREFIX + visitor, ticket));
}

/** @param {string | null} ticket */
export function forgetTicket(ticket) {
  withStorage((storage) => {
    for (const key of Object.keys(storage))
      if (key.startsWith(PREFIX) && storage[key] === ticket) storage.removeItem(key);
  });
}
