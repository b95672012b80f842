// The connection to the server. It reconnects by itself, and resends what matters until the server says "saved".

import { element, make, setText } from "./dom.js";
import { Outbox } from "./outbox.js";
import { translatePage } from "./words.js";

const DISMISSED = 4000;
const RETRY_MS = 300;
const MAX_RETRY_MS = 2000;

/** @typedef {{type: string, [key: string]: any}} Message */
/** @typedef {Record<string, (message: any, attachment: Uint8Array<ArrayBuffer>) => void>} Handlers */

/**
 * Shows its state in the page's `#link` and errors in `#problem`.
 *
 * Handlers are keyed by message type. Three more are optional: `saved` and `refused` follow a delivery, and `lost`
 * follows a dropped connection. `hello` runs before anything is resent.
 */
export class Link {
  /** @param {Handlers} handlers */
  constructor(handlers) {
    this.handlers = handlers;
    this.outbox = new Outbox();
    /** @type {WebSocket | null} */
    this.socket = null;
    this.greeted = false;
    this.ended = false;
    /** @type {{message: Message, socket: WebSocket | null} | null} */
    this.request = null;
    this.retryMs = RETRY_MS;
    this.connect();
  }

  /** Send a message that is worthless late. It is dropped if the connection is down. @param {Message} message */
  send(message) {
    if (this.greeted) this.sendNow(message);
  }

  /** Send without waiting for the activity's `hello`. @param {Message} message */
  sendNow(message) {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  /**
   * Send a message that must count exactly once, across reconnects and reloads.
   * @param {Message} message
   * @returns {string} the id that it was given
   */
  deliver(message) {
    const id = randomId();
    this.outbox.add({ ...message, id });
    this.send({ ...message, id });
    this.showState();
    return id;
  }

  /** Send a request once everything delivered has been saved, and again after each reconnection. @param {Message} message */
  insist(message) {
    this.request = { message, socket: null };
    if (this.socket === null && this.ended) this.connect();
    this.sendRequest();
  }

  sendRequest() {
    if (!this.request || this.request.socket === this.socket || !this.greeted || this.outbox.size > 0) return;
    this.request.socket = this.socket;
    this.send(this.request.message);
  }

  /** Give up on a connection that has gone silent, and make another. */
  restart() {
    if (this.socket === null || this.ended) return;
    this.socket.onclose = this.socket.onmessage = null;
    this.socket.close();
    this.closed(0);
  }

  connect() {
    const url = new URL(`ws${location.search}`, location.href);
    url.protocol = url.protocol.replace("http", "ws");
    this.socket = new WebSocket(url);
    this.socket.binaryType = "arraybuffer";
    this.socket.onmessage = (event) => this.receive(...decode(event.data));
    this.socket.onclose = (event) => this.closed(event.code);
  }

  /** @param {number} code */
  closed(code) {
    this.socket = null;
    this.greeted = false;
    this.ended ||= code === DISMISSED;
    this.handlers.lost?.({}, NOTHING);
    this.showState();
    if (this.ended) return;
    setTimeout(() => this.connect(), this.retryMs);
    this.retryMs = Math.min(this.retryMs * 1.5, MAX_RETRY_MS);
  }

  /** @param {any} message @param {Uint8Array<ArrayBuffer>} attachment */
  receive(message, attachment) {
    switch (message.type) {
      case "hello":
        this.greeted = true;
        this.retryMs = RETRY_MS;
        this.outbox.open(message.scope);
        break;
      case "saved":
        this.outbox.remove(message.id);
        break;
      case "refused":
        this.outbox.remove(message.id);
        this.request = null;
        showProblem(message.reason);
        break;
      case "dismissed":
        this.end(message.reason);
        break;
      case "finished":
        if (message.home) location.assign(message.home + location.search);
        else this.end("All done. You can close this page.");
        break;
      case "moved":
        this.ended = true;
        location.replace(message.to);
        break;
      case "ping":
        this.sendNow({ type: "pong" });
        break;
      case "words":
        translatePage(message);
        break;
      case "study":
        import("./study/bar.js").then((bar) => bar.showBar(this, message));
        break;
      case "download":
        download(message.name, attachment);
        break;
    }
    this.handlers[message.type]?.(message, attachment);
    if (message.type === "hello") for (const unsaved of this.outbox.messages()) this.send(unsaved);
    this.sendRequest();
    this.showState();
  }

  /** @param {string} reason */
  end(reason) {
    this.ended = true;
    document.querySelector(".ended")?.remove();
    for (const main of document.querySelectorAll("main")) main.hidden = true;
    document.body.append(make("main", { className: "card ended" }, make("p", { role: "status" }, reason)));
    document.body.classList.add("over");
  }

  showState() {
    const unsaved = this.outbox.size;
    let [state, text] = unsaved ? ["saving", "Saving…"] : ["saved", "✓ Saved"];
    if (!this.greeted && !this.ended) {
      [state, text] = ["lost", unsaved ? `Reconnecting… ${unsaved} to save` : "Reconnecting…"];
    }
    if (element("link").dataset.state === state && state !== "lost") return;
    setText("link", text);
    element("link").dataset.state = state;
  }
}

/** Show a line in the page's `#problem`, or clear it. @param {string | null} text */
export function showProblem(text) {
  setText("problem", text ?? "");
}

/** Unlike `crypto.randomUUID`, this works on a lab's own network without TLS. */
export function randomId() {
  return [...crypto.getRandomValues(new Uint8Array(12))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

const NOTHING = new Uint8Array();

/** @param {string | ArrayBuffer} data @returns {[Message, Uint8Array<ArrayBuffer>]} */
function decode(data) {
  if (typeof data === "string") return [JSON.parse(data), NOTHING];
  const length = new DataView(data).getUint32(0);
  return [JSON.parse(new TextDecoder().decode(new Uint8Array(data, 4, length))), new Uint8Array(data, 4 + length)];
}

/** @param {string} name @param {Uint8Array<ArrayBuffer>} contents */
function download(name, contents) {
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(new Blob([contents]));
  anchor.download = name;
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
}
