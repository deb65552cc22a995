"""The timeline's entries in the Audio menu."""

from functools import partial

from intentlab.gui.actions import Action
from intentlab.gui.session import Session
from intentlab.gui.steering import ZOOM
from intentlab.gui.timeline.editing import Editing
from intentlab.gui.timeline.playhead import playhead_of
from intentlab.gui.timeline.track import Track
from intentlab.gui.timeline.transport import Transport


def commands(
    session: Session, track: Track, transport: Transport, editing: Editing
) -> list[Action]:
    playhead = playhead_of(session)
    audio = partial(Action, menu="Audio")
    return [
        audio("play", "Play or stop", run=transport.toggle, keys=("Space",), icon="play"),
        audio(
            "replay",
            "Play again, even while typing",
            run=transport.play_current,
            keys=("F5", "Ctrl+Space"),
        ),
        audio(
            "play through",
            "Play on through",
            run=transport.toggle_through,
            keys=("Shift+Space",),
            icon="fast-forward",
            checked=lambda: transport.through,
        ),
        audio(
            "play on advance",
            "Play on advance",
            run=transport.toggle_advance,
            keys=("Ctrl+P",),
            icon="skip-forward",
            checked=lambda: transport.on_advance,
        ),
        audio(
            "loop",
            "Loop",
            run=transport.toggle_loop,
            keys=("F6",),
            icon="repeat",
            checked=lambda: transport.looping,
        ),
        audio("slower", "Slower", run=partial(transport.change_speed, -1), keys=("[",)),
        audio("faster", "Faster", run=partial(transport.change_speed, 1), keys=("]",)),
        audio("back", "Playhead back", run=partial(transport.step, -1), keys=("Left",)),
        audio("forward", "Playhead forward", run=partial(transport.step, 1), keys=("Right",)),
        audio(
            "split",
            "Split at the playhead",
            run=editing.split,
            keys=("Ctrl+B",),
            icon="scissors",
            starts_group=True,
        ),
        audio(
            "merge rows",
            "Merge the selection, or with the next",
            run=editing.merge,
            keys=("Ctrl+M",),
            icon="arrows-in-line-horizontal",
        ),
        audio(
            "start here",
            "Start at the playhead",
            run=partial(editing.boundary_to_playhead, end=False),
            keys=(",",),
        ),
        audio(
            "end here",
            "End at the playhead",
            run=partial(editing.boundary_to_playhead, end=True),
            keys=(".",),
        ),
        audio("draw", "Add an utterance at the playhead…", run=editing.draw_at_playhead),
        audio("speaker", "Set the speaker…", run=editing.set_speaker, icon="user-circle"),
        Action(
            "zoom in",
            "Zoom in on the waveform",
            "View",
            lambda: track.zoom(ZOOM, playhead.seconds),
            ("+",),
            "magnifying-glass-plus",
        ),
        Action(
            "zoom out",
            "Zoom out of the waveform",
            "View",
            lambda: track.zoom(1 / ZOOM, playhead.seconds),
            ("-",),
            "magnifying-glass-minus",
        ),
        audio("relink", "Relink this audio…", run=editing.relink, icon="link", starts_group=True),
        audio("find audio", "Find all missing audio…", run=editing.find_missing),
    ]
