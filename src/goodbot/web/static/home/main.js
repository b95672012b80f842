// The home page: a picture of each demo, and links that carry the token.

import { element, setText } from "../dom.js";
import { Link } from "../link.js";
import { Stage } from "../stage.js";

const invitation = element("lead").textContent ?? "";
for (const anchor of document.querySelectorAll("a")) {
  anchor.search = location.search;
  anchor.onclick = () => setText("lead", "Getting ready… The very first time, this can take half a minute.");
}
element("demos").inert = false; // Until now its links lacked the token.
addEventListener("pageshow", () => setText("lead", invitation));

new Link({
  hello({ scenes }) {
    for (const [demo, scene] of Object.entries(scenes)) {
      new Stage(/** @type {HTMLCanvasElement} */ (element(demo))).draw(scene);
    }
  },
});
