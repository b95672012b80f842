// Replaces the page's texts with a study's own. In a text, {1}, {2}… stand for the parts that vary.

const SLOT = /\{(\d)\}/g;
const ATTRIBUTES = ["aria-label", "title", "placeholder"];

/** @type {Map<string, string>} */
let exact = new Map();
/** @type {[RegExp, string][]} */
let patterns = [];
/** @type {WeakMap<Node, string>} What each node was last changed to, so that it is not replaced twice. */
const written = new WeakMap();
const observer = new MutationObserver((changes) => {
  for (const change of changes) {
    for (const node of change.type === "childList" ? change.addedNodes : [change.target]) replaceWithin(node);
  }
});

/** From now on, replace every text that appears. @param {{language: string, words: Record<string, string>}} study */
export function translatePage({ language, words }) {
  document.documentElement.lang = language;
  exact = new Map(Object.entries(words));
  patterns = [...exact]
    .filter(([text]) => text.match(SLOT))
    .sort(([a], [b]) => b.length - a.length)
    .map(([text, replacement]) => [matcher(text), replacement]);
  if (exact.size === 0) return;
  replaceWithin(document.documentElement);
  observer.observe(document, { subtree: true, childList: true, characterData: true, attributeFilter: ATTRIBUTES });
}

/** A text's replacement: for all of it, or else for each of its sentences. @param {string} text @returns {string} */
export function say(text) {
  const core = text.trim().replace(/\s+/g, " ");
  if (exact.size === 0 || core === "") return text;
  const sentences = core.split(/(?<=[.?!…]) /);
  const bySentence = sentences.map(replacementFor);
  const replacement = bySentence.includes(undefined) ? replacementFor(core) : exact.get(core);
  const result = replacement ?? sentences.map((sentence, index) => bySentence[index] ?? sentence).join(" ");
  return result === core ? text : text.replace(text.trim(), () => result);
}

/** @param {string} text */
function replacementFor(text) {
  if (exact.has(text)) return exact.get(text);
  for (const [pattern, replacement] of patterns) {
    const parts = text.match(pattern)?.groups;
    if (parts) return replacement.replace(SLOT, (_, slot) => say(parts[`slot${slot}`] ?? ""));
  }
}

/** A slot stays within one sentence. @param {string} text */
function matcher(text) {
  const escaped = text.replace(/[.*+?^$()|[\]\\]|\{(?!\d\})/g, "\\$&");
  return new RegExp(`^${escaped.replace(SLOT, "(?<slot$1>(?:(?![.?!] ).)+?)")}$`);
}

/** @param {Node} node */
function replaceWithin(node) {
  if (node instanceof Element) {
    for (const name of ATTRIBUTES) replaceValue(node.getAttributeNode(name));
    for (const child of node.childNodes) replaceWithin(child);
  } else if (node instanceof Text) {
    replaceValue(node);
  }
}

/** @param {Node | null} node */
function replaceValue(node) {
  if (!node?.nodeValue || written.get(node) === node.nodeValue) return;
  const replacement = say(node.nodeValue);
  written.set(node, replacement);
  if (replacement !== node.nodeValue) node.nodeValue = replacement;
}
