// Making elements. Children that are strings become text, so nothing from a plan is ever read as HTML.

export const byId = (id) => document.getElementById(id);

/** `tag` may end in classes, as "span.dim" does. */
export function el(tag, properties, ...children) {
  const [name, ...classes] = tag.split(".").filter(Boolean);
  const element = Object.assign(document.createElement(name), properties);
  element.classList.add(...classes);
  return fill(element, ...children);
}

/** Lists are flattened, and what is absent or false is left out. The focus goes to its control's successor. */
export function fill(element, ...children) {
  const focused = document.activeElement;
  const place = element.contains(focused) ? alike(element, focused).indexOf(focused) : -1;
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  if (place >= 0) alike(element, focused)[place]?.focus({ preventScroll: true });
  return element;
}

const alike = (element, { localName }) => [...element.querySelectorAll(localName)];

/** As `fill`, and hides an element that has nothing to show. */
export function fillOrHide(element, ...children) {
  element.hidden = !fill(element, ...children).hasChildNodes();
}

export const button = (label, onclick, properties) => el("button", { type: "button", onclick, ...properties }, label);

/** A message, with what it has in backticks as code. */
export const prose = (text) => text.split("`").map((part, index) => (index % 2 ? el("code", {}, part) : part));

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const inUnit = (millimetres, unit) => `${Number((millimetres / unit.size).toPrecision(6))} ${unit.name}`;

export const isTyping = (event) =>
  Boolean(event.target.closest?.("#editor, textarea, select, input:not([type=checkbox], [type=range])"));

/** A diagnostic in words. `offer` has the buttons that go with it. */
export function note({ severity, code, message, hint, here, file, line, excerpt }, offer) {
  return el(
    `div.note.${severity}`,
    {},
    el("div", {}, offer, code && el("b", {}, code), prose(message)),
    !here && file && el("div.dim", {}, `${file}, line ${line}: `, el("code", {}, excerpt)),
    hint && el("div.dim", {}, prose(hint)),
  );
}

const TOAST_MILLISECONDS = 7000;
let toastTimer;

export function toast(text, tone = "") {
  const dismiss = () => fillOrHide(byId("toast"));
  fillOrHide(byId("toast"), el(`div.${tone}`, { title: text, onclick: dismiss }, prose(text)));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(dismiss, TOAST_MILLISECONDS);
}
