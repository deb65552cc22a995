"""Placing utterances, the cache, the layout, and picking points."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from intentlab.core.embedding import encoders
from intentlab.core.exceptions import UserError
from intentlab.core.jobs import Partial, Report
from intentlab.core.map import geometry, layout, placing
from intentlab.core.map.exporting import place_all
from intentlab.core.map.groups import grouped
from intentlab.core.map.names import arrange
from intentlab.core.map.points import Choice, Placed, Points
from intentlab.core.map.scene import Scene
from intentlab.core.projection.base import Method, Projection
from intentlab.core.store import history, intents, utterances
from intentlab.core.store.snapshot import Snapshot

VIEW = geometry.View(40, 30)
seeds = st.integers(0, 10_000)


def watched(project, choice, refit=False):
    """A placer that has caught up, and the list of the ids in each batch that it places."""
    batches = []

    def note(event):
        if isinstance(event, Partial) and isinstance(event.value, Placed):
            batches.append(event.value.ids.tolist())

    placer = placing.Placer(project, choice, Report(note), refit=refit)
    assert placer.catch_up() is None
    return placer, batches


def texts_of(project, ids):
    found = utterances.fetch(project, ids)
    return [found[each].text for each in ids]


@pytest.mark.parametrize("name", ["kpca", "lsa"])
def test_points_stream_in_and_are_the_projection_of_their_texts(questions, monkeypatch, name):
    monkeypatch.setattr(placing, "_CHUNK", 100)
    placer, batches = watched(questions, Choice(name))
    ids = placer.snapshot.ids
    assert len(batches) > 4
    assert sorted(each for batch in batches for each in batch) == ids.tolist()
    texts = texts_of(questions, ids.tolist())
    expected = Projection.fit(texts, "en", Method(name)).project(texts)
    np.testing.assert_allclose(placer.points.coordinates[:, ids].T, expected, atol=1e-4)


def test_new_and_edited_utterances_are_placed_without_moving_the_rest(project, load):
    load("text\nwhere is the lift\nwhere is the door\nhow much is it\nhow old is it\n")
    placer, batches = watched(project, Choice())
    before = placer.points.coordinates.copy()
    batches.clear()
    load("text\nwhere is the door\n", "more.csv")
    utterances.set_text(project, 1, "how old is it")
    utterances.flag(project, [3], "")
    placer.catch_up()
    now = placer.points.coordinates
    assert batches == [[1, 5]]
    np.testing.assert_array_equal(now[:, 2:5], before[:, 2:5])
    np.testing.assert_allclose(now[:, [1, 5]], before[:, [4, 2]], atol=1e-6)
    for _ in range(2):
        history.undo(project)
    placer.catch_up()
    np.testing.assert_allclose(placer.points.coordinates[:, 1], before[:, 1], atol=1e-6)


def test_reopening_places_only_what_changed_meanwhile(questions):
    first, _ = watched(questions, Choice())
    assert watched(questions, Choice())[1] == []
    utterances.set_text(questions, 7, texts_of(questions, [9])[0])
    again, batches = watched(questions, Choice())
    assert batches == [[7]]
    np.testing.assert_allclose(
        again.points.coordinates[:, 7], first.points.coordinates[:, 9], atol=1e-6
    )
    assert len(watched(questions, Choice(), refit=True)[1][0]) == len(first.snapshot.ids)


@pytest.mark.parametrize("part", ["fit", "points"])
def test_a_damaged_cache_is_made_again(questions, part):
    choice = Choice("lsa")
    before = watched(questions, choice)[0].points.coordinates
    file = choice.file(questions.folder, part)
    file.write_bytes(file.read_bytes()[:-40])
    placer, batches = watched(questions, choice)
    assert batches
    np.testing.assert_array_equal(placer.points.coordinates, before)


def test_a_cache_that_cannot_be_written_is_done_without(questions):
    (questions.folder / "cache").write_text("in the way")
    snapshot, points = place_all(questions, Choice("lsa"), Report())
    assert np.isfinite(points.coordinates[:, snapshot.ids]).all()


def test_a_fit_that_the_project_has_outgrown_is_made_again(project, load):
    load("text\nhello\n")
    placer, _ = watched(project, Choice("lsa"))
    assert not placer.points.explained.any()
    load("text\n" + "".join(f"gate {n} or row {n % 3}\n" for n in range(30)), "more.csv")
    placer.catch_up()
    assert placer.points.newest == 31
    assert placer.points.explained[0] > 0


def test_the_embedding_never_downloads_unasked(questions):
    questions.set_setting("encoder", "nobody/absent")
    need = placing.serve(questions.folder, Choice("embedding"), False, 0, Report())
    assert need == placing.NeedsEncoder("nobody/absent")
    with pytest.raises(UserError, match="--download"):
        place_all(questions, Choice("embedding"), Report())


def test_the_embedding_gathers_intents_and_places_a_paraphrase(questions):
    encoders.obtain(encoders.ENGLISH, Report())
    snapshot, points = place_all(questions, Choice("embedding"), Report())
    ids = snapshot.ids[snapshot.intent[snapshot.ids] > 0]
    xy, labels = points.coordinates[:, ids].T, snapshot.intent[ids]
    distances = np.linalg.norm(xy[:, None] - xy, axis=2) + np.diag(np.full(len(ids), np.inf))
    assert np.mean(labels[distances.argmin(axis=1)] == labels) > 0.5
    utterances.set_text(questions, ids[0], f"Excuse me. {texts_of(questions, [ids[40]])[0]}")
    moved = place_all(questions, Choice("embedding"), Report())[1].coordinates[:, ids].T
    np.testing.assert_array_equal(moved[1:], xy[1:])
    assert np.linalg.norm(moved[0] - xy[40]) < np.quantile(distances[40], 0.1)


def clusters(count, seed=0):
    random = np.random.default_rng(seed)
    labels = np.arange(count) % 6
    vectors = np.eye(24)[labels] + 0.08 * random.standard_normal((count, 24))
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32), labels


def test_unseen_points_land_in_their_own_cluster_and_landmarks_on_themselves():
    vectors, labels = clusters(300)
    *_, places = layout.settle(vectors)
    fitted = layout.Layout(vectors, places)
    np.testing.assert_array_equal(fitted.place(vectors), places)
    unseen, their_labels = clusters(120, seed=1)
    nearest = np.linalg.norm(fitted.place(unseen)[:, None] - places, axis=2).argmin(axis=1)
    assert np.array_equal(labels[nearest], their_labels)


@pytest.mark.parametrize("rows", [[0], [0, 1], [0, 1, 2], [0] * 80])
def test_tiny_and_repeated_corpora_have_a_layout(rows):
    vectors = clusters(6)[0]
    *_, places = layout.settle(vectors[rows])
    assert places.shape == (len(rows), 2)
    assert np.isfinite(layout.Layout(vectors[rows], places).place(vectors)).all()


def test_the_slope_is_that_of_the_divergence():
    random = np.random.default_rng(0)
    xy = random.standard_normal((2, 12)).astype(np.float32)
    near = (np.arange(12)[:, None] + [1, 2, 5]) % 12
    weights = (random.dirichlet(np.ones(3), 12) / 24).astype(np.float32)
    p = np.zeros((12, 12))
    np.put_along_axis(p, near, weights, axis=1)

    def cost(xy):
        q = 1 / (1 + np.square(xy[:, :, None] - xy[:, None]).sum(axis=0))
        return -np.sum((p + p.T) * np.log(q / (q.sum() - 12)))

    nudges = 1e-5 * np.eye(24).reshape(24, 2, 12)
    expected = [(cost(xy + each) - cost(xy - each)) / 2e-5 for each in nudges]
    found = 4 * layout._slope(xy, near, weights, np.float32(1))
    np.testing.assert_allclose(found.ravel(), expected, atol=1e-5)


def scattered(seed, count=200):
    """On the middles of pixels, some of them out of sight."""
    return (np.random.default_rng(seed).integers(-5, 45, (2, count)) + 0.5).astype(np.float32)


@given(seeds, st.integers(1, 12))
def test_a_lasso_holds_the_shown_points_that_it_winds_around(seed, corners):
    pixels = scattered(seed)
    lasso = np.random.default_rng(seed).uniform(-20, 60, (corners, 2))
    spokes = (lasso @ [1, 1j])[:, None] - ([1, 1j] @ pixels)
    turns = np.angle(np.roll(spokes, -1, axis=0) / spokes).sum(axis=0)
    expected = np.flatnonzero((np.abs(turns) > np.pi) & VIEW.shows(pixels))
    assert geometry.inside(VIEW, pixels, lasso).tolist() == expected.tolist()


@given(seeds, st.integers(0, 40), st.integers(0, 30))
def test_the_pointer_finds_the_nearest_point_and_prefers_a_lit_one(seed, x, y):
    pixels, lit = scattered(seed, 60), np.arange(60) % 3 == 0
    distances = np.hypot(pixels[0] - x, pixels[1] - y)
    near = [at for at in range(60) if distances[at] <= 4]
    near = [at for at in near if lit[at]] or near
    expected = [at for at in near if distances[at] == min(distances[near])]
    assert geometry.nearest(pixels, lit, x, y, 4).tolist() == expected


@given(seeds)
def test_the_last_point_of_each_square_is_drawn(seed):
    pixels, among = scattered(seed), np.arange(200) % 4 > 0
    last = {tuple(pixels[:, at] // 3): at for at in np.flatnonzero(among & VIEW.shows(pixels))}
    assert geometry.topmost(VIEW, pixels, among, 3).tolist() == sorted(last.values())


@given(seeds, st.floats(0.1, 10), st.booleans())
def test_a_fitted_view_shows_all_and_zooms_about_the_pointer(seed, factor, square):
    xy = scattered(seed, 1 + seed % 9)
    view = VIEW.around(xy, square=square)
    before = view.pixels(xy)
    assert view.shows(before).all()
    after = view.zoomed(factor, *before[:, 0].tolist()).panned(3, -2).pixels(xy)
    np.testing.assert_allclose(after[:, 0], before[:, 0] + [3, -2], atol=1e-2)


@pytest.mark.parametrize(
    ("colouring", "expected"),
    [
        ("intent", ["LOC:city", "LOC:state", "greet", "Unlabelled"]),
        ("parent", ["LOC", "LOC", "greet", "Unlabelled"]),
        ("prediction", ["LOC:city", "greet", "No prediction", "greet"]),
        ("correctness", ["Right", "Wrong", *["No label or prediction"] * 2]),
        ("source", ["rows.csv"] * 4),
    ],
)
def test_colourings(project, load, colouring, expected):
    load("text,label\na,LOC:city\nb,LOC:state\nc,greet\nd,\n")
    snapshot = Snapshot(project)
    city, greet = intents.ensure(project, ["LOC:city", "greet"]).values()
    predicted = np.array([city, greet, 0, greet], np.int32)
    groups, members = grouped(snapshot, snapshot.ids, colouring, predicted)
    assert [groups[each].name for each in members] == expected


def test_names_stand_by_their_clusters_without_touching(project, load):
    load("text,label\n" + "".join(f"t{n},{'abc'[n % 3] if n > 9 else ''}\n" for n in range(90)))
    snapshot, points = Snapshot(project), Points.none(Choice("embedding"))
    ids, labels = snapshot.ids, snapshot.intent[snapshot.ids]
    xy = np.random.default_rng(0).normal(labels[:, None], 0.05, (90, 2)).astype(np.float32)
    points.put(Placed(ids[1:], xy[1:], ids[1:]))
    scene = Scene.of(points, (0, 1), ids, *grouped(snapshot, ids, "intent", labels))
    assert sorted(scene.ids) == ids[1:].tolist()
    assert not snapshot.intent[scene.ids[:9]].any()  # the unlabelled lie underneath
    names = arrange(scene, scene.fitted(geometry.View(400, 300)), lambda _: 60, 16)
    assert {name.group.name for name in names} == set("abc")
    assert all(np.allclose(name.xy, name.group.key, atol=0.2) for name in names)
