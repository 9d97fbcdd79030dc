"""Numbers as people print them."""

import re
from dataclasses import dataclass

NUMBER = r"""
    [-+−–]?
    (?: [1-9]\d{0,2} (?P<thousands>[,\ '\u00a0\u2009\u202f]) \d{3} (?:(?P=thousands)\d{3})* (?!\d)
        (?:[.,]\d+)?
      | \d+ (?:[.,]\d+)?
      | \.\d+ )
    (?:[eE][-+−]?\d+)?
"""  # noqa: RUF001
NUMERAL = re.compile(NUMBER, re.VERBOSE)
MINUS_SIGNS = ("-", "\N{MINUS SIGN}", "\N{EN DASH}")
UNIT = re.compile(r"\s?(%|\N{MULTIPLICATION SIGN}|[^\W\d_]+(?:/[^\W\d_]+)?)")
PLUS_MINUS = re.compile(r"[\s(^]*(?:±|\+/?-)\s*")
# A label such as "F1:", or a tick, says nothing of the value. The excluded symbols would change it.
DECORATION = r"(?:[^\W\d][\w -]*:)?[^\w<>≤≥↑↓▲▼+.,\N{MINUS SIGN}\N{EN DASH}-]*"
FOOTNOTE = r"(?:\^\D{1,2}|(?<=[.,%]\d)\^\d|(?<=[.,]\d\d)\^\d|(?<=%)\^\d)?"
AFTERWORD = re.compile(rf"{FOOTNOTE}\)?\s*(?P<remark>\(.*\)|\[.*\])?[^\w<>≤≥+]*")
BLANK = re.compile(r"[\W_]*|n/?a|n\.a\.|tb[ad]|todo", re.IGNORECASE)
HEADER_UNIT = re.compile(r"(?<!\d)(?<!\d )(%)|[(\[,]\s*(?:in )?([^\W\d_]+)\s*(?:[)\]]|$)")

UNIT_FACTORS = {
    "%": 1e-2,
    **dict.fromkeys(["k", "K", "thousand"], 1e3),
    **dict.fromkeys(["M", "million", "millions"], 1e6),
    **dict.fromkeys(["B", "G", "billion"], 1e9),
    **dict.fromkeys(["us", "\N{MICRO SIGN}s", "\N{GREEK SMALL LETTER MU}s"], 1e-6),
    "ms": 1e-3,
    **dict.fromkeys(["min", "minutes"], 60.0),
    **dict.fromkeys(["h", "hours"], 3600.0),
    **dict.fromkeys(["points", "pp"], 1e-2),
}


@dataclass(frozen=True)
class Numeral:
    """The characters of one number, and where they stand in a text.

    >>> numeral = Numeral.at("1,234.50", 0)
    >>> numeral.value, numeral.last_digit, numeral.restyle(-98765.432)
    (1234.5, 0.01, '-98,765.43')
    """

    text: str
    start: int
    thousands: str

    @classmethod
    def at(cls, text: str, position: int, decimal_comma: bool = False) -> "Numeral | None":
        """The number that starts at ``position``. ``decimal_comma`` makes 1,250 less than 2."""
        match = NUMERAL.match(text, position)
        if match is None:
            return None
        thousands = match["thousands"] or ""
        if decimal_comma and thousands == "," and match[0].count(",") == 1 and "." not in match[0]:
            thousands = ""
        return cls(match[0], position, thousands)

    @property
    def end(self) -> int:
        """The position after its last character."""
        return self.start + len(self.text)

    @property
    def has_decimal_comma(self) -> bool:
        """Whether a comma stands for the decimal point."""
        return "," in self.text and self.thousands != ","

    @property
    def value(self) -> float:
        """The number itself."""
        return float(self._plain)

    @property
    def last_digit(self) -> float:
        """What its last printed digit is worth."""
        return float(f"1e{int(self._plain.partition('e')[2] or 0) - self._decimals}")

    def restyle(self, value: float) -> str:
        """Print another ``value`` with the same digits, separators and signs."""
        if abs(value - self.value) <= self.last_digit / 2 and "e" not in self._plain:
            return self.text
        if "e" in self._plain:
            digits = self._scientific(abs(value))
        else:
            digits = f"{abs(value):_.{self._decimals}f}".replace("_", self.thousands)
        if self._plain.lstrip("+-").startswith("."):
            digits = digits.removeprefix("0")
        if self.has_decimal_comma:
            digits = digits.replace(".", ",")
        if value < 0 and digits.strip("0.,"):
            return (self.text[0] if self.text.startswith(MINUS_SIGNS) else "-") + digits
        return f"+{digits}" if self.text.startswith("+") else digits

    def _scientific(self, size: float) -> str:
        mantissa, exponent = f"{size:.{self._decimals}e}".split("e")
        old = self._plain.partition("e")[2]
        sign = "-" if int(exponent) < 0 else "+" if old.startswith("+") else ""
        width = len(old.lstrip("+-"))
        return f"{mantissa}{'E' if 'E' in self.text else 'e'}{sign}{abs(int(exponent)):0{width}}"

    @property
    def _plain(self) -> str:
        text = self.text.replace(self.thousands, "").replace(",", ".").lower()
        return re.sub("|".join(MINUS_SIGNS), "-", text)

    @property
    def _decimals(self) -> int:
        return len(self._plain.partition("e")[0].partition(".")[2])


@dataclass(frozen=True)
class Figure:
    """A number with its unit, and what is printed after it."""

    numeral: Numeral
    unit: str = ""
    spread: Numeral | None = None
    """The number after a ± sign."""
    remark: str = ""
    """Anything in brackets that follows."""


def figure_at(text: str, position: int, decimal_comma: bool = False) -> tuple[Figure, int] | None:
    """The figure that starts at ``position``, and the position after it."""
    numeral = Numeral.at(text, position, decimal_comma)
    if numeral is None:
        return None
    unit, end = _unit_at(text, numeral.end)
    sign = PLUS_MINUS.match(text, end)
    spread = Numeral.at(text, sign.end(), decimal_comma) if sign else None
    if spread:
        later_unit, end = _unit_at(text, spread.end)
        unit = unit or later_unit
    return Figure(numeral, unit, spread), end


def _unit_at(text: str, position: int) -> tuple[str, int]:
    match = UNIT.match(text, position)
    return (match[1], match.end()) if match else ("", position)


def read_cell(text: str, decimal_comma: bool = False) -> Figure | None:
    """The figure in a table cell, or None unless it holds exactly one.

    >>> figure = read_cell("95.2 ± 0.3%†")
    >>> figure.numeral.value, figure.spread.value, figure.unit
    (95.2, 0.3, '%')
    >>> read_cell("76.1 / 92.9"), read_cell("<0.01")
    (None, None)
    """
    before = re.match(DECORATION, text)
    found = figure_at(text, before.end(), decimal_comma) if before else None
    after = AFTERWORD.fullmatch(text, found[1]) if found else None
    if not (found and after):
        return None
    figure = found[0]
    return Figure(figure.numeral, figure.unit, figure.spread, after["remark"] or "")


def is_blank(text: str) -> bool:
    """Whether a cell says that it has no figure: it is empty, a dash or "n/a"."""
    return bool(BLANK.fullmatch(text))


def header_unit(header: str) -> str:
    """The unit that a column's header gives its cells.

    >>> header_unit("Top-1 (%)"), header_unit("Params (M)"), header_unit("TPR at 1% FPR")
    ('%', 'M', '')
    """
    units = (percent or word for percent, word in HEADER_UNIT.findall(header))
    return next((unit for unit in units if unit in UNIT_FACTORS), "")
