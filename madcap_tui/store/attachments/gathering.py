"""Reads all attachments, masks their secrets, and lists in a receipt what was sent or left out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import BinaryIO

from madcap_tui.checks.secrets import masked, masked_file
from madcap_tui.checks.secrets.values import MASK
from madcap_tui.core.domain import Attachments, Exhibit, Image, ReceiptLine
from madcap_tui.core.errors import UsageError
from madcap_tui.core.text import counted, first_few
from madcap_tui.store.attachments.contents import (
    MAX_BYTES,
    Content,
    OverLimitError,
    read_content,
    size_in_words,
)
from madcap_tui.store.attachments.documents import DocumentReader
from madcap_tui.store.attachments.images import ImageFile, check_limits
from madcap_tui.store.attachments.sources import EMPTY, LeftOut, Source, find_sources

_EMPTY_PIPE = LeftOut("stdin", EMPTY)
_EMPTY_PIPE_LINE = ReceiptLine(
    name="stdin", outcome="left out", detail="the pipe was empty, so it attached nothing", tell_seats=True
)
_MAX_LINES_PER_REASON = 3
_Item = Content | ImageFile | LeftOut


def gather(
    paths: Sequence[str], piped: BinaryIO | None, known_secrets: Sequence[str], exclude: Sequence[str] = ()
) -> Attachments:
    """Read what the user attached. `piped` is standard input, unless that is a terminal."""
    if "-" in paths and piped is None:
        raise UsageError("`-f -` reads a pipe, and there is none. Pipe the text in, or drop `-f -`.")
    items = _read_all(find_sources([*paths, "-"], piped, exclude))
    if "-" in paths and _EMPTY_PIPE in items:
        raise UsageError("`-f -` reads the pipe, which was empty. Check the command before the `|`.")

    exhibits, receipt = [], []
    for item in _grouped([_with_masked_name(each, known_secrets) for each in items]):
        if isinstance(item, LeftOut):
            receipt.append(_receipt_line(item))
            continue
        exhibit, lines = (
            _image_exhibit(item) if isinstance(item, ImageFile) else _text_exhibit(item, known_secrets)
        )
        exhibits.append(exhibit)
        receipt += lines
    if not exhibits and (paths or items not in ([], [_EMPTY_PIPE])):
        reasons = [f"{line.name}: {line.detail}" for line in receipt]
        raise UsageError(
            f"Nothing attached can be sent ({first_few(reasons, '; ')}). Attach text, a notebook, or a "
            "PDF or .docx that holds text. An image, a lock file or a generated file is sent if you name it."
        )
    return Attachments(exhibits=tuple(exhibits), receipt=tuple(receipt), images=_images(items))


def is_only_an_empty_pipe(attachments: Attachments) -> bool:
    return attachments.receipt == (_EMPTY_PIPE_LINE,)


def _read_all(sources: list[Source | LeftOut]) -> list[_Item]:
    items: list[_Item] = []
    bytes_left = MAX_BYTES
    with closing(DocumentReader()) as documents:
        for index, source in enumerate(sources):
            try:
                item = read_content(source, bytes_left, documents)
            except OverLimitError:
                raise _too_large([*items, *sources[index:]], sources[index]) from None
            items.append(item)
            if isinstance(item, ImageFile):
                check_limits(_images(items), f"With {item.label} there are", "Attach fewer, or crop them.")
            bytes_left -= item.size if isinstance(item, Content) else 0
            if bytes_left < 0:
                raise _too_large(items, source)
    return items


def _with_masked_name(item: _Item, known_secrets: Sequence[str]) -> _Item:
    label = masked(item.label, known_secrets)[0]
    if not isinstance(item, LeftOut):
        return replace(item, label=label)
    # The reason may name other files.
    folder, reason = (
        item.folder and masked(item.folder, known_secrets)[0],
        masked(item.reason, known_secrets)[0],
    )
    return replace(item, label=label, folder=folder, reason=reason)


def _images(items: list[_Item]) -> tuple[Image, ...]:
    return tuple(dict.fromkeys(item.image for item in items if isinstance(item, ImageFile)))


def _grouped(items: list[_Item]) -> Iterator[_Item]:
    """Many files that a folder leaves out for one reason become one item. Each unread file keeps its own."""
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for item in items:
        if isinstance(item, LeftOut) and item.folder and not item.unread:
            groups[item.folder, item.reason].append(item.label.removeprefix(item.folder))
    large = {key: names for key, names in groups.items() if len(names) > _MAX_LINES_PER_REASON}
    for item in items:
        if not isinstance(item, LeftOut) or item.unread or (item.folder, item.reason) not in large:
            yield item
    for (folder, reason), names in large.items():
        yield LeftOut(folder, f"{len(names):,} files ({reason}): {first_few(names, ', ')}", folder)


def _receipt_line(item: LeftOut) -> ReceiptLine:
    if item == _EMPTY_PIPE:
        return _EMPTY_PIPE_LINE
    return ReceiptLine(
        name=item.label,
        outcome="left out",
        detail=item.reason,
        unread=item.unread,
        tell_seats=item.folder is None and not item.unread,
    )


def _text_exhibit(content: Content, known_secrets: Sequence[str]) -> tuple[Exhibit, list[ReceiptLine]]:
    safe = masked_file(content.text, known_secrets, name=content.label)
    lines = counted(content.text.removesuffix("\n").count("\n") + 1, "line")
    facts = [f"{lines}, {size_in_words(content.size)}"]
    if safe.count:
        facts = [f"{counted(safe.count, 'secret')} masked", lines]
    if safe.changed_lines:
        where = first_few([str(number) for number in safe.changed_lines], ", ")
        changed = counted(len(safe.changed_lines), "line")
        facts.append(f"{MASK} hides text on {changed} that the diff changes (at {where})")
    receipt = [
        ReceiptLine(
            name=content.label,
            outcome="masked" if safe.count else "sent",
            detail="; ".join([*facts, *content.notes]),
            tell_seats=bool(safe.changed_lines),
        )
    ]
    if content.missing:
        receipt.append(_receipt_line(LeftOut(f"part of {content.label}", content.missing, unread=True)))
    return Exhibit(label=content.label, content=safe.text, language=content.language), receipt


def _image_exhibit(file: ImageFile) -> tuple[Exhibit, list[ReceiptLine]]:
    image, (width, height) = file.image, file.original_size
    detail = f"image, {image.width}x{image.height}"
    if (width, height) != (image.width, image.height):
        detail += f", scaled down from {width}x{height}"
    receipt = [
        ReceiptLine(
            name=file.label, outcome="sent", detail=f"{detail}; not checked for secrets", tell_seats=True
        )
    ]
    if file.missing:
        receipt.append(_receipt_line(LeftOut(f"part of {file.label}", file.missing, unread=True)))
    return Exhibit(label=file.label, content=image.mark), receipt


def _too_large(items: Sequence[_Item | Source], last: Source | LeftOut) -> UsageError:
    sized = [(item.size, item.label) for item in items if isinstance(item, Content | Source) and item.size]
    sizes = sorted(sized, reverse=True)
    total = sum(size for size, _ in sizes)
    parts = [f"{label} {size_in_words(size)}" for size, label in sizes]
    amount, limit = size_in_words(total), size_in_words(MAX_BYTES)
    if isinstance(last, Source) and not last.size:
        amount = f"more than {limit}"
        parts.insert(0, f"{last.label} was not read to its end")
    elif amount == limit:
        amount = counted(total, "byte")
    return UsageError(
        f"The attachments come to {amount} ({first_few(parts, ', ')}), and the limit is "
        f"{limit} of text. Attach only what matters, with `tail`, `grep` or --exclude. "
        "Or open a folder with --repo, so that seats search and read what they need."
    )
