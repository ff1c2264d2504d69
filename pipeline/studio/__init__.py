"""Songs and covers, for every front end.

studio = Studio(store, worker)
draft = await studio.write(Asker(), genre="folk", start="The kettle's on")
draft = await studio.rewrite(draft, "verse 2")
cover = await studio.cover(Asker(), draft=draft, style="riso")
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jamline.pipeline.studio.drafts import Draft, SongFormat
    from jamline.pipeline.studio.service import Asker, Studio
    from jamline.pipeline.studio.sources import Source

__all__ = ["Asker", "Draft", "SongFormat", "Source", "Studio"]

_HOMES = {"Draft": "drafts", "SongFormat": "drafts", "Source": "sources"}


def __getattr__(name: str) -> object:
    """Loaded late: a worker wants only `tasks`, and the store would slow its start."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(importlib.import_module(f"{__name__}.{_HOMES.get(name, 'service')}"), name)
