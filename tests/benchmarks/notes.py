"""The style filter on notes that it was not tuned to: python -m tests.benchmarks.notes"""

from madcap_tui.profile.style import is_style
from tests.cases import cases

if __name__ == "__main__":
    right = [is_style(case["text"]) == (case["kind"] == "style") for case in cases("held_out_notes")]
    print(f"Notes sorted rightly: {sum(right)} of {len(right)}, target at least 90%")
