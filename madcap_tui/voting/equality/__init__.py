"""Decides whether two short answers are certainly the same or certainly differ. A model judges the rest."""

import re
from collections.abc import Sequence
from itertools import pairwise

from madcap_tui.voting.equality.amounts import Amount
from madcap_tui.voting.equality.parsing import ParsedAnswer, parse_answer
from madcap_tui.voting.equality.tokens import Token, is_figure

# What follows one of these may be only a reason, and two reasons can back one answer.
_CLAUSE_BREAKS = frozenset({",", ";", ":", ".", "—", "because", "since", "as"})
_CONDITION = re.compile(r"\b(?:if|when|unless|only|except|until|but|provided)\b|경우|면\b", re.IGNORECASE)
_NEGATIONS = frozenset({"not", "never", "nicht", "não", "niet", "не", "안", "못"})
_STRICT_BOUNDS = frozenset({"<", ">", "over", "under", "less", "fewer", "more"})
_FILLERS = frozenset({"do", "does", "the", "than"})
_OPPOSITES = frozenset(
    frozenset(pair.split("|"))
    for pair in """
    <|> <|>= <=|> <=|>= <|<= >|>= ==|!= +|- up|down increase|decrease profit|loss faster|slower before|after
    over|under least|most more|less bc|ad am|pm 이상|미만 증가|감소
    """.split()  # noqa: SIM905
)
_VERSION = re.compile(r"[1-9]\d?\.[1-4]?\d")
_RELEASE = re.compile(r"\d\d?(?:\.(?:0|[1-9]\d?)){2}")
_APPROXIMATELY = frozenset({"about", "approximately", "around", "roughly"})


def same_answer(one: str, other: str) -> bool:
    first, second = parse_answer(one), parse_answer(other)
    return first.key == second.key or _abbreviates(first, second) or _abbreviates(second, first)


def certainly_differ(one: str, other: str) -> bool:
    """Whether the answers differ so plainly that no model may merge them."""
    first, second = parse_answer(one), parse_answer(other)
    if same_answer(one, other):
        return False
    if first.literal and second.literal:
        return type(first.literal[0]) is type(second.literal[0]) and first.literal != second.literal
    if first.choice and second.choice:
        return _choices_differ(first, second)
    if first.moment and type(first.moment) is type(second.moment):
        return first.moment != second.moment
    if first.amount and second.amount:
        return first.amount.differs_from(second.amount)
    return _differ_in_one_place(first.tokens, second.tokens) or _one_denies(first.tokens, second.tokens)


def gives_another_figure(sentence: str, answer: str) -> bool:
    """Whether the answer is an amount, and the only figure in the sentence is certainly another."""
    amount, tokens = parse_answer(answer).amount, parse_answer(sentence).tokens
    match [token for token in tokens if is_figure(token)]:
        case [Amount() as figure] if amount and _in_first_clause(tokens, tokens.index(figure)):
            return figure.differs_from(amount)
    return False


def has_condition(answer: str) -> bool:
    return bool(_CONDITION.search(answer))


def adds_to(longer: str, shorter: str) -> bool:
    """Whether one answer holds the other and says more, which may be a condition."""
    first, second = parse_answer(longer), parse_answer(shorter)
    if second.choice and not second.rest and first.choice == second.choice:
        return bool(first.rest)
    whole, part = _words(first.tokens), _words(second.tokens)
    return 0 < len(part) < len(whole) and any(whole[at : at + len(part)] == part for at in range(len(whole)))


def differ_only_in_words(one: str, other: str) -> bool:
    """Whether they have the same choice, figures, signs and negations, and neither adds to the other."""

    def besides_words(parsed: ParsedAnswer) -> list[object]:
        marks = (
            token
            for token, word in zip(parsed.tokens, _lowered(parsed.tokens), strict=True)
            if word in _NEGATIONS or not (isinstance(token, str) and (token.isalpha() or token in ",.-"))
        )
        return [parsed.choice, parsed.literal, *marks]

    return (
        bool(parse_answer(one).tokens)
        and besides_words(parse_answer(one)) == besides_words(parse_answer(other))
        and one.casefold() != other.casefold()
        and not (adds_to(one, other) or adds_to(other, one))
    )


def _abbreviates(short: ParsedAnswer, long: ParsedAnswer) -> bool:
    return short.key in long.shorter or ("text", short.text) in long.shorter


def _choices_differ(one: ParsedAnswer, other: ParsedAnswer) -> bool:
    if one.choice == other.choice:
        return False
    if len(one.choice) == len(other.choice) == 1:
        # "B) and C)" may be "C) and B)".
        return not any(re.search(rf"\b{a.choice}\b", b.rest) for a, b in ((one, other), (other, one)))
    if {one.choice, other.choice} != {"yes", "no"}:
        return False
    # "Yes, if it is empty" is "No, unless it is empty", and a question with a "not" gets either word.
    return not (one.rest and other.rest and (one.rest == other.rest or has_condition(one.rest + other.rest)))


def _differ_in_one_place(one: Sequence[Token], other: Sequence[Token]) -> bool:
    """The same words around another figure, or around an opposite."""
    if len(one) != len(other):
        return False
    first, second = _lowered(one), _lowered(other)
    places = [at for at in range(len(one)) if first[at] != second[at]]
    if len(places) != 1 or not _in_first_clause(one, at := places[0]):
        return False
    match first[at], second[at]:
        case Amount() as amount, Amount() as rival:
            are_versions = at > 0 and _is_version(one[at - 1], amount) and _is_version(other[at - 1], rival)
            return are_versions or amount.differs_from(rival)
        case str(label), str(rival) if is_figure(label) and is_figure(rival):
            return _labels_differ(label, rival)
    return frozenset((first[at], second[at])) in _OPPOSITES


def _is_version(word: Token, number: Amount) -> bool:
    """Python 3.1 is neither Python 3.10 nor a rounding of Python 3.12."""
    is_name = isinstance(word, str) and word[0].isupper() and word.lower() not in _APPROXIMATELY
    return (is_name or word == "v") and bool(_VERSION.fullmatch(number.digits + number.unit))


def _labels_differ(one: str, other: str) -> bool:
    """Not for their order, their padding or their length: 07/20/69 may be 20/7/1969."""
    if _RELEASE.fullmatch(one) and _RELEASE.fullmatch(other):
        return one != other
    same_shape = re.sub(r"\d", "9", one) == re.sub(r"\d", "9", other)
    return same_shape and sorted(re.findall(r"\d+", one)) != sorted(re.findall(r"\d+", other))


def _one_denies(one: Sequence[Token], other: Sequence[Token]) -> bool:
    """The same words, but for a "not", or for a bound that excludes its figure."""
    short, long = sorted((_words(one), _words(other)), key=len)
    return any(
        long[:at] + long[at + 1 :] == short and _in_first_clause(long, at)
        for at, (word, following) in enumerate(pairwise([*long, "."]))
        if word in _NEGATIONS or (word in _STRICT_BOUNDS and is_figure(following))
    )


def _in_first_clause(tokens: Sequence[Token], place: int) -> bool:
    return _CLAUSE_BREAKS.isdisjoint(tokens[:place])


def _lowered(tokens: Sequence[Token]) -> list[Token]:
    return [token.casefold() if isinstance(token, str) else token for token in tokens]


def _words(tokens: Sequence[Token]) -> list[Token]:
    return [token for token in _lowered(tokens) if token not in _FILLERS]
