"""Uses a page with only a mouse and a keyboard, so that the recorder gets no hints."""

CENTRE = """async ([selectors, text]) => {
  for (let tries = 0; tries < 500; tries++) {
    let root = document, x = 0, y = 0, element;
    for (const selector of selectors) {
      const all = [...(root?.querySelectorAll(selector) ?? [])];
      element = all.find(each => text === null || each.textContent.trim() === text);
      root = element?.shadowRoot ?? element?.contentDocument;
      if (element?.contentDocument) {
        x += element.getBoundingClientRect().x + element.clientLeft;
        y += element.getBoundingClientRect().y + element.clientTop;
      }
    }
    if (element?.checkVisibility()) {
      const moves = document.getAnimations().filter(({effect}) =>
        effect.target.contains(element) && effect.getComputedTiming().endTime < Infinity);
      await Promise.allSettled(moves.map(move => move.finished));
      element.scrollIntoView({block: "nearest"});
      const box = element.getClientRects()[0];
      return [x + box.x + box.width / 2, y + box.y + box.height / 2];
    }
    await new Promise(resolve => setTimeout(resolve, 20));
  }
  throw Error("Nothing shows for " + selectors);
}"""


class Person:
    """Targets are CSS selectors; ` >> ` steps into a frame or a shadow root."""

    def __init__(self, page):
        self.page = page

    def point(self, selector, text=None):
        """The middle of the first match, or of the first with just this text."""
        self.page.snapshot()  # a person waits for the page to settle
        return self.page.evaluate(CENTRE, [selector.split(" >> "), text])

    def hover(self, selector, text=None):
        self.page.mouse.move(*self.point(selector, text))

    def click(self, selector, text=None, **options):
        self.page.mouse.click(*self.point(selector, text), **options)

    def fill(self, selector, text):
        self.click(selector)
        self.page.keyboard.type(text)

    def retype(self, selector, text):
        self.click(selector)
        self.press("ControlOrMeta+a")
        self.page.keyboard.type(text)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def drag(self, selector, onto):
        self.hover(selector)
        end = self.point(onto)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=5)
        self.page.mouse.up()
