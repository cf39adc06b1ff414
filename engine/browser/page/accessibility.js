// Roles, names and text as a person or a screen reader meets them (WAI-ARIA, HTML-AAM and accname).
/* exported collapse, squeeze, is, NO_TEXT, ownTextOf, isTextDrawn, isFolded, childrenOf, hasNoBox, everyElement, parentOf, isInside, isVisible, isExposed, isEnabled, roleOf, nameOf, labelsOf, referencedBy, noTexts, textOf */

/** @param {string | null | undefined} text */
const collapse = (text) => (text ?? "").replace(/[\u200b\u00ad]/g, "").replace(/\s+/g, " ").trim();

/**
 * A text without its white space, which is the same however the text is laid out.
 * @param {string | null} text
 */
const squeeze = (text) => (text ?? "").replace(/[\s\u200b\u00ad]+/g, "");

/**
 * A form's fields hide its own members of the same name, such as `matches`.
 * @param {Element} element
 * @param {string} selector
 */
const is = (element, selector) => Element.prototype.matches.call(element, selector);

/** @param {Element} element */
const hasNoBox = (element) => getComputedStyle(element).display === "contents";

/**
 * Every element below `root`, through open shadow roots and their slots, in the document's order.
 * @param {Document | Element | ShadowRoot} root
 * @returns {Element[]}
 */
function everyElement(root) {
  /** @type {Set<Element>} */
  const all = new Set();
  /** @type {HTMLSlotElement[]} */
  const slots = root instanceof HTMLSlotElement ? [root] : [];
  const add = (/** @type {Element} */ element) => {
    all.add(element);
    if (element instanceof HTMLSlotElement) slots.push(element);
    if (element.shadowRoot) element.shadowRoot.querySelectorAll("*").forEach(add);
  };
  if (root instanceof Element) root.shadowRoot?.querySelectorAll("*").forEach(add);
  root.querySelectorAll("*").forEach(add);
  // When `root` is part of a component, what its slots show is written outside it.
  for (const slot of slots) {
    for (const element of slot.assignedElements().filter((slotted) => !all.has(slotted))) {
      add(element);
      element.querySelectorAll("*").forEach(add);
    }
  }
  return [...all];
}

/**
 * The parent as the page is drawn: a slot, or a shadow root's host.
 * @param {Element} element
 * @returns {Element | null}
 */
function parentOf(element) {
  const parent = element.parentNode;
  return element.assignedSlot ?? (parent instanceof ShadowRoot ? parent.host : element.parentElement);
}

/**
 * @param {Element} element
 * @returns {Node[]}
 */
function childrenOf(element) {
  const slotted = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (slotted.length > 0) return slotted;
  // Indexing is several times faster than the list's iterator.
  const { childNodes } = element.shadowRoot ?? element;
  const children = [];
  for (let at = 0, count = childNodes.length; at < count; at++) children.push(childNodes[at]);
  return children;
}

/**
 * @param {Element} element
 * @param {string} selector
 */
function isInside(element, selector) {
  for (let at = /** @type {Element | null} */ (element); at; at = parentOf(at)) if (is(at, selector)) return true;
  return false;
}

/**
 * Whether an element keeps the text directly in it from being drawn. The browser may still give that text boxes.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @returns {boolean}
 */
function hidesOwnText(element, style) {
  const { display } = style;
  if (display === "contents") {
    const parent = parentOf(element);
    return !parent || hidesOwnText(parent, getComputedStyle(parent));
  }
  const skipsContents = display !== "inline" && style.contentVisibility === "hidden";
  return skipsContents || (element instanceof HTMLDetailsElement && !element.open) || !element.checkVisibility();
}

/** One range serves for all text, because the browser updates every range that exists whenever the page changes. */
const MEASURE = new Range();

/**
 * @param {Node} text
 * @param {Element} parent As the page is drawn.
 */
function isTextDrawn(text, parent) {
  const style = getComputedStyle(parent);
  if (style.visibility !== "visible" || hidesOwnText(parent, style)) return false;
  // A field draws its own text, which has no boxes in the page.
  if (parent instanceof HTMLTextAreaElement) return true;
  MEASURE.selectNodeContents(text);
  const { width, height } = MEASURE.getBoundingClientRect();
  return width > 0 && height > 0;
}

