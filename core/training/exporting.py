"""Exporting a run as a folder that needs neither its project nor the window."""

import json
import shutil
from pathlib import Path
from typing import Protocol, runtime_checkable

from intentlab.core.exceptions import UserError
from intentlab.core.files import check_parent, draft_folder
from intentlab.core.jobs import Report
from intentlab.core.store.project import Project
from intentlab.core.training import predictions, runs
from intentlab.core.training.predictor import load_predictor

_LEFT_BEHIND = (predictions.FILE, runs.GROWTH_FILE)
_README = """\
# {model} model from IntentLab

With IntentLab installed:

```python
from intentlab.api import load_model

model = load_model("path/to/this/folder")
print(model.predict(["your text here"]))
```

`run.json` holds its options and test scores, and `predictor.json` its intents.
"""


@runtime_checkable
class Borrower(Protocol):
    """A classifier that leans on files outside its folder, such as a shared sentence encoder."""

    def bundle(self, folder: Path) -> None:
        """Copy those files to where loading from `folder` will find them."""


def export_run(folder: Path, run: int, target: Path, report: Report) -> Path:
    """The export job. `target` must be new or empty, and appears whole or not at all."""
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise UserError(f"{target} already exists. Name a new or empty folder.")
    check_parent(target)
    report.progress(0, 0, "Exporting the model")
    with Project(folder) as project:
        record, predictor = runs.find(project, run), load_predictor(project, run)
        home = runs.folder_of(project, run)
    if target.resolve().is_relative_to(home.parent):
        raise UserError(f"{target} is among the project's own runs. Name a folder elsewhere.")
    # Notes may quote the project's utterances, which the model's user has no need of.
    summary = {name: value for name, value in record.summary().items() if name != "notes"}
    with draft_folder(target.parent) as draft:
        left_out = shutil.ignore_patterns(*_LEFT_BEHIND)
        shutil.copytree(home, draft, ignore=left_out, dirs_exist_ok=True)
        predictor.save_record(draft)
        if isinstance(predictor.classifier, Borrower):
            predictor.classifier.bundle(draft)
        (draft / "run.json").write_text(json.dumps(summary, indent=2), encoding="utf-8")
        (draft / "README.md").write_text(_README.format(model=record.model), encoding="utf-8")
        if target.exists():
            target.rmdir()
        draft.rename(target)
    return target
