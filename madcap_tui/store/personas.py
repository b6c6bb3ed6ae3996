"""Personas: text files that direct a Critic's attention."""

from pathlib import Path

from madcap_tui.domain import Persona
from madcap_tui.errors import UsageError
from madcap_tui.store.home import Home, read_text
from madcap_tui.store.toml_file import did_you_mean
from madcap_tui.text import printable

MAX_PERSONA_LENGTH = 8000


def persona_files(home: Home) -> dict[str, Path]:
    """The user's own take the place of built-in ones of the same name."""
    return {
        path.stem.lower(): path
        for folder in (Path(__file__).with_name("personas"), home.config / "personas")
        for path in sorted(folder.glob("*"))
        if path.suffix.lower() in (".md", ".txt")
    }


def read_persona(home: Home, name_or_path: str) -> Persona:
    known = persona_files(home)
    path = known.get(name_or_path.lower()) or Path(name_or_path).expanduser()
    if not path.is_file():
        raise UsageError(
            f"There is no persona `{name_or_path}`. {did_you_mean(name_or_path, list(known))} "
            f"Your own go in {home.config / 'personas'}."
        )
    focus = printable(read_text(path)).strip()
    if not 0 < len(focus) <= MAX_PERSONA_LENGTH:
        raise UsageError(
            f"{path} should say what the Critic is to look for, in at most {MAX_PERSONA_LENGTH:,} characters."
        )
    return Persona(name=printable(path.stem), focus=focus)
