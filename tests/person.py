"""Uses a page with only a mouse and a keyboard, so that the recorder gets no hints."""

import json

CENTRE = """async selectors => {
  for (let tries = 0; tries < 500; tries++) {
    let root = document, x = 0, y = 0, element;
    for (const selector of selectors) {
      element = root?.querySelector(selector);
      root = element?.shadowRoot ?? element?.contentDocument;
      if (element?.contentDocument) {
        x += element.getBoundingClientRect().x + element.clientLeft;
        y += element.getBoundingClientRect().y + element.clientTop;
      }
    }
    if (element?.checkVisibility()) {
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

    def point(self, selector):
        self.page.snapshot()  # a person waits for the page to settle
        return self.page.evaluate(f"({CENTRE})({json.dumps(selector.split(' >> '))})")

    def hover(self, selector):
        self.page.mouse.move(*self.point(selector))

    def click(self, selector, **options):
        self.page.mouse.click(*self.point(selector), **options)

    def fill(self, selector, text):
        self.click(selector)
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
