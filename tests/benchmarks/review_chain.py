"""A code review on the reference timing, and the calls of it that must follow one another."""

import tempfile
from contextlib import chdir, contextmanager
from pathlib import Path

from tests.benchmarks.reference import Reference, prose
from tests.repositories import Project

# The tokens of each model's review and of its challenge. The slow review is the one with the quick challenge,
# so a challenge that waited for both reviews would show.
LENGTHS = {"gemma": (500, 400), "qwen": (250, 120)}


def line(number):
    return f"total_{number} = price * {number}"


class Reviewers(Reference):
    def _reply(self, kind, body):
        if kind not in ("Findings", "Challenge"):
            return super()._reply(kind, body)
        review, challenge = LENGTHS[body["model"]]
        if kind == "Findings":
            finding = {"file": "sums.py", "quote": line(review // 5), "text": prose(review)}
            return {"findings": [finding]}, review
        ruling = {"finding": 1, "reason": prose(challenge), "quotes": [line(1)], "outcome": "confirmed"}
        return {"rulings": [ruling]}, challenge


@contextmanager
def changed_project():
    """Work in a repository with 200 lines that are not committed."""
    with tempfile.TemporaryDirectory() as folder:
        project = Project.made_at(Path(folder, "shop"))
        project.commit({"sums.py": "price = 1\n"})
        project.write({"sums.py": "price = 1\n" + "".join(f"{line(at)}\n" for at in range(200))})
        with chdir(project.root):
            yield


def longest_chain(server):
    took = {(call.kind, call.model): call.ended - call.began for call in server.calls}
    pairs = (("gemma", "qwen"), ("qwen", "gemma"))
    chain = max(took["Findings", finder] + took["Challenge", other] for finder, other in pairs)
    return chain + sum(time for (kind, _), time in took.items() if kind in ("Verdict", "Fidelity"))
