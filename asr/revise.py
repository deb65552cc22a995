"""Putting recognised words into a project, around whatever people have done there."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from rapidfuzz import fuzz

from intentlab.asr import corrections, recordings
from intentlab.asr.passes import Pass
from intentlab.asr.recordings import Recording
from intentlab.asr.sentences import middle, split, text_of
from intentlab.asr.settings import Settings
from intentlab.core.store.project import AMONG, Project, id_list
from intentlab.core.store.utterances import Utterance, Word, of_source, searchable
from intentlab.core.text.normalise import fold
from intentlab.core.text.word_times import within

_MARGIN = 0.2  # seconds by which two recognisers may disagree on where an utterance ends
# The journal's rows that stand, but for those of transcriptions. It takes `_edits_of` those.
_BY_PEOPLE = f"edit NOT {AMONG} AND edit IN (SELECT id FROM edits WHERE NOT undone)"


def speaker_of(channel: int, channels: int) -> str | None:
    return ("Left", "Right")[channel] if channels > 1 else None


def sequence_of(project: Project, recording: Recording) -> str:
    """A recording is one sequence, whose name must outlast a renaming of the source."""
    query = "SELECT sequence FROM utterances WHERE source = ? AND sequence IS NOT NULL LIMIT 1"
    return str(project.value(query, recording.source) or Path(recording.name).stem)


def insert(
    project: Project,
    source: int,
    sequence: str,
    speaker: str | None,
    utterances: Sequence[Sequence[Word]],
) -> None:
    project.execute_many(
        "INSERT INTO utterances"
        ' (text, heard, folded, words, position, start, "end", source, sequence, speaker)'
        " VALUES (?1, ?1, ?2, ?3, ?4, ?4, ?5, ?6, ?7, ?8)",
        (
            (*_columns(words), words[0].start, words[-1].end, source, sequence, speaker)
            for words in utterances
        ),
    )


def beside_drawn(project: Project, source: int, utterances: list[list[Word]]) -> list[list[Word]]:
    """Without the words that someone typed in before the recogniser got there."""
    spans = project.execute(
        'SELECT start, "end" FROM utterances WHERE source = ? AND heard IS NULL AND "end" > start',
        source,
    ).fetchall()
    return _outside(spans, utterances)


def replace_text(
    project: Project,
    recording: Recording,
    channels: list[list[Word]],
    settings: Settings,
    earlier: list[Pass],
) -> bool:
    """Put a new hearing in place of the old, inside an edit. Answers whether anything changed.

    An utterance that anyone has worked on keeps its id, times, label and any corrected text.
    One that was deleted stays away. All others make way for new ones.
    """
    before = project.value("SELECT total_changes()")
    corrected = corrections.corrected(project, recording)
    worked_on = _worked_on(project, recording.source, earlier) | corrected.keys()
    rows, sequence = of_source(project, recording.source), sequence_of(project, recording)
    deleted = _deleted(project, recording.source, earlier)
    spare = id_list(row.id for row in rows if row.id not in worked_on)
    project.execute(f"DELETE FROM utterances WHERE id {AMONG}", spare)

    kept = [row for row in rows if row.id in worked_on]
    shares, left_over = _deal(kept, channels)
    for row in kept:
        words = shares.get(row.id)
        if words is not None and row.id in corrected:
            project.execute("UPDATE utterances SET heard = ? WHERE id = ?", text_of(words), row.id)
        elif words:
            project.execute(
                "UPDATE utterances SET (text, heard, folded, words) = (?1, ?1, ?2, ?3)"
                " WHERE id = ?4",
                *(*_columns(words), row.id),
            )
    # Imported rows are numbered, and must now sort among rows that are placed by their time.
    project.execute(
        "UPDATE utterances SET position = start WHERE source = ? AND position != start",
        recording.source,
    )
    for channel, runs in enumerate(left_over):
        other = speaker_of(1 - channel, len(channels))
        spans = [(start, end) for start, end, who in deleted if other is None or who != other]
        utterances = [words for run in _outside(spans, runs) for words in split(run, settings)]
        speaker = speaker_of(channel, len(channels))
        insert(project, recording.source, sequence, speaker, utterances)
    changed = project.value("SELECT total_changes()") > before
    recordings.update(project, recording.source, corrected=sorted(corrected))
    return bool(changed)


def _outside(spans: list[tuple[float, float]], runs: list[list[Word]]) -> list[list[Word]]:
    """`runs` of words, cut wherever a word lies in one of `spans`."""

    def free(word: Word) -> bool:
        return not any(start <= middle(word) <= end for start, end in spans)

    return [list(run) for words in runs for is_free, run in groupby(words, free) if is_free]


def _columns(words: Sequence[Word]) -> tuple[str, str | None, str]:
    text = text_of(words)
    return text, searchable(text), json.dumps(words, ensure_ascii=False, separators=(",", ":"))


def _worked_on(project: Project, source: int, earlier: list[Pass]) -> set[int]:
    """Rows with a label, flag or split, and those that any edit but a transcription touched."""
    rows = project.execute(
        "SELECT id FROM utterances WHERE source = ? AND ("
        " coalesce(intent, note, split, confirmed, extra) IS NOT NULL"
        " OR EXISTS (SELECT 1 FROM labels WHERE utterance = utterances.id)"
        f" OR id IN (SELECT id FROM past_utterances WHERE {_BY_PEOPLE}))",
        *(source, _edits_of(earlier)),
    )
    return {utterance for (utterance,) in rows}


def _deleted(
    project: Project, source: int, earlier: list[Pass]
) -> list[tuple[float, float, str | None]]:
    """The times and speaker of each recognised row that a person deleted, from the undo history.

    A row whose place another has taken, as in a merge, does not count.
    """
    rows = project.execute(
        'SELECT start, "end", speaker, max(edit) FROM past_utterances AS gone'
        f" WHERE source = ? AND heard IS NOT NULL AND {_BY_PEOPLE}"
        " AND id NOT IN (SELECT id FROM utterances) GROUP BY id HAVING NOT EXISTS ("
        "  SELECT 1 FROM utterances WHERE source = gone.source AND speaker IS gone.speaker"
        '  AND (gone.start + gone."end") / 2 BETWEEN start AND "end")',
        *(source, _edits_of(earlier)),
    )
    return [(start, end, speaker) for start, end, speaker, _ in rows if None not in (start, end)]


def _edits_of(passes: list[Pass]) -> str:
    return id_list(each.edit for each in passes if each.edit)


def _deal(
    rows: list[Utterance], channels: list[list[Word]]
) -> tuple[dict[int, list[Word]], list[list[list[Word]]]]:
    """The words of each timed row, and for each channel the runs of words between the rows."""
    middles = [[middle(word) for word in words] for words in channels]
    owners: list[dict[int, tuple[float, int]]] = [{} for _ in channels]  # distance and row, by word
    spans = {}
    for row in rows:
        if row.start is None or row.end is None:
            continue
        start, end = spans[row.id] = row.start, row.end
        near = [
            range(bisect_left(times, start - _MARGIN), bisect_right(times, end + _MARGIN))
            for times in middles
        ]
        likeness = [
            fuzz.ratio(fold(row.text), fold(text_of(words[part.start : part.stop])))
            for words, part in zip(channels, near, strict=True)
        ]
        channel = likeness.index(max(likeness))  # the speaker may have been renamed
        for at in near[channel]:
            claim = (max(start - middles[channel][at], middles[channel][at] - end), row.id)
            owners[channel][at] = min(claim, owners[channel].get(at, claim))

    shares: dict[int, list[Word]] = {row: [] for row in spans}
    left_over: list[list[list[Word]]] = []
    for words, owner in zip(channels, owners, strict=True):
        left_over.append([])
        for at, word in enumerate(words):
            if at in owner:
                shares[owner[at][1]].extend(within([word], *spans[owner[at][1]]))
            elif at == 0 or at - 1 in owner:
                left_over[-1].append([word])
            else:
                left_over[-1][-1].append(word)
    return shares, left_over
