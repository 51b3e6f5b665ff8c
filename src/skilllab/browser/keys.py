"""A US keyboard, under Playwright's key names."""

import string
import sys
from typing import NamedTuple

from skilllab.core.errors import UsageError

IS_MAC = sys.platform == "darwin"
MODIFIER_BITS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
MAC_COMMANDS = {"a": "selectAll", "c": "copy", "v": "paste", "x": "cut", "z": "undo"}
"""On macOS the system, not the page, turns these Meta shortcuts into edits."""


class Key(NamedTuple):
    key: str
    code: str
    number: int
    text: str = ""


NAMED = {
    **{"Backspace": 8, "Tab": 9, "Pause": 19, "CapsLock": 20, "Escape": 27, "PageUp": 33},
    **{"PageDown": 34, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39},
    **{"ArrowDown": 40, "Insert": 45, "Delete": 46, "ContextMenu": 93},
    **{f"F{number}": 111 + number for number in range(1, 13)},
}
PRINTING = [
    # The key's code, its number, and its characters without and with Shift.
    *((f"Key{big}", ord(big), big.lower() + big) for big in string.ascii_uppercase),
    *((f"Digit{digit}", 48 + digit, f"{digit}{sign}") for digit, sign in enumerate(")!@#$%^&*(")),
    *(("Semicolon", 186, ";:"), ("Equal", 187, "=+"), ("Comma", 188, ",<"), ("Minus", 189, "-_")),
    *(("Period", 190, ".>"), ("Slash", 191, "/?"), ("Backquote", 192, "`~"), ("Quote", 222, "'\"")),
    *(("BracketLeft", 219, "[{"), ("Backslash", 220, "\\|"), ("BracketRight", 221, "]}")),
    ("Space", 32, "  "),
]
KEYS = {
    **{name: Key(name, name, number) for name, number in NAMED.items()},
    **dict.fromkeys(("Enter", "NumpadEnter", "\n", "\r"), Key("Enter", "Enter", 13, "\r")),
    **{
        name + side: Key(name, name + (side or "Left"), number)
        for name, number in {"Shift": 16, "Control": 17, "Alt": 18, "Meta": 91}.items()
        for side in ("", "Left", "Right")
    },
    **{code: Key(pair[0], code, number, pair[0]) for code, number, pair in PRINTING},
    **{sign: Key(sign, code, number, sign) for code, number, pair in PRINTING for sign in pair},
}
KEYS["ControlOrMeta"] = KEYS["Meta" if IS_MAC else "Control"]
SHIFTED = {code: pair[1] for code, _, pair in PRINTING}


def key_named(name: str, *, shift: bool = False) -> Key:
    if name not in KEYS:
        raise UsageError(f"Unknown key {name!r}. Keys are named like Enter, ArrowDown or a.")
    key = KEYS[name]
    return KEYS[SHIFTED[name]] if shift and name in SHIFTED else key


def chord(shortcut: str) -> list[str]:
    """The keys of a shortcut such as "Control+Shift+T" or "Control++"."""
    *held, last = shortcut[:-1].split("+")
    return [*held, last + shortcut[-1:]]
