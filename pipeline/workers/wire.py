"""Tasks and outcomes as bytes, for a pipe or a broker: a line that names the kind, then JSON."""

import importlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, cast

from jamline.models.errors import UserError
from jamline.models.values import Value
from jamline.pipeline.tasks import Result, Task

OTHER_VERSION = "The worker does not know that task: run one version of jamline everywhere."

_OWN_MODULES = "jamline.pipeline."
_RESULT, _REFUSAL = b"result", b"refusal"


def pack_task(task: Task[Any]) -> bytes:
    return f"{_name(type(task))}\n{task.model_dump_json()}".encode()


def unpack_task(message: bytes) -> Task[Any]:
    """Builds only a `Task`, and imports only our own pipeline, whatever the message names."""
    head, _, body = message.partition(b"\n")
    name = head.decode(errors="replace")
    if name.startswith(_OWN_MODULES):
        with suppress(ModuleNotFoundError):
            importlib.import_module(name.partition(":")[0])
    for kind in _kinds(Task):
        if _name(kind) == name:
            return kind.model_validate_json(body)
    raise UserError(OTHER_VERSION)


def pack_outcome(outcome: Value | UserError) -> bytes:
    if isinstance(outcome, UserError):
        return _REFUSAL + b"\n" + str(outcome).encode(errors="replace")
    return _RESULT + b"\n" + outcome.model_dump_json().encode()


def unpack_outcome(task: Task[Result], message: bytes) -> Result:
    head, _, body = message.partition(b"\n")
    if head == _REFUSAL:
        raise UserError(body.decode())
    return cast(Result, _result_type(type(task)).model_validate_json(body))


def _name(kind: type) -> str:
    return f"{kind.__module__}:{kind.__qualname__}"


def _kinds(base: type[Any]) -> Iterator[type[Task[Any]]]:
    for kind in base.__subclasses__():
        yield kind
        yield from _kinds(kind)


def _result_type(kind: type[Task[Any]]) -> type[Value]:
    """The X of the `Task[X]` that a task descends from."""
    generics = (base.__pydantic_generic_metadata__ for base in kind.mro() if issubclass(base, Task))
    return cast(
        type[Value], next(found["args"][0] for found in generics if found["origin"] is Task)
    )
