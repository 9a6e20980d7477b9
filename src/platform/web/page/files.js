// Turns what was dropped into uploads: folders are opened, and a sound travels with the files that it names.

/**
 * @typedef {{file: File, folder: string}} Dropped `folder` is the name of the one it is in, if that was dropped too.
 * @typedef {{file: File, companions: {file: File, path: string}[]}} Upload
 */

/** More than this was probably dropped by mistake. */
const MOST_FILES = 500;
/** Far above any sound, performance or set list. */
const LARGEST_ITEM_BYTES = 2 ** 20;

/**
 * @param {FileSystemEntry} entry
 * @param {string} folder
 * @param {Dropped[]} found Is added to.
 */
async function walk(entry, folder, found) {
  if (entry.name.startsWith(".")) return;
  if (found.length >= MOST_FILES) throw new Error(`Drop at most ${MOST_FILES} files at a time.`);
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
    found.push({ file, folder });
    return;
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return;
    for (const inner of batch) await walk(inner, entry.name, found);
  }
}

/**
 * Must be called while the drop's event is being handled, as the browser empties `transfer` afterwards.
 * @param {DataTransfer} transfer
 */
export async function droppedFiles(transfer) {
  const items = [...transfer.items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  /** @type {Dropped[]} */
  const found = [];
  for (const { entry, file } of items) {
    if (entry?.isDirectory) await walk(entry, "", found);
    else if (file) found.push({ file, folder: "" });
  }
  return found;
}

/**
 * Files that no dropped sound or performance names are uploads of their own.
 * @param {Dropped[]} dropped
 * @returns {Promise<Upload[]>}
 */
export async function asUploads(dropped) {
  const instrument = dropped.find(({ file }) => /\.sfz$/i.test(file.name));
  if (instrument && dropped.length > 1) throw new Error(`Make a ZIP file of ${instrument.file.name} with its samples, and drop that.`);
  const items = dropped.filter(({ file }) => /\.toml$/i.test(file.name));
  const others = dropped.filter((one) => !items.includes(one));
  const [uploads, unnamed] = [/** @type {Upload[]} */ ([]), new Set(others)];
  for (const item of items) {
    const text = await item.file.slice(0, LARGEST_ITEM_BYTES).text();
    const named = others.filter(({ file }) => ['"', "'", "/"].some((before) => text.includes(before + file.name)));
    const companions = named.map((one) => {
      unnamed.delete(one);
      // The instrument looks beside the sound first. An export may have one name in both `tables` and `recordings`.
      const [{ name }, inFolder] = [one.file, `${one.folder}/${one.file.name}`];
      const needsFolder = text.includes(inFolder) || named.some((other) => other !== one && other.file.name === name);
      return { file: one.file, path: needsFolder && one.folder ? inFolder : name };
    });
    uploads.push({ file: item.file, companions });
  }
  return [...uploads, ...[...unnamed].map(({ file }) => ({ file, companions: [] }))];
}
