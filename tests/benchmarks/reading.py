"""Real malformed replies, read with no second call: python -m tests.benchmarks.reading DATA_FOLDER"""

import gzip
import json
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from madcap_tui.core.replies import Reply
from madcap_tui.parsing.json_replies import MalformedError, read_reply


class Answered(Reply):
    reasoning: Any = ""
    answer: Any

    def comparison_key(self):
        return str(self.answer)


def bare(value):
    return re.sub(r'\\n|[\\\s"`]', "", value if isinstance(value, str) else json.dumps(value)).lower()


def outcome(text):
    """The reference is a plain search for the answer field, which shares no code with the reader."""
    stated = {bare(found.strip().rstrip(",}")) for found in re.findall(r'(?i)"answer"\s*:\s*(.*)', text)}
    try:
        read = bare(read_reply(text, Answered).answer)
    except MalformedError:
        read = None
    what = "one answer" if len(stated) == 1 else "no answer, or conflicting ones"
    return what, "refused" if read is None else "read" if read in stated else "misread"


if __name__ == "__main__":
    with gzip.open(Path(sys.argv[1], "malformed_replies.jsonl.gz"), "rt", encoding="utf-8") as rows:
        for (what, how), count in sorted(Counter(outcome(json.loads(row)["reply"]) for row in rows).items()):
            print(f"{what}: {how} {count}")
