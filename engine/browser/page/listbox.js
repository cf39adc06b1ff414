// Tells the options of the control that `select` works on from those of every other list on the page.
/* global is, everyElement, parentOf, isInside, isVisible, roleOf, referencedBy */
/* exported beginChoice, optionsOfControl */

const LIST_ATTRIBUTES = ["aria-controls", "aria-owns"];

/** @type {{ control: Element, others: Set<Element> } | null} */
let choice = null;

/**
 * @param {Element} element
 * @param {Element[]} holders
 */
function isHeldBy(element, holders) {
  for (let at = parentOf(element); at; at = parentOf(at)) if (holders.includes(at)) return true;
  return false;
}

/** @param {Element} element */
const isOption = (element) => roleOf(element) === "option";

/** @param {Element} element */
const namesList = (element) => LIST_ATTRIBUTES.some((name) => element.getAttribute(name));

/** @param {Element} element */
const listsNamedBy = (element) => LIST_ATTRIBUTES.flatMap((name) => referencedBy(element, name));

/**
 * The elements that make up a control. A locator may mean the combobox itself, a text in it, or a box around it.
 * @param {Element} control
 */
function partsOf(control) {
  const around = control.closest('[role="combobox" i], [aria-haspopup]');
  const inside = everyElement(control).filter((element) => is(element, '[role="combobox" i], [aria-haspopup], input'));
  return [control, ...(around ? [around] : []), ...inside];
}

/**
 * What holds the control's options, if its markup says. A list that it names may not have been made yet.
 * @param {Element} control
 */
function ownLists(control) {
  const naming = partsOf(control).filter(namesList);
  if (naming.length > 0) return [control, ...naming.flatMap(listsNamedBy)];
  return roleOf(control) === "listbox" || everyElement(control).some(isOption) ? [control] : null;
}

/**
 * Notes what is on the page before the control is clicked. Tells whether its options show already.
 * @param {Element} control
 */
function beginChoice(control) {
  const shown = everyElement(document).filter((element) => isOption(element) && isVisible(element));
  const lists = ownLists(control);
  // Typing in a field may have opened its list, which is then not new after the click.
  const mayBeOpen = !lists && partsOf(control).some((part) => is(part, '[aria-expanded="true" i]'));
  choice = { control, others: new Set(mayBeOpen ? [] : shown) };
  return lists !== null && shown.some((option) => isHeldBy(option, lists));
}

/**
 * Where the markup does not say, the control's options are those that its click brought, and that no other control has.
 * @param {Element[]} options
 */
function optionsOfControl(options) {
  if (!choice) return [];
  const { control, others } = choice;
  const lists = ownLists(control);
  if (lists) return options.filter((option) => isHeldBy(option, lists));
  const rivals = everyElement(document).filter((element) => roleOf(element) === "combobox" && namesList(element));
  // A control that the page drew anew as it opened is not its own rival.
  const taken = control.isConnected ? rivals.filter((rival) => !is(rival, ":focus")).flatMap(listsNamedBy) : [];
  return options.filter((option) => !others.has(option) && !isInside(option, "select") && !isHeldBy(option, taken));
}
