import os
import threading
from pathlib import Path

import pytest

import tfr_tutorial as tt
from tfr_tutorial import cli


@pytest.fixture(autouse=True)
def own_work_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TFR_WORKDIR", str(tmp_path / "tfr_work"))


@pytest.fixture(scope="session")
def mnist():
    return tt.load_mnist()


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[1]


@pytest.fixture(scope="session")
def public_files():
    if not os.environ.get("TFR_PUBLIC_FILES"):
        pytest.skip("TFR_PUBLIC_FILES does not name a folder of other programs' files")
    return Path(os.environ["TFR_PUBLIC_FILES"])


@pytest.fixture
def no_thread_left():
    before = set(threading.enumerate())
    yield
    left = set(threading.enumerate()) - before
    assert [thread for thread in left if not isinstance(thread, threading._DummyThread)] == []


@pytest.fixture
def command(capsys):
    """Run `tfr-tutorial` in this process: (exit status, stdout, stderr)."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            cli.main([str(argument) for argument in arguments])
        return stop.value.code, *capsys.readouterr()

    return run
