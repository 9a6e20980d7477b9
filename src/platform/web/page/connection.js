// The WebSocket to the instrument, which is opened again whenever it closes. `protocol.rs` is the other half.

/**
 * @typedef {{button: [string, boolean]} | {turn: [number, number]} | {pot: [string, number, number]}
 *   | {midi: [number, number, number]} | {listen: boolean} | "shown"} Outgoing
 * @typedef {(message: Outgoing) => void} Send
 * @typedef {{pots: [string, number][], backend: string, rate_hz: number, has_sound_card: boolean}} Legend
 * @typedef {{legend?: Legend, level?: [number, number], upload_limit_mib?: number}} Facts
 * @typedef {object} Listener
 * @property {(isOnline: boolean) => void} online
 * @property {(facts: Facts) => void} facts
 * @property {(regions: Uint16Array) => void} pixels
 * @property {(interleaved: Float32Array) => void} audio
 */

const PIXELS = 1;
const AUDIO = 2;
const RETRY_MS = 500;

/** @type {WebSocket | undefined} */
let socket;

/** @type {Send} */
export function send(message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

/** @param {Listener} listener */
export function connect(listener) {
  socket = new WebSocket(`ws://${location.host}/socket`);
  socket.binaryType = "arraybuffer";
  socket.onopen = () => listener.online(true);
  socket.onclose = () => {
    listener.online(false);
    setTimeout(() => connect(listener), RETRY_MS);
  };
  socket.onmessage = (/** @type {MessageEvent<string | ArrayBuffer>} */ { data }) => {
    if (typeof data === "string") return listener.facts(JSON.parse(data));
    const kind = new DataView(data).getUint32(0, true);
    if (kind === AUDIO) listener.audio(new Float32Array(data, 4));
    if (kind === PIXELS) {
      listener.pixels(new Uint16Array(data, 4));
      send("shown");
    }
  };
}
