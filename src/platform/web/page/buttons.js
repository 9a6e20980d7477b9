// The panel's buttons. A mouse has one finger, so a right click holds a button down until the next click.

import { sendHeld } from "./connection.js";
import { onDrag, onKey, sharedSwitch } from "./dom.js";

/** The others act as they go down or come up, which must not happen again on a new connection. */
const MODIFIERS = ["shift", "mod"];

/**
 * Makes an element one of the panel's switches, held by Enter while it has the focus and by a right click.
 * @param {HTMLElement} element
 * @param {string} name
 * @returns {() => () => void} Presses it, and returns what lets go.
 */
export function makeSwitch(element, name) {
  const hold = sharedSwitch((isDown) => {
    element.classList.toggle("down", isDown);
    sendHeld(name, isDown && MODIFIERS.includes(name), { button: [name, isDown] });
  });
  /** @type {(() => void) | undefined} */
  let unlatch;
  const press = () => {
    const release = hold();
    unlatch?.();
    unlatch = undefined;
    return release;
  };
  element.addEventListener("contextmenu", (event) => event.preventDefault());
  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 2) return;
    if (unlatch) press()();
    else unlatch = hold();
  });
  element.addEventListener("keydown", (event) => {
    if (event.code !== "Enter" || event.repeat) return;
    const [release, held] = [press(), new AbortController()];
    held.signal.onabort = release;
    element.addEventListener("keyup", (up) => up.code === "Enter" && held.abort(), { signal: held.signal });
    element.addEventListener("blur", () => held.abort(), { signal: held.signal });
  });
  return press;
}

/** @returns {(held: string[]) => void} Lights the lamps of the buttons that the instrument has down, from any panel. */
export function makeButtons() {
  const elements = [...document.querySelectorAll("button")].filter(({ dataset }) => dataset.button);
  for (const element of elements) {
    const { button = "", key = "" } = element.dataset;
    const press = makeSwitch(element, button);
    onDrag(element, () => ({ end: press() }));
    for (const code of key.split(" ")) onKey(code, press);
  }
  return (held) => elements.forEach((element) => element.classList.toggle("lit", held.includes(element.dataset.button ?? "")));
}
