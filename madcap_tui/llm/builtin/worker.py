"""The child process. It reads one job from its input, and ends the moment that input closes.

The input closes when the parent ends, however it ends. The job comes that way too, since anyone can read
a command line and the job holds a key.
"""

import json
import os
import signal
import sys
import threading
from pathlib import Path

_running: list[object] = []


def serve(weights: str, key: str, context_tokens: int) -> str:
    # Threads that spin while they wait for each other crawl when other programs want the cores.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = weights
    params.model_alias = {Path(weights).stem}
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [key]
    params.ui = False
    params.n_ctx = context_tokens
    # Prompts of the other roles are kept here, so that each carries on where it stopped.
    params.cache_ram_mib = 512
    params.verbosity = 1
    server = xllamacpp.Server(params)
    _running.append(server)
    return str(server.listening_address)


def convert(source: str, target: str) -> str:
    from madcap_tui.llm.builtin.convert import write_gguf

    write_gguf(Path(source), Path(target))
    return target


def _end_with_parent(pipe: int) -> None:
    os.read(pipe, 1)
    os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    job = json.loads(sys.stdin.readline())
    # On Windows, a native library that looks at the standard input as it loads would hang behind the read.
    watcher = threading.Thread(target=_end_with_parent, args=(os.dup(sys.stdin.fileno()),), daemon=True)
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    watcher.start()
    # The parent reads one line. Whatever the libraries print goes to the log.
    with os.fdopen(os.dup(sys.stdout.fileno()), "w") as parent:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        work = serve if job.pop("work") == "serve" else convert
        print(json.dumps(work(**job)), file=parent)
    watcher.join()


if __name__ == "__main__":
    main()
