"""Holding the fake's traffic to Prolific's OpenAPI description."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator

from useevents.collection.prolific.fake.api import OPERATIONS, Call
from useevents.errors import UserError
from useevents.files import read_json


class Contract:
    def __init__(self, path: Path) -> None:
        document = read_json(path)
        try:
            self._schemas = document["components"]["schemas"]
            self._operations = {
                name: document["paths"][f"/api/v1/{route}"][method.lower()]
                for name, (method, route, _) in OPERATIONS.items()
            }
        except (KeyError, TypeError) as error:
            raise UserError(
                f"{path} is not Prolific's OpenAPI description ({error}). Name its openapi.json."
            ) from None

    def request_faults(self, call: Call) -> Iterator[str]:
        operation = self._operations[call.operation]
        declared: set[str] = set()
        for parameter in operation.get("parameters", []):
            if parameter["in"] != "query":
                continue
            # An object in a query is spread into its fields.
            names = self._fields(parameter["schema"]) or {parameter["name"]}
            declared |= names
            if parameter.get("required") and names.isdisjoint(call.query):
                yield f"the query lacks {parameter['name']}"
            if parameter["name"] in call.query:
                text = call.query[parameter["name"]]
                is_number = parameter["schema"].get("type") == "integer" and text.isdecimal()
                yield from self._faults(parameter["schema"], int(text) if is_number else text)
        yield from (f"the query has no parameter {name}" for name in call.query.keys() - declared)
        if "requestBody" in operation:
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
            yield from self._faults(schema, call.body)
            # The description allows any other field, which would let a misspelt one through.
            yield from (
                f"the body has no field {name}" for name in set(call.body or ()) - self._fields(schema)
            )

    def reply_faults(self, call: Call, status: int, reply: object) -> Iterator[str]:
        response = self._operations[call.operation]["responses"].get(str(status))
        if response is None:
            yield f"it cannot answer {status}"
        else:
            yield from self._faults(response["content"]["application/json"]["schema"], reply)

    def _faults(self, schema: dict[str, Any], value: object) -> Iterator[str]:
        validator = Draft202012Validator({**schema, "components": {"schemas": self._schemas}})
        return (f"{error.json_path}: {error.message}" for error in validator.iter_errors(value))

    def _fields(self, schema: dict[str, Any]) -> set[str]:
        if "$ref" in schema:
            return self._fields(self._schemas[schema["$ref"].rpartition("/")[2]])
        return set(schema.get("properties", ())).union(*map(self._fields, schema.get("oneOf", ())))
