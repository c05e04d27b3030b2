"""A report's parts, and their three renderings. All text is plain, and is escaped here and only here."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import jinja2


@dataclass(frozen=True)
class Cell:
    text: str
    note: str = ""
    tone: str = ""
    """One of "win", "close", "loss", "ours" and "unlike", or none."""


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell | str]]
    numeric: bool = True

    @property
    def cells(self) -> list[list[Cell]]:
        return [[Cell(cell) if isinstance(cell, str) else cell for cell in row] for row in self.rows]


@dataclass(frozen=True)
class Figure:
    file_name: str
    content: bytes
    description: str

    @property
    def data_url(self) -> str:
        kind = "svg+xml" if self.file_name.endswith(".svg") else "png"
        return f"data:image/{kind};base64,{base64.b64encode(self.content).decode()}"


@dataclass(frozen=True)
class Section:
    title: str
    parts: list[str | Table | Figure] = field(default_factory=list)


def html(title: str, sections: Sequence[Section]) -> str:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    template = environment.from_string(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    return template.render(title=title, sections=sections)


def markdown(sections: Sequence[Section], level: int = 2) -> str:
    blocks = []
    for section in sections:
        blocks.append(f"{'#' * level} {_escaped(section.title)}")
        for part in section.parts:
            if isinstance(part, Figure):
                blocks.append(f"![{_escaped(part.description)}]({part.file_name})")
            elif isinstance(part, Table):
                rule = ["---"] + ["--:" if part.numeric else "---"] * (len(part.header) - 1)
                rows = [map(_escaped, part.header), rule, *(map(_markdown_cell, row) for row in part.cells)]
                blocks.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
            else:
                blocks.append(_escaped(part))
    return "\n\n".join(blocks) + "\n"


def _markdown_cell(cell: Cell) -> str:
    text = f"**{_escaped(cell.text)}**" if cell.tone == "loss" else _escaped(cell.text)
    return f"{text} ({_escaped(cell.note)})" if cell.note else text


def _escaped(text: str) -> str:
    # An underscore inside a word is no markup.
    text = re.sub(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", _printable(text))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def terminal(sections: Sequence[Section]) -> str:
    lines = []
    for section in sections:
        lines += ["", f"== {section.title}"]
        for part in section.parts:
            if isinstance(part, Table):
                rows = [list(part.header)] + [[f"{c.text} {c.note}".strip() for c in row] for row in part.cells]
                widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
                lines += ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
            elif isinstance(part, str):
                lines.append(part)
    return "\n".join(map(_printable, lines))


def duration(us: float) -> str:
    value, unit = (us, "µs") if us < 999.5 else (us / 1e3, "ms") if us < 999_500 else (us / 1e6, "s")
    return f"{value:.{2 if value < 9.995 else 1 if value < 99.95 else 0}f}\N{NO-BREAK SPACE}{unit}"


def times(ratio: float) -> str:
    return f"{ratio:.{2 if ratio < 9.995 else 1 if ratio < 99.95 else 0}f}x"


def speed_up(ratio: float | None, note: str = "") -> Cell:
    """A ratio in which more is better for us."""
    if ratio is None:
        return Cell("")
    return Cell(times(ratio), note, "loss" if ratio < 1 else "close" if ratio < 1.15 else "win")
