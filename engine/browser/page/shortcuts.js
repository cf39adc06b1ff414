// Rules out texts cheaply. Asking the browser whether a text is drawn is slow, and most of a page is nothing like the
// text that a locator wants. These functions may answer "it may" wrongly, but never "it cannot".
/* global squeeze, is, NO_TEXT, ownTextOf, childrenOf, parentOf, isTextDrawn, isFolded */
/* exported mayHaveText, mayShowPart */

/**
 * The characters that a node itself adds to the text around it, if it is drawn.
 * @param {Node} node
 */
function pieceOf(node) {
  if (node.nodeType === Node.TEXT_NODE) return squeeze(node.nodeValue);
  return node instanceof HTMLInputElement ? squeeze(ownTextOf(node)) : "";
}

/**
 * Half of a surrogate pair is compared as the replacement character, which the page's own text does not have.
 * @param {string} wanted
 */
const hasNoShortcut = (wanted) => wanted === "" || wanted.includes("\ufffd");

/**
 * Makes a test of whether an element's whole text may be `text`. For that, `text` must begin with a piece of the element.
 * @param {string} text
 * @returns {(element: Element) => boolean}
 */
function mayHaveText(text) {
  const wanted = squeeze(text);
  if (hasNoShortcut(wanted)) return () => true;
  /** @type {Map<Node, boolean>} */
  const known = new Map();
  /** @type {(node: Node) => boolean} */
  const holdsStart = (node) => {
    const piece = pieceOf(node);
    if (piece !== "") return wanted.startsWith(piece);
    if (!(node instanceof Element)) return false;
    const result = known.get(node) ?? childrenOf(node).some(holdsStart);
    known.set(node, result);
    return result;
  };
  return holdsStart;
}

/**
 * Whether a piece is sure to be in the text of every element around it.
 * @param {Node} node
 * @param {Element} parent As the page is drawn.
 */
function isSurelyShown(node, parent) {
  if (node instanceof Element || !isTextDrawn(node, parent)) return false;
  for (let at = /** @type {Element | null} */ (parent); at; at = parentOf(at)) {
    if (is(at, `select, input, ${NO_TEXT}`) || isFolded(at, getComputedStyle(at))) return false;
  }
  return true;
}

/**
 * Whether the text of some visible element may hold `text`, which can be spread over pieces with hidden ones between.
 * @param {string} text
 */
function mayShowPart(text) {
  const wanted = squeeze(text);
  if (hasNoShortcut(wanted)) return true;
  /** The lengths of those beginnings of `wanted` with which the text so far may end. @type {Set<number>} */
  let begun = new Set();
  /** @type {(node: Node, parent: Element) => boolean} */
  const completes = (node, parent) => {
    const piece = pieceOf(node);
    if (piece === "") return node instanceof Element && childrenOf(node).some((child) => completes(child, node));
    if (piece.includes(wanted)) return true;
    const next = new Set(begun.size > 0 && !isSurelyShown(node, parent) ? begun : []);
    for (const length of begun) {
      if (piece.startsWith(wanted.slice(length))) return true;
      if (wanted.startsWith(piece, length)) next.add(length + piece.length);
    }
    const tail = piece.slice(-wanted.length);
    for (let at = tail.indexOf(wanted[0]); at >= 0; at = tail.indexOf(wanted[0], at + 1)) {
      if (wanted.startsWith(tail.slice(at))) next.add(tail.length - at);
    }
    begun = next;
    return false;
  };
  const root = document.documentElement;
  return root !== null && completes(root, root);
}
