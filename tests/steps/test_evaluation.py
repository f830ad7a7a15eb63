import pytest

from midikg.embed.settings import Settings
from midikg.predict.space import Space


@pytest.fixture
def fitted(monkeypatch):
    """The settings of each embedding that is trained from now on."""
    fit, seen = Space.fit, []

    def watched(graph, **options):
        seen.append(options["settings"])
        return fit(graph, **options)

    monkeypatch.setattr(Space, "fit", watched)
    return seen


def test_evaluate_uses_the_stored_vectors_only_if_they_are_what_it_would_make(project, fitted):
    project.evaluate("genre", folds=2)
    assert not fitted

    project.evaluate("genre", folds=2, seed=1)
    assert len(fitted) == 1


def test_evaluate_measures_the_settings_that_the_project_was_embedded_with(project, fitted):
    brief = Settings(dimensions=96, walks=2)
    project.embed(brief)

    project.evaluate("genre", folds=2, unseen=True)

    assert fitted == [brief] * 3
