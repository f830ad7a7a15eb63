"""The shipped weights were learned on these tasks too; `benchmarks.linking` leaves each out."""

from benchmarks import link_tasks as tasks


def test_oaei_2017_is_matched_also_where_targets_are_missing(corpora):
    task = tasks.oaei(corpora, "2017-HT")

    assert task.score().f1 >= 0.98
    assert task.without(0.3, seed=1).score().precision >= 0.97


def test_file_names_are_linked_to_bwv(corpora):
    scores = tasks.against_bwv(corpora, "link-file-names.csv").score()

    assert scores.precision >= 0.99 and scores.recall >= 0.97


def test_titles_without_numbers_are_linked_to_bwv(corpora):
    scores = tasks.against_bwv(corpora, "link-titles.csv").score()

    assert scores.precision >= 0.97 and scores.recall >= 0.85
