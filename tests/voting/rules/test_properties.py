from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from madcap_tui.voting.rules import RULES, Panel, RatedVote, Vote, learn, tally
from tests.voting.rules.panels import MEMBERS, panel_of, rated, vote

repeatable = settings(derandomize=True, deadline=None, database=None)

shares = st.floats(0, 1)
rules = st.sampled_from(list(RULES.values()))
any_vote = st.builds(Vote, st.sampled_from(["A", "B", "1", "2", None]), st.none() | shares)


@st.composite
def sittings(draw):
    """A panel's families, its ratings, and the votes heard so far."""
    members = st.sampled_from(MEMBERS[:5])
    families = draw(st.dictionaries(members, st.frozensets(st.sampled_from("wxyz"), max_size=2), min_size=2))
    rating = st.builds(RatedVote, st.dictionaries(members, any_vote), st.sampled_from("AB1"), st.booleans())
    ratings = draw(st.lists(rating, max_size=5)) * draw(st.sampled_from([1, 30]))
    heard = {member: draw(any_vote) for member in families if draw(st.integers(0, 3))}
    return families, ratings, heard


@repeatable
@given(sittings(), st.data())
def test_the_order_of_members_never_changes_a_result(sitting, data):
    families, ratings, votes = sitting
    marks = st.dictionaries(st.sampled_from(list(families)), st.tuples(shares, shares))
    scores = {member: data.draw(marks) for member in families}

    def shuffled(mapping):
        return dict(data.draw(st.permutations(list(mapping.items()))))

    one, other = learn(Panel(families), ratings), learn(Panel(shuffled(families)), ratings)
    for rule in RULES.values():
        assert tally(rule(one), votes, scores) == tally(rule(other), shuffled(votes), shuffled(scores))


@repeatable
@given(st.lists(st.sampled_from("AB-."), min_size=3, max_size=10))
def test_quorum_never_decides_for_f_liars(honest):
    result = vote("quorum", honest + ["lie"] * ((len(honest) - 1) // 2))
    assert not (result.passed and result.leader == "lie")


@repeatable
@given(rules, st.integers(1, 6), st.sampled_from(["AB", "12"]), st.floats(0.01, 1), st.data())
def test_a_split_never_passes(rule, half, answers, threshold, data):
    votes = dict(zip(MEMBERS, map(Vote, data.draw(st.permutations(answers * half))), strict=False))
    result = tally(rule(learn(panel_of(2 * half)), threshold), votes)
    assert (result.tied, result.passed, result.confidence) == (True, False, "low")


@repeatable
@given(sittings(), st.sampled_from([0.3, 0.5, 2 / 3, 1]))
def test_settled_is_never_wrong(sitting, threshold):
    families, ratings, heard = sitting
    record = learn(Panel(families), ratings)
    unheard = [member for member in families if member not in heard]
    possible = [Vote(None), *map(Vote, ["A", "B", "1", "2", "new", "0"]), Vote("A", 0), Vote("B", 0.5)]
    for rule in (rule(record, threshold) for rule in RULES.values()):
        if rule.settled(heard):
            for rest in product(possible, repeat=len(unheard)):
                everyone = heard | dict(zip(unheard, rest, strict=True))
                assert rule.count(everyone).result == rule.count(heard).result


@repeatable
@given(sittings(), rules)
def test_no_weight_is_negative(sitting, rule):
    families, ratings, votes = sitting
    result = tally(rule(learn(Panel(families), ratings)), votes)
    assert all(weight >= 0 for weight in result.weights.values())
    assert result.probability is None or 0 <= result.probability <= 1


@repeatable
@given(st.text("AB", min_size=3, max_size=3), st.text("ABXY-.", min_size=2, max_size=2))
def test_a_cluster_with_no_weight_cannot_move_the_probability(honest, liars):
    ratings = rated("RRRWW", "RRWWW", "RWRWW", "WRRWW", "WWWWW", times=10)
    result = vote("calibrated", honest + liars, ratings)
    assert result.weights["d"] == result.weights["e"] == 0
    assert result.probability == vote("calibrated", honest + "--", ratings).probability
