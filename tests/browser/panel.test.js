// Works the page as a player would, against the real program.

import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { openPanel } from "./stage.js";

const { page, home, errors, close } = await openPanel(720, ["--sound", "init", "--set", "osc1.table=sine"]);
after(close);

/**
 * @param {string} what
 * @param {() => Promise<boolean> | boolean} isSo
 */
async function until(what, isSo) {
  const deadline = Date.now() + 60_000;
  while (!(await isSo())) {
    assert.ok(Date.now() < deadline, `waited a minute for ${what}`);
    await page.waitForTimeout(100);
  }
}

/** The screen's bottom band, where the values are. Nothing there moves by itself. */
const values = () => page.locator("#screen").evaluate((/** @type {HTMLCanvasElement} */ canvas) => {
  const band = canvas.getContext("2d")?.getImageData(0, (canvas.height * 2) / 3, canvas.width, canvas.height / 3);
  return band && new Uint32Array(band.data.buffer).reduce((hash, pixel) => (hash * 31 + pixel) | 0, 0);
});

/** @param {() => Promise<unknown>} gesture */
async function changesTheScreen(gesture) {
  const before = await values();
  await gesture();
  await until("the screen to change", async () => (await values()) !== before);
}

const levelDb = async () => Number(await page.getByRole("meter").getAttribute("aria-valuenow"));
const silence = () => until("silence", async () => (await levelDb()) === -60);
const sound = () => until("the level to rise", async () => (await levelDb()) > -35);

/**
 * @param {import("playwright-core").Locator} control
 * @param {number} risePx
 */
async function drag(control, risePx) {
  const box = await control.boundingBox();
  assert.ok(box);
  await control.hover();
  await page.mouse.down();
  await page.mouse.move(box.x + box.width / 2, box.y + box.height / 2 - risePx, { steps: 4 });
  await page.mouse.up();
}

/**
 * @param {string} name
 * @param {Uint8Array | string} contents
 */
async function drop(name, contents) {
  await page.evaluate(({ title, bytes }) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], title));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, { title: name, bytes: [...Buffer.from(contents)] });
}

test("a key raises the level, and letting go brings silence", async () => {
  await silence();
  await page.locator(".key").nth(24).hover();
  await page.mouse.down();
  await sound();
  await page.mouse.up();
  await silence();
});

test("with no sound card the page plays the note, at its pitch", async () => {
  await page.evaluate(() => {
    // Everything on its way to the speakers also goes to an analyser.
    const connect = /** @type {(this: AudioNode, to: AudioNode) => AudioNode} */ (AudioNode.prototype.connect);
    /** @type {AnalyserNode | undefined} */
    let analyser;
    Object.assign(AudioBufferSourceNode.prototype, {
      /** @this {AudioNode} @param {AudioNode} to */
      connect(to) {
        analyser ??= new AnalyserNode(this.context, { fftSize: 8192, smoothingTimeConstant: 0 });
        connect.call(this, analyser);
        return connect.call(this, to);
      },
    });
    const listening = setInterval(() => {
      const spectrumDb = new Float32Array(4096).fill(-Infinity);
      analyser?.getFloatFrequencyData(spectrumDb);
      const peakDb = Math.max(...spectrumDb);
      const hz = peakDb > -50 ? (spectrumDb.indexOf(peakDb) * 48000) / 8192 : 0;
      document.body.dataset.heardHz = `${hz}`;
      if (Math.abs(hz - 440) < 4) clearInterval(listening);
    }, 50);
  });
  await page.keyboard.down("KeyH");
  await until("440 Hz", async () => Math.abs(Number(await page.locator("body").getAttribute("data-heard-hz")) - 440) < 4);
  await page.keyboard.up("KeyH");
  await silence();
});

test("the volume pot turns a held note down and up again", async () => {
  await page.keyboard.down("KeyA");
  await sound();
  await drag(page.getByRole("slider", { name: "Volume" }), -150);
  await silence();
  await page.getByRole("slider", { name: "Volume" }).press("End");
  await sound();
  await page.keyboard.up("KeyA");
});

test("an encoder is pushed by a tap, and turned by dragging, scrolling and keys", async () => {
  const encoder = (/** @type {number} */ number) => page.getByRole("spinbutton", { name: `Encoder ${number}` });
  await changesTheScreen(() => encoder(1).tap());
  await changesTheScreen(() => drag(encoder(3), 20));
  await changesTheScreen(() => page.mouse.wheel(0, -120));
  await changesTheScreen(() => encoder(3).press("ArrowUp"));
  await changesTheScreen(() => page.getByRole("button", { name: "Right" }).click());
  await changesTheScreen(() => page.keyboard.press("Escape"));
});

test("a dropped wavetable joins the library", async () => {
  const cycle = Int16Array.from({ length: 2048 }, (_, n) => (n < 600 ? 20000 : -20000));
  const sizes = (/** @type {number[]} */ ...words) => Buffer.from(new Uint32Array(words).buffer);
  const head = [Buffer.from("RIFF"), sizes(36 + 4096), Buffer.from("WAVEfmt "), sizes(16, 0x10001, 48000, 96000, 0x100002)];
  await drop("pulse.wav", Buffer.concat([...head, Buffer.from("data"), sizes(4096), Buffer.from(cycle.buffer)]));
  await page.locator("#notice.good", { hasText: "pulse" }).waitFor();
  const data = join(home, "data");
  await until("the library's copy", () => existsSync(data) && readdirSync(data, { recursive: true }).some((path) => path.includes("pulse")));
  assert.deepEqual(errors, []);
});

test("a damaged file is refused by its name, which stays text", async () => {
  await drop("<b>old.wav", "RIFF");
  await page.locator("#notice.bad", { hasText: "<b>old.wav" }).waitFor();
});
