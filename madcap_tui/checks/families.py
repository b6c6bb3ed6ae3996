"""A model's lineage, and the gate that keeps models from judging their own kind."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from madcap_tui.core.domain import PANEL_MODES, Cast, Role

_OTHER_FAMILY = "A Critic must be of another family than the Answerer"

# A name that no pattern knows is of its maker's family, where the seat says who that is.
_MAKERS = {
    "openai": "openai",
    "anthropic": "anthropic",
    "google": "google gemini",
    "deepseek": "deepseek deepseek-ai",
    "mistral": "mistral mistralai",
    "xai": "xai x-ai",
    "glm": "zai z-ai zai-org",
    "kimi": "moonshot moonshotai",
    "meta": "meta meta-llama",
    "qwen": "qwen",
}

# What hosts add to a model's name, in the order in which it comes off.
_PACKAGING = (
    r"\.gguf$|[:-](?:latest|cloud)$|:(?:free|nitro|floor|online|exacto|thinking)$",
    r"^(?:(?:us|eu|apac|global)\.)?(?:anthropic|meta|amazon|mistral|cohere|openai|google|qwen)\.|^meta-",
    r"(?:-v\d)?:0$|[-@]20\d\d-?\d\d-?\d\d",
    r"[-_.:](?:i?q\d\w*|b?f16|fp\d+|int[48]|awq|gptq|gguf|mlx|qat|instruct|it|versatile|instant)(?=[-_.:]|$)",
)


def model_identity(seat: str) -> str:
    """The model, whoever serves it and however it is spelled, dated or quantised."""
    name = _segments(seat)[-1]
    for packaging in _PACKAGING:
        name = re.sub(packaging, "", name)
    return re.sub(r"(?<!\d)\.|\.(?!\d)", "", re.sub(r"[-_:. ]+", ".", name))


def _segments(seat: str) -> list[str]:
    return re.split(r"[/\\]", seat.lower())


@dataclass(frozen=True)
class Families:
    patterns: Mapping[str, Sequence[str]]
    overrides: Mapping[str, Sequence[str]]

    def of(self, seat: str) -> frozenset[str]:
        """Empty when unknown. A distil has two."""
        if seat in self.overrides:
            return frozenset(family.lower() for family in self.overrides[seat])
        *_, maker, name = "", *_segments(seat)
        named = frozenset(
            family
            for family, patterns in self.patterns.items()
            if any(re.search(f"(?<![a-z])(?:{pattern})", name) for pattern in patterns)
        )
        return named or frozenset(family for family, makers in _MAKERS.items() if maker in makers.split())

    def name(self, seat: str) -> str:
        return "+".join(sorted(self.of(seat))) or "unknown"

    def related(self, one: str, other: str) -> bool:
        return model_identity(one) == model_identity(other) or bool(self.of(one) & self.of(other))


@dataclass(frozen=True)
class Breach:
    rule: str
    role: Role | None
    """The seat to change, where another model in it would do."""


def breaches(cast: Cast, families: Families) -> list[Breach]:
    found = []
    if cast.mode in PANEL_MODES:
        found += _panel_breaches(cast, families)
    elif cast.mode in ("debate", "review"):
        found += _debate_breaches(cast, families)
    if cast.reader and model_identity(cast.reader) == model_identity(cast.judge):
        rule = f"The second reader checks the Judge's rewrites, so it must not be {cast.judge} too."
        found.append(Breach(rule, "reader"))
    return found


def _panel_breaches(cast: Cast, families: Families) -> list[Breach]:
    first, *others = members = list(cast.members.values())
    if all(families.related(first, other) for other in others):
        rule = f"A panel needs at least two families, but all its members are related to {first}."
        return [Breach(rule, "member")]
    return [
        Breach(
            f"The verifier must be of another family than the members, but {seat} is related to {member}.",
            role,
        )
        for role, seat in cast.roles
        for member in members
        if role == "verifier" and families.related(seat, member)
    ]


def _debate_breaches(cast: Cast, families: Families) -> list[Breach]:
    found = []
    for critic in dict.fromkeys(cast.critics):
        if model_identity(critic) == model_identity(cast.answerer):
            found.append(Breach(f"{_OTHER_FAMILY}, but both are {critic}.", "critic"))
        elif shared := families.of(critic) & families.of(cast.answerer):
            found.append(
                Breach(f"{_OTHER_FAMILY}, but {critic} and {cast.answerer} are both {min(shared)}.", "critic")
            )
    for role, seat in cast.roles:
        if role in ("judge", "restater") and model_identity(seat) == model_identity(cast.answerer):
            found.append(
                Breach(f"The {role.title()} must not be the Answerer's model, but both are {seat}.", role)
            )
    return found
