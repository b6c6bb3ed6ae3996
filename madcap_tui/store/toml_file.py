"""Reads and validates TOML files, with errors that name the wrong key and suggest the right one."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from madcap_tui.core.errors import UsageError
from madcap_tui.store.files import read_text

M = TypeVar("M", bound=BaseModel)


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(read_text(path), path)


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = " The file holds no-break spaces, which TOML does not take for spaces." * ("\xa0" in text)
        raise UsageError(f"{path} is not valid TOML: {error}.{hint} Correct that line.") from None
    except (ValueError, RecursionError):
        raise UsageError(
            f"{path} holds a number too long, or a list too deep, to read. Correct it."
        ) from None


def refuse_newer(data: dict[str, Any], known: int, path: Path) -> None:
    if isinstance(version := data.get("version"), int) and version > known:
        raise UsageError(
            f"{path} was written by a newer MADCAP (format {version}). Upgrade MADCAP to use it."
        )


def validated(shape: type[M], data: dict[str, Any], path: Path) -> M:
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        # A mistyped key also makes the right one look missing, so unknown keys come first.
        problems = sorted(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        raise UsageError(f"{path}: {_explained(problems[0], shape)}") from None


def did_you_mean(word: str, known: list[str]) -> str:
    from difflib import get_close_matches

    nearest = get_close_matches(word.lower(), known, n=1, cutoff=0.5)
    return f"Did you mean `{nearest[0]}`?" if nearest else f"Choose from {', '.join(known)}."


def _explained(problem: ErrorDetails, shape: type[BaseModel]) -> str:
    """Describe a validation error. Values are never quoted, since one may be a misplaced API key."""
    location = problem["loc"]
    where = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in location).lstrip(".")
    match problem["type"]:
        case "extra_forbidden":
            hint = did_you_mean(str(location[-1]), _keys_at(shape, location[:-1]))
            return f"`{where}` is not a setting. {hint}"
        case "missing":
            return f"`{where}` is missing. Add it."
        case _:
            return f"`{where}`: {problem['msg'].removeprefix('Value error, ')}. Correct it."


def _keys_at(shape: Any, location: tuple[int | str, ...]) -> list[str]:
    for part in location:
        if isinstance(shape, type) and issubclass(shape, BaseModel):
            shape.model_rebuild()
            shape = shape.model_fields[str(part)].annotation
        else:
            shape = next(each for each in reversed(get_args(shape)) if each is not Ellipsis)
    return list(shape.model_fields)
