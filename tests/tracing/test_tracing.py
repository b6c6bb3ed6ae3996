import asyncio
import json
import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status

from madcap_tui.core import events
from madcap_tui.core.domain import Attachments, Cast, Usage
from madcap_tui.service.options import CastFlags, RunOptions
from madcap_tui.service.service import Service
from madcap_tui.tracing import Tracing, sender
from tests.debaters import ANSWER, ANSWERER, CLAIM, CRITIC, JUDGE, REPHRASED, Held, cut_off, looks, refusal
from tests.loopback import Loopback
from tests.store.attaching import picture

ENDPOINT = "OTEL_EXPORTER_OTLP_ENDPOINT"
CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"
QUESTION = "Which queue for the marmalade shop?"
NEVER = 3600.0


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.received.append((self.path, self.headers))
        self.server.reached.set()
        if self.server.hangs:
            self.server.closing.wait()
            return
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


class Receiver(Loopback):
    def __init__(self):
        super().__init__(respond=None)
        self.RequestHandlerClass = _Handler
        self.bodies, self.status, self.hangs = [], 200, False
        self.reached = threading.Event()

    @property
    def batches(self):
        requests = map(ExportTraceServiceRequest.FromString, self.bodies)
        return [batch for request in requests for batch in request.resource_spans]

    @property
    def spans(self):
        return [span for batch in self.batches for scope in batch.scope_spans for span in scope.spans]

    @property
    def runs(self):
        return [span for span in self.spans if not span.parent_span_id]

    def calls(self, step):
        return [span for span in self.spans if attributes(span).get("madcap.call.step") == step]

    def saw(self, text):
        return any(text.encode() in body for body in self.bodies)


def attributes(holder):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in holder.attributes}


def said(span, direction):
    messages = json.loads(attributes(span)[f"gen_ai.{direction}.messages"])
    return [(message["role"], message["parts"][0]["content"]) for message in messages]


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """A busy machine loses no spans, and a close that waits when it should not is a hang."""
    monkeypatch.setattr(sender, "TIMEOUT_SECONDS", NEVER)


@pytest.fixture
def receiver(monkeypatch):
    with Receiver() as server:
        monkeypatch.setenv(ENDPOINT, server.url)
        yield server


@pytest.fixture
def dead_receiver(monkeypatch):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        monkeypatch.setenv(ENDPOINT, f"http://127.0.0.1:{not_listening.getsockname()[1]}")
        yield


class Traced:
    """A run with a listener of its own. The service is told of no receiver."""

    def __init__(self, figures=dict, files=()):
        self.service = Service({name: value for name, value in os.environ.items() if "OTEL_" not in name})
        self.tracing = Tracing.from_environment(os.environ)
        attachments = self.service.attach(files) if files else Attachments()
        self.run = self.service.new_run(QUESTION, RunOptions(), attachments)
        self.run.listeners.append(self.tracing.listener(self.run.state, figures))

    async def play(self):
        await self.service.play(self.run, self.service.casts.chosen(CastFlags()), None, None)

    async def close(self):
        await self.service.aclose()
        self.tracing.close()


async def played(**options):
    traced = Traced(**options)
    await traced.play()
    await traced.close()
    return traced.run.state


async def test_a_run_and_its_calls_arrive_as_one_trace(models, receiver):
    models.reported_model = "served-model"
    state = await played(figures=lambda: {"family_diversity": 0.75})

    [run] = receiver.runs
    identity = {"madcap.run.id": state.id, "gen_ai.conversation.id": state.id}
    assert run.name == "madcap debate"
    assert attributes(run) == identity | {
        "madcap.run.mode": "debate",
        "madcap.run.status": "done",
        "madcap.run.label": state.decision.label.confidence,
        "madcap.run.caps": "question,claims,independence",
        "madcap.health.family_diversity": 0.75,
    }
    calls = [span for span in receiver.spans if span.parent_span_id]
    assert sorted(attributes(call)["madcap.call.key"] for call in calls) == sorted(state.turns)
    assert [attributes(call)["madcap.call.role"] for call in receiver.calls("read")] == ["reader"] * 2
    for call in calls:
        assert (call.trace_id, call.parent_span_id) == (run.trace_id, run.span_id)
        assert run.start_time_unix_nano <= call.start_time_unix_nano <= call.end_time_unix_nano
        assert call.end_time_unix_nano <= run.end_time_unix_nano
    [answer] = receiver.calls("answer")
    assert (answer.name, answer.kind) == ("chat qwen3", Span.SPAN_KIND_CLIENT)
    expected = identity | {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "work",
        "gen_ai.request.model": "qwen3",
        "gen_ai.response.model": "served-model",
        "gen_ai.usage.input_tokens": 100,
        "gen_ai.usage.output_tokens": 20,
        "madcap.call.round": 1,
        "madcap.call.status": "done",
    }
    assert attributes(answer).items() >= expected.items()


