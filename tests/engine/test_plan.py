from madcap_tui.core.domain import Cast, Offer
from madcap_tui.engine.plan import typical_cost
from madcap_tui.modes import mode_named


def test_one_unknown_price_makes_the_estimate_unknown():
    cast = Cast(answerer="a/x", critics=("a/y",), judge="a/y")
    offers = {"a/x": Offer(seat="a/x", remote=True, input_price=1, output_price=5)}
    assert typical_cost(mode_named("debate"), cast, offers) is None
    assert 0 < typical_cost(mode_named("debate"), cast, offers | {"a/y": offers["a/x"]}) < 0.1
