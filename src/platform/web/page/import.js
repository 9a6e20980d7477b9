// Sends dropped or chosen files to the instrument, one at a time, and shows what became of each.

import { byId } from "./dom.js";

const NOTICE_MS = 8000;

const notice = byId("notice");
const hint = notice.textContent;
let noticeTimer = 0;
let limitMib = Infinity;

/** @param {number} mib */
export function setUploadLimit(mib) {
  limitMib = mib;
}

/**
 * @param {string} text
 * @param {"good" | "bad" | ""} mood
 */
function tell(text, mood) {
  Object.assign(notice, { textContent: text, title: text, className: mood });
  clearTimeout(noticeTimer);
  if (mood) noticeTimer = window.setTimeout(() => tell(hint, ""), NOTICE_MS);
}

/** @param {FileList | null | undefined} files */
async function upload(files) {
  for (const file of [...(files ?? [])]) {
    if (file.size > limitMib * 2 ** 20) return tell(`${file.name} is larger than ${limitMib} MiB, the limit for uploads.`, "bad");
    tell(`Importing ${file.name}…`, "");
    try {
      const response = await fetch(`import?name=${encodeURIComponent(file.name)}`, { method: "POST", body: file });
      tell(await response.text(), response.ok ? "good" : "bad");
      // The next file's news would hide this one's.
      if (!response.ok) return;
    } catch {
      return tell(`${file.name} could not be sent.`, "bad");
    }
  }
}

export function acceptFiles() {
  const chooser = /** @type {HTMLInputElement} */ (byId("files"));
  byId("import").onclick = () => chooser.click();
  chooser.onchange = () => {
    void upload(chooser.files);
    chooser.value = "";
  };
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    addEventListener(type, (event) => {
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") void upload(event.dataTransfer?.files);
    });
  }
}
