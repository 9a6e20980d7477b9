// Regenerates docs/shots/panel.png. Options are passed to `tutti play`.

import { join } from "node:path";
import { ROOT, openPanel } from "./stage.js";

const { page, close } = await openPanel(1440, process.argv.slice(2));
for (const key of ["KeyA", "KeyE", "KeyG", "KeyU", "KeyL"]) await page.keyboard.down(key);
// Long enough for a slow attack, and for the start's messages to go.
await page.waitForTimeout(5000);
await page.screenshot({ path: join(ROOT, "docs/shots/panel.png") });
await close();
