"""Filling a home with finished runs."""

import asyncio
import sqlite3
from contextlib import aclosing, closing
from pathlib import Path

from madcap_tui.core.domain import Attachments
from madcap_tui.service.options import CastFlags, RunOptions
from madcap_tui.service.service import Service


def converse(environ, debates):
    """One conversation, played through the real engine. The reference debate has nine turns."""

    async def play():
        async with aclosing(Service(environ)) as service:
            earlier = []
            for _ in range(debates):
                run = service.new_run("Which queue?", RunOptions(), Attachments(), earlier)
                await service.play(run, service.casts.chosen(CastFlags()), None, None)
                earlier = run.conversation

    asyncio.run(play())


def multiply(environ, runs):
    """Copy the one stored run, events and all, until there are this many."""
    with closing(sqlite3.connect(Path(environ["MADCAP_HOME"], "history.db"))) as db, db:
        (first,) = db.execute("SELECT id FROM runs").fetchone()
        columns = "started, mode, seats, status, confidence, figures"
        for number in range(1, runs):
            copy = {"first": first, "id": f"{number:010x}", "question": f"데이터베이스 question {number}"}
            db.execute(
                f"INSERT INTO runs (id, question, searchable, {columns}) SELECT :id, :question, "
                f":question || searchable, {columns} FROM runs WHERE id = :first",
                copy,
            )
            db.execute(
                "INSERT INTO events SELECT :id, position, version, kind, replace(body, :first, :id) "
                "FROM events WHERE run = :first",
                copy,
            )
