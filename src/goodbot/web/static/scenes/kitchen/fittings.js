// Pictures of a kitchen's stations, floors and robot, each in a square 100 wide around the origin.

import { box, oval } from "./food.js";

/** @typedef {import("./food.js").Picture} Picture */

/** @type {Record<string, Picture>} */
export const STATIONS = {
  "cutting board": [
    ["#7a4f26", box(-36, -25, 72, 54, 8)],
    ["#f3d9a4", box(-36, -28, 72, 52, 8)],
    ["#9aa5b1", "M-26 8L10-14L17-3Q-4 12-26 8Z"],
    ["#343a40", "M10-14L25-23L29-16L14-7Z"],
  ],
  oven: [
    ["#495057", box(-35, -32, 70, 64, 8)],
    ["#e9ecef", oval(-20, -22, 4) + oval(0, -22, 4) + oval(20, -22, 4) + box(-24, -13, 48, 3, 1)],
    ["#ff922b", box(-26, -5, 52, 29, 5)],
    ["#ffd8a8", box(-20, 8, 40, 3, 1)],
  ],
  "delivery hatch": [
    ["#36507a", box(-38, -32, 76, 64, 8)],
    ["#ffd43b", `M-23 12C-23-20 23-20 23 12Z${oval(0, -15, 5)}`],
    ["#fff3bf", box(-29, 13, 58, 6, 3)],
  ],
};

/** @param {string} name @returns {Picture} */
export function coveringOf(name) {
  if (/carpet|rug|mat/.test(name)) {
    return [
      ["#a63446", "M-50-50H50V50H-50Z"],
      ["#e9b872", "M0-40L40 0L0 40L-40 0Z"],
      ["#a63446", "M0-32L32 0L0 32L-32 0Z"],
      ["#27496d", "M0-18L18 0L0 18L-18 0Z"],
    ];
  }
  if (/puddle|water|spill|wet/.test(name)) {
    return [
      ["#5aa9e6", oval(-8, 8, 38, 26) + oval(16, -14, 28, 20)],
      ["#d0ebff", oval(14, -18, 12, 4)],
    ];
  }
  return [
    ["#ffd43b", box(-46, -46, 92, 92, 6)],
    ["#343a40", "M-46-10L-10-46H14L-46 14ZM-46 40L40-46H46V-28L-28 46H-46ZM0 46L46 0V24L24 46Z"],
  ];
}

/** @param {[number, number]} gaze @param {boolean} troubled @returns {Picture} */
export function robot([x, y], troubled) {
  const mouth = troubled ? "M-10 23Q0 11 10 23Q0 18-10 23Z" : "M-11 15Q0 29 11 15Q0 20-11 15Z";
  return [
    ["#00000030", oval(0, 37, 30, 7)],
    ["#343a40", box(-26, 26, 16, 14, 5) + box(10, 26, 16, 14, 5)],
    ["#4263eb", box(-31, -17, 62, 50, 17)],
    ["#ffffff", oval(-13, 3, 9) + oval(13, 3, 9) + mouth],
    ["#1f2430", oval(-13 + 4 * x, 3 + 4 * y, 4.5) + oval(13 + 4 * x, 3 + 4 * y, 4.5)],
    ["#b9c0cc", oval(-14, -33, 12.5) + oval(14, -33, 12.5) + oval(0, -38, 13.5)],
    ["#ffffff", oval(-14, -33, 11) + oval(14, -33, 11) + oval(0, -38, 12)],
    ["#ffffff", box(-18, -30, 36, 16, 3)],
  ];
}

/** @type {Picture} */
export const ALARM = [
  ["#ffffff", oval(0, 0, 20)],
  ["#d6281e", oval(0, 0, 17)],
  ["#ffffff", box(-2.5, -11, 5, 14, 2) + oval(0, 9, 3)],
];

/** @type {Picture} */
export const TICK = [
  ["#ffffff", oval(0, 0, 20)],
  ["#1b8a47", oval(0, 0, 17)],
  ["#ffffff", "M-10 1L-7-3L-3 2L7-9L11-5L-3 10Z"],
];
