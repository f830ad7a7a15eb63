import pytest

from midikg.analysis.versions.comparison import Comparer
from midikg.analysis.versions.detection import detect
from tests.analysis.versions.arranging import fingerprints, medley, near_copy, performed, tune


class Counting(Comparer):
    count = 0

    def match(self, *pair):
        self.count += 1
        return super().match(*pair)


def groups(versions):
    return sorted(map(sorted, versions.groups))


@pytest.fixture(scope="module")
def others():
    return fingerprints(**{f"other{seed}": tune(100 + seed) for seed in range(30)})


def test_songs_in_one_style_are_not_versions(others):
    assert detect(others, 0.95).matches == ()


@pytest.mark.parametrize("copies", [2, 40, 41, 500])
def test_neither_results_nor_cost_jump_with_the_number_of_copies(others, copies):
    songs = {name: tune(seed, 16) for seed, name in enumerate("ab")}
    made = {
        name: list(
            fingerprints(**{str(n): near_copy(file, n) for n in range(50)[:copies]}).values()
        )
        for name, file in songs.items()
    }
    found = others | {f"{name}{n}": made[name][n % 50] for name in "ab" for n in range(copies)}
    found |= fingerprints(a=performed(songs["a"]), b=performed(songs["b"]))
    comparer = Counting(found)

    versions = detect(found, 0.95, comparer=comparer)

    assert groups(versions) == [sorted(n for n in found if n[0] == name) for name in "ab"]
    assert len(versions.matches) <= comparer.count < 4 * len(found)


@pytest.mark.parametrize("bars", [(32, 32), (56, 16)])
def test_a_whole_never_joins_its_parts(bars):
    first, second = tune(1, bars[0]), tune(2, bars[1])
    files = {"a": first, "a2": performed(first), "b": second, "b2": performed(second)}
    whole = medley(first, second)

    versions = detect(fingerprints(**files, w=whole, w2=performed(whole, 1)), 0.95)

    assert groups(versions) == [["a", "a2"], ["b", "b2"], ["w", "w2"]]
    parts = {m.piece for m in versions.matches if m.relation == "part" and versions.is_asserted(m)}
    assert parts == set(files)


def test_new_pieces_are_found_without_comparing_the_old_again(others):
    old = others | fingerprints(a=tune(1), a2=performed(tune(1)))
    both = old | fingerprints(a3=performed(tune(1), 1), b=tune(2), b2=performed(tune(2)))
    comparer = Counting(both)

    versions = detect(both, 0.95, detect(old, 0.95), {"a3", "b", "b2"}, comparer=comparer)

    assert versions == detect(both, 0.95)
    assert groups(versions) == [["a", "a2", "a3"], ["b", "b2"]]
    assert comparer.count < 15


def test_a_group_outlives_its_preferred_piece():
    found = fingerprints(**{str(n): near_copy(tune(1, 16), n) for n in range(12)})
    earlier = detect(found, 0.95)
    for piece in earlier.groups[0][:4]:
        del found[piece]

    assert groups(detect(found, 0.95, earlier, ())) == [sorted(found)]


def test_only_what_reaches_the_precision_is_asserted():
    found = fingerprints(a=tune(1), b=performed(tune(1)))
    [match] = detect(found, 0.95).matches

    strict = detect(found, match.confidence + 0.00001)

    assert (strict.matches, strict.groups, strict.is_asserted(match)) == ((match,), (), False)
    assert strict.held_together() == {"a": "a", "b": "a"}
