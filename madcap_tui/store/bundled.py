"""Reads personas and pipelines: the built-in ones, and the user's own."""

from dataclasses import dataclass
from pathlib import Path

from madcap_tui.core.domain import Persona
from madcap_tui.core.errors import UsageError
from madcap_tui.core.limits import MAX_PERSONA_LENGTH
from madcap_tui.core.panels import Pipeline
from madcap_tui.core.pipelines import validation_error
from madcap_tui.core.settings import Config
from madcap_tui.core.text import printable, without_escapes
from madcap_tui.store.decoding import read_decoded
from madcap_tui.store.home import Home, user_path
from madcap_tui.store.toml_file import did_you_mean, read_toml, validated


@dataclass(frozen=True)
class BundledFiles:
    """A kind of file that ships with MADCAP, and that users add to in their config folder."""

    kind: str
    suffixes: tuple[str, ...]

    def files(self, home: Home) -> dict[str, Path]:
        """All files of this kind, by name. The user's own override built-in ones."""
        return {
            path.stem.lower(): path
            for folder in (Path(__file__).with_name("built_in"), home.config)
            for path in sorted((folder / f"{self.kind}s").glob("*"))
            if path.suffix.lower() in self.suffixes
        }

    def find(self, home: Home, name_or_path: str) -> Path:
        known = self.files(home)
        path = known.get(name_or_path.lower()) or user_path(name_or_path)
        if not path.is_file():
            raise UsageError(
                f"There is no {self.kind} `{name_or_path}`. {did_you_mean(name_or_path, list(known))} "
                f"Your own go in {home.config / f'{self.kind}s'}."
            )
        return path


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


PIPELINES = BundledFiles("pipeline", (".toml",))


def read_pipeline(home: Home, name_or_path: str) -> Pipeline:
    path = PIPELINES.find(home, name_or_path)
    pipeline = validated(Pipeline, {"name": path.stem, **read_toml(path)}, path)
    if problem := validation_error(pipeline):
        raise UsageError(f"{path}: {problem}")
    return pipeline
