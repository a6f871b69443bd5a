"""Showing other people's text as text."""


def printable(text: object) -> str:
    """`text` on one line, with control codes spelt out so that a terminal does not obey them."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))
