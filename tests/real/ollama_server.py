"""A real Ollama of our own, on loopback and with a scratch home."""

import os
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def ollama_serving(weights, name):
    """Serves a GGUF file under this name, and yields the address."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        host = f"127.0.0.1:{free.getsockname()[1]}"
    with tempfile.TemporaryDirectory() as home:
        environ = {"PATH": os.environ["PATH"], "HOME": home, "OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}
        Path(home, "Modelfile").write_text(f"FROM {weights}\n")
        log = Path(home, "log")
        with log.open("w") as output:
            server = subprocess.Popen(
                ["ollama", "serve"], env=environ, stdout=output, stderr=output, process_group=0
            )
        try:
            while subprocess.run(["ollama", "list"], env=environ, capture_output=True).returncode:
                assert server.poll() is None, log.read_text()
            subprocess.run(["ollama", "create", name], env=environ, cwd=home, check=True, capture_output=True)
            yield f"http://{host}"
        finally:
            os.killpg(server.pid, signal.SIGKILL)
            server.wait()
