"""Whole runs through the command line on the reference timing, start-up included."""

from pathlib import Path

from tests.benchmarks.reference import FIRST_TOKEN, RATE, Reference, home_for, madcap, panel, report

# The calls that cannot be hidden: rephrasing, answer, objection, rebuttal and verdict.
FLOOR = sum(FIRST_TOKEN + tokens / RATE for tokens in (40, 300, 120, 240, 200))


def run(*args, concurrency=64, **server_settings):
    with Reference(**server_settings) as server, home_for(server, concurrency) as environ:
        return madcap(environ, "ask", "Which queue?", *args), server


def main():
    (fast, overlapped), (slow, serial) = run(), run(concurrency=1)
    report(
        "Debate, to the verdict",
        f"{fast.to_verdict:.1f} s, {fast.to_verdict / FLOOR:.2f} × floor",
        "at most 1.25 ×",
    )
    report("  on one slot", f"{slow.to_verdict:.1f} s")
    cost = sum(call.cost for call in overlapped.calls) / sum(call.cost for call in serial.calls)
    report("  its cost, against one slot", f"{cost:.2f} ×", "at most 1.15 ×")
    for seat, kind in (("Answerer", "Answer"), ("Critic", "Critique")):
        first, second = overlapped.asked(kind)
        assert second.prompt.startswith(first.prompt)
        old = len(second.prompt) - len(second.messages[-1]["content"])
        shares = (
            f"{len(first.prompt) / len(second.prompt):.0%}; {old / len(second.prompt):.0%} with its reply"
        )
        report(f"  {seat}'s second prompt: the prefix from its first", shares, "at least 70%")

    report("Vote of three", f"{run('--panel', panel(3))[0].to_verdict:.2f} s", "at most 6.2 s")
    ran, _ = run("--panel", panel(5), slower={"gemma": 10})
    report("Vote of five, one of them 10 s slower", f"{ran.to_verdict:.2f} s", "at most 6.2 s")
    report("Vote of fifteen", f"{run('--panel', panel(15))[0].to_verdict:.2f} s")

    together, in_turn = (run("--mode", "audit", concurrency=slots)[0].to_verdict for slots in (64, 1))
    report(
        "Audit, against one slot", f"{together:.1f} s, {in_turn / together:.1f} × faster", "at least 2.5 ×"
    )

    with Reference() as server, home_for(server) as environ:
        (questions := Path(environ["MADCAP_HOME"], "questions.csv")).write_text(
            "question,gold\n" + "".join(f"Which {'q' * at}?,42\n" for at in range(128))
        )
        ran = madcap(environ, "eval", questions, "--mode", "vote", "--jobs", 32)
        busy = sum(call.ended - call.began for call in server.calls) / ran.seconds
        report(
            "Eval of 128 votes on 64 slots: most and mean in flight",
            f"{server.most_at_once}, {busy:.0f}; {ran.seconds:.1f} s",
            "64",
        )
