"""What a host can watch. No label names a server or a person."""

from prometheus_client import Counter, Gauge, Histogram

JAMS = Gauge("jamline_jams", "Jams in progress")
CLIPS = Counter("jamline_clips", "Clips heard", ["sound"])
CLIPS_LIGHTENED = Counter("jamline_clips_lightened", "Clips given less work under overload")
CLIPS_SKIPPED = Counter("jamline_clips_skipped", "Live clips that were too late or failed")
CANDIDATES = Counter("jamline_candidates", "Lines finished, shown or not")
LINES = Counter("jamline_lines", "Lines shown")
CLIP_SECONDS = Histogram(
    "jamline_clip_seconds",
    "From the end of a live clip until its lines are stored",
    buckets=(0.25, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10, 30),
)
WORKER_FAILURES = Counter("jamline_worker_failures", "Worker processes that crashed or hung")
STORE_RETRIES = Counter("jamline_store_retries", "Writes tried again while the database was away")
