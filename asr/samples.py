"""The one form in which audio is recognised, drawn and played. Using it needs no FFmpeg."""

import numpy as np
from numpy.typing import NDArray

RATE = 16_000  # samples a second
Samples = NDArray[np.float32]  # full scale is 1


def pcm(samples: Samples) -> NDArray[np.int16]:
    """16-bit samples."""
    return np.rint(np.clip(samples * 32768, -32768, 32767)).astype(np.int16)
