"""Goal sentences: templates learned from them, and the skill that a new sentence asks for."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from skilllab.core.errors import UsageError
from skilllab.core.program.expressions import Input
from skilllab.core.program.formats import NUMBER, SPELLED, is_number, number_of, text_of
from skilllab.core.program.functions import plain
from skilllab.core.skill import Goal, Skill
from skilllab.core.values import Json
from skilllab.synthesis.trace import Trace
from skilllab.synthesis.words import FILLER, identifier

LIST_GAP = r"\s*(?:,\s*and\s|,|;|\sand\s|&)\s*"
TOKEN = re.compile(r"«\w+»|\w+(?:[.,:/@'+-]\w+)*|\S")
QUOTES = str.maketrans("\u201c\u201d\u2018\u2019", "\"\"''")


def spelling(value: Json) -> str:
    """A pattern for the ways in which a sentence may give a value."""
    if isinstance(value, list):
        return f"[\"']?{LIST_GAP}[\"']?".join(map(spelling, value))
    forms = [plain(value), plain(value).zfill(2 * plain(value).isdigit())]
    if is_number(value):
        forms += [f"{value:,.2f}", f"{value:.2f}", f"{value:,}"]
        forms += [word for word, number in SPELLED.items() if number == value]
    return f"(?:{'|'.join(map(re.escape, sorted(forms, key=len, reverse=True)))})"


def goal_of(sentence: str, inputs: Mapping[str, Json]) -> Goal:
    """The sentence with its inputs cut out."""
    parts: list[str | Input] = [plain(sentence)]
    implies = {}
    for name, value in sorted(inputs.items(), key=lambda pair: -len(text_of(pair[1]))):
        spoken = value not in ("", [], None) and not isinstance(value, bool | dict)
        suffix = r"(?=(?:st|nd|rd|th|e?s)?(?!\w|[.,]\d))"
        patterns = (
            re.compile(rf"(?<!\w)(?<!\d[.,]){spelling(value)}{suffix}", flags)
            for flags in (0, re.I)
        )
        hits = (
            (at, found)
            for pattern in patterns
            for at, part in enumerate(parts)
            if isinstance(part, str) and (found := pattern.search(part))
        )
        if sentence and spoken and (hit := next(hits, None)):
            at, found = hit
            parts[at : at + 1] = [
                found.string[: found.start()],
                Input(name=name),
                found.string[found.end() :],
            ]
        elif value is not None:
            implies[name] = value
    return Goal(parts=tuple(part for part in parts if part != ""), implies=implies)


def goals_of(traces: Sequence[Trace], names: Iterable[str]) -> tuple[Goal, ...]:
    """One for each wording. An input that it does not spell out is implied, if it is settled."""
    names = list(names)
    found: dict[str, Goal] = {}
    for trace in traces:
        if trace.demo.goal.strip():
            goal = goal_of(trace.demo.goal, {name: trace.inputs.get(name) for name in names})
            known = found.get(str(goal), goal)
            secrets = trace.demo.secrets
            implies = {
                n: v
                for n, v in goal.implies.items()
                if known.implies.get(n) == v and n not in secrets
            }
            found[str(goal)] = Goal(parts=goal.parts, implies=implies)
    return tuple(found.values())


def inputs_in_goals(traces: Sequence[Trace]) -> dict[str, list[Json]]:
    """The words in which like sentences differ, as inputs with a value for each demonstration."""
    sentences = [list(TOKEN.finditer(trace.demo.goal)) for trace in traces]
    words = [[token[0].lower() for token in tokens] for tokens in sentences]
    maps = [
        {
            a + at: b + at
            for a, b, size in SequenceMatcher(
                None, words[0], other, autojunk=False
            ).get_matching_blocks()
            for at in range(size)
        }
        | {-1: -1, len(words[0]): len(other)}
        for other in words
    ]
    anchors = sorted(set.intersection(*map(set, maps)))
    found: dict[str, list[Json]] = {}
    for left, right in pairwise(anchors) if len(anchors) > 2 else ():
        spans = [
            tokens[places[left] + 1 : places[right]]
            for tokens, places in zip(sentences, maps, strict=True)
        ]
        if all(spans):
            texts = [span[0].string[span[0].start() : span[-1].end()] for span in spans]
            context = words[0][: left + 1], words[0][right:]
            name, values = as_given(texts, traces) or as_written(texts, *context)
            found[identifier(name, found)] = values
    return found


def as_given(texts: Sequence[str], traces: Sequence[Trace]) -> tuple[str, list[Json]] | None:
    """The argument or field that got just these words in every demonstration."""
    slots = [
        {
            name: value
            for event in trace.events
            for name, value in event.slots.items()
            if text_of(value).casefold() == text.casefold()
        }
        for trace, text in zip(traces, texts, strict=True)
    ]
    name = next((name for name in slots[0] if all(name in other for other in slots)), None)
    return None if name is None else (name, [some[name] for some in slots])


def as_written(
    texts: Sequence[str], before: Sequence[str], after: Sequence[str]
) -> tuple[str, list[Json]]:
    is_count = all(NUMBER.fullmatch(text) and not re.match(r"0\d", text) for text in texts)
    if is_count and before and before[-1] in "$€£":
        return "amount", list(map(number_of, texts))
    nearby = [*after[:is_count], *reversed(before)]
    name = next((word for word in nearby if word.isalpha() and word not in FILLER), "value")
    return name, list(map(number_of, texts)) if is_count else list(texts)


def match_goal(
    sentence: str, skills: Mapping[str, Skill] | Iterable[Skill]
) -> tuple[Skill, dict[str, Json]]:
    """The one skill that a sentence asks for, with its inputs."""
    known = list(skills.values() if isinstance(skills, Mapping) else skills)
    matches = [
        (skill, goal, inputs)
        for skill in known
        for goal in skill.goals
        for inputs in readings(sentence, goal, skill)
    ]
    if not matches:
        wordings = [f'"{goal}"' for skill in known for goal in skill.goals[:1]][:10]
        advice = (
            f"These are known: {'; '.join(wordings)}."
            if wordings
            else "No skill was taught with a goal."
        )
        raise UsageError(f"No skill fits {sentence!r}. {advice}")
    if len(names := sorted({skill.name for skill, *_ in matches})) > 1:
        raise UsageError(
            f"Several skills fit {sentence!r}: {', '.join(names)}. Name the one to run."
        )
    fullest = max(fixed_length(goal) for _, goal, _ in matches)
    skill = matches[0][0]
    options = list(
        {
            repr(sorted(inputs.items())): inputs
            for _, goal, inputs in matches
            if fixed_length(goal) == fullest
        }.values()
    )
    if len(options) > 1:
        raise UsageError(
            f"{sentence!r} can be read as {options[0]} or as {options[1]}. "
            f"Give {skill.name} its inputs by name."
        )
    return skill, options[0]


def fixed_length(goal: Goal) -> int:
    return sum(len(part) for part in goal.parts if isinstance(part, str))


def readings(sentence: str, goal: Goal, skill: Skill) -> Iterator[dict[str, Json]]:
    """The inputs, with slots that take as little as they can and with slots that take as much."""
    if not has_words(sentence, goal):
        return
    schemas = skill.input_schema["properties"]
    names = [part.name for part in goal.parts if isinstance(part, Input)]
    last = len(goal.parts) - 1
    for words in r"(.+?)", r"(.+)":
        pattern = "".join(
            literal(part.rstrip(".!?") if at == last else part)
            if isinstance(part, str)
            else slot(schemas[part.name], words)
            for at, part in enumerate(goal.parts)
        )
        text = plain(sentence).translate(QUOTES)
        if found := re.fullmatch(pattern, re.sub(r"[.!?]$", "", text), re.I):
            yield goal.implies | {
                name: parsed(text, schemas[name])
                for name, text in zip(names, found.groups(), strict=True)
            }


def has_words(sentence: str, goal: Goal) -> bool:
    """Rules out most goals at a glance. Compiling a pattern for each of a thousand is slow."""
    fixed, said = " ".join(p for p in goal.parts if isinstance(p, str)), plain(sentence).casefold()
    return all(word.removesuffix("s") in said for word in re.findall("[a-z]{3,}", fixed.lower()))


def literal(text: str) -> str:
    pattern = re.escape(text.translate(QUOTES))
    pattern = re.sub(r"^(st|nd|rd|th)\b", "(?:st|nd|rd|th)?", pattern)
    return re.sub(r"\ban?\b", "an?", re.sub(r"(?<=[a-z]{3})s\b", "s?", pattern))


def slot(schema: Json, words: str) -> str:
    if schema.get("type") in ("number", "integer"):
        return rf"(-?\d[\d,]*(?:\.\d+)?|{'|'.join(SPELLED)})"
    return words


def parsed(text: str, schema: Json) -> Json:
    if schema.get("type") == "array":
        return [
            parsed(part.strip("\"'"), schema.get("items", {})) for part in re.split(LIST_GAP, text)
        ]
    if schema.get("type") in ("number", "integer"):
        return number_of(text)
    if re.fullmatch(r"0\d", text) and all(
        re.fullmatch(r"[1-9]\d?", text_of(shown)) for shown in schema.get("examples", [""])
    ):
        return text[1]  # padded only for the sentence, as in a date
    return next(
        (
            option
            for option in schema.get("enum", ())
            if text_of(option).casefold() == text.casefold()
        ),
        text,
    )
