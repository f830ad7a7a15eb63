import pytest

from midikg import InputError
from tests.songs import song


def relabel(project, tmp_path, rows):
    (tmp_path / "more.csv").write_text(f"path,genre\n{rows}\n")
    project.add(labels=tmp_path / "more.csv")
    project.complete("genre")


def test_a_new_file_is_explained_by_near_pieces_and_musical_reasons(project, tmp_path):
    (tmp_path / "new.mid").write_bytes(song("waltz", 1000))

    [why] = project.explain(tmp_path / "new.mid")

    assert (why.value, {it.values for it in why.neighbours}) == ("Waltz", {("Waltz",)})
    assert any("bars of 3" in it.label or "Flute" in it.label for it in why.reasons)
    assert all(it.weight > 0 for it in why.reasons) and all(it.weight < 0 for it in why.against)
    assert all(it.habit == it.label.startswith("sequencing habit") for it in why.reasons)


def test_a_wrong_label_is_not_repeated(project, tmp_path):
    relabel(project, tmp_path, "waltz/5.mid,Blues")

    [why], [stated] = (project.explain("waltz/5.mid", value=it) for it in (None, "blues"))

    assert (why.value, why.known, why.asserted) == ("Waltz", ("Blues",), False)
    assert (stated.value, stated.confidence < 0.1) == ("Blues", True)
    assert "waltz/5.mid" not in [it.path for it in why.neighbours]
    # The piece's own rare motifs would speak for its label, had the model seen it.
    assert -stated.against[0].weight > stated.reasons[0].weight


def test_the_value_that_is_asked_about_is_the_one_explained(project, tmp_path):
    rows = (f"{it}/{n}.mid,{it}|Slow" for it in ("Blues", "Chant") for n in range(3, 16))
    relabel(project, tmp_path, "\n".join(rows))

    blues, slow = (project.explain("blues/0.mid", value=it)[0] for it in ("Blues", "Slow"))

    assert (blues.value, slow.value) == ("Blues", "Slow")
    assert min(blues.confidence, slow.confidence) > 0.5 and blues.reasons != slow.reasons
    with pytest.raises(InputError, match="no model knows the value 'Polka'"):
        project.explain("blues/0.mid", value="Polka")
