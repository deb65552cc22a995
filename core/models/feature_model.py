"""The options that Sako et al.'s two labellers share: which features describe an utterance."""

from abc import ABC
from dataclasses import dataclass

from intentlab.core.embedding.encoders import or_default
from intentlab.core.exceptions import UserError
from intentlab.core.models.base import NgramModel
from intentlab.core.options import option
from intentlab.core.projection import MAX_WINDOW

FEATURES = ("bow", "lsa", "kpca", "speaker", "embedding")  # each has a line in `features.KINDS`


@dataclass(frozen=True)
class FeatureModel(NgramModel, ABC):
    ngrams: int = option(2, "Longest word n-gram in bow.", low=1, high=3, advanced=True)
    features: str = option(
        "bow+kpca+speaker", f"Any of {', '.join(FEATURES)}, joined by +.", any_of=FEATURES
    )
    components: int = option(
        100, "Components of lsa, kpca and embedding.", low=1, high=1_000, advanced=True
    )
    window: int = option(
        1, "Words in a frame of the DTA kernel.", low=1, high=MAX_WINDOW, advanced=True
    )
    landmarks: int = option(
        2_000,
        "Kernel PCA is exact up to this many distinct texts, and samples larger corpora.",
        low=2,
        high=10_000,
        advanced=True,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        named = {name.strip().lower() for name in self.features.split("+")}
        if not named <= set(FEATURES):
            raise UserError(
                f"Features are any of {', '.join(FEATURES)}, joined by +, such as bow+kpca;"
                f" not “{self.features}”."
            )
        # One spelling for each set, so that equal options compare equal.
        object.__setattr__(self, "features", "+".join(sorted(named, key=FEATURES.index)))

    def encoders_needed(self, projects: str, language: str, *, ordered: bool) -> set[str]:
        return {or_default(projects, language)} if "embedding" in self.features else set()
