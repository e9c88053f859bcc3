// Building elements. A string always becomes a text node, so stored text stays text.

const SVG = "http://www.w3.org/2000/svg";

const TURNS_TEXT = /[\u202a-\u202e\u2066-\u2069]/g;
const UNSEEN_LETTERS = /[\u{e0000}-\u{e007f}]+/gu; // Unicode's tags, one for each ASCII character
const FIRST_TAG = 0xe0000;

/** A model reads these characters, so the person who checks its memory must see them too. */
function spelledOut(text) {
  const code = (sign) => sign.codePointAt(0).toString(16).toUpperCase();
  const letter = (tag) => String.fromCodePoint(tag.codePointAt(0) - FIRST_TAG);
  return text
    .replace(TURNS_TEXT, (sign) => `⟦U+${code(sign)}⟧`)
    .replace(UNSEEN_LETTERS, (tags) => `⟦invisible: ${[...tags].map(letter).join("")}⟧`);
}

export function byId(id) {
  return document.getElementById(id);
}

/**
 * `name` is a tag with its classes, such as "p.quiet". An object may come before the children:
 * a function in it is a listener, and any other value an attribute. Empty children are skipped.
 */
export function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  if (children[0]?.constructor === Object) setAttributes(element, children.shift());
  fill(element, children);
  return element;
}

function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value);
  }
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child) element.append(typeof child === "string" ? spelledOut(child) : child);
  }
}

export function icon(name) {
  const picture = document.createElementNS(SVG, "svg");
  const use = document.createElementNS(SVG, "use");
  picture.setAttribute("class", "icon");
  picture.setAttribute("aria-hidden", "true");
  use.setAttribute("href", `#icon-${name}`);
  picture.append(use);
  return picture;
}
