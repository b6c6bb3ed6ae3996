"""Resolve a seat's name to its provider, with the user's settings and key applied."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches

from madcap_tui.core.errors import UsageError
from madcap_tui.core.settings import Config, ProviderSettings
from madcap_tui.core.text import one_line
from madcap_tui.llm.addresses import checked_url, host_of
from madcap_tui.llm.agents import AGENTS
from madcap_tui.llm.builtin import catalog
from madcap_tui.llm.providers import BUILTIN, PLAIN, WELL_KNOWN, Provider

# What a well-known provider keeps when it is given another wire format.
_IDENTITY = ("base_url", "address_env", "key_envs", "price_id", "self_hosted")


def nearest(name: str, names: Iterable[str], count: int) -> str:
    return one_line(", ".join(get_close_matches(name, list(names), n=count, cutoff=0)))


@dataclass(frozen=True)
class Resolver:
    config: Config
    environ: Mapping[str, str] = field(repr=False)

    def locate(self, seat: str) -> tuple[Provider, str]:
        """The seat's provider, and the model's name there."""
        name, _, model = seat.partition("/")
        if not name or not model.strip() or not seat.isprintable():
            raise UsageError(f"{seat!r} is not a seat. Write provider/model, such as ollama/qwen3:8b.")
        # A server of the user's may be called `local` too. It gets the seats that the engine does not know.
        settings = self._settings(name)
        if name == BUILTIN and (catalog.is_reserved(model) or not settings.base_url):
            engine = catalog.provider_for(model)
            return (engine if settings.base_url else _with_limits(engine, settings)), model
        return self.provider(name), model

    @property
    def names(self) -> list[str]:
        return [*WELL_KNOWN, *AGENTS, *self.config.providers]

    def provider(self, name: str) -> Provider:
        if name not in self.names:
            suggestion = nearest(name, [*self.names, BUILTIN], 1)
            raise UsageError(
                f"There is no provider {name!r}; the nearest is {suggestion}. "
                "To add your own, give it a [providers.NAME] table with a base_url in config.toml."
            )
        row, settings = self.row(name), self._settings(name)
        base_url = "" if self.is_agent(name) else self._base_url(row)
        if settings.gateway_url:
            row = replace(row, gateway_url=self._gateway_url(name, settings.gateway_url))
        if settings.api_key_env:
            if not settings.api_key_env.isidentifier():
                # It may be the key itself, so it is not quoted.
                raise UsageError(
                    f"api_key_env under [providers.{name}] must be the name of a variable, such as WORK_KEY. "
                    "Put the key in that variable."
                )
            self._refuse_ambiguous_key(row, settings)
            row = replace(row, key_envs=(settings.api_key_env,))
        elif row.key_envs and host_of(base_url) != host_of(self._usual_url(row) or base_url):
            # A key follows an address that is set beside it in the environment, and any other only if named.
            row = replace(row, key_envs=())
        return replace(row, base_url=base_url, key=self._key(row))

    def row(self, name: str) -> Provider:
        """The provider's defaults under the user's limits, before any address or key is looked up."""
        settings = self._settings(name)
        if self.is_agent(name):
            return _with_limits(replace(AGENTS[name], name=name), settings)
        row = WELL_KNOWN.get(name, PLAIN["openai"])
        if settings.api and settings.api != row.api:
            kept = {column: getattr(row, column) for column in _IDENTITY if name in WELL_KNOWN}
            row = replace(PLAIN[settings.api], **kept)
        return _with_limits(replace(row, name=name), settings)

    def is_agent(self, name: str) -> bool:
        """A server of the user's may have an agent's name."""
        return name in AGENTS and not self._settings(name).base_url

    def to_discover(self, installed_agents: Iterable[str] = ()) -> list[str]:
        if (listed := self.environ.get("MADCAP_DISCOVER")) is not None:
            names = [name.strip() for name in listed.split(",")]
        elif self.config.discover is not None:
            names = list(self.config.discover)
        else:
            usable = (
                name for name, row in WELL_KNOWN.items() if not row.key_envs or self._values(row.key_envs)
            )
            names = [*self.config.providers, *usable, *installed_agents]
        engine = None if self._settings(BUILTIN).base_url else BUILTIN
        return [name for name in dict.fromkeys(names) if name and name != engine]

    def secrets(self) -> list[str]:
        variables = [variable for row in WELL_KNOWN.values() for variable in row.key_envs]
        variables += [each.api_key_env for each in self.config.providers.values() if each.api_key_env]
        variables.append("HF_TOKEN")
        return list(dict.fromkeys(self._values(variables).values()))

    def _settings(self, name: str) -> ProviderSettings:
        return self.config.providers.get(name) or ProviderSettings()

    def _values(self, variables: Iterable[str]) -> dict[str, str]:
        return {name: value for name in variables if (value := self.environ.get(name, "").strip())}

    def _base_url(self, row: Provider) -> str:
        configured, source = self._settings(row.name).base_url, f"base_url under [providers.{row.name}]"
        if not (url := checked_url(configured, source) if configured else self._usual_url(row)):
            otherwise = f", or set {row.address_env[0]}" if row.address_env else ""
            raise UsageError(
                f"The provider {row.name} has no address. Add {source} in config.toml{otherwise}."
            )
        for ending in row.wire.redundant_endings:
            url = url.removesuffix(ending)
        return url

    def _gateway_url(self, name: str, url: str) -> str:
        source = f"gateway_url under [providers.{name}]"
        if not self.is_agent(name):
            raise UsageError(f"{source} is only for a coding agent. A server's address is its base_url.")
        return checked_url(url, source)

    def _usual_url(self, row: Provider) -> str:
        """The provider's address without config.toml, which is where its usual key belongs."""
        if row.address_env:
            variable, read = row.address_env
            if value := self.environ.get(variable, "").strip():
                return checked_url(read(value), variable)
        return row.base_url

    def _refuse_ambiguous_key(self, row: Provider, settings: ProviderSettings) -> None:
        """Refuse to send config.toml's key to an address in the environment, which may be another tool's."""
        if settings.base_url or settings.api_key_env in row.key_envs or not (row.key_envs and row.base_url):
            return
        own, moved = host_of(row.base_url), host_of(self._usual_url(row))
        if row.address_env and moved != own:
            raise UsageError(
                f"{row.address_env[0]} moves {row.name} to {moved}, but the key that api_key_env names may "
                f"be meant for {own}. Say where it goes with base_url under [providers.{row.name}]."
            )

    def _key(self, row: Provider) -> str:
        for variable, key in self._values(row.key_envs).items():
            if not (key.isascii() and key.isprintable()) or " " in key:
                raise UsageError(
                    f"{variable} holds a space or a character that no key has. Copy the key again."
                )
            return key
        if row.key_envs:
            raise UsageError(
                f"The provider {row.name} needs a key. Set {row.key_envs[0]} in the environment."
            )
        return ""


def _with_limits(row: Provider, settings: ProviderSettings) -> Provider:
    limits = settings.model_dump(exclude={"api", "base_url", "api_key_env"}, exclude_none=True)
    if settings.max_tokens:
        limits["thinking_cap"] = None
    return replace(row, **limits, declared_self_hosted=bool(settings.self_hosted))
