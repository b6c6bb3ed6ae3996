"""A kind of file that ships with MADCAP, and that users add to from a folder of their own."""

from dataclasses import dataclass
from pathlib import Path

from madcap_tui.core.errors import UsageError
from madcap_tui.store.home import Home, user_path
from madcap_tui.store.toml_file import did_you_mean


@dataclass(frozen=True)
class BundledFiles:
    kind: str
    suffixes: tuple[str, ...]

    def files(self, home: Home) -> dict[str, Path]:
        """The user's own take the place of built-in ones of the same name."""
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
