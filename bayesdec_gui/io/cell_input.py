"""Text into cells and out of them: what is typed, pasted and copied."""

import csv
import io
from collections.abc import Callable, Mapping, Sequence

from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.tables.sheet import Axis, Cell, Content, Header, Sheet
from bayesdec_gui.core.util.cells import split_cells
from bayesdec_gui.core.util.checks import ScenarioError, check_limit
from bayesdec_gui.core.util.numerals import exact_text, is_number, parse_number
from bayesdec_gui.io.encoding import as_text_cell

SheetOf = Callable[[Scenario], Sheet]
Block = list[list[str]]
_MOST_PASTED, _MOST_LINES = 5_000_000, 2000


class CellError(ScenarioError):
    def __init__(self, cell: Cell, message: str) -> None:
        super().__init__(message)
        self.cell = cell


def entered(sheet_of: SheetOf, scenario: Scenario, texts: Mapping[Cell, str], comma: bool) -> Scenario:
    """The scenario with all of these entries, or an error and none of them."""
    sheet, numbers = sheet_of(scenario), dict[Cell, float]()
    # Choices go first, because a family decides which cells its row has.
    for cell in sorted(texts, key=lambda cell: (not _offers_choices(sheet, cell), cell)):
        try:
            if _offers_choices(sheet, cell):
                sheet = sheet_of(sheet.chosen(*cell, texts[cell]))
            elif _content(sheet, cell) is not None:
                numbers[cell] = parse_number(texts[cell], comma)
            elif texts[cell].strip():
                size = f"{len(sheet.rows)} × {len(sheet.columns)}"
                raise ScenarioError(f"“{texts[cell][:40]}” falls outside the cells of this {size} table")
        except ScenarioError as error:
            raise CellError(cell, str(error)) from None
    if all(value == sheet.number(*cell) for cell, value in numbers.items()):
        return sheet.scenario
    return sheet.edited(numbers)


def still_typed(sheet: Sheet, earlier: Mapping[Cell, str], cell: Cell, text: str, comma: bool) -> dict[Cell, str]:
    """The entry, with those just typed beside it, so that 0.2, 0.3, 0.5 can be typed one after another.

    Only the shares that were not typed make room. If they cannot, all the others do.
    """
    peers = sheet.peers(*cell)
    texts = {each: typed for each, typed in earlier.items() if each in peers} | {cell: text}
    try:
        fits = len(texts) < len(peers) and sum(parse_number(typed, comma) for typed in texts.values()) <= 1 + 1e-14
    except ScenarioError:
        fits = False
    return texts if fits else {cell: text}


def _content(sheet: Sheet, cell: Cell) -> Content:
    row, column = cell
    return sheet.contents[row][column] if row < len(sheet.rows) and column < len(sheet.columns) else None


def _offers_choices(sheet: Sheet, cell: Cell) -> bool:
    return isinstance(_content(sheet, cell), str)


def pasted(sheet_of: SheetOf, scenario: Scenario, text: str, selected: Sequence[Cell], comma: bool) -> Scenario:
    """Paste a block at the selection, or fill the selection with one value.

    A block with names in its first row or column is placed by those names instead.
    """
    sheet, block = sheet_of(scenario), _block(text)
    if len(block) == len(block[0]) == 1:
        cells = [cell for cell in selected if _content(sheet, cell) is not None] or selected
        return entered(sheet_of, scenario, dict.fromkeys(cells, block[0][0]), comma)
    if len(sheet.columns) == 1 and len(block) < 3 and all(map(is_number, block[-1])) and block[0][1:]:
        block = [list(column) for column in zip(*block, strict=True)]  # priors are often laid out in a row
    row_names, column_names, block = _without_names(sheet, block)
    top, left = min(selected)
    scenario, rows = _placed(sheet_of, scenario, row_names, lambda sheet: (sheet.row_axis, sheet.rows))
    scenario, columns = _placed(sheet_of, scenario, column_names, lambda sheet: (sheet.column_axis, sheet.columns))
    # A block as tall or as wide as the table can go in only one place.
    rows = rows or _run(top, len(block), len(sheet_of(scenario).rows))
    columns = columns or _run(left, len(block[0]), len(sheet_of(scenario).columns))
    texts = {(r, c): text for r, line in zip(rows, block, strict=True) for c, text in zip(columns, line, strict=True)}
    return entered(sheet_of, scenario, texts, comma)


def _run(start: int, length: int, room: int) -> list[int]:
    return list(range(length) if length == room else range(start, start + length))


