"""Whisper models, which live in Hugging Face's own cache under names like openai/whisper-base."""

import io
import json
import logging
import re
import shutil
from pathlib import Path
from typing import Any

from intentlab.core.exceptions import UserError
from intentlab.core.jobs import Report

_FILES = ["*.json", "*.txt", "model.safetensors", "model-*.safetensors"]  # never a pickle
_WEIGHTS = 20e6  # bytes; until the total is larger, only the small files have been counted


def is_name(name: str) -> bool:
    return re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name, re.ASCII) is not None


def is_whisper(folder: Path) -> bool:
    return _describes_whisper(folder / "config.json") and any(folder.glob("model*.safetensors"))


def cached() -> dict[str, Path]:
    """The folder of each downloaded Whisper model, by name. Nothing goes online."""
    found = {}
    for ref in sorted(_cache().glob("models--*/refs/main")):
        folder = ref.parents[1] / "snapshots" / ref.read_text(encoding="utf-8").strip()
        if is_whisper(folder) and (folder / "tokenizer_config.json").exists():
            found[ref.parents[1].name.removeprefix("models--").replace("--", "/")] = folder
    return found


def download(name: str, report: Report) -> Path:
    from huggingface_hub import hf_hub_download, snapshot_download
    from tqdm.auto import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            options.pop("name", None)
            options.update(file=io.StringIO(), disable=False)
            super().__init__(*arguments, **options)

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            if self.unit == "B" and self.total and self.total > _WEIGHTS:
                report.progress(self.n, self.total, f"Downloading {name}")

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    report.progress(0, 0, f"Looking for {name}")
    try:
        if not _describes_whisper(Path(hf_hub_download(name, "config.json", tqdm_class=Bar))):
            raise UserError(f"{name} is not a Whisper model. Try openai/whisper-base.")
        folder = Path(snapshot_download(name, allow_patterns=_FILES, tqdm_class=Bar))
    except UserError:
        raise
    except Exception as error:  # its HTTP and transfer libraries share no class of error
        raise UserError(
            f"{name} cannot be downloaded from huggingface.co. Check the name, the connection and"
            " the free space, or get the model's folder by hand and use `intentlab models add`."
        ) from error
    if not is_whisper(folder):
        raise UserError(f"{name} has no safetensors weights, and no other kind is safe to load.")
    return folder


def remove(name: str) -> None:
    shutil.rmtree(_cache() / f"models--{name.replace('/', '--')}")


def _cache() -> Path:
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE)


def _describes_whisper(config: Path) -> bool:
    try:
        return bool(json.loads(config.read_bytes())["model_type"] == "whisper")
    except (OSError, ValueError, KeyError, TypeError):
        return False
