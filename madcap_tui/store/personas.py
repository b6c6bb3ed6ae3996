"""Personas: text files that direct a Critic's attention."""

from madcap_tui.core.domain import Persona
from madcap_tui.core.errors import UsageError
from madcap_tui.core.limits import MAX_PERSONA_LENGTH
from madcap_tui.core.settings import Config
from madcap_tui.core.text import printable, without_escapes
from madcap_tui.store.bundled import BundledFiles
from madcap_tui.store.decoding import read_decoded
from madcap_tui.store.home import Home

PERSONAS = BundledFiles("persona", (".md", ".txt"))


def read_perspectives(home: Home, config: Config) -> tuple[Persona, ...]:
    own = tuple(
        Persona(name=printable(name), focus=printable(focus)) for name, focus in config.perspectives.items()
    )
    return own or tuple(read_persona(home, name) for name in ("technical", "business", "risk"))


def read_persona(home: Home, name_or_path: str) -> Persona:
    path = PERSONAS.find(home, name_or_path)
    focus = printable(without_escapes(read_decoded(path))).strip()
    if not focus:
        raise UsageError(f"{path} is empty. Write in it what the Critic is to look for.")
    if len(focus) > MAX_PERSONA_LENGTH:
        raise UsageError(
            f"{path} should say what the Critic is to look for, in at most {MAX_PERSONA_LENGTH:,} characters."
        )
    return Persona(name=printable(path.stem), focus=focus)
