"""The speech models on this computer: finding, choosing, adding and removing them."""

import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from intentlab.asr import catalogue, engines, hub
from intentlab.asr.catalogue import MANY, SpeechModel
from intentlab.core import folders
from intentlab.core.download import download as download_file
from intentlab.core.exceptions import UserError
from intentlab.core.jobs import Report
from intentlab.core.text.normalise import LANGUAGES

_LARGEST = 30e9  # bytes unpacked; Vosk's largest model has about 5e9


def shelf() -> Path:
    """Where downloaded and added models go."""
    return folders.home() / "speech-models"


def installed() -> dict[str, SpeechModel]:
    """By name: ours, those in Vosk's usual folders, and Whisper models in Hugging Face's cache."""
    from_hub = {name: _whisper(name, folder) for name, folder in hub.cached().items()}
    return _in_folders() | from_hub


def listed() -> list[SpeechModel]:
    """Installed models and then the rest, each by language and size."""
    every = (catalogue.offered() | installed()).values()
    return sorted(every, key=lambda model: (model.folder is None, model.language, model.size))


def find(name: str) -> SpeechModel | None:
    """The installed model with this name, or the one in this folder."""
    if (path := Path(name).expanduser()).is_dir() and (model := _inside(path.resolve())):
        return model
    return _in_folders().get(name) or installed().get(name)


def obtain(name: str, report: Report) -> SpeechModel:
    """The model that the user named, downloaded or unpacked first if need be."""
    if model := find(name):
        return model
    if Path(name).exists():
        return add(Path(name), report)
    # A mistyped folder looks like a name on the hub, and must not be sent there.
    on_hub = hub.is_name(name) and "whisper" in name.lower() and not Path(name).parent.is_dir()
    if on_hub or name in catalogue.offered():
        return download(name, report)
    raise UserError(
        f"{name} is neither a speech model's name nor a folder. See `intentlab models list`."
    )


def default(last: str | None, language: str | None) -> SpeechModel:
    """The `last` one used, or else the smallest Vosk model for a project's `language`, if known."""
    if last and (model := find(last)):
        return model
    vosk = [model for model in _in_folders().values() if model.engine == "vosk"]
    if language == "other":
        vosk = [model for model in vosk if model.language not in LANGUAGES]
    elif language:
        vosk = [model for model in vosk if model.language in (language, "")]
    if vosk:
        return min(vosk, key=lambda model: (model.language != (language or "en"), model.size))
    suggested = catalogue.suggested(language)
    wanted = f" for {LANGUAGES[language]}" if language in ("en", "ja") else ""
    raise UserError(
        f"No Vosk model{wanted} is installed. Get one with `intentlab models download {suggested}`,"
        f" or name another model with --model. {catalogue.by_hand()}"
    )


def reference(model: SpeechModel) -> str:
    """What `find` takes to come back to `model`: if possible its name, which travels."""
    same = find(model.name)
    return model.name if same and same.folder == model.folder else str(model.folder)


def download(name: str, report: Report) -> SpeechModel:
    if hub.is_name(name):
        return _whisper(name, hub.download(name, report))
    if model := _in_folders().get(name):
        return model
    if name not in catalogue.offered():
        catalogue.refresh(report)
    if not (model := catalogue.offered().get(name)):
        raise UserError(f"Vosk's catalogue has no {name}. See `intentlab models list`.")
    with _scratch() as scratch:
        archive = scratch / f"{name}.zip"
        try:
            download_file(f"{catalogue.address()}/{name}.zip", archive, f"md5:{model.md5}", report)
        except UserError as error:
            raise UserError(f"{error} {catalogue.by_hand()}") from error
        return _install(_unpacked(archive, scratch, report), name, report)


def add(path: Path, report: Report) -> SpeechModel:
    """Copy a model's folder or zip to the shelf, once it has been seen to work."""
    with _scratch() as scratch:
        if path.is_file():
            model = _unpacked(path, scratch, report)
        elif (found := _inside(path.resolve())) and found.folder:
            report.progress(0, 0, f"Copying {found.name}")
            model = replace(found, folder=shutil.copytree(found.folder, scratch / found.name))
        else:
            raise UserError(_no_model(path))
        return _install(model, model.name, report, origin=path)


