// Small helpers for the document. Text only ever goes in through `textContent`, so no name can become markup.

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [kind]
 * @returns {T}
 */
export function find(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof (kind ?? HTMLElement))) throw new Error(`the page has no #${id}`);
  return /** @type {T} */ (element);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} [className]
 * @param {(Node | string)[]} children
 */
export function make(tag, className = "", ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/**
 * Leaves unchanged text alone, so that it can be selected while the page updates.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @param {string} id
 * @param {boolean} isPressed
 */
export function press(id, isPressed) {
  find(id).setAttribute("aria-pressed", String(isPressed));
}

/**
 * A clicked button gives up the focus, or the next Space would click it again.
 * @param {string} id
 * @param {() => void} act
 */
export function onClick(id, act) {
  find(id).addEventListener("click", (event) => {
    if (event.detail > 0) find(id).blur();
    act();
  });
}

/**
 * Calls `act` for the keys that are not meant for a form control or for the browser.
 * @param {(event: KeyboardEvent) => boolean} act returns whether it used the key
 */
export function onKey(act) {
  addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof HTMLSelectElement || event.target instanceof HTMLInputElement;
    const isClicking = event.target instanceof HTMLButtonElement && event.code === "Space";
    if (isTyping || isClicking || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey)
      return;
    if (act(event)) event.preventDefault();
  });
}

/**
 * Makes the children of `parent` match `items`. A child whose key is unchanged stays, so a click on it is not lost.
 * @template T
 * @param {HTMLElement} parent
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 * @param {(item: T) => HTMLElement} build
 */
export function syncList(parent, items, keyOf, build) {
  const keys = new Map(items.map((item) => [keyOf(item), item]));
  const kept = new Map();
  for (const child of /** @type {HTMLElement[]} */ ([...parent.children])) {
    if (keys.has(child.dataset.key ?? "")) kept.set(child.dataset.key, child);
    else child.remove();
  }
  [...keys].forEach(([key, item], place) => {
    const child = kept.get(key) ?? build(item);
    child.dataset.key = key;
    if (parent.children[place] !== child) parent.insertBefore(child, parent.children[place] ?? null);
  });
}

/** @param {HTMLCanvasElement} canvas */
export function pen(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/**
 * Clears a canvas, sizes it to its layout, and returns a 2D context that works in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function freshPen(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
    Math.round(side * devicePixelRatio),
  );
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = pen(canvas);
  context.resetTransform();
  context.clearRect(0, 0, width, height);
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

let toastTimer = 0;

/** @param {string} text */
export function toast(text) {
  const box = find("toast");
  Object.assign(box, { textContent: text.charAt(0).toUpperCase() + text.slice(1), hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => Object.assign(box, { hidden: true }), 1500 + 50 * text.length);
}