async def test_a_trace_has_an_images_mark_and_never_the_image(models, receiver, monkeypatch, tmp_path):
    monkeypatch.setenv(CAPTURE, "true")
    models.configure("vision = true")
    (path := tmp_path / "shot.png").write_bytes(picture())
    [image] = (await played(files=[str(path)])).started.attachments.images
    assert receiver.saw(image.mark)
    assert not receiver.saw(image.data[:40])


async def test_a_run_names_the_links_that_capped_its_label(models, receiver):
    models.will(Fidelity=[refusal()] * 3)
    await played()

    told = attributes(receiver.runs[0])
    assert (told["madcap.run.label"], told["madcap.run.caps"]) == ("medium", "question,claims")
    assert {attributes(call)["madcap.call.status"] for call in receiver.calls("read")} == {"failed"}


async def test_a_failed_try_is_an_event_and_its_tokens_count(models, receiver):
    models.will(Answer=cut_off("Frankly"))
    await played()

    [answer] = receiver.calls("answer")
    [failed_try] = answer.events
    assert attributes(failed_try)["gen_ai.usage.input_tokens"] == 100
    assert attributes(answer)["gen_ai.usage.input_tokens"] == 200
    assert answer.status.code == Status.STATUS_CODE_UNSET


async def test_each_playing_of_a_run_has_its_own_span(models, receiver):
    models.will(Answer=refusal())
    traced = Traced()
    await traced.play()
    await traced.play()
    traced.service.runs.rate(traced.run, "right")
    await traced.close()

    assert [attributes(run)["madcap.run.status"] for run in receiver.runs] == ["failed", "done"]
    assert [call.parent_span_id for call in receiver.calls("answer")] == [r.span_id for r in receiver.runs]
    assert len(receiver.calls("rephrase")) == 1
    for failed in (receiver.runs[0], receiver.calls("answer")[0]):
        assert (failed.status.code, attributes(failed)["error.type"]) == (Status.STATUS_CODE_ERROR, "_OTHER")


async def test_a_stopped_call_is_no_error_and_its_text_stays_home(models, receiver, monkeypatch):
    monkeypatch.setenv(CAPTURE, "true")
    models.will(Answer=Held("Musing, with the closing tag still to come. " * 20))
    traced, streaming = Traced(), asyncio.Event()
    traced.run.listeners.append(lambda event: "Musing" in getattr(event, "text", "") and streaming.set())
    playing = asyncio.create_task(traced.play())
    await streaming.wait()
    playing.cancel()
    await asyncio.wait([playing])
    await traced.close()

    [run], [answer] = receiver.runs, receiver.calls("answer")
    assert attributes(run)["madcap.run.status"] == attributes(answer)["madcap.call.status"] == "stopped"
    assert run.status.code == answer.status.code == Status.STATUS_CODE_UNSET
    assert not receiver.saw("Musing")


@pytest.mark.parametrize(
    ("seat", "usage", "provider", "model", "cost"),
    [
        ("gemini/flash", Usage(calls=1, known_cost=0.25), "gcp.gemini", "flash", 0.25),
        ("openrouter/qwen/qwen3", Usage(calls=1, unpriced_calls=1), "openrouter", "qwen/qwen3", None),
        (f"local/{Path('weights/own.gguf').absolute()}", Usage(calls=1), "local", "own.gguf", 0.0),
    ],
)
async def test_how_a_seat_and_its_cost_are_told(receiver, seat, usage, provider, model, cost):
    traced, cast = Traced(), Cast(answerer=ANSWERER, critics=(CRITIC,), judge=JUDGE)
    del traced.run.listeners[:-1]
    traced.run.journal.emit(
        events.Seated(cast=cast, remote=(), allow_echo=False, gate_waived=False, budget=1)
    )
    traced.run.journal.emit(
        events.TurnStarted(key="first", step="rephrase", seat=seat, role="judge", title="Judge")
    )
    traced.run.journal.emit(
        events.TurnFinished(key="first", text="", thinking="", usage=usage, reported_model=None)
    )
    traced.run.journal.emit(
        events.TurnStarted(key="never ended", step="verdict", seat=seat, role="judge", title="Judge")
    )
    traced.run.journal.emit(events.RunEnded(status="stopped", seconds=0))
    await traced.close()

    told = attributes(receiver.calls("rephrase")[0])
    assert (told["gen_ai.provider.name"], told["gen_ai.request.model"]) == (provider, model)
    assert told.get("gen_ai.usage.cost") == cost
    assert attributes(receiver.calls("verdict")[0])["madcap.call.status"] == "stopped"