def remove(name: str) -> None:
    model = installed().get(name)
    if model is None or model.folder is None:
        raise UserError(f"{name} is not installed. See `intentlab models list`.")
    if hub.is_name(name):
        hub.remove(name)
    elif model.folder.parent == shelf().resolve():
        shutil.rmtree(model.folder)
    else:
        raise UserError(f"IntentLab did not put {model.folder} there. Delete that folder yourself.")


def _in_folders() -> dict[str, SpeechModel]:
    chosen = os.environ.get("VOSK_MODEL_PATH")
    usual = [
        Path("/usr/share/vosk"),
        Path.home() / "AppData/Local/vosk",
        Path.home() / ".cache/vosk",
    ]
    found: dict[str, SpeechModel] = {}
    for place in [shelf(), *([Path(chosen)] if chosen else []), *usual]:
        for folder in [place.resolve(), *sorted(place.resolve().glob("[!.]*/"))]:
            if model := _at(folder):
                found.setdefault(model.name, model)
    return found


def _at(folder: Path) -> SpeechModel | None:
    if (folder / "am" / "final.mdl").is_file() or (folder / "final.mdl").is_file():
        language = catalogue.language_of(folder.name)
        return SpeechModel(folder.name, "vosk", language, _size(folder), folder)
    return _whisper(folder.name, folder) if hub.is_whisper(folder) else None


def _inside(folder: Path) -> SpeechModel | None:
    """The model in `folder`, or the only one a level down, as unpacking often leaves it."""
    if model := _at(folder):
        return model
    below = [each for each in map(_at, folder.glob("*/")) if each]
    return below[0] if len(below) == 1 else None


def _whisper(name: str, folder: Path) -> SpeechModel:
    return SpeechModel(
        name, "whisper", "en" if name.endswith(".en") else MANY, _size(folder), folder
    )


def _size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def _no_model(path: Path) -> str:
    return (
        f"{path} holds no speech model. A Vosk model has am/final.mdl, and a Whisper model has"
        " config.json and model.safetensors."
    )


@contextmanager
def _scratch() -> Iterator[Path]:
    """A folder beside the shelf, from which a model can be moved there whole."""
    from filelock import FileLock

    work = shelf() / ".unfinished"
    shelf().mkdir(parents=True, exist_ok=True)
    with FileLock(shelf() / ".lock"):
        shutil.rmtree(work, ignore_errors=True)  # what a cancelled download left
        work.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=work) as scratch:
            yield Path(scratch).resolve()


def _unpacked(archive: Path, scratch: Path, report: Report) -> SpeechModel:
    folder = scratch / "unpacked" / archive.stem
    try:
        with zipfile.ZipFile(archive) as opened:
            members = opened.infolist()
            total, done = sum(member.file_size for member in members), 0
            if total > _LARGEST:
                raise UserError(f"{archive.name} unpacks to more than any speech model does.")
            for member in members:
                opened.extract(member, folder)
                done += member.file_size
                report.progress(done, total, f"Unpacking {archive.name}")
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise UserError(f"{archive.name} is not a zip, or is damaged. Get it again.") from error
    if not (model := _inside(folder)):
        raise UserError(_no_model(archive))
    return model


def _install(
    model: SpeechModel, name: str, report: Report, origin: Path | None = None
) -> SpeechModel:
    assert model.folder
    report.progress(0, 0, f"Trying {name}")
    try:
        engines.check(engines.Task(model.engine, model.folder))
    except UserError as error:
        raise UserError(str(error).replace(str(model.folder), str(origin or name))) from error
    finally:
        engines.unload()
    target = shelf().resolve() / name
    if target.exists():
        target.rename(model.folder.with_name(".replaced"))
    return replace(model, name=name, folder=model.folder.rename(target))
