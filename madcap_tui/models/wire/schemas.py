"""Fit a JSON schema to a provider that refuses some of its keywords."""

from madcap_tui.models.wire.fields import Json


def without(keywords: frozenset[str], schema: Json) -> Json:
    kept = {keyword: value for keyword, value in schema.items() if keyword not in keywords}
    if "properties" in kept:
        kept["properties"] = {name: without(keywords, each) for name, each in kept["properties"].items()}
    if "items" in kept:
        kept["items"] = without(keywords, kept["items"])
    for listing in kept.keys() & {"anyOf", "prefixItems"}:
        kept[listing] = [without(keywords, each) for each in kept[listing]]
    return kept
