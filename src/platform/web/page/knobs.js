// Encoders, pots and wheels. All are dragged up and down, scrolled, or stepped with the arrow keys.

import { makeSwitch } from "./buttons.js";
import { send } from "./connection.js";
import { add, onDrag, onKey, onNudge } from "./dom.js";

const REM_A_DETENT = 0.9;
const DEGREES_A_DETENT = 15;
const POT_TRAVEL_REM = 20;
const STEPS_A_TRAVEL = 50;
/** A finger that has rested on an encoder this long is pushing it, and not about to turn it. */
const PUSH_MS = 350;
/** After this long untouched, a pot follows the instrument's value again. */
const SETTLING_MS = 400;

/**
 * @param {HTMLElement} parent
 * @param {string} className
 * @param {string} label
 */
function addKnob(parent, className, label) {
  const knob = add(add(parent, "div", "control"), "div", `knob ${className}`);
  knob.append(...["grip", "cap", "pointer"].map(() => document.createElement("i")));
  return Object.assign(knob, { tabIndex: 0, role: className === "pot" ? "slider" : "spinbutton", ariaLabel: label });
}

/**
 * @param {HTMLElement} parent
 * @param {number} index From 0.
 */
export function makeEncoder(parent, index) {
  const knob = addKnob(parent, "encoder", `Encoder ${index + 1}`);
  const push = makeSwitch(knob, `enc${index + 1}`);
  let [angle, carried] = [0, 0];
  /** @param {number} steps */
  const turn = (steps) => {
    carried += steps;
    const detents = Math.max(-127, Math.min(127, Math.trunc(carried)));
    if (detents === 0) return false;
    carried -= detents;
    angle += detents * DEGREES_A_DETENT;
    knob.style.setProperty("--angle", `${angle + 4}deg`);
    send({ turn: [index, detents] });
    return true;
  };
  onNudge(knob, turn);
  onKey(`Digit${index + 1}`, () => knob.focus());
  onDrag(knob, () => {
    /** @type {(() => void) | undefined} */
    let release;
    let hasTurned = false;
    const pushing = setTimeout(() => (release = push()), PUSH_MS);
    carried = 0;
    return {
      move(rise) {
        hasTurned = turn(rise / REM_A_DETENT) || hasTurned;
        if (hasTurned) clearTimeout(pushing);
      },
      end() {
        clearTimeout(pushing);
        if (release) release();
        else if (!hasTurned) push()();
      },
    };
  });
}

/**
 * A control with two ends.
 * @param {HTMLElement} element
 * @param {number} travelRem
 * @param {(from: number, to: number) => void} moved
 * @param {number} [rest] Where a spring returns it to.
 * @returns {(value: number) => void} Moves it without telling the instrument, unless the player is moving it.
 */
function makeSlider(element, travelRem, moved, rest) {
  let [value, touchedAt, fingers] = [0, -Infinity, 0];
  /** @param {number} to */
  const show = (to) => {
    value = Math.max(0, Math.min(1, to));
    element.style.setProperty("--value", `${value}`);
    element.ariaValueNow = `${Math.round(100 * value)}`;
  };
  /** @param {number} to */
  const move = (to) => {
    const from = value;
    show(to);
    touchedAt = performance.now();
    if (value !== from) moved(from, value);
  };
  const spring = () => move(rest ?? value);
  onNudge(element, (steps) => move(value + steps / STEPS_A_TRAVEL));
  onDrag(element, () => {
    fingers++;
    return {
      move: (rise) => move(value + rise / travelRem),
      end() {
        fingers--;
        spring();
      },
    };
  });
  element.addEventListener("keydown", ({ code }) => {
    if (code === "Home" || code === "End") move(code === "Home" ? 0 : 1);
  });
  element.addEventListener("pointerleave", () => rest === undefined || spring());
  element.addEventListener("keyup", () => rest === undefined || spring());
  show(rest ?? 0);
  return (to) => {
    if (to !== value && fingers === 0 && performance.now() - touchedAt > SETTLING_MS) show(to);
  };
}

/**
 * Unlike the hardware's, this pot turns itself to its value, so there is never a gap to take over.
 * @param {HTMLElement} parent
 * @param {string} name As the instrument knows it.
 * @returns {(label: string, value: number) => void}
 */
export function makePot(parent, name) {
  const knob = addKnob(parent, "pot", name);
  const caption = add(knob.parentElement ?? parent, "span");
  const follow = makeSlider(knob, POT_TRAVEL_REM, (from, to) => send({ pot: [name, from, to] }));
  return (label, value) => {
    if (caption.textContent !== label) caption.textContent = knob.ariaLabel = label;
    follow(value);
  };
}

/**
 * @param {HTMLElement} bend
 * @param {HTMLElement} modulation
 */
export function makeWheels(bend, modulation) {
  const travelRem = 10;
  makeSlider(bend, travelRem, (_, to) => {
    const amount = Math.round(to * 16383);
    send({ midi: [0xe0, amount & 127, amount >> 7] });
  }, 0.5);
  makeSlider(modulation, travelRem, (_, to) => send({ midi: [0xb0, 1, Math.round(to * 127)] }));
}
