"""How a person does each of the 55 tasks."""

import re
import time
from calendar import month_name

from hands import css, saying

DEMONSTRATORS = {}


def teaches(*tasks):
    def register(demonstrate):
        DEMONSTRATORS.update(dict.fromkeys(tasks, demonstrate))
        return demonstrate

    return register


@teaches("choose-list")
def choose_from_list(hands, target):
    steps = hands.see("[...options.options].map(option => option.text)").index(target)
    hands.press("Tab", *["ArrowDown"] * steps or ["ArrowDown", "ArrowUp"])
    hands.submit()


@teaches("click-button", "click-test-2", "click-test-transfer")
def click_named_button(hands, target):
    hands.click(saying("button", target))


@teaches("click-test", "click-dialog")
def click_the_button(hands, **_):
    hands.click(css("button"))


@teaches("focus-text")
def focus(hands):
    hands.click(css("input"))


@teaches("click-collapsible", "click-collapsible-nodelay")
def expand(hands):
    hands.click(css("h3"))
    hands.submit()


@teaches("click-pie", "click-pie-nodelay")
def click_slice(hands, target):
    hands.click(css("[id$=spreadertitle]"))
    time.sleep(1.6)  # the wheel unfolds
    hands.click(saying("text", target))


@teaches("click-tab")
def click_tab(hands, target):
    hands.click(saying("a", f"Tab #{target}"))


@teaches(
    *(f"email-inbox-{kind}" for kind in ("delete", "forward", "important", "reply", "noscroll")),
    *(f"email-inbox-{kind}" for kind in ("forward-nl", "forward-nl-turk", "nl-turk", "star-reply")),
    "email-inbox",
)
def handle_email(hands, by, task="forward", to=None, message=None):
    sender = saying(".email-sender", by)
    if task in ("delete", "star"):
        icon = ".trash" if task == "delete" else ".star"
        hands.click(f"{sender}.closest('.email-thread').querySelector('{icon}')")
        return
    hands.click(sender)
    hands.click(css(f".email-{task}"))
    hands.fill(css("#reply-text, .forward-sender"), message or to)
    hands.click(css(f"#send-{task}"))


@teaches("enter-text", "enter-text-dynamic")
def enter(hands, target):
    hands.fill(css("input"), target)
    hands.submit()


@teaches("enter-text-2")
def enter_in_case(hands, text, case):
    enter(hands, text.upper() if case == "upper" else text.lower())


@teaches("enter-date")
def enter_date(hands, target):
    hands.press("Tab", *target.replace("/", ""))
    hands.submit()


@teaches("login-user")
def log_in(hands, username, password):
    hands.fill(css("#username"), username)
    hands.fill(css("#password"), password)
    hands.click(saying("button", "Login"))


@teaches("click-widget")
def click_widget(hands, target):
    hands.click(css(f"[data-type={target}]"))


def pick_day(hands, month, day):
    hands.click(css("#datepicker"))
    while hands.texts(".ui-datepicker-month") != [month_name[int(month)]]:
        hands.click(css(".ui-datepicker-prev"))
    hands.click(saying(".ui-datepicker-calendar a", str(int(day))))


@teaches("choose-date", "choose-date-easy", "choose-date-medium", "choose-date-nodelay")
def choose_date(hands, month, day, year):
    pick_day(hands, month, day)
    hands.submit()


def complete(hands, field, typed, fits):
    hands.fill(field, typed)
    time.sleep(0.4)  # suggestions for the first letters give way to those for all
    while not (offered := hands.texts(".ui-menu-item-wrapper")):
        time.sleep(0.05)
    item = saying(".ui-menu-item-wrapper", next(filter(fits, offered)))
    hands.hover(item)  # this may scroll the list
    hands.click(item)


@teaches("use-autocomplete", "use-autocomplete-nodelay")
def autocomplete(hands, start, end=""):
    complete(hands, css("input"), start, lambda item: item.endswith(end))
    hands.submit()


@teaches("copy-paste")
def copy_and_paste(hands):
    hands.click(css("textarea"))
    hands.press("Control+a", "Control+c")
    hands.click(css("input"))
    hands.press("Control+v")
    hands.submit()


