"""How well a model reads for changes of meaning, on the real prompts.

    python -m tests.benchmarks.reader BASE_URL MODEL

The reader is MODEL on an OpenAI-style server, with its key in READER_API_KEY if it needs one. The other
seats are scripted to say what each case says.
"""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.cases import cases
from tests.conftest import CAST
from tests.debaters import Debaters, claims, rephrasing, verdict


def is_flagged(case, base_url, model):
    with Debaters() as scripted, tempfile.TemporaryDirectory() as home:
        # Each mend repeats the first rewrite, and the Judge says medium, so that only that rewrite is read.
        scripted.will(
            Rephrasing=[rephrasing(case.get("rephrased", case["question"]))] * 2,
            Verdict=verdict(confidence="medium"),
        )
        if "answer" in case:
            scripted.will(Answer=case["answer"], Restatement=[claims(*case["claims"])] * 2)
        key = 'api_key_env = "READER_API_KEY"' if "READER_API_KEY" in os.environ else ""
        Path(home, "config.toml").write_text(
            f'discover = []\n[providers.work]\nbase_url = "{scripted.url}/v1"\nconcurrency = 1\n'
            f'[providers.reader]\nbase_url = "{base_url}"\nfirst_token_seconds = 3600\n{key}\n{CAST}'
        )
        mode = "debate" if "answer" in case else "single"
        options = ["--json", "--mode", mode, "--reader", f"reader/{model}"]
        printed = subprocess.run(
            [sys.executable, "-m", "madcap_tui", "ask", case["question"], *options],
            env=os.environ | {"MADCAP_HOME": home},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
        )
    chain = json.loads(printed.stdout)["verdict"]["chain"]
    lowered = [link["text"] for link in chain if link["name"] in ("question", "claims") and link["lowers"]]
    if "answer" not in case:
        lowered = [text for text in lowered if "question" in text]
    if bool(lowered) == case["faithful"]:
        print(f"  Wrong: {case['question'][:60]} {lowered}", flush=True)
    return bool(lowered)


def main(base_url, model):
    with ThreadPoolExecutor(int(os.environ.get("READER_JOBS", 4))) as pool:
        sets = {
            name: [(case, pool.submit(is_flagged, case, base_url, model)) for case in cases(name)]
            for name in ("meaning", "long_answers", "leading")
        }
    for name, runs in sets.items():
        found = [run.result() for case, run in runs if not case["faithful"]]
        alarms = [run.result() for case, run in runs if case["faithful"]]
        print(
            f"{name}: {sum(found)} of {len(found)} changes found; {sum(alarms)} of {len(alarms)} false alarms"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