def _block(text: str) -> Block:
    if len(text) > _MOST_PASTED or max(text.count("\n"), text.count("\r")) > _MOST_LINES:
        raise ScenarioError(
            "that is far more than a table here can hold; for cases, use Data ▸ Import from the clipboard"
        )
    if text.lstrip().startswith("|"):  # a Markdown table
        rows = (line.strip().removeprefix("|").removesuffix("|") for line in text.splitlines() if line.strip("|-: "))
        text = "\n".join(rows).replace("|", "\t")
    lines = [line for line in split_cells(text.replace("\0", ""), "\t") if any(line)]
    if not lines:
        raise ScenarioError("the clipboard holds no text to paste")
    width = max(i + 1 for line in lines for i, cell in enumerate(line) if cell)
    check_limit(width - 1, "outcomes")
    return [(line + [""] * width)[:width] for line in lines]


def _without_names(sheet: Sheet, block: Block) -> tuple[list[str], list[str], Block]:
    """Row names, column names and the entries. A slip of the pen in a block must not pass for a name."""
    words = {choice for column in range(len(sheet.columns)) for choice in sheet.choices(0, column)}

    def are_names(texts: Sequence[str]) -> bool:
        return bool(texts) and all(text and not is_number(text) and text.lower() not in words for text in texts)

    first = [line[0] for line in block[1:] or block]
    cornered = not block[0][0] and _positions(first, sheet.rows) is not None  # classes may be called 0 and 1
    side = len(block[0]) > 1 and (are_names(first) or cornered)
    head = len(block) > 1 and (are_names(block[0][side:]) or (side and not block[0][0]))
    side = side and (head or are_names(block[0][:1]))
    entries = [line[side:] for line in block[head:]]
    rows = [line[0].removeprefix("'") for line in block[head:]] if side else []
    columns = [text.removeprefix("'") for text in block[0][side:]] if head else []
    known = _positions(rows, sheet.rows) is not None and _positions(columns, sheet.columns) is not None
    whole = len(entries) >= len(sheet.rows) and len(entries[0]) >= len(sheet.columns)
    return (rows, columns, entries) if known or whole else ([], [], block)


def _positions(names: Sequence[str], headers: Sequence[Header]) -> list[int] | None:
    texts = [header.text.strip() for header in headers]
    if list(names) == texts:
        return list(range(len(texts)))
    names = _spelled_as(texts, names)
    return [texts.index(name) for name in names] if len(set(names) & set(texts)) == len(names) else None


def _spelled_as(known: Sequence[str], names: Sequence[str]) -> list[str]:
    """The names, with any that differs from a known one only in letter case taken to be that one."""
    folded = {name.casefold(): name for name in known}
    return [name if name in known else folded.get(name.casefold(), name) for name in names]


def _placed(
    sheet_of: SheetOf,
    scenario: Scenario,
    names: list[str],
    side: Callable[[Sheet], tuple[Axis | None, Sequence[Header]]],
) -> tuple[Scenario, list[int]]:
    """Where each name is. New names rename the rows or columns that were not named, then add more."""
    axis, headers = side(sheet_of(scenario))
    if (positions := _positions(names, headers)) is not None:
        return scenario, positions
    if axis is None or len(axis.names) != len(headers):
        return scenario, list(range(len(names)))
    names = _spelled_as(axis.names, names)
    check_limit(
        len(names), {"class": "classes", "variable": "variables in one Gaussian"}.get(axis.noun, f"{axis.noun}s")
    )
    for _ in range(len(names) - len(axis.names)):
        scenario = axis.add(scenario)
    kept = [name if name in names else None for name in axis.names] + [None] * (len(names) - len(axis.names))
    new = iter([name for name in names if name not in kept] + names)  # a repeat is left for the check to name
    order = tuple(name or next(new) for name in kept)
    return axis.name_all(scenario, order), [order.index(name) for name in names]


def copied(sheet: Sheet, cells: Sequence[Cell], with_names: bool, comma: bool) -> str:
    """The cells at full precision, as the tab-separated text that spreadsheets exchange."""

    def text(content: Content) -> str:
        if isinstance(content, float):
            return exact_text(content).replace(".", "," if comma else ".")
        return as_text_cell((content or "").strip())

    rows, columns = (sorted(set(each)) for each in zip(*cells, strict=True))
    lines = [[text(sheet.rows[r].text)] * with_names + [text(sheet.contents[r][c]) for c in columns] for r in rows]
    if with_names:
        lines.insert(0, ["", *(text(sheet.columns[c].text) for c in columns)])
    out = io.StringIO()
    csv.writer(out, delimiter="\t", lineterminator="\n").writerows(lines)
    return out.getvalue()
