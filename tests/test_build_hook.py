"""Fetching the query editor, from a registry of our own."""

import base64
import hashlib
import io
import tarfile

import httpx
import pytest

from hatch_build import FOLDER, EditorHook, Pin, fetch
from tests.servers import mock_service


def tarball(data):
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w:gz") as archive:
        (entry := tarfile.TarInfo("package/build/editor.js")).size = len(data)
        archive.addfile(entry, io.BytesIO(data))
    return stream.getvalue()


PACKED = tarball(b"editor")
INTEGRITY = "sha512-" + base64.b64encode(hashlib.sha512(PACKED).digest()).decode()
PINS = (Pin("@some/editor", "1.0.0", INTEGRITY, ("build/editor.js",)),)


@pytest.fixture
def registry(tmp_path, monkeypatch):
    """Yields the list of its answers and of the requests, on a machine without npm."""
    answers = [httpx.Response(200, content=PACKED)]
    with mock_service(lambda _: answers[-1]) as (url, requests):
        (tmp_path / "npmrc").write_text(f"registry={url}/mirror/\n")
        for name, value in {"PATH": "", "NPM_CONFIG_USERCONFIG": tmp_path / "npmrc"}.items():
            monkeypatch.setenv(name, str(value))
        for name in ("npm_config_registry", "NPM_CONFIG_REGISTRY", "npm_config_userconfig"):
            monkeypatch.delenv(name, raising=False)
        yield answers, requests


def test_the_editor_is_fetched_once_from_the_users_registry(registry, tmp_path):
    for _ in range(2):
        fetch(tmp_path / "editor", PINS)
    assert (tmp_path / "editor" / "editor.js").read_bytes() == b"editor"
    assert [it.target for it in registry[1]] == ["/mirror/@some/editor/-/editor-1.0.0.tgz"]


@pytest.mark.parametrize(
    "answer", [httpx.Response(404), httpx.Response(200, content=tarball(b"x"))]
)
def test_without_the_pinned_bytes_the_build_goes_on_with_no_editor(
    registry, tmp_path, answer, capsys
):
    registry[0].append(answer)
    hook = EditorHook(str(tmp_path), {}, None, None, str(tmp_path), "wheel")
    hook.initialize("editable", {"artifacts": []})
    assert not (tmp_path / FOLDER).exists()
    assert "plain text box" in "".join(capsys.readouterr())
