"""Speed, target by target: python -m tests.benchmarks [PART]..., each the name of a module below."""

import sys
from importlib import import_module

PARTS = ("schedule", "callers", "thinking", "screen", "scale", "engine", "agents", "serving", "review_start")

for name in sys.argv[1:] or PARTS:
    print(name.replace("_", " ").capitalize())
    import_module(f"tests.benchmarks.{name}").main()
