"""Small random collections in which some classes are labelled and others are strangers."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from benchmarks.tasks import Task

# The defaults were fitted on these composers of `classical`, and on none of the others.
TUNING_COMPOSERS = (
    *("Bartok", "Beethoven", "Brahms", "Byrd", "Clementi", "Haydn", "Mendelssohn", "Mozart"),
    *("Rachmaninov", "Scarlatti", "Schubert", "Tchaikovsky"),
)
NEIGHBOURS = (
    *(("Haydn", "Mozart", "Clementi"), ("Beethoven", "Schubert"), ("Mendelssohn", "Brahms")),
    *(("Tchaikovsky", "Rachmaninov"), ("Bach", "Handel", "Vivaldi"), ("Chopin", "Schumann")),
    *(("Sor", "Giuliani", "Paganini"), ("Debussy", "Albeniz")),
)


@dataclass(frozen=True)
class Recipe:
    """One number is drawn from each: `classes` with labels, `labelled` and `blank` pieces of each,
    `strange` classes, and `strangers` of each of those.

    With `close`, the strangers are the labelled classes' neighbours in `circles`. `later` pieces
    are added after the training, so many at a time.
    """

    classes: Sequence[int] = (2, 3, 4, 5, 6)
    labelled: Sequence[int] = (30,)
    blank: Sequence[int] = (15,)
    strange: Sequence[int] = (1, 2, 3, 4)
    strangers: Sequence[int] = (15,)
    close: bool = False
    circles: Sequence[Sequence[str]] = NEIGHBOURS
    multi_valued: bool = False
    later: int = 0


@dataclass(frozen=True)
class Mix:
    """`answers` has the true values of the unlabelled pieces, and none for a stranger."""

    labels: dict[str, tuple[str, ...]]
    answers: dict[str, tuple[str, ...]]


def only(task: Task, classes: Sequence[str]) -> Task:
    return replace(task, labels={p: v for p, v in task.labels.items() if v[0] in classes})


def mixes(task: Task, recipe: Recipe, count: int, seed: int = 0) -> Iterator[Mix]:
    chance, members = random.Random(seed), defaultdict(list)
    for piece, values in task.labels.items():
        members[values[0]].append(piece)
    circles = [circle for circle in recipe.circles if circle[0] in members]
    for _ in range(count):
        names, size = chance.sample(sorted(members), len(members)), chance.choice(recipe.classes)
        known, strange = names[:size], names[size:][: chance.choice(recipe.strange)]
        if recipe.close:
            chosen = [chance.sample(it, len(it)) for it in chance.sample(circles, len(circles))]
            known = [circle[0] for circle in chosen[:size]]
            strange = [name for circle in chosen[:size] for name in circle[1:3]]
        labelled, blank, strangers = map(
            chance.choice, (recipe.labelled, recipe.blank, recipe.strangers)
        )
        mix = Mix({}, {})
        for place, name in enumerate(known):
            pieces = chance.sample(members[name], len(members[name]))
            # The second value is shared by two classes, as a period or a country would be.
            values = (name, f"circle {place // 2}") if recipe.multi_valued else (name,)
            cut = min(labelled, 2 * len(pieces) // 3)
            mix.labels.update(dict.fromkeys(pieces[:cut], values))
            mix.answers.update(dict.fromkeys(pieces[cut : cut + blank], values))
        for name in strange:
            pieces = chance.sample(members[name], min(strangers, len(members[name])))
            mix.answers.update(dict.fromkeys(pieces, ()))
        yield mix
