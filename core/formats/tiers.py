"""Tiers of timed annotations, as Praat and ELAN keep them, to and from utterances."""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from intentlab.core.exceptions import UserError
from intentlab.core.formats.base import (
    Export,
    File,
    Format,
    Table,
    choice_note,
    choose,
    label_cell,
    one_line,
    quoted,
)
from intentlab.core.formats.headings import roles_of
from intentlab.core.text.normalise import close_up, has_japanese

_PAUSE = 0.5  # seconds between words that end an utterance
_SHORTEST = 0.001  # seconds; neither program takes an annotation of no length
_WORDS = re.compile(r"(?<![a-z])words?(?![a-z])|単語", re.IGNORECASE)
_SOUNDS = re.compile(r"phon(e|es|emes?|etic)?\b|syllab|音素", re.IGNORECASE)
_ASIDES = re.compile(r"translat|gloss|comment|\bnotes?\b|gesture|翻訳", re.IGNORECASE)


class Span(NamedTuple):
    start: float
    end: float
    text: str


@dataclass(frozen=True)
class Tier:
    name: str
    spans: list[Span] = field(default_factory=list)  # in order, and none without text
    participant: str = ""
    parent: str = ""
    kind: str = ""  # ELAN's linguistic type
    points: bool = False

    @property
    def subject(self) -> str:
        """`label` of `label@Ana`, and `words` of `Ana - words`."""
        return self.name.partition("@")[0] if "@" in self.name else self.name.split(" - ")[-1]

    @property
    def owner(self) -> str:
        """`Ana` of either."""
        return self.name.partition("@")[2] or self.name.rpartition(" - ")[0]

    @cached_property
    def level(self) -> str:
        """What the tier holds: points, labels, sounds, words, asides, sentences or tokens."""
        texts = [span.text for span in self.spans]
        if self.points:
            return "points"
        if "label" in roles_of([self.subject]):
            return "labels"
        long = sum(" " in text or (has_japanese(text) and len(text) > 4) for text in texts)
        sentences = long >= 0.3 * len(texts)
        if "text" in roles_of([self.subject]):
            return "sentences"
        if _SOUNDS.search(self.subject):
            return "sounds"
        if _ASIDES.search(self.subject):
            return "asides"
        touching = sum(a.end == b.start for a, b in pairwise(self.spans)) > len(texts) / 2
        brief = sum(span.end - span.start for span in self.spans) < len(texts)  # under 1 s each
        if _WORDS.search(self.subject) and (brief or not sentences):
            return "words"
        if sentences:
            return "sentences"
        if touching and brief and not self.parent and not self.kind:
            return "sounds" if sum(map(len, texts)) <= 2 * len(texts) else "words"
        return "tokens"

    @cached_property
    def _middles(self) -> list[float]:
        return [(span.start + span.end) / 2 for span in self.spans]

    def within(self, outer: Span) -> list[Span]:
        return self.spans[
            bisect_left(self._middles, outer.start) : bisect_left(self._middles, outer.end)
        ]

    def follows(self, other: "Tier") -> bool:
        """Whether this tier annotates `other`, span for span."""
        bounds = {span[:2] for span in other.spans}
        own = {span[:2] for span in self.spans}
        return len(own) == len(self.spans) and len(own & bounds) >= 0.9 * len(own)

    def belongs_to(self, other: "Tier") -> bool:
        if self.parent:
            return self.parent == other.name
        return self.owner in (other.owner, other.name) or not (self.owner or "@" in other.name)


def format_of(
    key: str,
    title: str,
    ending: str,
    read: Callable[[File], Table],
    write: Callable[[Path, Export], None],
) -> Format:
    """A format that is written from the tiers of `from_export`, and holds what they do."""
    keeps = ("text", "label", "speaker", "start", "end")
    return Format(key, title, (ending,), read, write, keeps=keeps, needs="times", one_line=True)


