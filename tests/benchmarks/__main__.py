"""Speed, target by target: python -m tests.benchmarks [PART]..., each the name of a module below."""

import compileall
import sys
from importlib import import_module

import madcap_tui

PARTS = ("schedule", "callers", "thinking", "screen", "scale", "engine", "agents", "serving", "review_start")

# An install does this. Without it, under PYTHONDONTWRITEBYTECODE, each launch would time the compiler too.
compileall.compile_dir(madcap_tui.__path__[0], quiet=1)

for name in sys.argv[1:] or PARTS:
    print(name.replace("_", " ").capitalize())
    import_module(f"tests.benchmarks.{name}").main()
