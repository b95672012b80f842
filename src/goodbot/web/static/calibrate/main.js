// The calibration page: a clip and a scale for every rater, and the results for the operator.

import { element, setText } from "../dom.js";
import { Link, randomId, showProblem } from "../link.js";
import { Player } from "./player.js";
import { showResults } from "./results.js";
import { Scale } from "./scale.js";

const rater = raterName();
const invitation = /** @type {HTMLInputElement} */ (element("invitation"));
/** The trial on show, until it is answered. @type {string | null} */
let trial = null;
let operator = false;
let done = false;

const scale = new Scale((rating) => {
  link.deliver({ type: "rating", trial, rating });
  trial = null;
  setText("hint", "The next clip is coming…");
  catchUp();
});

const player = new Player(() => {
  if (trial === null) return;
  scale.open();
  setText("hint", "Choose one. There is no wrong answer.");
});

const link = new Link({
  hello(hello) {
    operator = Boolean(hello.operator);
    scale.build(hello.labels);
    element("switch").hidden = !operator || done;
    element("inviting").hidden = !hello.invitation;
    if (hello.invitation) invitation.value = new URL(hello.invitation, location.href).href;
    // An unsaved answer is resent straight after this, and must arrive before the request for a clip.
    queueMicrotask(catchUp);
  },
  async clip(clip, pictures) {
    if (clip.trial === trial) return;
    trial = clip.trial;
    scale.close();
    await player.load(clip, pictures);
    showProblem(null);
    setText("question", clip.question);
    setText("count", String(clip.given + 1));
    setText("hint", "Watch…");
    element("clip").hidden = false;
    player.play();
  },
  done() {
    done = true;
    trial = null;
    scale.close();
    element("clip").hidden = element("switch").hidden = true;
    setText("question", "That is enough ratings. Thank you!");
    if (operator) turnTo("results");
  },
  results: showResults,
  trouble: ({ reason }) => showProblem(reason),
});

/** Ask for whatever the view on show needs. */
function catchUp() {
  link.send(element("results").hidden ? { type: "next", rater } : { type: "watch" });
}

/** @param {"rating" | "results"} view */
function turnTo(view) {
  const rating = view === "rating";
  element("rating").hidden = !rating;
  element("results").hidden = rating;
  setText("title", rating ? "Watch and rate" : "Results");
  setText("switch", rating ? "See results" : "Rate clips");
  if (rating) link.send({ type: "unwatch" });
  if (rating && trial !== null) player.play();
  catchUp();
}

/** A tab is one rater, also after a reload. */
function raterName() {
  const fresh = `rater-${randomId().slice(0, 8)}`;
  try {
    sessionStorage.rater ??= fresh;
    return sessionStorage.rater;
  } catch {
    return fresh;
  }
}

element("switch").onclick = () => turnTo(element("results").hidden ? "results" : "rating");
element("replay").onclick = () => player.play();
invitation.onfocus = () => invitation.select();
for (const type of ["download", "finish"]) element(type).onclick = () => link.send({ type });
addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || link.ended || element("rating").hidden) return;
  if (event.key.toLowerCase() === "r") player.play();
  else if (/^[1-9]$/.test(event.key)) scale.choose(Number(event.key));
});
