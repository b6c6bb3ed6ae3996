"""A stand-in for the Hugging Face hub. Like the real one, it sends large files from another server."""

import hashlib
import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from tests.loopback import Response

TOKEN = "made-up-access-token"
_PAGE = 4


@dataclass
class Repository:
    files: dict
    summary: dict = field(default_factory=dict)
    private: bool = False


class MockHub:
    def __init__(self, serve):
        self.repositories = {}
        self.send = self.from_offset
        """Makes the response for a large file. A test may replace it."""
        self.api, self.storage = serve(self._answer), serve(self._stored)

    def add(self, name, files, private=False, **summary):
        self.repositories[name.lower()] = Repository(files, summary, private)

    @property
    def downloaded(self):
        return [unquote(request.path).split("/", 3)[3] for request in self.storage.received]

    @staticmethod
    def from_offset(content, start):
        return Response(content[start:], 206 if start else 200)

    def _stored(self, request):
        _, owner, name, path = unquote(request.path).split("/", 3)
        start = int(request.headers.get("range", "bytes=0-")[6:-1])
        return self.send(self.repositories[f"{owner}/{name}"].files[path], start)

    def _answer(self, request):
        route = r"/(?:api/models/)?([^/]+/[^/]+)(?:/(tree|resolve)/\w+[/?](.+))?"
        name, action, rest = re.fullmatch(route, request.path).groups()
        repository, token = self.repositories.get(name.lower()), request.headers.get("authorization")
        if token not in (None, f"Bearer {TOKEN}"):
            return Response({"error": f"Invalid credentials: {token}"}, 401)
        if not repository or (repository.private and not token):
            return Response({}, 404 if token else 401, {"x-error-code": "RepoNotFound"})
        if action == "tree":
            return self._page(repository, int(rest.partition("cursor=")[2] or 0))
        if not action:
            return Response({"sha": "abc123", **repository.summary})
        if repository.summary.get("gated") and not token:
            return Response({}, 401, {"x-error-code": "GatedRepo"})
        if _is_large(rest):
            return Response(b"", 302, {"location": f"{self.storage.url}/{name.lower()}/{rest}"})
        return Response(repository.files[unquote(rest)])

    def _page(self, repository, start):
        entries = [_entry(path, content) for path, content in repository.files.items()]
        # A mirror passes on the hub's own links.
        link = f'<{self.storage.url}/tree?recursive=true&cursor={start + _PAGE}>; rel="next"'
        return Response(
            entries[start : start + _PAGE], 200, {"link": link} if entries[start + _PAGE :] else {}
        )


def _is_large(path):
    return path.endswith((".gguf", ".safetensors"))


def _entry(path, content):
    in_git = hashlib.sha1(b"blob %d\0%s" % (len(content), content)).hexdigest()
    stored = {"lfs": {"oid": hashlib.sha256(content).hexdigest()}} if _is_large(path) else {}
    return {"type": "file", "path": path, "size": len(content), "oid": in_git, **stored}
