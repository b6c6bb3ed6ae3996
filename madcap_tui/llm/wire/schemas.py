"""Fit a JSON schema to a provider that refuses some of its keywords."""

from madcap_tui.llm.providers import Provider
from madcap_tui.llm.wire.fields import Json


def fitted(schema: Json, provider: Provider) -> Json:
    kept = {keyword: value for keyword, value in schema.items() if keyword not in provider.refused_bounds}
    if "properties" in kept:
        kept["properties"] = {name: fitted(each, provider) for name, each in kept["properties"].items()}
    if "items" in kept:
        kept["items"] = fitted(kept["items"], provider)
    if provider.plain_types and kept.get("type") != "string":
        kept.pop("enum", None)
        if isinstance(kept.get("type"), list):
            kept["anyOf"] = [{"type": each} for each in kept.pop("type")]
    return kept
