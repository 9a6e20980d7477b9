// The instrument's frame buffer, on a canvas.

const WIDTH = 320;
const HEIGHT = 240;

/**
 * The canvas holds the pixels enlarged by a whole number, so that they stay crisp and even at any size of window.
 * @param {HTMLCanvasElement} canvas
 * @returns {(regions: Uint16Array) => void} Takes x, y, width, height and RGB565 rows, for each region in turn.
 */
export function makeScreen(canvas) {
  const small = Object.assign(document.createElement("canvas"), { width: WIDTH, height: HEIGHT });
  const [exact, enlarged] = [small.getContext("2d"), canvas.getContext("2d")];
  if (!exact || !enlarged) throw new Error("this browser cannot draw on a canvas");
  enlarged.imageSmoothingEnabled = false;
  const image = new ImageData(WIDTH, HEIGHT);
  image.data.fill(255);
  const zoom = canvas.width / WIDTH;

  return (words) => {
    for (let next = 0; next < words.length; ) {
      const [left, top, width, height] = words.subarray(next, (next += 4));
      for (let y = top; y < top + height; y++) {
        for (let x = left; x < left + width; x++) {
          const [pixel, at] = [words[next++], 4 * (y * WIDTH + x)];
          image.data[at] = ((pixel >> 11) * 255) / 31;
          image.data[at + 1] = (((pixel >> 5) & 63) * 255) / 63;
          image.data[at + 2] = ((pixel & 31) * 255) / 31;
        }
      }
      exact.putImageData(image, 0, 0, left, top, width, height);
      enlarged.drawImage(small, left, top, width, height, left * zoom, top * zoom, width * zoom, height * zoom);
    }
  };
}
