"""A command's JSON, with what a notebook and a DataFrame need."""

from __future__ import annotations

from html import escape
from typing import Any

Row = dict[str, Any]


class Result(dict[str, Any]):
    """Every key of the command's JSON. A key can be read as an attribute too."""

    #: The HTML page, if `report` asked for one or the call came from a notebook.
    page: str | None = None
    #: Whether a comparison found what `fail_on` names.
    failed: bool = False
    #: What the command line would print as notes, and as warnings.
    remarks: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None

    @property
    def rows(self) -> list[Row]:
        """The main table, as pandas.DataFrame takes it."""
        if "model" in self:
            return list(self["model"]["steps"])
        if any("candidates" in it for it in self.get("kernels", [])):
            return [
                {"kernel": kernel["name"], **it["values"], **it}
                for kernel in self["kernels"]
                for it in kernel["candidates"]
            ]
        tables = (self.get(it) for it in ["benchmarks", "rows", "kernels"])
        return list(next((it for it in tables if it is not None), []))

    def _repr_html_(self) -> str | None:
        if self.page is not None:
            # A frame keeps the page's styles from the notebook's.
            size = 'width="100%" height="700" style="border: 0"'
            return f'<iframe sandbox srcdoc="{escape(self.page)}" {size}></iframe>'
        if not (rows := self.rows):
            return None
        columns = list(dict.fromkeys(key for row in rows for key in row))
        lines = [columns, *([row.get(it, "") for it in columns] for row in rows)]
        cells = ("".join(f"<td>{escape(str(it))}" for it in line) for line in lines)
        return f"<table><tr>{'<tr>'.join(cells)}</table>"
