import shutil

import pytest

from tests.apps.lsp.editor import Editor


@pytest.fixture(scope="session")
def running(tmp_path_factory):
    editor = Editor(tmp_path_factory.mktemp("plans") / "my plans ü")
    yield editor
    editor.quit()


@pytest.fixture
def editor(running):
    running.folder.mkdir()
    yield running
    for uri in list(running.texts):
        running.close(uri)
    shutil.rmtree(running.folder)
