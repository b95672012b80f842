// A participant's pages between tasks: consent, instructions, questions, waiting, and the end.

import { element, make, setText } from "../dom.js";
import { Link, randomId, showProblem } from "../link.js";
import { questionFields } from "./questions.js";
import { forgetTicket, keepTicket, keptTicket } from "./tickets.js";

/** @type {Record<string, {heading: string, text?: string, button?: string}>} */
const KINDS = {
  consent: { heading: "Before you begin", button: "I agree to take part" },
  returning: {
    heading: "Welcome back",
    text: "Someone has begun this study in this browser.",
    button: "That was me: go on",
  },
  instructions: { heading: "Instructions", button: "Continue" },
  questions: { heading: "Questions", button: "Continue" },
  debriefing: { heading: "About this study", button: "Continue" },
  waiting: {
    heading: "Please wait",
    text: "The study is full just now. Keep this page open, and it will go on by itself.",
  },
  failed: { heading: "Sorry", text: "This part is not working. That is not your fault.", button: "Continue" },
  done: { heading: "Thank you!", text: "You have finished, and everything is saved." },
};
const REDIRECT_MS = 4000;

let [visitor, ticket, shown] = ["", "", ""];
let saveTyping = () => {};

const link = new Link({
  hello({ entrance }) {
    if (entrance === undefined) return;
    visitor = `${new URLSearchParams(location.search).get("token")} ${entrance}`;
    ticket = keptTicket(visitor) ?? (ticket || randomId());
    element("link").hidden = true;
    link.send({ type: "arrive", ticket });
  },
  stage(stage) {
    // A reconnection sends the same stage again, which must not wipe what the person is typing.
    if (stage.kind === shown) return;
    shown = stage.kind;
    const { heading, text, button } = KINDS[stage.kind];
    document.title = stage.title;
    setText("title", stage.title);
    setText("heading", heading);
    element("text").replaceChildren(...paragraphs(text ?? stage.text));
    element("text").hidden = !element("text").hasChildNodes();
    element("form").hidden = !button;
    element("decline").hidden = stage.kind !== "consent";
    element("newcomer").hidden = stage.kind !== "returning";
    setText("onward", button ?? "");
    const fields = questionFields(stage.questions ?? [], link);
    element("questions").replaceChildren(...fields.elements);
    saveTyping = fields.saveTyping;
    if (stage.kind === "done") finish(stage);
  },
});

element("form").onsubmit = (event) => {
  event.preventDefault();
  showProblem(null);
  saveTyping();
  if (!visitor) return link.insist({ type: "go_on" });
  ticket = keptTicket(visitor) ?? ticket; // They may have agreed in another tab meanwhile.
  keepTicket(visitor, ticket);
  link.insist({ type: "consent", ticket });
};
element("newcomer").onclick = () => {
  forgetTicket(ticket);
  location.reload();
};
element("decline").onclick = () => link.end("Nothing has been recorded. You can close this page.");

/** @param {{code: string | null, redirect: string | null}} stage */
function finish({ code, redirect }) {
  if (code) element("text").append(make("p", {}, "Your completion code:"), make("p", { className: "code" }, code));
  if (!redirect) return;
  element("text").append(make("p", {}, make("a", { href: redirect }, "Return to Prolific")));
  setTimeout(() => link.ended || document.querySelector("dialog[open]") || location.assign(redirect), REDIRECT_MS);
}

/** Text, with each web address in it as a link. @param {string} text */
function linked(text) {
  const parts = text.trim().split(/(https:\/\/[^\s<>"]*[^\s<>".,;:!?)])/);
  return parts.map((part, index) => (index % 2 ? make("a", { href: part, target: "_blank" }, part) : part));
}

/** Line breaks are kept, and lines that begin with "- " make a list. @param {string} text */
function paragraphs(text) {
  return text
    .split(/\n\s*\n/)
    .filter((block) => block.trim())
    .flatMap((block) => {
      const [lead, ...items] = block.split(/^\s*- /m);
      const list = make("ul", { dir: "auto" }, ...items.map((item) => make("li", {}, ...linked(item))));
      return [...(lead.trim() ? [make("p", { dir: "auto" }, ...linked(lead))] : []), ...(items.length ? [list] : [])];
    });
}
