"""What a session gives to a song or a cover."""

from dataclasses import dataclass

import numpy as np

from jamline.models.songs.song import MOST_KEPT
from jamline.pipeline.store import Origin, Session, Store

_MOST_MOMENTS = 96


@dataclass(frozen=True, slots=True)
class Source:
    session: Session
    take: int | None = None


async def favourite_lines(store: Store, source: Source) -> list[str]:
    """The band's voted and own lines, the favourite first; failing those, the best one shown."""
    best = await store.lines.best(source.session, MOST_KEPT, take=source.take)
    liked = [line for line in best if line.votes or line.origin is Origin.PLAYER]
    return list(dict.fromkeys(line.text for line in liked or best[:1]))


async def moments(store: Store, source: Source) -> tuple[tuple[float, float], ...]:
    """Valence and arousal, clip by clip; a long jam's clips are averaged in runs."""
    heard = [
        (clip.heard.valence, clip.heard.arousal)
        for clip in await store.clips.of(source.session)
        if clip.take and source.take in (None, clip.take)
        if clip.heard.valence is not None and clip.heard.arousal is not None
    ]
    runs = np.array_split(np.array(heard), min(len(heard), _MOST_MOMENTS)) if heard else []
    return tuple((float(run[:, 0].mean()), float(run[:, 1].mean())) for run in runs)
