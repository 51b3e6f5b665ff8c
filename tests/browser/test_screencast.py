import threading
from base64 import b64encode

from waiting import eventually

from skilllab.runtime.background import wait

FADES_TO_RED = """<script>async function fade() {
  for (const colour of [..."123456789abcdef"].map((level) => `#00${level}`).concat("#f00", "#f00", "#f00")) {
    document.documentElement.style.background = colour;
    await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn, 20)));
  }
  fetch("faded");
}</script>"""
IS_RED = """async (jpeg) => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  canvas.drawImage(await createImageBitmap(new Blob([Uint8Array.fromBase64(jpeg)])), 0, 0);
  return canvas.getImageData(0, 0, 1, 1).data[0] > 240;
}"""


def test_a_stream_that_fell_behind_ends_on_the_page_as_it_is(lab, serve):
    faded, frames = threading.Event(), []
    url = serve({"index.html": FADES_TO_RED, "faded": lambda _: faded.set() or ""})

    async def fall_behind(page):
        page.session.context.tab.main.page.post("fade()")
        faded.wait(60)  # the lab's thread takes no frame meanwhile

    async def watch(page):
        page.session.screencast.watch(lambda jpeg, *_: frames.append(b64encode(jpeg).decode()))

    with lab.open(url) as page:
        wait(watch(page))
        eventually(lambda: frames)
        wait(fall_behind(page))
        eventually(lambda: page.evaluate(IS_RED, frames[-1]))
