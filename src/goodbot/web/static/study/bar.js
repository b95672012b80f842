// The strip at the top of each of a participant's pages: where they are, the way on, and the way out.

import { element, make, setText } from "../dom.js";
import { forgetTicket } from "./tickets.js";

/** @typedef {import("../link.js").Link} Link */
/** @typedef {{verb: string, practice: boolean, controls: string[], hide: string[], used: number, may_go_on: boolean}} Task */

const CONTROLS = ["undo", "show", "new_episode", "pace", "take_over"];
const LATE_PRESS_MS = 1500;

/** @param {Link} link @param {{part: number, parts: number, task: Task | null, withdrawn?: boolean}} study */
export function showBar(link, { part, parts, task, withdrawn }) {
  if (withdrawn) {
    forgetTicket(new URLSearchParams(location.search).get("token"));
    link.outbox.clear();
    // This module loads on demand, so the news that all is erased may have come first.
    if (!link.ended) link.end("Erasing your data…");
    return;
  }
  if (!document.getElementById("bar")) build(link);
  setText("part", `Part ${part} of ${parts}`);
  const over = task !== null && task.used >= 1;
  element("practice").hidden = !task?.practice;
  element("used").hidden = !task || over;
  element("used").setAttribute("value", String(task?.used ?? 0));
  element("over").hidden = !over;
  element("go-on").hidden = !task?.may_go_on;
  element("go-on").className = over ? "primary" : "";
  for (const control of CONTROLS) document.body.classList.toggle(`no-${control}`, !task?.controls.includes(control));
  for (const part of task?.hide ?? []) document.body.classList.add(`no-${part}`);
  if (over && !document.body.classList.contains("task-over")) {
    document.body.classList.add("task-over");
    setTimeout(() => {
      for (const part of document.querySelectorAll("main:not(.ended) > *")) part.toggleAttribute("inert", true);
      element("go-on").focus();
    }, LATE_PRESS_MS);
  }
}

/** @param {Link} link */
function build(link) {
  const button = (/** @type {string} */ id, /** @type {string} */ text, /** @type {() => void} */ onclick) =>
    make("button", { id, type: "button", onclick }, text);
  const dialog = make("dialog", { className: "card", ariaLabel: "Withdraw" });
  dialog.append(
    make("p", {}, "Withdraw from the study? Everything recorded about you will be erased. This cannot be undone."),
    make(
      "div",
      { className: "row" },
      button("stay", "Stay in the study", () => dialog.close()),
      button("erase", "Withdraw and erase", () => {
        dialog.close();
        link.insist({ type: "withdraw" });
      }),
    ),
  );
  // Keys typed in the dialog are not presses.
  dialog.onkeydown = (event) => event.stopPropagation();
  const bar = make(
    "nav",
    { id: "bar", className: "row", ariaLabel: "Study" },
    make("span", { id: "part", className: "muted" }),
    make("span", { id: "practice", className: "badge great" }, "Practice"),
    make("progress", { id: "used", ariaLabel: "How much of this part is done" }),
    make("span", { id: "over", role: "status" }, "This part is over."),
    button("go-on", "Continue", () => link.insist({ type: "go_on" })),
    button("withdraw", "Withdraw", () => {
      if (document.getElementById("run")) link.send({ type: "pause" });
      dialog.showModal();
    }),
    dialog,
  );
  document.head.append(make("link", { rel: "stylesheet", href: new URL("bar.css", import.meta.url).href }));
  document.body.classList.add("in-study");
  document.querySelector("header")?.after(bar);
}
