"""An Architect whose server is our own aiohttp site, in the Operator's process and on its loop."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mephisto.abstractions._subcomponents.channel import Channel
from mephisto.abstractions.architect import Architect, ArchitectArgs
from mephisto.data_model.packet import PACKET_TYPE_AGENT_DETAILS, Packet
from mephisto.operations.registry import register_mephisto_abstraction
from omegaconf import DictConfig

ARCHITECT_TYPE = "useevents_aiohttp"
Reply = Callable[[dict[str, Any]], object]


class InProcessChannel(Channel):
    """Hands packets straight to Mephisto, so there is no socket at which to pose as the back end."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._open = False
        self._waiting: dict[str, Reply] = {}

    def open(self) -> None:
        self._open = True

    def close(self) -> None:
        self._open = False

    def is_alive(self) -> bool:
        return self._open

    def is_closed(self) -> bool:
        return not self._open

    def enqueue_send(self, packet: Packet) -> bool:
        """Only replies matter: pages ask for what they need, and study.db keeps the time limits."""
        if packet.type == PACKET_TYPE_AGENT_DETAILS and packet.data["request_id"] in self._waiting:
            self._waiting.pop(packet.data["request_id"])(packet.data)
        return True

    def send(self, packet_type: str, subject_id: str, data: dict[str, Any], on_reply: Reply) -> None:
        """Send a packet that Mephisto answers with an agent's details."""
        request_id = secrets.token_hex()
        self._waiting[request_id] = on_reply
        self.on_message(self.channel_id, Packet(packet_type, subject_id, {**data, "request_id": request_id}))


@dataclass
class AiohttpArchitectArgs(ArchitectArgs):
    _architect_type: str = ARCHITECT_TYPE
    url: str = ""


@register_mephisto_abstraction()
class AiohttpArchitect(Architect):
    """All runs share one site, which `serve` starts and stops, so there is nothing to build or tear down."""

    ArgsClass = AiohttpArchitectArgs
    ARCHITECT_TYPE = ARCHITECT_TYPE
    channel: InProcessChannel

    def __init__(
        self, db: object, args: DictConfig, shared_state: object, task_run: object, build_dir_root: str
    ):
        self._url: str = args.architect.url
        self._build_dir = build_dir_root

    def get_channels(
        self,
        on_channel_open: Callable[[str], None],
        on_catastrophic_disconnect: Callable[[str], None],
        on_message: Callable[[str, Packet], None],
    ) -> list[Channel]:
        self.channel = InProcessChannel(
            ARCHITECT_TYPE, on_channel_open, on_catastrophic_disconnect, on_message
        )
        return [self.channel]

    def prepare(self) -> str:
        return self._build_dir

    def deploy(self) -> str:
        return self._url

    def cleanup(self) -> None:
        pass

    def shutdown(self) -> None:
        self.channel.close()
