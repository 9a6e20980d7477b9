// Builds the controls and joins them to the instrument. The page knows nothing of sounds: it shows pixels and sends gestures.

import { Speaker } from "./audio.js";
import { makeButtons } from "./buttons.js";
import { connect, send } from "./connection.js";
import { byId } from "./dom.js";
import { acceptFiles, setUploadLimit } from "./import.js";
import { makeKeyboard } from "./keyboard.js";
import { makeEncoder, makePot, makeWheels } from "./knobs.js";
import { makeScreen } from "./screen.js";

const METER_FLOOR_DB = -60;
const METER_LAMPS = 15;
/** For each reading, of which there are 25 a second. */
const METER_FALL_DB = 1.5;

/** @type {import("./connection.js").Legend | undefined} */
let legend;
/** @type {Speaker | undefined} */
let speaker;
/** @type {boolean | undefined} Until the player chooses, the page plays if the instrument has no sound card. */
let wantsSound;
let levelsDb = [METER_FLOOR_DB, METER_FLOOR_DB];

const pots = ["1", "2", "3", "4", "5", "6", "7", "8"].map((name) => makePot(byId("macros"), name));
pots.push(makePot(byId("volume"), "volume"));
[0, 1, 2, 3].forEach((index) => makeEncoder(byId("encoders"), index));
makeWheels(byId("bend"), byId("wheel"));
makeButtons();
makeKeyboard();
acceptFiles();

function tendSpeaker() {
  const isWanted = legend !== undefined && (wantsSound ?? !legend.has_sound_card);
  if (isWanted === (speaker !== undefined)) return;
  speaker?.close();
  speaker = isWanted && legend ? new Speaker(legend.rate_hz) : undefined;
  byId("listen").ariaPressed = `${isWanted}`;
  byId("listen").textContent = isWanted ? "Listening here" : "Listen here";
  send({ listen: isWanted });
}

/** @param {[number, number]} peaks */
function showLevel(peaks) {
  if (peaks.every((peak, side) => peak === 0 && levelsDb[side] === METER_FLOOR_DB)) return;
  const meter = byId("meter");
  levelsDb = peaks.map((peak, side) => Math.max(20 * Math.log10(peak), levelsDb[side] - METER_FALL_DB, METER_FLOOR_DB));
  meter.querySelectorAll("span").forEach((column, side) => {
    column.style.setProperty("--value", `${Math.ceil(METER_LAMPS * (1 - levelsDb[side] / METER_FLOOR_DB)) / METER_LAMPS}`);
  });
  meter.ariaValueNow = Math.max(...levelsDb).toFixed(0);
}

byId("listen").onclick = () => {
  wantsSound = !speaker;
  tendSpeaker();
};
for (const type of ["pointerdown", "pointerup", "keydown"]) addEventListener(type, () => speaker?.wake(), { capture: true });
// The token is in a cookie by now, and should not be on show.
history.replaceState(null, "", location.pathname);

connect({
  online(isOnline) {
    document.body.classList.toggle("offline", !isOnline);
    // The instrument may come back at another rate.
    legend = undefined;
    tendSpeaker();
  },
  facts(facts) {
    if (facts.upload_limit_mib) setUploadLimit(facts.upload_limit_mib);
    if (facts.legend?.rate_hz) {
      legend = facts.legend;
      byId("engine").title = legend.backend;
      byId("engine").textContent = `On ${legend.backend.split(",")[0]}, ${legend.rate_hz / 1000} kHz`;
      tendSpeaker();
    }
    if (facts.level) showLevel(facts.level);
    legend?.pots.forEach(([label, value], index) => pots[index](label, value));
  },
  pixels: makeScreen(/** @type {HTMLCanvasElement} */ (byId("screen"))),
  audio: (interleaved) => speaker?.play(interleaved),
});
