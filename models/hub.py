"""Finds base models, and our own shipped weights."""

from pathlib import Path

from jamline.models.errors import UserError

WEIGHTS = Path(__file__).parent / "weights"

LYRICIST_BASE = "HuggingFaceTB/SmolLM2-360M"
CRITIC_BASE = "FacebookAI/roberta-large"
EAR_BASE = "openai/whisper-tiny"
EMBEDDER_BASE = "sentence-transformers/all-MiniLM-L6-v2"

_FILES = ["config.json", "model.safetensors", "tokenizer.json"]


def base_model(name: str, folder: Path | None = None) -> Path:
    """The folder that holds a base model: inside `folder` if one is named, else the hub's cache.

    A cached model is used without asking the network, so a rehearsal room may be offline.
    """
    if folder is not None:
        path = folder / name.rpartition("/")[2]
        if missing := [file for file in _FILES if not (path / file).is_file()]:
            raise UserError(
                f"{path} lacks {', '.join(missing)}: copy it there from huggingface.co/{name}."
            )
        return path

    from huggingface_hub import snapshot_download, try_to_load_from_cache

    cached = [try_to_load_from_cache(name, file) for file in _FILES]
    if all(isinstance(path, str) for path in cached):
        return Path(str(cached[0])).parent
    try:
        path = Path(snapshot_download(name, allow_patterns=_FILES))
        for file in _FILES:  # offline, the hub hands back a half-finished download
            (path / file).stat()
    except Exception as error:  # the hub raises its HTTP client's errors as they are
        raise UserError(
            f"Could not download {name} from huggingface.co: check the connection and free disk"
            " space, or set JAMLINE_MODELS_DIR to a folder that holds a copy."
        ) from error
    return path
