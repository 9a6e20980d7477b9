// Starts the instrument, with no sound card and a library of its own, and opens its panel in headless Chromium.
// TUTTI names the program (default: the debug build), and CHROMIUM the browser (default: `chromium` on the PATH).

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const PROGRAM = process.env.TUTTI ?? resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/tutti");
const QUIET_BROWSER = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];

/** @param {string[]} options More options for `tutti play`. */
async function startInstrument(options) {
  const home = mkdtempSync(join(tmpdir(), "tutti-browser-"));
  writeFileSync(join(home, "board.toml"), 'format = 1\nname = "No sound card"\naudio.devices = ["hw:31"]\n');
  const words = ["play", "--board", "./board.toml", "--web", "127.0.0.1:0", "--data", "data", "--backend", "cpu", ...options];
  // With a token, so that the page's use of it is tested too.
  const child = spawn(PROGRAM, words, { cwd: home, env: { HOME: home, TUTTI_WEB_TOKEN: "a-token-for-the-tests" } });
  const exited = once(child, "exit");
  process.once("exit", () => child.kill());
  const stop = async () => {
    child.kill();
    await exited;
    rmSync(home, { recursive: true });
  };
  let said = "";
  for await (const line of createInterface({ input: child.stderr })) {
    const url = line.match(/http:\S+/)?.[0];
    if (url) return { url, home, stop };
    said += `${line}\n`;
  }
  throw new Error(`tutti printed no address:\n${said}`);
}

/**
 * @param {number} width The window's, in pixels.
 * @param {string[]} options More options for `tutti play`.
 */
export async function openPanel(width, options) {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: QUIET_BROWSER });
  const { url, home, stop } = await startInstrument(options);
  const page = await browser.newPage({ viewport: { width, height: Math.round(0.6 * width) }, hasTouch: true });
  page.setDefaultTimeout(60_000);
  /** @type {string[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await page.goto(url);
  // Gestures made before the instrument has answered go nowhere.
  await page.locator("#engine", { hasText: "kHz" }).waitFor();
  const close = async () => {
    await browser.close();
    await stop();
  };
  return { page, home, errors, close };
}
