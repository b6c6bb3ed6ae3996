"""Converts a Jupyter notebook to text: its cells and their text outputs."""

import re
from collections.abc import Iterator
from typing import Any

from madcap_tui.core.text import encodable
from madcap_tui.store.attachments.document_worker import IMAGE_MARK

_OPENING = re.compile(r'\s*\{\s*"(?:cells|nbformat\w*)"\s*:')
_INLINE_IMAGE = re.compile(r"data:image/[\w.+-]+;base64,[\w+/=]+")
_SCRIPT = re.compile(r"<script\b.*?(?:</script>|\Z)", re.DOTALL)
_TEXT_TYPES = ("text/markdown", "text/latex", "text/plain", "text/html")


def may_be_notebook(start: str, suffix: str) -> bool:
    return suffix == "ipynb" or bool(_OPENING.match(start))


def notebook_text(text: str) -> str | None:
    """Convert a notebook to text. None for other JSON, or a notebook broken as by a merge conflict."""
    if '"nbformat"' not in text:
        return None
    import nbformat

    try:
        # `nbformat.reads` would also validate, and log what it finds to the terminal.
        notebook = nbformat.convert(nbformat.reader.reads(text), 4)
        parts = [part for number, cell in enumerate(notebook.cells, 1) for part in _parts(cell, number)]
    except Exception:  # nbformat raises whatever the broken part leads to.
        return None
    return encodable(_INLINE_IMAGE.sub(IMAGE_MARK, "\n".join(parts)))


def _parts(cell: Any, number: int) -> Iterator[str]:
    run = f", run as In[{cell.execution_count}]" if cell.get("execution_count") else ""
    yield f"[cell {number}: {cell.cell_type}{run}]\n{cell.source.rstrip()}\n"
    for output in cell.get("outputs", ()):
        yield f"[output of cell {number}]\n{_output_text(output).rstrip()}\n"


def _output_text(output: Any) -> str:
    if output.output_type == "stream":
        return str(output.text)
    if output.output_type == "error":
        return "\n".join(output.traceback) or f"{output.ename}: {output.evalue}"
    kinds = [kind for kind in _TEXT_TYPES if kind in output.data][:1]
    lines = [output.data[kind] for kind in kinds]
    # An interactive plot is a script, often with its whole library.
    if kinds == ["text/html"]:
        lines = [_SCRIPT.sub(IMAGE_MARK, lines[0])]
    if not lines or any(kind.startswith("image/") for kind in output.data):
        lines.append(IMAGE_MARK)
    return "\n".join(lines)
