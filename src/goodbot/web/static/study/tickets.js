// The secret with which this browser finds its participant again, when the study's link is opened a second time.

import { randomId } from "../link.js";
import { withStorage } from "../outbox.js";

const PREFIX = `goodbot ticket ${new URL("..", location.href).pathname} `;

/** @param {string} visitor the link's token and the ids that came with it */
export function ticketFor(visitor) {
  return withStorage((storage) => storage.getItem(PREFIX + visitor)) ?? randomId();
}

/** Call on consent, and not before. @param {string} visitor @param {string} ticket */
export function keepTicket(visitor, ticket) {
  withStorage((storage) => storage.setItem(PREFIX + visitor, ticket));
}

/** Let the next person at this computer be a new participant. @param {boolean} unnamedOnly keep those with an id */
export function forgetTickets(unnamedOnly = false) {
  const ticket = new URLSearchParams(location.search).get("token");
  withStorage((storage) => {
    for (const key of Object.keys(storage).filter((key) => key.startsWith(PREFIX) && storage[key] === ticket)) {
      if (!unnamedOnly || key.endsWith(" ")) storage.removeItem(key);
    }
  });
}
