import json
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from madcap_tui.core.errors import UsageError
from madcap_tui.measure.lab import Options, run_lab
from tests.fuzzing import NO_FAMILIES, names, seeded

answers = st.sampled_from([None, "", "A", "1", 1.5, "1,000", "1/3", "-1e308", "1e999", "٣", "9" * 400, True])
rows = st.fixed_dictionaries(
    {"id": st.integers(), "answers": st.dictionaries(names, answers, min_size=2), "gold": answers},
    optional={"confidence": st.dictionaries(names, st.floats(0, 1) | st.floats() | st.none())},
)


@seeded
@given(st.lists(rows, max_size=4), st.just(b"") | st.binary(), st.booleans())
def test_a_votes_file_is_measured_or_refused(tmp_path_factory, listed, damage, learns):
    path = tmp_path_factory.getbasetemp() / "fuzzed.jsonl"
    path.write_bytes("\n".join(map(json.dumps, listed)).encode() + damage)
    with suppress(UsageError):
        report = run_lab(Options(path, "abc", path if learns else None, decisions=True), NO_FAMILIES)
        assert all(0 <= cell.refused <= 1 for cell in report.tables[0].cells)
        assert all(0 <= (row.probability or 0) <= 1 for row in report.decisions)
