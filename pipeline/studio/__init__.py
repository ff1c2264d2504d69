"""Songs and covers, for every front end.

studio = Studio(store, worker)
draft = await studio.write(Asker(), genre="folk", start="The kettle's on")
draft = await studio.rewrite(draft, "verse 2")
cover = await studio.cover(Asker(), draft=draft, style="riso")
"""

from jamline.pipeline.studio.drafts import Draft, SongFormat
from jamline.pipeline.studio.service import Asker, Studio
from jamline.pipeline.studio.sources import Source

__all__ = ["Asker", "Draft", "SongFormat", "Source", "Studio"]
