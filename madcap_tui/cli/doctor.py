"""`madcap doctor`."""

from dataclasses import asdict
from typing import Any

import click

from madcap_tui.cli.help import Command
from madcap_tui.cli.options import cast_options
from madcap_tui.cli.terminal import json_option, open_service, print_json, show, tell

_MARKS = {"ok": ("✓", "green"), "off": ("·", None), "broken": ("✗", "red")}


@click.command(cls=Command)
@cast_options
@json_option
def doctor(as_json: bool, **given: Any) -> int:
    """Say what works, and how to mend the rest. Makes one small call to each seat."""
    import asyncio
    import os

    from madcap_tui.service.doctor import run_checks
    from madcap_tui.service.options import cast_flags
    from madcap_tui.ui.keys import keymap

    service = open_service()
    keymap(service.config.keys)

    async def examine() -> int:
        checks = []
        async for check in run_checks(
            service, os.environ, cast_flags(given), lambda text: tell(text, dim=True)
        ):
            checks.append(check)
            if not as_json:
                mark, colour = _MARKS[check.status]
                show(f"{mark} {check.subject}: {check.detail}", fg=colour)
        if as_json:
            print_json([asdict(check) for check in checks])
        return int(any(check.status == "broken" for check in checks))

    return asyncio.run(examine())