@teaches("read-table")
def read_table(hands, target):
    cells = hands.texts("td")
    enter(hands, dict(zip(cells[::2], cells[1::2], strict=True))[target])


@teaches("text-transform")
def retype(hands):
    enter(hands, *hands.texts("#captcha"))


@teaches("click-checkboxes", "click-checkboxes-large", "click-checkboxes-transfer")
def tick(hands, target, **_):
    for label in target:
        hands.click(f"{saying('label', label)}.control")
    hands.submit()


@teaches("click-menu")
def follow_menu(hands, target):
    *path, last = target.split(">")
    for name in path:
        hands.hover(saying("#menu div", name))
        time.sleep(0.5)  # the submenu opens
    hands.click(saying("#menu div", last))


@teaches("click-tab-2", "click-tab-2-easy", "click-tab-2-medium", "click-tab-2-hard")
def find_link(hands, target):
    tab = 0
    while target not in hands.texts(".alink"):
        tab += 1
        hands.click(css(".ui-tab a", tab))
        if hands.see("WOB_DONE_GLOBAL"):  # the medium task ends at the right tab
            return
    hands.click(saying(".alink", target))


@teaches("search-engine")
def open_result(hands, query, rank):
    hands.fill(css("input"), query)
    hands.click(saying("button", "Search"))
    turns, place = divmod(int(rank) - 1, 3)
    for _ in range(turns):
        hands.click(saying("#pagination a", ">"))
    hands.click(css(".search-title", place))


def slide(hands, wanted, nth=0):
    hands.click(css(".ui-slider-handle", nth))
    while (shown := int(hands.texts("[id^=val]")[nth])) != int(wanted):
        hands.press("ArrowRight" if shown < int(wanted) else "ArrowLeft")


@teaches("use-slider", "use-slider-2")
def set_sliders(hands, **numbers):
    for nth, wanted in enumerate(numbers.values()):
        slide(hands, wanted, nth)
    hands.submit()


@teaches("form-sequence")
def slide_and_tick(hands, slider_target, checkbox_target):
    slide(hands, slider_target)
    hands.click(css("input", int(checkbox_target) - 1))
    hands.submit()


@teaches("book-flight", "book-flight-nodelay")
def book_flight(hands, criterion, date, **airports):
    for end, place in airports.items():
        complete(hands, css(f"#flight-{end}"), place, lambda item, place=place: place in item)
    pick_day(hands, *date.split("/")[:2])
    hands.click(saying("button", "Search"))
    shown = hands.texts(".flight-price" if criterion == "cheapest" else ".time-duration")
    amounts = [[int(number) for number in re.findall(r"\d+", text)] for text in shown]
    hands.click(css(".flight-price", amounts.index(min(amounts))))


@teaches("find-greatest")
def pick_greatest(hands):
    numbers = [int(text) for text in hands.texts(".card")]
    hands.click(css(".card", numbers.index(max(numbers))))
    hands.submit()


@teaches("generate-number")
def generate(hands, criterion, number=0):
    fits = {
        "less than": lambda drawn: drawn < int(number),
        "greater than": lambda drawn: drawn > int(number),
        "odd": lambda drawn: drawn % 2,
        "even": lambda drawn: not drawn % 2,
    }[criterion]
    hands.click(css("#generate"))
    while not fits(int(*hands.texts("#display-number"))):
        hands.click(css("#generate"))
    hands.submit()


@teaches("stock-market")
def buy_low(hands, name, target):
    hands.hover(css("#buy"))
    price = "parseFloat(document.getElementById('stock-price').textContent.slice(1))"
    while not hands.page.evaluate(f"{price} <= {target}"):
        time.sleep(0.01)
    hands.page.mouse.down()
    hands.page.mouse.up()


@teaches("scroll-text-2")
def scroll_text(hands, target):
    hands.hover(css("textarea"))
    hands.page.mouse.wheel(0, 3000 if target == "bottom" else -3000)
    time.sleep(0.4)  # the text glides
    hands.submit()
