// Pictures of what a kitchen holds, each in a square 100 wide around the origin. Anything else becomes a jar.

/** @typedef {[fill: string, path: string][]} Picture */

/** @param {number} x @param {number} y @param {number} across @param {number} down */
export function oval(x, y, across, down = across) {
  return `M${x - across} ${y}a${across} ${down} 0 1 0 ${2 * across} 0a${across} ${down} 0 1 0 ${-2 * across} 0Z`;
}

/** @param {number} x @param {number} y @param {number} width @param {number} height @param {number} r */
export function box(x, y, width, height, r) {
  const [across, down] = [width - 2 * r, height - 2 * r];
  const corner = (/** @type {number} */ dx, /** @type {number} */ dy) => `a${r} ${r} 0 0 1 ${dx} ${dy}`;
  return `M${x + r} ${y}h${across}${corner(r, r)}v${down}${corner(-r, r)}h${-across}${corner(-r, -r)}v${-down}${corner(r, -r)}Z`;
}

/** @param {Picture} picture @param {CanvasRenderingContext2D} context */
export function paint(context, picture) {
  for (const [fill, path] of picture) {
    context.fillStyle = fill;
    context.fill(new Path2D(path));
  }
}

/** @param {string} band @returns {Picture} */
const sack = (band) => [
  ["#f3e7cf", "M-17-30H17L13-20Q29-6 25 28H-25Q-29-6-13-20Z"],
  ["#b79b6b", box(-14, -22, 28, 4, 2)],
  [band, oval(0, 7, 14)],
  ["#fff8e7", "M0-3Q9 7 0 17Q-9 7 0-3Z"],
];

/** @param {string} drink @returns {Picture} */
const cup = (drink) => [
  ["#ced4da", oval(0, 24, 30, 6)],
  ["#ffffff", `${oval(23, 1, 11)}M-22-14H22V6Q22 23 0 23Q-22 23-22 6Z`],
  ["#c99e6b", oval(26, 1, 4, 5)],
  [drink, oval(0, -13, 20, 6)],
];

