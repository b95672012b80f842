// The home page: a picture of each demo, and links that carry the token.

import { element } from "../dom.js";
import { Link } from "../link.js";
import { Stage } from "../stage.js";

for (const anchor of document.querySelectorAll("a")) anchor.search = location.search;

new Link({
  hello({ scenes }) {
    for (const [demo, scene] of Object.entries(scenes)) {
      new Stage(/** @type {HTMLCanvasElement} */ (element(demo))).draw(scene);
    }
  },
});
