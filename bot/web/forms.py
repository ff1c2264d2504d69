"""Reads what a page sends."""

import json
from typing import Self

from aiohttp import web
from pydantic import BaseModel, ValidationError

from jamline.models.errors import UserError


class Form(BaseModel):
    @classmethod
    def from_query(cls, request: web.Request) -> Self:
        return cls._read(json.dumps(dict(request.query)))

    @classmethod
    async def from_body(cls, request: web.Request) -> Self:
        return cls._read(await request.read())

    @classmethod
    def _read(cls, text: str | bytes) -> Self:
        try:
            return cls.model_validate_json(text)
        except ValidationError:
            raise UserError("I could not read what the page sent: reload it.") from None
