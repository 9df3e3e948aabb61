import json
import shutil

import pytest

from gmmstudio.cli.main import main


class CommandLine:
    def __init__(self, capsys):
        self._capsys = capsys

    def run(self, *words):
        code = main([str(word) for word in words])
        output = self._capsys.readouterr()
        assert code == 0, output.err
        return output

    def fit(self, *words):
        return json.loads(self.run("fit", *words, "--json").out)

    def refusal(self, *words):
        """Asserts an exit code of 2, no output and one sentence, which it returns."""
        code = main([str(word) for word in words])
        out, err = self._capsys.readouterr()
        assert (code, out) == (2, "")
        (sentence,) = err.splitlines()
        return sentence


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch, pytestconfig):
    """Runs in a folder that holds the sample data."""
    shutil.copytree(pytestconfig.rootpath / "sample_data", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return CommandLine(capsys)