/**
 * Whether an element has no room, and cuts off what does not fit, as a folded panel does.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isFolded(element, style) {
  // The overflow of `html` and `body` is the window's.
  if (style.overflow === "visible" || is(element, "html, body") || ["inline", "contents"].includes(style.display)) return false;
  const { width, height } = element.getBoundingClientRect();
  return (width === 0 && style.overflowX !== "visible") || (height === 0 && style.overflowY !== "visible");
}

/**
 * Whether a folded element holds this one. One that is positioned escapes those that do not position it.
 * @param {Element} element
 */
function isFoldedAway(element) {
  let { position } = getComputedStyle(element);
  for (let at = parentOf(element); at && position !== "fixed"; at = parentOf(at)) {
    const style = getComputedStyle(at);
    if (position === "absolute" && style.position === "static") continue;
    if (isFolded(at, style)) return !isInside(element, ":modal, :popover-open");
    position = style.position;
  }
  return false;
}

/**
 * @param {Element} element
 * @returns {boolean}
 */
function isVisible(element) {
  const select = element instanceof HTMLOptionElement && element.closest("select");
  if (select) return isVisible(select) && [element, element.parentElement].every((it) => it && getComputedStyle(it).display !== "none");
  if (hasNoBox(element)) {
    const isShown = (/** @type {Node} */ child) =>
      child instanceof Element ? isVisible(child) : isWriting(child) && isTextDrawn(child, element) && !isFoldedAway(element);
    return childrenOf(element).some(isShown);
  }
  const { width, height } = element.getBoundingClientRect();
  return width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true }) && !isFoldedAway(element);
}

/**
 * Whether a node is text, and more than white space.
 * @param {Node} node
 */
const isWriting = (node) => node.nodeType === Node.TEXT_NODE && /\S/.test(node.nodeValue ?? "");

/** @param {Element} element */
function isExposed(element) {
  const isShutOut = document.querySelector("dialog:modal") && !isInside(element, "dialog:modal");
  return !isShutOut && !isInside(element, '[aria-hidden="true" i], [inert]');
}

/** @param {Element} element */
const isEnabled = (element) => !is(element, ":disabled") && !isInside(element, '[aria-disabled="true" i], [inert], button:disabled');

/** @type {Record<string, string>} */
const ROLES = Object.fromEntries(
  (
    "article:article aside:complementary blockquote:blockquote button:button caption:caption code:code datalist:listbox " +
    "dd:definition details:group dialog:dialog dt:term em:emphasis fieldset:group figure:figure form:form h1:heading " +
    "h2:heading h3:heading h4:heading h5:heading h6:heading hr:separator li:listitem main:main menu:list meter:meter " +
    "nav:navigation ol:list optgroup:group option:option output:status p:paragraph progress:progressbar search:search " +
    "strong:strong summary:button svg:img table:table tbody:rowgroup td:cell textarea:textbox tfoot:rowgroup " +
    "thead:rowgroup time:time tr:row ul:list"
  )
    .split(" ")
    .map((pair) => pair.split(":")),
);

/** @type {Record<string, string>} */
const INPUT_ROLES = {
  button: "button",
  checkbox: "checkbox",
  file: "button",
  hidden: "",
  image: "button",
  number: "spinbutton",
  radio: "radio",
  range: "slider",
  reset: "button",
  search: "searchbox",
  submit: "button",
};

/** @param {Element} element */
function roleOf(element) {
  const written = collapse(element.getAttribute("role")).toLowerCase().split(" ")[0];
  if (written) return written === "image" ? "img" : written;
  if (element instanceof HTMLInputElement) return element.list ? "combobox" : (INPUT_ROLES[element.type] ?? "textbox");
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? "listbox" : "combobox";
  const isOfPage = () => !element.closest("article, aside, main, nav, section");
  switch (element.localName) {
    case "a":
    case "area":
      return element.hasAttribute("href") ? "link" : "";
    case "img":
      return element.getAttribute("alt") === "" ? "presentation" : "img";
    case "header":
      return isOfPage() ? "banner" : "";
    case "footer":
      return isOfPage() ? "contentinfo" : "";
    case "section":
      return is(element, "[aria-label], [aria-labelledby]") ? "region" : "";
    case "th":
      return is(element, '[scope="row" i], :not([scope]):has(~ td)') ? "rowheader" : "columnheader";
    case "td":
      return element.closest("table")?.matches('[role="grid"], [role="treegrid"]') ? "gridcell" : "cell";
    default:
      return ROLES[element.localName] ?? "";
  }
}

