"""Speed, target by target: python -m tests.benchmarks [schedule|screen|scale|engine]..."""

import sys
from importlib import import_module

for name in sys.argv[1:] or ("schedule", "screen", "scale", "engine"):
    print(name.title())
    import_module(f"tests.benchmarks.{name}").main()
