"""Whether two answers are the same, and whether they cannot be."""

from madcap_tui.rules.canonical.form import Amount, Form
from madcap_tui.rules.canonical.parsing import form_of


def same_answer(one: str, other: str) -> bool:
    first, second = form_of(one), form_of(other)
    return not contradict(first, second) and (_states(first, second) or _states(second, first))


def contradict(one: Form, other: Form) -> bool:
    """Whether two answers differ in a choice, a literal, a number or a negation."""
    if one.text == other.text:
        return False
    if one.literals and other.literals and one.literals != other.literals:
        return True
    if one.choice and other.choice:
        if one.choice != other.choice:
            return True
        if one.bare or other.bare:
            return one.choice in ("yes", "no") and one.amounts != other.amounts
    elif "no" in (one.choice, other.choice):
        return not _same_amounts(one, other) or not (other if one.choice else one).negations
    if one.denied & other.affirmed and other.denied & one.affirmed:  # "X, not Y" and "Y, not X"
        return True
    return one.negations != other.negations or not _same_amounts(one, other)


def _same_amounts(one: Form, other: Form) -> bool:
    if any(other.leanings.get(name, side) != side for name, side in one.leanings.items()):
        return False
    return len(one.amounts) == len(other.amounts) and all(map(Amount.agrees_with, one.amounts, other.amounts))


def _states(long: Form, short: Form) -> bool:
    readings = [long, *map(form_of, long.gists)]
    is_plain_number = short.tokens == short.amounts and [amount.dimension for amount in short.amounts] == [""]
    return any(
        form.text == short.text or form.key == short.key or (is_plain_number and form.tokens == form.amounts)
        for form in readings
    )
