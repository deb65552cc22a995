"""Which encoder a project uses, and getting it onto the disk. Light enough for the window.

An encoder is named by a Hugging Face name, such as `intfloat/e5-small-v2`, or by a folder.
"""

import hashlib
import io
import json
import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from intentlab.core.exceptions import UserError
from intentlab.core.jobs import Report
from intentlab.core.store.project import Project

AUTO = "auto"
NONE = "none"  # n-grams alone
ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ENGLISH_TUNED = "sentence-transformers/all-mpnet-base-v2"  # larger, and better once fine-tuned
MEGABYTES = {ENGLISH: 91, ENGLISH_TUNED: 438, MULTILINGUAL: 485}
CHOICES = "A Hugging Face name, a folder, none for n-grams, or auto for the project's."
BESIDE = "encoder"  # the folder, inside an exported model, that holds its encoder

_WEIGHTS, _SHARDS = "model.safetensors", "model.safetensors.index.json"
_SMALL_FILES = ("*.json", "vocab.txt", "merges.txt", "*.model")


def default_encoder(language: str) -> str:
    return ENGLISH if language == "en" else MULTILINGUAL


def or_default(encoder: str, language: str) -> str:
    """For what cannot do without an encoder, though the project does."""
    return default_encoder(language) if encoder == NONE else encoder


def short_name(encoder: str) -> str:
    return Path(encoder).name


def choice_of(project: Project) -> str:
    """As the user chose it, which may be `AUTO`."""
    return str(project.setting("encoder", AUTO))


def encoder_of(project: Project) -> str:
    """The project's encoder, or `NONE`."""
    if (chosen := choice_of(project)) != AUTO:
        return chosen
    return default_encoder(project.language) if find_spec("torch") else NONE  # not on Intel Macs


def set_encoder(project: Project, encoder: str) -> None:
    project.set_setting("encoder", checked(encoder))


def checked(encoder: str) -> str:
    """`encoder` as it is stored: a folder by its whole path. Nonsense is refused."""
    from huggingface_hub.errors import HFValidationError
    from huggingface_hub.utils._validators import validate_repo_id

    encoder = encoder.strip() or AUTO
    if encoder in (AUTO, NONE):
        return encoder
    if (folder := Path(encoder).expanduser()).is_dir():
        if not _complete(folder):
            raise UserError(
                f"{folder} holds no encoder: it needs config.json, {_WEIGHTS} and a tokenizer."
            )
        return str(folder.resolve())
    try:
        validate_repo_id(encoder)
    except HFValidationError as error:
        raise UserError(
            f"“{encoder}” is neither a folder nor a Hugging Face name such as {ENGLISH}."
        ) from error
    return encoder


def find(encoder: str) -> Path | None:
    """The encoder's folder if it is on this disk. Never uses the network."""
    from huggingface_hub import try_to_load_from_cache

    if encoder == NONE:
        return None
    folder = Path(encoder).expanduser()
    if not folder.is_dir():
        try:
            config = try_to_load_from_cache(encoder, "config.json")
        except ValueError:  # a folder that has gone, which is no hub name either
            return None
        if not isinstance(config, str):
            return None
        folder = Path(config).parent
    return folder if _complete(folder) else None


def find_beside(encoder: str, saved: Path) -> Path:
    """The encoder of the model in the folder `saved`: its own copy, or else this machine's."""
    if folder := find(str(saved / BESIDE)) or find(encoder):
        return folder
    raise UserError(
        f"This model needs the encoder {encoder}, which is not on this computer. Choose it under"
        " Encoder in the Label panel, or train once with it, and it will be downloaded."
    )


def obtain(encoder: str, report: Report) -> Path:
    """The encoder's folder, after downloading it, with a note, if it is not here yet."""
    if folder := find(encoder := checked(encoder)):
        return folder
    size = f" ({MEGABYTES[encoder]} MB)" if encoder in MEGABYTES else ""
    report.note(f"Downloading the encoder {encoder}{size} from Hugging Face, once.")
    return download(encoder, report)


def obtain_or_note(encoder: str, report: Report, *, download: bool = True) -> Path | None:
    """As `obtain`, for work that can do without an encoder, and then says so."""
    reason = "No encoder is chosen." if encoder == NONE else f"{encoder} is not downloaded."
    try:
        if find(encoder) or (download and encoder != NONE):
            return obtain(encoder, report)
    except Offline as error:
        reason = str(error)
    report.note(f"{reason} This runs on n-grams alone, which is less accurate.")
    return None


