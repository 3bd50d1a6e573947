"""Results and pages that a notebook shows inline."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any, Self

from . import _arguments


class Result(dict[str, Any]):
    """A command's `--json` as a dict. A notebook shows its main table."""

    _shown: tuple[str, ...] = ()

    @classmethod
    def of(cls, document: str, *shown: str) -> Self:
        """The JSON `document`. Each field that is `shown` is a list of rows, or one row."""
        result = cls(json.loads(document))
        result._shown = shown
        return result

    def _repr_html_(self) -> str:
        rows: list[Mapping[str, Any]] = []
        for name in self._shown:
            value = self.get(name) or []
            rows += [{"": name, **value}] if isinstance(value, Mapping) else value
        facts = (f"{name}: {_text(it)}" for name, it in self.items() if _is_cell(it))
        return f"<p>{escape(' · '.join(facts))}</p>{_table(rows)}"


class Rows(list[dict[str, Any]]):
    """A list of dicts, which a notebook shows as a table."""

    def _repr_html_(self) -> str:
        return _table(self)


@dataclass(frozen=True)
class Page:
    """A whole web page, which needs no network."""

    html: str = field(repr=False)

    def save(self, path: _arguments.Path) -> None:
        """Writes the page to a file."""
        Path(path).write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles, keys and scripts apart from the notebook's.
        return (
            f'<iframe srcdoc="{escape(self.html)}" title="Chicane" sandbox="allow-scripts" '
            'allowfullscreen style="width:100%;height:640px;border:0"></iframe>'
        )


def _is_cell(value: object) -> bool:
    """Whether `value` is short enough for a cell: a number, a text, or a few of them."""
    if isinstance(value, list):
        return 0 < len(value) <= 8 and all(map(_is_cell, value))
    return value is not None and not isinstance(value, Mapping)


def _text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    return f"{value:.3f}" if isinstance(value, float) else str(value)


def _cells(row: Mapping[str, Any], prefix: str = "") -> Iterable[tuple[str, str]]:
    for name, value in row.items():
        if isinstance(value, Mapping):
            yield from _cells(value, f"{prefix}{name} ")
        elif _is_cell(value):
            yield prefix + name, _text(value)


def _table(rows: Iterable[Mapping[str, Any]]) -> str:
    cells = [dict(_cells(row)) for row in rows]
    headings = dict.fromkeys(heading for row in cells for heading in row)

    def line(tag: str, texts: Iterable[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(text)}</{tag}>' for text in texts)}</tr>"

    body = "".join(line("td", (row.get(it, "") for it in headings)) for row in cells)
    return f"<table><thead>{line('th', headings)}</thead><tbody>{body}</tbody></table>"