const NAMED_BY_CONTENT = new Set(
  (
    "button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox menuitemradio option radio row " +
    "rowheader switch tab tooltip treeitem"
  ).split(" "),
);

/**
 * The elements whose ids an attribute lists.
 * @param {Element} element
 * @param {string} attribute
 */
function referencedBy(element, attribute) {
  const root = /** @type {Document | ShadowRoot} */ (element.isConnected ? element.getRootNode() : document);
  const ids = collapse(element.getAttribute(attribute)).split(" ");
  return ids.map((id) => root.getElementById(id)).filter((found) => found !== null);
}

/** @param {Element} element */
const referencedLabels = (element) => referencedBy(element, "aria-labelledby");

/** @param {Element} element */
const nativeLabels = (element) => (element instanceof HTMLFormElement ? [] : [...(/** @type {HTMLInputElement} */ (element).labels ?? [])]);

/**
 * @param {Element} element
 * @param {"::before" | "::after"} side
 */
function generatedText(element, side) {
  const content = getComputedStyle(element, side).content;
  return /"((?:[^"\\]|\\.)*)"$/.exec(content)?.[1].replace(/\\(.)/g, "$1") ?? "";
}

/**
 * @param {Element} element
 * @param {{ seen: Set<Element>, nested: boolean, referenced: boolean, hiddenToo: boolean }} walk
 * @returns {string}
 */
function alternativeOf(element, walk) {
  if (walk.seen.has(element) || is(element, "script, style, template, noscript")) return "";
  const isHidden = (/** @type {Element} */ it) => {
    const style = getComputedStyle(it);
    return style.display === "none" || style.visibility !== "visible" || it.getAttribute("aria-hidden") === "true";
  };
  if (walk.nested && !walk.hiddenToo && isHidden(element)) return "";
  const through = (/** @type {Element[]} */ labels, /** @type {boolean} */ referenced) =>
    labels.map((label) => alternativeOf(label, { ...walk, nested: true, referenced, hiddenToo: walk.hiddenToo || isHidden(label) })).join(" ");
  const byReference = walk.referenced ? "" : through(referencedLabels(element), true);
  if (collapse(byReference)) return byReference;
  walk.seen.add(element);

  const role = roleOf(element);
  if (walk.nested && element instanceof HTMLSelectElement) return [...element.selectedOptions].map((it) => it.label).join(" ");
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  if (walk.nested && isField && ["textbox", "searchbox", "spinbutton", "slider", "combobox"].includes(role)) return element.value;
  const caption = element.querySelector(":scope > legend, :scope > caption, :scope > figcaption, :scope > title");
  const sources = [
    () => element.getAttribute("aria-label"),
    () => through(nativeLabels(element), walk.referenced),
    () => is(element, 'img, area, input[type="image" i]') ? element.getAttribute("alt") : "",
    () => (isField && role === "button" && element.type !== "file" ? element.value || { submit: "Submit", reset: "Reset" }[element.type] : ""),
    () => (caption?.localName === "title" ? caption.textContent : caption && through([caption], walk.referenced)),
    () => {
      if (!walk.nested && !NAMED_BY_CONTENT.has(role)) return "";
      const parts = childrenOf(element).map((child) => {
        if (!(child instanceof Element)) return child.nodeType === Node.TEXT_NODE ? child.nodeValue : "";
        const text = alternativeOf(child, { ...walk, nested: true });
        return getComputedStyle(child).display === "inline" && child.localName !== "br" ? text : ` ${text} `;
      });
      return generatedText(element, "::before") + parts.join("") + generatedText(element, "::after");
    },
    () => element.getAttribute("title"),
    () => element.getAttribute("placeholder"),
  ];
  for (const source of sources) {
    const text = source();
    if (text && (collapse(text) || walk.nested)) return text;
  }
  return "";
}

