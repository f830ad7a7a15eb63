"""The Python API of a project, which the command line and the server both call.

Each method imports what it needs, so that a small query does not wait for numba.
"""

from midikg.project.building import Building
from midikg.project.cataloguing import Cataloguing
from midikg.project.graph import Querying
from midikg.project.learning import Learning
from midikg.project.linking import Linking
from midikg.project.reviewing import Reviewing
from midikg.project.searching import Searching
from midikg.project.versions import Relating


class Project(Building, Cataloguing, Linking, Learning, Relating, Searching, Reviewing, Querying):
    """A project folder. `build` and `add` create it if need be.

    Every method that writes does so wholly or not at all. A *file* argument is a path within the
    project, a file on disk, an MD5 or a piece IRI. A mistake in what is given raises `InputError`,
    and a project that cannot do what is asked raises `ProjectError`.

    Parameters
    ----------
    folder
        Where the project lies.
    workers
        How many cores to use. By default, all.
    scheduler
        The address of a Dask cluster that does the per-file work.
    patience_s
        How many seconds a write waits for another to end, before it raises `BusyProjectError`.
    """
