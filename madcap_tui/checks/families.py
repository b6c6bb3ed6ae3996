"""Finds a model's family, and holds the gates that keep related models from checking one another."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from madcap_tui.core.domain import Cast, Role, name_parts
from madcap_tui.core.panels import Pipeline

_OTHER_FAMILY = "A Critic must be of another family than the Answerer"

# A name that no pattern knows is of its maker's family, where the seat says who that is.
_MAKERS = {
    "openai": "openai codex",
    "anthropic": "anthropic claude-code",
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
    r"(?::[^:]+)?\.gguf$|[:-](?:latest|cloud)$|:(?:free|nitro|floor|online|exacto|thinking)$",
    r"^(?:(?:us|eu|apac|global)\.)?(?:anthropic|meta|amazon|mistral|cohere|openai|google|qwen)\.|^meta-",
    r"^(?:(?:us|global)\.)?(?:xai|zai|moonshotai|minimax|nvidia)\.|(?<=llama-)v(?=\d)",
    r"(?:-v\d)?:0$|[-@]20\d\d-?\d\d-?\d\d",
    r"[-_.:](?:(?:ud-)?i?q\d\w*|b?f16|(?:mx)?fp\d+|int[48]"
    r"|awq|gptq|gguf|mlx|qat|instruct|it|versatile|instant)(?=[-_.:]|$)",
)


def model_identity(seat: str) -> str:
    """Normalise a seat to its model, whoever serves it and however it is spelled, dated or quantised."""
    # Fireworks writes 3.3 as 3p3.
    name = re.sub(r"(?<=\d)p(?=\d)", ".", name_parts(seat.lower())[-1])
    for packaging in _PACKAGING:
        name = re.sub(packaging, "", name)
    return re.sub(r"(?<!\d)\.|\.(?!\d)", "", re.sub(r"[-_:. ]+", ".", name))


@dataclass(frozen=True)
class Families:
    patterns: Mapping[str, Sequence[str]]
    overrides: Mapping[str, Sequence[str]]

    def of(self, seat: str) -> frozenset[str]:
        """A seat's families: none when unknown, and two for a distilled model."""
        if seat in self.overrides:
            return frozenset(family.lower() for family in self.overrides[seat])
        *_, maker, name = "", *name_parts(seat.lower())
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
    """A rule of the gate that a cast breaks."""

    rule: str
    role: Role | None
    """The seat to change, where another model in it would do."""


def no_gate(_cast: Cast, _families: Families, _pipeline: Pipeline | None = None) -> list[Breach]:
    """Accept any cast. For a mode in which no model checks another, and whose caps keep it below high."""
    return []


def panel_gate(cast: Cast, families: Families, _pipeline: Pipeline | None = None) -> list[Breach]:
    """Require two families in the panel, and a verifier of another."""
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


def debate_gate(cast: Cast, families: Families, _pipeline: Pipeline | None = None) -> list[Breach]:
    """Require Critics of another family than the Answerer, and a Judge that is at least another model."""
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