/** @param {Element} element */
function nameOf(element) {
  return collapse(alternativeOf(element, { seen: new Set(), nested: false, referenced: false, hiddenToo: !isVisible(element) }));
}

/**
 * Each text that labels the element.
 * @param {Element} element
 */
function labelsOf(element) {
  const walk = () => ({ seen: new Set([element]), nested: true, referenced: true, hiddenToo: false });
  const referenced = referencedLabels(element).map((label) => alternativeOf(label, { ...walk(), hiddenToo: true }));
  const native = nativeLabels(element).map((label) => alternativeOf(label, { ...walk(), hiddenToo: !isVisible(label) }));
  return [referenced.join(" "), element.getAttribute("aria-label"), ...native].map(collapse).filter((label) => label !== "");
}

/** @typedef {{ drawn: Map<Element, string>, written: Map<Element, string>, longest: number }} Texts */

/**
 * An empty memory of the texts worked out in one look at the page.
 * @param {number} longest A text with more characters than this, white space aside, is cut off somewhere past them.
 * @returns {Texts}
 */
const noTexts = (longest = Infinity) => ({ drawn: new Map(), written: new Map(), longest });

/**
 * The text in an element as it is written, less what is not displayed, with a space between blocks.
 * An element that is itself hidden gives the text that it would show.
 * @param {Element} element
 * @param {Texts} known
 */
function textOf(element, known) {
  const drawn = drawnText(element, known);
  if (/\S/.test(drawn)) return drawn;
  // An option is drawn by its list, so its text has no boxes in the page.
  return is(element, "option, optgroup") || !isVisible(element) ? writtenText(element, known) : "";
}

const NO_TEXT = "head, head *, script, style, template, noscript";

/** @param {HTMLInputElement} input */
const ownTextOf = (input) => (["button", "submit", "reset"].includes(input.type) ? input.value : "");

/**
 * Joins the text of an element's children.
 * @param {Element} element
 * @param {number} longest
 * @param {(text: Node) => boolean} counts
 * @param {(child: Element, style: CSSStyleDeclaration) => string} textOfChild
 */
function joinText(element, longest, counts, textOfChild) {
  if (is(element, NO_TEXT)) return "";
  if (element instanceof HTMLInputElement) return ownTextOf(element);
  const partOf = (/** @type {Node} */ child) => {
    if (!(child instanceof Element)) return child.nodeType === Node.TEXT_NODE && counts(child) ? child.nodeValue : "";
    const style = getComputedStyle(child);
    const { display } = style;
    if (display === "none") return "";
    const text = textOfChild(child, style);
    return /^(inline|contents)/.test(display) && child.localName !== "br" ? text : ` ${text} `;
  };
  let joined = "";
  let length = 0;
  for (const child of childrenOf(element)) {
    const part = partOf(child);
    joined += part;
    if (longest < Infinity) length += squeeze(part).length;
    if (length > longest) break;
  }
  return joined;
}

/**
 * @param {Element} element
 * @param {Texts} known
 * @returns {string}
 */
function drawnText(element, known) {
  let text = known.drawn.get(element);
  if (text !== undefined) return text;
  if (element instanceof HTMLSelectElement || element instanceof HTMLInputElement) text = isVisible(element) ? writtenText(element, known) : "";
  else {
    const counts = (/** @type {Node} */ child) => !isWriting(child) || isTextDrawn(child, element);
    text = joinText(element, known.longest, counts, (child, style) => (isFolded(child, style) ? "" : drawnText(child, known)));
  }
  known.drawn.set(element, text);
  return text;
}

/**
 * @param {Element} element
 * @param {Texts} known
 * @returns {string}
 */
function writtenText(element, known) {
  const text = known.written.get(element) ?? joinText(element, known.longest, () => true, (child) => writtenText(child, known));
  known.written.set(element, text);
  return text;
}
