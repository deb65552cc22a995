"""ELAN's annotation format, EAF."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from intentlab.core.exceptions import UserError
from intentlab.core.formats import tiers
from intentlab.core.formats.base import MAX_DEPTH, Export, File, Table, one_line
from intentlab.core.formats.tiers import Span, Tier

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def _document(file: File) -> "Element":
    """pympi, which writes these files, would read one with no guard against entities."""
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import iterparse

    depth = 0
    try:
        for event, element in iterparse(io.StringIO(file.text.lstrip()), ("start", "end")):
            depth += 1 if event == "start" else -1
            if depth > MAX_DEPTH:
                raise file.too_deep()
            root: Element = element
    except DefusedXmlException:
        raise UserError(f"{file.name} defines XML entities, which ELAN never writes.") from None
    if root.tag != "ANNOTATION_DOCUMENT":
        raise UserError(f"{file.name} is XML, but not an ELAN document.")
    return root


def _bounds(root: "Element") -> dict[str, tuple[float, float]]:
    """The seconds of each annotation. One that refers to another has that one's."""
    slots, last = {}, 0.0
    for slot in root.iter("TIME_SLOT"):  # an unaligned slot has no value, only its place in order
        last = int(slot.attrib["TIME_VALUE"]) / 1000 if "TIME_VALUE" in slot.attrib else last
        slots[slot.attrib["TIME_SLOT_ID"]] = last
    bounds = {
        each.attrib["ANNOTATION_ID"]: (
            slots[each.attrib["TIME_SLOT_REF1"]],
            slots[each.attrib["TIME_SLOT_REF2"]],
        )
        for each in root.iter("ALIGNABLE_ANNOTATION")
    }
    parents = {
        each.attrib["ANNOTATION_ID"]: each.attrib["ANNOTATION_REF"]
        for each in root.iter("REF_ANNOTATION")
    }
    for child, parent in parents.items():
        for _ in range(MAX_DEPTH):
            if parent not in parents:
                break
            parent = parents[parent]
        bounds[child] = bounds[parent]
    return bounds


def _tier(element: "Element", bounds: dict[str, tuple[float, float]]) -> Tier:
    spans = [
        Span(*bounds[each.attrib["ANNOTATION_ID"]], text)
        for each in element.iterfind("ANNOTATION/*")
        if (text := one_line(each.findtext("ANNOTATION_VALUE", "")))
    ]
    return Tier(
        element.attrib["TIER_ID"],
        sorted(spans, key=lambda span: span.start),
        element.get("PARTICIPANT", "").strip(),
        element.get("PARENT_REF", ""),
        element.get("LINGUISTIC_TYPE_REF", ""),
    )


def _read(file: File) -> Table:
    with file.parsed_as("an ELAN document"):
        root = _document(file)
        bounds = _bounds(root)
        found = [_tier(element, bounds) for element in root.iter("TIER")]
    return tiers.table(file, found)


def _write(path: Path, export: Export) -> None:
    from pympi import Eaf

    document = Eaf(author="IntentLab")
    document.remove_tier("default")
    document.add_linguistic_type("label", "Symbolic_Association", timealignable=False)
    for texts, labels in tiers.from_export(export):
        document.add_tier(texts.name, part=texts.participant or None)
        document.add_tier(labels.name, "label", texts.name, part=texts.participant or None)
        label_at = {span.start: span.text for span in labels.spans}
        for start, end, text in texts.spans:
            document.add_annotation(texts.name, round(start * 1000), round(end * 1000), text)
            if start in label_at:
                # `add_ref_annotation` searches the whole parent tier for each label.
                parent = f"a{document.maxaid}"
                entry = (parent, label_at[start], None, None)
                document.tiers[labels.name][1][document.generate_annotation_id()] = entry
    document.to_file(path)


ELAN = tiers.format_of("elan", "ELAN", ".eaf", _read, _write)