def settle(
    asked: str, usual: str, report: Report, *, download: bool = True
) -> tuple[str, Path | None]:
    """The name and folder of the encoder `asked` for, which for `AUTO` is the `usual` one.

    An encoder that was asked for by name is never quietly done without.
    """
    if (asked := checked(asked)) not in (AUTO, NONE):
        return asked, obtain(asked, report)
    name = usual if asked == AUTO else NONE
    return name, obtain_or_note(name, report, download=download)


class Offline(UserError):
    """The hub cannot be reached."""


def download(encoder: str, report: Report) -> Path:
    """The download job. It fetches no code and no pickle."""
    from huggingface_hub import errors, hf_hub_download, snapshot_download
    from tqdm import tqdm

    stage = "Downloading the encoder"

    class Silent(tqdm):  # type: ignore[type-arg]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            options |= {"file": io.StringIO(), "disable": False}
            super().__init__(*arguments, **options)

    class Reporting(Silent):
        def update(self, n: float | None = 1) -> None:
            super().update(n or 0)
            report.progress(self.n, self.total or 0, stage)

    report.progress(0, 0, "Contacting Hugging Face")
    try:
        folder = Path(
            snapshot_download(
                encoder,
                allow_patterns=list(_SMALL_FILES),
                ignore_patterns="*/*",
                tqdm_class=Silent,  # type: ignore[arg-type]
            )
        )
        # The weights come last, so a download that was cut short never looks complete.
        for name in _weight_files(folder):
            hf_hub_download(encoder, name, revision=folder.name, tqdm_class=Reporting)
    except errors.RemoteEntryNotFoundError as error:
        raise UserError(f"{encoder} has no safetensors weights, and pickles are unsafe.") from error
    except Exception as error:  # the hub's client passes on its HTTP library's own exceptions
        raise _explained(encoder, error) from error
    if not _complete(folder):
        raise UserError(f"{encoder} is not a text encoder: it has no tokenizer. Choose another.")
    return folder


def _explained(encoder: str, error: Exception) -> UserError:
    if isinstance(error, OSError) and error.filename:
        return UserError(f"The encoder cannot be saved in {error.filename}: {error.strerror}.")
    answers = (getattr(each, "response", None) for each in (error, error.__cause__))
    refused = any(getattr(answer, "status_code", 0) in (401, 403, 404) for answer in answers)
    if refused and encoder not in MEGABYTES:  # for a known encoder, a firewall is refusing
        return UserError(f"Hugging Face has no public model named {encoder}. Check the name.")
    return Offline(f"{encoder} cannot be downloaded: Hugging Face cannot be reached.")


def copy_encoder(folder: Path, saved: Path) -> None:
    """Put the encoder in `folder` inside the model folder `saved`, where `find_beside` looks."""
    (saved / BESIDE).mkdir(exist_ok=True)
    small = (path for pattern in _SMALL_FILES for path in folder.glob(pattern))
    for path in (*small, *(folder / name for name in _weight_files(folder))):
        shutil.copyfile(path, saved / BESIDE / path.name)


def identity(folder: Path) -> str:
    """The same for every copy of an encoder. It samples the weights, to be instant."""
    digest = hashlib.sha256((folder / "config.json").read_bytes())
    for name in _weight_files(folder):
        size = (folder / name).stat().st_size
        with (folder / name).open("rb") as file:
            for offset in range(0, size, size // 256 + 1):
                file.seek(offset)
                digest.update(file.read(256))
    return digest.hexdigest()[:16]


def _weight_files(folder: Path) -> list[str]:
    try:
        shards = json.loads((folder / _SHARDS).read_bytes())["weight_map"].values()
    except (OSError, ValueError, KeyError):
        return [_WEIGHTS]
    return sorted({Path(shard).name for shard in shards})


def _complete(folder: Path) -> bool:
    vocabularies = ("tokenizer.json", "vocab.*", "*.model")
    return all(
        (folder / name).is_file() for name in ("config.json", *_weight_files(folder))
    ) and any(any(folder.glob(pattern)) for pattern in vocabularies)