async def play_with_private_text(models, tmp_path):
    (attached := tmp_path / "payroll.txt").write_text("Salaries go out on Fridays.", encoding="utf-8")
    models.will(
        Answer=[refusal(503, "Overloaded by zebras"), f"<think>Secret musing.</think>{ANSWER}"],
        Verdict=refusal(402, "No credit for walruses"),
    )
    traced = Traced(files=[str(attached)])
    await traced.play()
    await traced.play()
    await traced.close()
    assert traced.run.state.status == "done"
    return [QUESTION, REPHRASED, ANSWER, CLAIM, "Use the database", "payroll", "Fridays", "zebras", "walrus"]


@pytest.mark.parametrize("setting", [None, "false", "NO_CONTENT", "EVENT_ONLY"])
async def test_no_text_goes_out_unasked(models, receiver, monkeypatch, tmp_path, setting):
    if setting:
        monkeypatch.setenv(CAPTURE, setting)
    private = await play_with_private_text(models, tmp_path)

    assert len(receiver.runs) == 2
    assert [text for text in [*private, "Secret musing"] if receiver.saw(text)] == []


@pytest.mark.parametrize("setting", ["true", "SPAN_ONLY", "SPAN_AND_EVENT"])
async def test_text_goes_out_when_asked_but_never_thinking(models, receiver, monkeypatch, tmp_path, setting):
    monkeypatch.setenv(CAPTURE, setting)
    private = await play_with_private_text(models, tmp_path)

    assert [text for text in private if not receiver.saw(text)] == []
    assert not receiver.saw("Secret musing")
    [answer] = receiver.calls("answer")
    prompt = models.asked("Answer")[-1].body["messages"]
    assert said(answer, "input") == [(message["role"], message["content"]) for message in prompt]
    assert said(answer, "output") == [("assistant", ANSWER)]
    assert said(receiver.runs[-1], "input") == [("user", QUESTION)]


async def test_the_defaults(models, receiver):
    await played()

    assert receiver.received[0][0] == "/v1/traces"
    assert attributes(receiver.batches[0].resource)["service.name"] == "madcap"


