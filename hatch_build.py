"""The build hook that fetches the query editor, YASGUI's, from the npm registry into the package.

Without the registry the build goes on, and the query page has a plain text box.
"""

import base64
import hashlib
import io
import os
import shutil
import subprocess
import tarfile
import tempfile
import urllib.request
from pathlib import Path
from typing import Any, NamedTuple

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Pin(NamedTuple):
    """`integrity` is what `npm view NAME@VERSION dist.integrity` prints."""

    name: str
    version: str
    integrity: str
    files: tuple[str, ...]


PINS = (
    Pin(
        "@zazuko/yasqe",
        "4.6.2",
        "sha512-83iCLuBIgU04KBIaibxZTjKvrXD6sEe/+aqsHxLb4+ZVD4eaUwh5hFJEetuWkiKBY6WxTjVOmhKXvh2AAOR14g==",
        ("build/yasqe.min.js", "build/yasqe.min.css"),
    ),
    # The first ships no licence text, so that comes from the package which it continues.
    Pin(
        "@triply/yasqe",
        "4.2.28",
        "sha512-5yLfgvrf9hRU3DFZvpuAOt4tZchw9u0cxBBPSCgDf5+AIKfgeO4WxaTZix+yu7aQhR8iDf1I1ewvQTXIiCUO6w==",
        ("LICENSE.txt",),
    ),
)
FOLDER = "midikg/server/static/yasgui"
_CREDIT = """\
YASGUI's editor is by Triply and Zazuko GmbH, under the MIT licence. It bundles codemirror,
decode-uri-component, dompurify, events, filter-obj, lodash-es, query-string, split-on-first, store
and strict-uri-encode, each under its own licence. These files are unchanged from:
"""
_PATIENCE_S = 60


class EditorHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        try:
            fetch(Path(self.root, FOLDER), PINS)
        except (OSError, ValueError, subprocess.SubprocessError) as error:
            self.app.display_warning(f"the query page will have a plain text box: {error}")
        build_data["artifacts"].append(f"/{FOLDER}/")


def fetch(folder: Path, pins: tuple[Pin, ...]) -> None:
    """Leave the folder with all the pinned files, or with nothing."""
    notice = folder / "NOTICE.txt"
    text = _CREDIT + "".join(f"{pin.name}@{pin.version} {pin.integrity}\n" for pin in pins)
    if notice.is_file() and notice.read_text("utf-8") == text:
        return
    shutil.rmtree(folder, ignore_errors=True)
    files = {name: data for pin in pins for name, data in _checked_files(pin).items()}
    folder.mkdir(parents=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)
    notice.write_text(text, "utf-8")


def _checked_files(pin: Pin) -> dict[str, bytes]:
    npm = shutil.which("npm")
    packed = _packed_by(npm, pin) if npm else _downloaded(pin)
    if "sha512-" + base64.b64encode(hashlib.sha512(packed).digest()).decode() != pin.integrity:
        raise ValueError(f"{pin.name}@{pin.version} does not have the pinned hash")
    with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        return {
            Path(name).name: archive.extractfile(f"package/{name}").read() for name in pin.files
        }


def _packed_by(npm: str, pin: Pin) -> bytes:
    """npm knows all its settings: registries, tokens, proxies, certificates and its cache."""
    with tempfile.TemporaryDirectory() as folder:
        options = ("--ignore-scripts", "--fetch-retries=0", f"--pack-destination={folder}")
        command = (npm, "pack", f"{pin.name}@{pin.version}", *options)
        subprocess.run(command, check=True, capture_output=True, timeout=_PATIENCE_S)
        [packed] = Path(folder).iterdir()
        return packed.read_bytes()


def _downloaded(pin: Pin) -> bytes:
    scope, _, name = pin.name.partition("/")
    settings = _npm_settings()
    registry = settings.get(f"{scope}:registry") or settings["registry"]
    address = f"{registry.rstrip('/')}/{pin.name}/-/{name}-{pin.version}.tgz"
    with urllib.request.urlopen(address, timeout=_PATIENCE_S) as response:
        return response.read()


def _npm_settings() -> dict[str, str]:
    """The environment beats the project's .npmrc, which beats the user's."""
    lowered = {name.lower(): value for name, value in os.environ.items()}
    given = {n.removeprefix("npm_config_"): v for n, v in lowered.items() if "npm_config_" in n}
    settings = {"registry": "https://registry.npmjs.org/"}
    for file in (Path(given.get("userconfig", Path.home() / ".npmrc")), Path(".npmrc")):
        for line in file.read_text("utf-8").splitlines() if file.is_file() else ():
            name, _, value = line.partition("=")
            settings[name.strip()] = os.path.expandvars(value.strip().strip("\"'"))
    return settings | given
