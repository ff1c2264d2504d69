"""The models of one worker, each loaded when it is first needed."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from jamline.models.options import ModelOptions

Model = TypeVar("Model")


class Shelf:
    def __init__(self, options: ModelOptions) -> None:
        self.options = options
        self._loaded: dict[object, Any] = {}

    def get(self, load: Callable[["Shelf"], Model]) -> Model:
        """The model that `load` builds: a class, or a function, that takes this shelf."""
        if load not in self._loaded:
            self._loaded[load] = load(self)
        return cast(Model, self._loaded[load])
