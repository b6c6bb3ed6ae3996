"""Pipeline files: the built-in ones, and the user's own."""

from madcap_tui.core.errors import UsageError
from madcap_tui.core.panels import Pipeline
from madcap_tui.core.pipelines import fault
from madcap_tui.store.bundled import BundledFiles
from madcap_tui.store.home import Home
from madcap_tui.store.toml_file import read_toml, validated

PIPELINES = BundledFiles("pipeline", (".toml",))


def read_pipeline(home: Home, name_or_path: str) -> Pipeline:
    path = PIPELINES.find(home, name_or_path)
    pipeline = validated(Pipeline, {"name": path.stem, **read_toml(path)}, path)
    if problem := fault(pipeline):
        raise UsageError(f"{path}: {problem}")
    return pipeline