async def test_the_standard_variables_are_obeyed(models, receiver, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", f"{receiver.url}/exactly/here")
    monkeypatch.setenv(
        "OTEL_EXPORTER_OTLP_HEADERS", "Authorization=Basic%20cGs6c2s=,x-langfuse-ingestion-version=4"
    )
    monkeypatch.setenv("OTEL_SERVICE_NAME", "debates")
    await played()

    path, headers = receiver.received[0]
    assert path == "/exactly/here"
    assert (headers["Authorization"], headers["x-langfuse-ingestion-version"]) == ("Basic cGs6c2s=", "4")
    assert attributes(receiver.batches[0].resource)["service.name"] == "debates"


async def test_figures_that_fail_cost_only_the_figures(models, receiver):
    assert (await played(figures=lambda: 1 / 0)).status == "done"
    assert attributes(receiver.runs[0])["madcap.run.status"] == "done"


async def test_a_dead_receiver_is_not_waited_for(models, dead_receiver, monkeypatch, capfd, caplog):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TIMEOUT", str(NEVER))
    traced = Traced()
    await traced.play()
    await traced.close()

    assert traced.run.state.status == "done"
    assert (*capfd.readouterr(), caplog.text) == ("", "", "")


async def test_a_receiver_that_is_unavailable_is_not_waited_for(models, receiver):
    receiver.status = 503
    assert (await played()).status == "done"
    assert len(receiver.received) == 1


async def test_a_run_ends_while_the_receiver_hangs(models, receiver, monkeypatch, capfd, caplog):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TIMEOUT", str(NEVER))
    monkeypatch.setattr(sender, "TIMEOUT_SECONDS", 0.0)
    receiver.hangs = True
    models.will(Answer=lambda _call: receiver.reached.wait() and ANSWER)
    traced = Traced()
    await traced.play()
    # The receiver has outlasted its patience already, so closing must not grant it more.
    monkeypatch.setattr(sender, "TIMEOUT_SECONDS", NEVER)
    await traced.close()

    assert traced.run.state.status == "done"
    assert (*capfd.readouterr(), caplog.text) == ("", "", "")


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
async def test_a_setting_that_the_sdk_refuses_fails_no_run(models, receiver, monkeypatch, capfd):
    monkeypatch.setenv("OTEL_BSP_MAX_QUEUE_SIZE", "-1")
    assert (await played()).status == "done"
    assert capfd.readouterr() == ("", "")


PROGRAM = """
import asyncio, os, sys, threading
from madcap_tui.service.options import CastFlags
from madcap_tui.core.domain import Attachments
from madcap_tui.service.options import RunOptions
from madcap_tui.service.service import Service

def watch(event, args):
    if event == "import" and args[0].startswith("opentelemetry"):
        if threading.current_thread() is threading.main_thread():
            print("the main thread imported", args[0])

sys.addaudithook(watch)
from madcap_tui.tracing import Tracing

async def main():
    service = Service({name: value for name, value in os.environ.items() if "OTEL_" not in name})
    tracing = Tracing.from_environment(os.environ)
    run = service.new_run("Which queue?", RunOptions(), Attachments())
    run.listeners.append(tracing.listener(run.state, dict))
    assert "opentelemetry" not in sys.modules
    await service.play(run, service.casts.chosen(CastFlags()), None, None)
    await service.aclose()
    tracing.close()
    print(run.state.status)

asyncio.run(main())
"""


def test_a_process_exits_quietly_past_a_hanging_receiver(models, receiver, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TIMEOUT", str(NEVER))
    receiver.hangs = True
    root = Path(__file__).parents[2]
    ended = subprocess.run([sys.executable, "-c", PROGRAM], cwd=root, capture_output=True, text=True)

    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "done\n", "")


@pytest.mark.parametrize(
    "settings",
    [{ENDPOINT: ""}, {"OTEL_SDK_DISABLED": "TRUE"}, {"OTEL_TRACES_EXPORTER": "none"}],
)
def test_tracing_that_is_off_is_no_problem(receiver, settings):
    environ = {ENDPOINT: receiver.url, "OTEL_EXPORTER_OTLP_PROTOCOL": "grpc", **settings}
    assert (Tracing.from_environment(environ), Tracing.problem(environ)) == (None, None)


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"}, "http/protobuf"),
        ({"OTEL_EXPORTER_OTLP_TRACES_PROTOCOL": "http/json"}, "http/protobuf"),
        ({ENDPOINT: "no scheme"}, "https://"),
    ],
)
def test_settings_that_cannot_work_are_named(receiver, settings, remedy):
    environ = {ENDPOINT: receiver.url, **settings}
    assert Tracing.from_environment(environ) is None
    assert remedy in Tracing.problem(environ)


def test_the_protocol_for_traces_wins(receiver):
    protocols = {"OTEL_EXPORTER_OTLP_PROTOCOL": "grpc", "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL": "http/protobuf"}
    Tracing.from_environment({ENDPOINT: receiver.url, **protocols}).close()
    assert receiver.received == []


def test_without_the_extra_there_is_no_tracing(receiver, monkeypatch):
    with monkeypatch.context() as uninstalled:
        uninstalled.setattr(sys, "path", [])
        found = Tracing.from_environment(os.environ), Tracing.problem(os.environ), Tracing.problem({})
    assert found[0] is found[2] is None
    assert ".[tracing]" in found[1]


@pytest.mark.parametrize(("status", "found", "detail"), [(200, "ok", "takes spans"), (401, "broken", "401")])
def test_the_doctor_tries_the_receiver(models, madcap, receiver, status, found, detail):
    receiver.status = status
    [check] = [each for each in madcap("doctor", "--json").json if each["subject"] == "tracing"]
    assert (check["status"], detail in check["detail"], receiver.spans) == (found, True, [])


async def test_no_proxy_captures_a_receiver_on_this_machine(models, receiver, monkeypatch):
    with Receiver() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        await played()
    assert (len(receiver.runs), proxy.received) == (1, [])


async def test_requests_for_looks_are_counted_with_their_usage_and_no_content(models, receiver):
    models.will(Critique=[looks(("python", "'quince'"), ("python", "1")), looks(("python", "2"))])
    state = await played()

    [critique] = map(attributes, receiver.calls("critique"))
    assert (critique["madcap.call.look_requests"], critique["madcap.call.looks"]) == (2, 3)
    for name in ("input_tokens", "output_tokens"):
        spent = sum(attributes(span).get(f"gen_ai.usage.{name}", 0) for span in receiver.spans)
        assert spent == getattr(state.usage, name)
    assert not receiver.saw("quince")
