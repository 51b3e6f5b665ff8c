"""A demonstrator who looks at the page with JavaScript, and acts by mouse and keyboard alone."""

import json

POINT = """(async () => {
  const shown = (css, root = document) =>
    [...root.querySelectorAll(css)].filter((element) => element.checkVisibility());
  for (let tries = 0; tries < 150; tries++) {
    const element = (() => { try { return %s } catch {} })();
    if (element) {
      element.scrollIntoView({ block: "nearest" });
      const { x, y, width, height } = element.getClientRects()[0];
      const shares = [0.5, 0.15, 0.85, 0.04, 0.96];
      const points = shares.flatMap((a) => shares.map((b) => [x + width * a, y + height * b]));
      return points.find((point) => element.contains(document.elementFromPoint(...point)))
        ?? points[0];
    }
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  throw Error("Nothing to point at");
})()"""


def css(selector, nth=0):
    """An expression for one of the visible elements that match."""
    return f"shown({json.dumps(selector)})[{nth}]"


def saying(selector, text):
    """An expression for the first visible match with exactly this text."""
    return f"shown({json.dumps(selector)}).find(e => e.textContent.trim() === {json.dumps(text)})"


class Hands:
    def __init__(self, page):
        self.page = page

    def see(self, expression):
        self.page.snapshot()  # waits for the page to settle, as a person does
        return self.page.evaluate(expression)

    def texts(self, selector):
        matches = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.see(
            f"{matches}.filter(e => e.checkVisibility()).map(e => e.textContent.trim())"
        )

    def hover(self, element):
        self.page.mouse.move(*self.see(POINT % element))

    def click(self, element):
        self.page.mouse.click(*self.see(POINT % element))

    def fill(self, element, text):
        self.click(element)
        self.page.keyboard.type(text)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def submit(self):
        self.click(saying("button", "Submit"))
