"""Wires widgets to a page or a lab."""


def offer_answers(lab: object) -> None:
    pass
