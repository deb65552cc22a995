"""Asking before a training downloads an encoder."""

from collections.abc import Callable, Iterable

from intentlab.core.embedding import encoders
from intentlab.core.models.base import Model
from intentlab.core.store.project import VISIBLE, Project
from intentlab.gui.dialogs import confirm
from intentlab.gui.session import Session


def after_asking(session: Session, models: Iterable[Model], start: Callable[[], object]) -> None:
    """Call `start` now, or once the user has agreed to the downloads that `models` need."""
    project = session.project
    in_sequence = f"SELECT 1 FROM utterances WHERE sequence IS NOT NULL AND {VISIBLE} LIMIT 1"
    own, ordered = encoders.encoder_of(project), session.store(Project.value, in_sequence)
    needed = {
        name
        for model in models
        for name in model.encoders_needed(own, project.language, ordered=bool(ordered))
    }
    missing = [
        f"{name} ({encoders.MEGABYTES[name]} MB)" if name in encoders.MEGABYTES else name
        for name in sorted(needed)
        if encoders.find(name) is None
    ]
    if missing:
        text = f"This needs {' and '.join(missing)} from Hugging Face. It is downloaded once."
        confirm(session.window, "Download the encoder?", text, "Download and train", start)
    else:
        start()
