"""Click to paint in the live view, in real JupyterLab. The target is a median under 80 ms.

The time runs in the viewer's browser, from the press of the button to the animation frame after
the canvas has changed. The page is Market, with a patch that changes colour when it is clicked.
"""

import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from widgets.jupyter import chromium, jupyterlab

CLICKS = 40
PAUSE_MS = 150
BUSY_CELLS = {
    "a cell waits": "import time; time.sleep(600)",
    "a cell computes": "while True: pass",
}
ADD_PATCH = """(() => {
  const patch = document.body.appendChild(document.createElement("div"));
  patch.id = "patch";
  patch.style = "position: fixed; left: 0; top: 0; width: 64px; height: 64px; z-index: 99";
  const flip = () => patch.style.background = patch.classList.toggle("lit") ? "#fff" : "#000";
  (patch.onclick = flip)();
})()"""
TIME_NEXT_CLICK = """(canvas) => {
  const context = canvas.getContext("2d");
  const probe = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
  const isLit = (image) => {
    probe.drawImage(image, 32, 32, 1, 1, 0, 0, 1, 1);
    return probe.getImageData(0, 0, 1, 1).data[0] > 128;
  };
  const before = isLit(canvas);
  let pressed;
  canvas.addEventListener("mousedown", (event) => pressed = event.timeStamp, {once: true});
  window.timed = new Promise((done) => {
    context.drawImage = (image, x, y) => {
      CanvasRenderingContext2D.prototype.drawImage.call(context, image, x, y);
      if (isLit(image) != before) requestAnimationFrame(() => done(performance.now() - pressed));
    };
  });
}"""


def measure(label, live, point):
    tab, times = live.notebook.tab, []
    for _ in range(CLICKS):
        tab.wait_for_timeout(PAUSE_MS)
        live.canvas.evaluate(TIME_NEXT_CLICK)
        live.mouse.click(*point)
        times.append(tab.evaluate("timed"))
    p90 = statistics.quantiles(times, n=10)[-1]
    print(f"{label:<24} median {statistics.median(times):5.1f} ms   90th percentile {p90:5.1f} ms")


def main():
    with (
        chromium() as browser,
        TemporaryDirectory() as folder,
        jupyterlab(browser, Path(folder)) as notebook,
    ):
        notebook.open_lab()
        live = notebook.show("lab.open('market', seed=1)")
        live.evaluate(ADD_PATCH)
        measure("idle kernel", live, live.point("#patch"))
        live.record("Click the patch")
        measure("while recording", live, live.point("#patch"))
        live.button("Discard").click()
        point = live.point("#patch")
        for label, cell in BUSY_CELLS.items():
            notebook.start(cell)
            measure(label, live, point)
            notebook.command("notebook:interrupt-kernel")
            notebook.tab.evaluate("running.catch(() => {})")


if __name__ == "__main__":
    main()
