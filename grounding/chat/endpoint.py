"""The back end for any OpenAI-compatible endpoint."""

import json

from useevents.grounding.backend import Completion, Request
from useevents.grounding.chat.client import ChatClient, Wording
from useevents.grounding.chat.prompt import messages, most_prompt_tokens
from useevents.grounding.chat.reply import CUT_OFF, read_completion, reply_type, schema_of
from useevents.grounding.settings import DrafterSettings

_WORDING = Wording("draft", "JSON-schema output and your request fields", "{} under [drafter]".format)


class Endpoint:
    def __init__(self, settings: DrafterSettings) -> None:
        self._client = ChatClient(settings, _WORDING)

    async def complete(self, request: Request) -> Completion:
        schema = json.loads(schema_of(reply_type(request.narration)))
        text, ending, tokens = await self._client.answer(
            messages(request),
            most_prompt_tokens(request.narration, request.opening),
            response_format={
                "type": "json_schema",
                "json_schema": {"name": "grounding", "strict": True, "schema": schema},
            },
        )
        match ending:
            case "turned_away":
                mistake = f"The provider turned the narration away ({text})."
                return Completion(mistake=mistake, final=True, tokens=tokens)
            case "filtered":
                return Completion(
                    mistake="The provider's filter stopped the reply.", final=True, tokens=tokens
                )
            case "refused":
                return Completion(mistake="The model refused.", tokens=tokens)
            case "cut_off":
                return Completion(mistake=CUT_OFF, tokens=tokens)
            case "whole":
                return read_completion(request.narration, text, tokens)

    async def close(self) -> None:
        await self._client.close()
