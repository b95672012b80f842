// Picking the two items' colours by clicking on the robot's camera picture.

import { element, setText } from "../dom.js";
import { Link, showProblem } from "../link.js";

const ITEMS = ["ball", "cylinder"];
const LOOK_EVERY_MS = 100;
let chosen = "ball";
let file = "";

const link = new Link({
  hello(message) {
    file = message.file;
    choose(chosen);
    link.send({ type: "look" });
  },
  view(message) {
    for (const id of ["picture", "matches"]) element(id).setAttribute("src", `data:image/jpeg;base64,${message[id]}`);
    for (const item of ITEMS) element(`${item}-swatch`).style.background = message[item];
    setText("fault", message.fault ?? "");
    setTimeout(() => link.send({ type: "look" }), LOOK_EVERY_MS);
  },
  picked(message) {
    showProblem(null);
    if (message.item === "ball") choose("cylinder", `The ball's colour is saved in ${file}. `);
    else setText("lead", `The cylinder's colour is saved in ${file}. Check what matches, then finish.`);
  },
  finished() {
    link.handlers = {};
  },
});

/** @param {string} item */
function choose(item, news = "") {
  chosen = item;
  for (const each of ITEMS) element(each).ariaPressed = String(each === item);
  setText("lead", `${news}Click on the ${item === "ball" ? "ball" : "cylinder's top"} in the camera's picture.`);
}

for (const item of ITEMS) element(item).addEventListener("click", () => choose(item));
element("finish").addEventListener("click", () => link.send({ type: "finish" }));
element("picture").addEventListener("click", (event) => {
  const box = element("picture").getBoundingClientRect();
  const share = (/** @type {number} */ value) => Math.min(Math.max(value, 0), 1);
  const [x, y] = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height].map(share);
  link.send({ type: "pick", item: chosen, x, y });
});
