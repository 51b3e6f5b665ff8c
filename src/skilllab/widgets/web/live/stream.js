/**
 * Paints the page's frames, and asks for more only while the canvas can be seen.
 * @param {HTMLCanvasElement} canvas
 * @param {import("../shared/link.js").Link} link
 */
export function paintFrames(canvas, link) {
  const context = /** @type {CanvasRenderingContext2D} */ (
    canvas.getContext("2d", { alpha: false })
  );
  let inView = false;
  let painted = -1;
  const isSeen = () => inView && !document.hidden;
  const resume = () => isSeen() && link.tell("watch");

  /**
   * @param {DataView} jpeg
   * @param {number} number
   */
  async function paint(jpeg, number) {
    const bitmap = await createImageBitmap(new Blob([/** @type {BlobPart} */ (jpeg)]));
    if (number > painted) {
      painted = number;
      if (canvas.width !== bitmap.width || canvas.height !== bitmap.height) {
        Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
        canvas.parentElement?.style.setProperty("--sl-width", String(bitmap.width));
        canvas.parentElement?.style.setProperty("--sl-height", String(bitmap.height));
      }
      context.drawImage(bitmap, 0, 0);
      canvas.dataset.frame = String(number);
    }
    bitmap.close();
  }

  link.watch("poster", (jpeg) => jpeg?.byteLength && paint(jpeg, 0));
  link.frames((jpeg, number) => {
    if (isSeen()) paint(jpeg, number).finally(() => link.tell("painted", { number }));
  });
  const observer = new IntersectionObserver((entries) => {
    inView = entries[entries.length - 1].isIntersecting;
    resume();
  });
  observer.observe(canvas);
  link.signal.addEventListener("abort", () => observer.disconnect());
  document.addEventListener("visibilitychange", resume, { signal: link.signal });
}
