"""What masking hides in code that holds next to no secrets, and its speed on a log.

python -m tests.benchmarks.masking [--show] [FOLDER...]

With no folder it reads Python's standard library. `--show` prints each line that was masked.
"""

import inspect
import random
import sys
import sysconfig
import time
import timeit
from pathlib import Path

from madcap_tui.checks.secrets import masked

LOG_BYTES = 2_800_000
HOSTILE = (
    "password=",
    "password:\n",
    'password={"a",',
    'password = "',
    "password,a\n",
    "```\n",
    "-eyJ",
    "://a:",
    "curl ",
    "value: a\n",
    "value=",
    'name="a" ',
    '"password",',
    "copy a (password, b) from stdin;\n\t",
    "${",
)


def sources(folder):
    paths = (
        path for path in sorted(folder.rglob("*.py")) if "site-packages" not in path.relative_to(folder).parts
    )
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8", "replace") for path in paths}


def masked_lines(files, *, named):
    for name, text in files.items():
        result, count = masked(text, (), name) if named else masked(text)
        if count:
            lines = zip(text.split("\n"), result.split("\n"), strict=True)
            yield from (f"{name}: {before.strip()[:120]}" for before, after in lines if before != after)


def log():
    rng, lines, size = random.Random(0), [], 0
    while size < LOG_BYTES:
        event = rng.choice(
            [
                f"GET /api/v1/orders/{rng.randrange(10**6)} status=200 took={rng.randrange(900)}ms",
                f"cache miss key=orders:{rng.randrange(10**6)} shard={rng.randrange(16)}",
                f"worker-{rng.randrange(8)} finished job {rng.getrandbits(128):032x}, 3 rows written",
                f"auth: token refreshed for user {rng.randrange(10**4)}",
                "retrying connection to db.internal:5432 after timeout",
            ]
        )
        lines.append(f"2026-03-01T12:{rng.randrange(60):02}:{rng.randrange(60):02}Z INFO {event}\n")
        size += len(lines[-1])
    return "".join(lines)


def cpu_seconds(text):
    return min(timeit.repeat(lambda: masked(text), timer=time.process_time, number=1, repeat=5))


def main(arguments=()):
    folders = [Path(each) for each in arguments if each != "--show"] or [Path(sysconfig.get_path("stdlib"))]
    # So that the same script can measure a release whose masking takes no name.
    ways = (False, True) if "name" in inspect.signature(masked).parameters else (False,)
    for files in map(sources, folders):
        total = sum(text.count("\n") for text in files.values())
        for named in ways:
            lines = list(masked_lines(files, named=named))
            print(f"  {'named' if named else 'piped'}: {len(lines)} of {total:,} lines masked")
            if "--show" in arguments:
                print(*lines, sep="\n")
    print(f"  a log of 2.8 MB: {cpu_seconds(log()):.2f} s of CPU, the best of 5")
    growth = max(cpu_seconds(unit * 40_000) / cpu_seconds(unit * 10_000) for unit in HOSTILE)
    print(f"  four times as much hostile text takes at most {growth:.1f} times as long")


if __name__ == "__main__":
    main(sys.argv[1:])
