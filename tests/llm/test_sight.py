"""Which models are known to see."""

import pytest

from madcap_tui.core.domain import Image, Message
from madcap_tui.llm.call import ModelError, Request
from tests.llm.calls import ask
from tests.loopback import Response

IMAGE = Image(id="ab12", media_type="image/png", width=2, height=1, data="cGljdHVyZQ==")


@pytest.mark.parametrize(
    ("entry", "settings", "sees"),
    [
        ({"id": "house"}, {}, None),
        ({"id": "house"}, {"vision": True}, True),
        ({"id": "house"}, {"vision": ["House"]}, True),
        ({"id": "house"}, {"vision": "other"}, None),
        ({"id": "house", "architecture": {"input_modalities": ["text", "image"]}}, {}, True),
        ({"id": "house", "architecture": {"input_modalities": ["text"]}}, {"vision": True}, False),
        ({"id": "house", "capabilities": {"vision": True}}, {"vision": False}, False),
        ({"id": "house", "capabilities": {"vision": False}}, {}, False),
        ({"id": "house", "supports_image_input": True}, {}, True),
        ({"id": "house", "capabilities": {"image_input": {"supported": True}}}, {"api": "anthropic"}, True),
        ({"id": "claude-distilled", "owned_by": "vllm"}, {}, None),
        *(
            ({"id": name}, {}, True)
            for name in ("gpt-4o", "gpt-4.1", "o3", "google/gemini-2.5-pro", "grok-4")
        ),
        *(
            ({"id": name}, {}, False)
            for name in ("gpt-4", "gpt-4-0613", "gpt-3.5-turbo", "o3-mini", "grok-3")
        ),
    ],
)
async def test_sight_comes_from_the_listing_the_name_or_the_user(connect, entry, settings, sees):
    gateway, _ = connect(Response({"data": [entry]}), **settings)
    await gateway.prepare([seat := f"work/{entry['id']}"], lambda _: None)
    assert gateway.sees(seat) is sees


@pytest.mark.parametrize("capabilities", [["completion"], ["completion", "vision"]])
async def test_ollama_tells_when_asked_about_a_model(connect, capabilities):
    documents = {"/api/tags": {"models": [{"name": "house"}]}, "/api/show": {"capabilities": capabilities}}
    gateway, _ = connect(lambda received: Response(documents[received.path]), api="ollama", vision=True)
    await gateway.prepare(["work/house"], lambda _: None)
    assert gateway.sees("work/house") is ("vision" in capabilities)


async def test_a_call_never_goes_without_its_image(connect):
    gateway, _ = connect(lambda _: pytest.fail("It was sent."))
    with pytest.raises(ModelError, match="not known to see"):
        await ask(gateway, "work/house", Request([Message(role="user", content=IMAGE.mark)], images=[IMAGE]))
