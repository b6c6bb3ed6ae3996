"""The child process. It reads one job from its input, and ends the moment that input closes.

The input closes when the parent ends, however it ends. The job comes that way too, since anyone can read
a command line and the job holds a key.
"""

import json
import os
import secrets
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

_running: list[object] = []


def serve(weights: str, name: str, key: str, context_tokens: int) -> dict[str, object]:
    # Threads that spin long while they wait for each other crawl when other programs want the cores.
    # With no spin at all, a small model writes half as fast.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = weights
    params.model_alias = {name}
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [key]
    params.ui = False
    params.n_ctx = context_tokens
    # Prompts of the other roles are kept here, so that each carries on where it stopped.
    params.cache_ram_mib = 512
    # Seats often repeat their prompt's words, so those are guessed, and the model checks eight at once.
    params.speculative.types = [xllamacpp.common_speculative_type.COMMON_SPECULATIVE_TYPE_NGRAM_SIMPLE]
    params.speculative.ngram_simple.size_n = 4
    params.speculative.ngram_simple.size_m = 8
    params.verbosity = 1
    server = xllamacpp.Server(params)
    _running.append(server)
    address = str(server.listening_address)
    connection = HTTPConnection(urlsplit(address).netloc)
    connection.request("GET", "/v1/models", headers={"authorization": f"Bearer {key}"})
    facts = json.load(connection.getresponse())["data"][0]["meta"]
    connection.close()
    return {"address": address, "parameters": facts["n_params"], "trained_context": facts["n_ctx_train"]}


def knows(architecture: str) -> bool:
    """Whether llama.cpp has this architecture. It lists none, so it is given a file that only names it."""
    import gguf

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        writer = gguf.GGUFWriter(weights := Path(folder, "empty.gguf"), architecture)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.close()
        with (logged := Path(folder, "log")).open("wb") as log:
            os.dup2(log.fileno(), sys.stderr.fileno())
        with suppress(RuntimeError):
            serve(str(weights), "empty", secrets.token_urlsafe(), 1)
        # The library logs from a thread of its own, which may not have written the reason yet.
        deadline = time.monotonic() + 5
        while b"failed to load model" not in (said := logged.read_bytes()) and time.monotonic() < deadline:
            time.sleep(0.02)
        return b"unknown model architecture" not in said


def convert(source: str, target: str, quantisation: str) -> None:
    from madcap_tui.llm.builtin.convert import write_gguf

    write_gguf(Path(source), Path(target), quantisation)


_WORK: dict[str, Callable[..., object]] = {"serve": serve, "knows": knows, "convert": convert}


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
        try:
            result = _WORK[job.pop("work")](**job)
        except Exception as error:
            # The end of the log is shown to the user, so it gets the reason and no traceback.
            sys.exit(str(error) or type(error).__name__)
        print(json.dumps(result), file=parent)
    watcher.join()


if __name__ == "__main__":
    main()
