// Regenerates docs/shots/panel.png.

import { join } from "node:path";
import { ROOT, openPanel } from "./stage.js";

const { page, close } = await openPanel(1440, ["--sound", "Ripple Field"]);
for (const key of ["KeyA", "KeyE", "KeyG", "KeyU", "KeyL"]) await page.keyboard.down(key);
while (Number(await page.getByRole("meter").getAttribute("aria-valuenow")) < -30) await page.waitForTimeout(200);
await page.screenshot({ path: join(ROOT, "docs/shots/panel.png") });
await close();
