r"""Writes an equation once, and renders it as plain text or as LaTeX.

An equation is a string of Unicode mathematics. Words, fractions and roots are wrapped in control characters, which no
name can hold.

>>> side = f"P({words('ill')}) = {over('1', '1 + 9')}"
>>> plain(side)
'P(ill) = 1 / (1 + 9)'
>>> print(latex(side))
P(\text{ill}) = \frac{1}{1 + 9}
"""

import re

from bayesdec_gui.text.formats import entered_text

Equation = tuple[str, str]
"""The left and the right side of an equation."""

_NAME = re.compile("\x01(.*?)\x02")
_FRACTION = re.compile("\x03([^\x03-\x07]*)\x04([^\x03-\x07]*)\x05")
_ROOT = re.compile("\x06([^\x03-\x07]*)\x07")

_SYMBOLS = {"−": "-", "×": r"\times", "∞": r"\infty", "≤": r"\le", "≥": r"\ge", "±": r"\pm", "≈": r"\approx"}
_SYMBOLS |= {"ℓ": r"\ell", "∂": r"\partial", "Σ": r"\Sigma", "Φ": r"\Phi", "→": r"\to", "·": r"\cdot"}
# In Unicode order from α. A dash stands for a letter that has no LaTeX command here: omicron and the final sigma.
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi - pi rho - sigma tau upsilon"
_GREEK += " phi chi psi omega"
_SYMBOLS |= {chr(ord("α") + i): f"\\{letter}" for i, letter in enumerate(_GREEK.split()) if letter != "-"}
_SYMBOLS |= {chr(ord("₀") + digit): f"_{digit}" for digit in range(10)}
_SYMBOLS |= {"ᵢ": "_i", "²": "^2", "ᵀ": r"^\top", "∑": r"\sum"}
_ACCENTS = {"\u0302": r"\hat", "\u0304": r"\bar"}
_ACCENTED = f"(.)([{''.join(_ACCENTS)}])"
_TEXT_ESCAPES = {letter: "\\" + letter for letter in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after a line break, a bare bracket would open an optional argument
    "*": "{*}",
    "“": "``",
    "”": "''",
    "…": r"\ldots{}",
    **{letter: f"${command}$" for letter, command in _SYMBOLS.items()},
}


def words(text: str) -> str:
    """Mark a name, or any other words, as text inside an equation."""
    return f"\x01{text}\x02"


def over(numerator: str, denominator: str) -> str:
    """Write a fraction."""
    return f"\x03{numerator}\x04{denominator}\x05"


def root(radicand: str) -> str:
    """Write a square root."""
    return f"\x06{radicand}\x07"


def factor(value: float | str) -> str:
    """Write a number as the user gave it, or as it is already formatted, and in brackets if it is negative."""
    text = entered_text(value)
    return f"({text})" if text.startswith("−") else text


def _bracketed(part: str) -> str:
    """Put brackets round a part of a fraction unless it is a single term."""
    outermost = _NAME.sub("n", part)
    while (shorter := re.sub(r"\([^()]*\)", "", outermost)) != outermost:
        outermost = shorter
    return f"({part})" if " " in outermost else part


def plain(equation: str) -> str:
    """Render an equation, or a side of one, as plain text."""
    while "\x03" in equation or "\x06" in equation:  # from the inside out
        equation = _FRACTION.sub(lambda match: " / ".join(map(_bracketed, match.groups())), equation)
        equation = _ROOT.sub(lambda match: f"√{_bracketed(match[1])}", equation)
    return _NAME.sub(r"\1", equation)


def latex(equation: str) -> str:
    """Render an equation, or a side of one, for LaTeX's maths mode."""
    parts = _NAME.split(equation)
    parts[0::2] = map(_latex_maths, parts[0::2])
    parts[1::2] = (rf"\text{{{latex_text(each)}}}" for each in parts[1::2])
    return "".join(parts)


def _latex_maths(text: str) -> str:
    text = re.sub(r"([\d.]+e−?\d+)²", r"(\1)²", text)  # the power of ten is a superscript already
    text = re.sub(r"(\d)e(−?\d+)", r"\1 \\cdot 10^{\2}", text)
    text = re.sub(r"\b(ln|exp|min)\b", r"\\\1", text)
    text = re.sub(_ACCENTED, lambda match: f"{_ACCENTS[match[2]]}{{{match[1]}}}", text)
    text = text.replace(" | ", r" \mid ").replace("⁻¹", "^{-1}").replace("…", r"\ldots ").replace("%", r"\%")
    marks = {"\x03": r"\frac{", "\x04": "}{", "\x05": "}", "\x06": r"\sqrt{", "\x07": "}"}
    commands = {letter: f"{command} " if "\\" in command else command for letter, command in _SYMBOLS.items()}
    return text.translate(str.maketrans(commands | marks)).replace("  ", " ")


def latex_text(text: str) -> str:
    """Escape text for LaTeX, turning Greek letters and mathematical symbols into commands."""

    def escaped(match: re.Match[str]) -> str:
        letter, accent = match.groups()
        if accent and letter.isalpha() and (letter.isascii() or letter in _SYMBOLS):
            return f"${_ACCENTS[accent]}{{{_SYMBOLS.get(letter, letter)}}}$"
        return _TEXT_ESCAPES.get(letter, letter)

    return re.sub(f"{_ACCENTED}?", escaped, text)