def table(file: File, found: Sequence[Tier]) -> Table:
    """The chosen tiers' annotations in order of time, with labels and word times from the rest."""
    tiers = {tier.name: tier for tier in found if tier.spans}
    if not tiers:
        raise UserError(f"{file.name} holds no utterances: its tiers are empty.")
    chosen = choose(file, "tier", list(tiers), _usual(list(tiers.values())))
    if not chosen:
        held = ", ".join(f"“{tier.name}” holds {tier.level}" for tier in tiers.values())
        problem = (
            f"{file.name} holds no utterances: {held}."
            " To import a tier all the same, pick it (--tier)."
        )
        return Table([], ["text"], parts=tuple(tiers), problem=problem)
    others = [tier for tier in tiers.values() if tier.name not in chosen]
    rows = [row for name in chosen for row in _rows(tiers[name], others, len(chosen) > 1)]
    rows.sort(key=lambda row: float(row["start"]))
    names = list(dict.fromkeys(name for row in rows for name in row))
    used = [each.name for each in others if any(_column(each, tiers[name]) for name in chosen)]
    notes = choice_note("tier", [name for name in tiers if name not in used], chosen)
    if used:
        notes = notes or (f"Took the tier {quoted(chosen)}.",)
        notes += (f"Labels, word times or extra columns come from {quoted(used)}.",)
    if joined := [name for name in chosen if tiers[name].level == "words"]:
        notes += (f"The words of {quoted(joined)} are joined, up to each pause of {_PAUSE} s.",)
    return Table(
        [[row.get(name, "") for name in names] for row in rows],
        names,
        "annotation",
        [f"the annotation at {float(row['start']):g} s" for row in rows],
        parts=tuple(tiers),
        chosen=chosen,
        transcript=True,
        notes=notes,
    )


def _usual(tiers: list[Tier]) -> list[str]:
    """The utterance-level tiers: sentences, and beside them a listener's single words."""
    taken: list[Tier] = []

    def take(level: str, kinds: set[str] | None = None) -> None:
        for tier in tiers:
            about_another = any(
                tier.parent == other.name or (not tier.owner and tier.follows(other))
                for other in taken
            )
            if tier.level == level and not about_another and (kinds is None or tier.kind in kinds):
                taken.append(tier)

    take("sentences")
    if not taken:
        take("words")
    take("tokens", {tier.kind for tier in taken} or None)
    return [tier.name for tier in taken]


def _column(other: Tier, tier: Tier) -> str | None:
    """The column that `other` gives to the utterances of `tier`, if any."""
    if not other.belongs_to(tier):
        return None
    if other.level == "labels":
        return "label"
    if other.level == "words":
        timed = len({span.start for span in other.spans}) == len(other.spans)
        return "words" if timed else None
    return f"{other.subject.strip()} tier" if other.follows(tier) else None


def _rows(tier: Tier, others: list[Tier], several: bool) -> Iterator[dict[str, str]]:
    named = tier.owner or (tier.name if several and "text" not in roles_of([tier.subject]) else "")
    speaker = tier.participant or re.sub(r"(^| )#\d+$", "", named)
    columns = [(name, other) for other in others if (name := _column(other, tier))]
    if tier.level == "words":
        columns.append(("words", tier))
    for span in _joined(tier.spans) if tier.level == "words" else tier.spans:
        row = {"start": str(span.start), "end": str(span.end), "text": span.text}
        if speaker:
            row["speaker"] = speaker
        labels = [
            each.text for name, other in columns if name == "label" for each in other.within(span)
        ]
        for name, other in columns:
            inside = other.within(span)
            if name == "words":
                words = [[each.text, each.start, each.end, None] for each in inside]
                row[name] = json.dumps(words, ensure_ascii=False) if words else ""
            else:
                row[name] = (
                    label_cell(labels) if name == "label" else " ".join(e.text for e in inside)
                )
        yield row


def _joined(words: list[Span]) -> Iterator[Span]:
    cuts = [at for at, (a, b) in enumerate(pairwise(words), 1) if b.start - a.end >= _PAUSE]
    for first, last in pairwise([0, *cuts, len(words)]):
        text = close_up(" ".join(word.text for word in words[first:last]))
        yield Span(words[first].start, words[last - 1].end, text)


def from_export(export: Export) -> list[tuple[Tier, Tier]]:
    """A tier of texts and one of labels for each speaker, and more where spans would overlap."""
    lanes: dict[str, list[tuple[Tier, Tier]]] = {}
    for row in sorted(export.records(), key=lambda row: row["start"]):
        speaker = one_line(row["speaker"] or "")
        start = round(row["start"], 3)
        end = max(round(row["end"], 3), round(start + _SHORTEST, 3))
        own = lanes.setdefault(speaker, [])
        lane = next((each for each in own if each[0].spans[-1].end <= start), None)
        if lane is None:
            owner = f"{speaker} #{len(own) + 1}".strip() if own else speaker
            text, label = (f"{each}@{owner}".removesuffix("@") for each in ("text", "label"))
            own.append(lane := (Tier(text, [], speaker), Tier(label, [], speaker, text)))
        lane[0].spans.append(Span(start, end, one_line(row["text"])))
        if row["label"]:
            lane[1].spans.append(Span(start, end, one_line(row["label"])))
    return [lane for own in lanes.values() for lane in own]