/** The first colour of each is also that of its pieces. @type {[RegExp, Picture][]} */
const PICTURES = [
  [
    /ketchup|sauce/,
    [
      ["#d6331f", "M-7-20H7L15-4V30H-15V-4Z"],
      ["#fff", box(-8, -31, 16, 12, 3) + box(-11, 3, 22, 17, 3)],
    ],
  ],
  [
    /tomato/,
    [
      ["#e8402f", oval(0, 3, 28, 25)],
      ["#ff9483", oval(-13, -4, 5, 7)],
      ["#2f9e44", "M0-30L4-22L17-23L7-16L10-8L0-14L-10-8L-7-16L-17-23L-4-22Z"],
    ],
  ],
  [
    /lettuce|salad|cabbage/,
    [
      ["#4caf50", oval(-13, 6, 18) + oval(13, 6, 18) + oval(0, -10, 20)],
      ["#9be07f", oval(0, 5, 17, 19)],
      ["#e3f9d0", "M0-11L2 6L11 0L2 12V23H-2V12L-11 0L-2 6Z"],
    ],
  ],
  [
    /onion/,
    [
      ["#a8558f", "M0-31Q4-18 17-12C38 2 24 28 0 28C-24 28-38 2-17-12Q-4-18 0-31Z"],
      ["#dca3cb", "M0-20C20 0 14 22 0 27C8 14 8-2 0-20C-8-2-8 14 0 27C-14 22-20 0 0-20Z"],
    ],
  ],
  [
    /cucumber|zucchini|pickle/,
    [
      ["#2b8a3e", "M-30 14Q-16-22 20-27Q37-22 28-10Q-2-4-13 24Q-30 33-30 14Z"],
      ["#8ce99a", oval(-17, 6, 2) + oval(-4, -9, 2) + oval(13, -18, 2)],
    ],
  ],
  [
    /apple/,
    [
      ["#94d82d", "M0-14C30-32 38 26 8 28Q0 25-8 28C-38 26-30-32 0-14Z"],
      ["#2b8a3e", "M0-14Q0-34 18-31Q16-18 0-14Z"],
    ],
  ],
  [
    /mushroom/,
    [
      ["#8d5b3a", "M-29 4C-29-34 29-34 29 4Z"],
      ["#f8efe0", box(-9, 2, 18, 26, 6)],
    ],
  ],
  [
    /bread|toast/,
    [
      ["#9c5f22", "M-22 27V-4C-40-32 40-32 22-4V27Z"],
      ["#fbe3b0", "M-17 22V-6C-31-26 31-26 17-6V22Z"],
    ],
  ],
  [
    /cheese|mozzarella/,
    [
      ["#ffd43b", "M-29-2L14-24L29-2V23H-29Z"],
      ["#f0a500", `M-29-2H29V0H-29Z${oval(-13, 11, 5)}${oval(12, 12, 6)}`],
    ],
  ],
  [
    /\beggs?\b/,
    [
      ["#fff9ee", "M0-28C26-26 34 28 0 28C-34 28-26-26 0-28Z"],
      ["#f0e0c4", "M16-14C30 14 16 30-6 27C12 22 19 6 16-14Z"],
    ],
  ],
  [/almond/, sack("#8d4b24")],
  [/flour/, sack("#e8a317")],
  [
    /sugar/,
    [
      ["#ffffff", box(-26, 1, 24, 24, 3) + box(2, 1, 24, 24, 3) + box(-12, -26, 24, 24, 3)],
      ["#dbe4f0", box(-26, 19, 24, 6, 2) + box(2, 19, 24, 6, 2) + box(-12, -8, 24, 6, 2)],
    ],
  ],
  [
    /salt/,
    [
      ["#f1f8ff", "M-12-14H12L18 28H-18Z"],
      ["#6c7686", "M-13-13C-13-34 13-34 13-13Z"],
      ["#4c8fe0", box(-14, 4, 28, 9, 2)],
    ],
  ],
  [
    /rice/,
    [
      ["#fffdf5", "M-25 2C-22-30 22-30 25 2Z"],
      ["#3b6fd0", "M-30 0H30Q27 27 0 27Q-27 27-30 0Z"],
    ],
  ],
  [
    /plate|bowl/,
    [
      ["#ffffff", oval(0, 0, 30)],
      ["#7aa7e8", oval(0, 0, 21)],
      ["#f4f7fb", oval(0, 0, 19)],
    ],
  ],
  [
    /cake/,
    [
      ["#8a4b26", box(-27, -8, 54, 34, 5)],
      ["#ffe3ec", "M-28-3Q-28-14-18-14H18Q28-14 28-3Q21 10 14-1Q7 10 0-1Q-7 10-14-1Q-21 10-28-3Z"],
      ["#e03131", oval(0, -19, 7)],
    ],
  ],
  [
    /pizza/,
    [
      ["#e9b44c", oval(0, 0, 30)],
      ["#ffe08a", oval(0, 0, 24)],
      ["#d6331f", oval(-10, -8, 6) + oval(11, -4, 6) + oval(-1, 12, 6)],
    ],
  ],
  [/coffee/, cup("#5c3317")],
  [/\btea\b/, cup("#9bb53a")],
  [/mug|cup/, cup("#dee2e6")],
];

/** @param {string} name @returns {Picture} */
export function pictureOf(name) {
  const hue = [...name.replace(/^\w+ed /, "")].reduce((sum, letter) => sum * 7 + letter.charCodeAt(0), 0) % 360;
  /** @type {Picture} */
  const jar = [
    [`hsl(${hue} 60% 55%)`, box(-20, -18, 40, 46, 9)],
    ["#495057", box(-16, -28, 32, 11, 3)],
    ["#ffffff", box(-14, -3, 28, 17, 3)],
  ];
  const whole = PICTURES.find(([pattern]) => pattern.test(name))?.[1] ?? jar;
  if (!/chopped|diced|minced|grated|slice/.test(name) || /bread/.test(name)) return whole;
  const places = [
    [-20, -12],
    [-5, -20],
    [8, -9],
    [-10, -3],
    [-21, 5],
    [3, 7],
    [-11, 11],
  ];
  return [
    ["#fff6e6", oval(0, 0, 31, 28)],
    [whole[0][0], places.map(([x, y]) => box(x, y, 13, 12, 3)).join("")],
  ];
}
