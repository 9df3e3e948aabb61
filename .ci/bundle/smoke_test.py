"""Unpacks the bundle in dist and uses it, with an empty home and no Python on the PATH."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

_CHECKOUT = Path(__file__).resolve().parents[2]
_SAMPLES, _TABLES = _CHECKOUT / "sample_data", _CHECKOUT / "tests" / "data" / "everyday"
# One for each library that reads a format: those are imported only when they are needed.
_FORMATS = ["events.fcs", "survey.sav", "well.las", "weka.arff", "zone-offset.parquet"]
_INHERITED = ["DISPLAY", "XAUTHORITY", "SYSTEMROOT", "TEMP", "TMP"]
_PATIENCE_SECONDS = 300


class Bundle:
    """An unpacked bundle, and the folder in which it is run."""

    def __init__(self, archive: Path, home: Path) -> None:
        if sys.platform == "darwin":
            subprocess.run(["ditto", "-x", "-k", archive, home], check=True)
            self.programs = home / "GMM Studio.app" / "Contents" / "MacOS"
        else:
            shutil.unpack_archive(archive, home)
            self.programs = home / "gmmstudio"
        self.home, self.cache = home, home / "cache"
        self.environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        for name in "PATH", "HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA":
            self.environment[name] = str(home)
        self.environment["NUMBA_CACHE_DIR"] = str(self.cache)

    def start(self, program: str, *words: str | Path) -> subprocess.Popen[bytes]:
        """Start one of the two programs."""
        command = [self.programs / (program + ".exe" * (sys.platform == "win32")), *words]
        print(program, *words, flush=True)
        return subprocess.Popen(
            command, cwd=self.home, env=self.environment, stdout=subprocess.PIPE
        )

    def run(self, *words: str | Path) -> bytes:
        """Run a command that must succeed, and return its output."""
        process = self.start("gmmstudio", *words)
        output, _ = process.communicate(timeout=_PATIENCE_SECONDS)
        assert process.returncode == 0
        return output

    def compiled(self) -> dict[Path, int]:
        """When each kernel in the cache was compiled."""
        return {file: file.stat().st_mtime_ns for file in self.cache.rglob("*.nbc")}


def check_window(bundle: Bundle) -> None:
    """The window opens a table and starts to fit it, as the first kernels in its cache show."""
    with bundle.start("gmmstudio-window", _SAMPLES / "penguins.csv") as window:
        try:
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while not all(any(bundle.cache.rglob(f"*{k}*.nbc")) for k in ("iterate_em", "e_step")):
                assert window.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.2)
        finally:
            window.kill()


def check_fit(bundle: Bundle) -> None:
    """A fit is right, and compiles nothing that either program has already compiled."""
    before = bundle.compiled()
    fit = ["fit", str(_SAMPLES / "faithful.csv"), "-k", "2", "--covariance", "full", "--json"]
    first = bundle.run(*fit)
    assert round(json.loads(first)["log_likelihood"], 1) == -1130.3  # as in mclust
    after = bundle.compiled()
    assert before.items() <= after.items()
    assert bundle.run(*fit) == first
    assert bundle.compiled() == after


def check_files(bundle: Bundle) -> None:
    """Each kind of file is written and read."""
    outputs = {"-o": "rows.xlsx", "--model": "model.json", "--report": "report.html"}
    outputs |= {"--figure": "figure.pdf", "--animation": "run.gif"}
    bundle.run("fit", _SAMPLES / "penguins.csv", *(w for pair in outputs.items() for w in pair))
    bundle.run("predict", "model.json", "rows.xlsx", "-o", "scored.parquet")
    bundle.run("segment", _SAMPLES / "cat.jpg", "-k", "2", "-o", "cat.png")
    for name in *outputs.values(), "scored.parquet", "cat.png":
        assert (bundle.home / name).stat().st_size
    for name in _FORMATS:
        bundle.run("fit", _TABLES / name, "-k", "1")


def check_launcher(bundle: Bundle) -> None:
    """The launcher comes and goes. On Windows, this resets the real user's file types."""
    pattern = "*.lnk" if sys.platform == "win32" else "*.desktop"
    bundle.run("launcher", "add")
    (launcher,) = bundle.home.rglob(pattern)
    bundle.run("launcher", "remove")
    assert not launcher.exists()


if __name__ == "__main__":
    newest = max(Path("dist").glob("gmmstudio-*"), key=lambda path: path.stat().st_mtime)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        unpacked = Bundle(newest, Path(folder))
        check_window(unpacked)
        check_fit(unpacked)
        check_files(unpacked)
        if sys.platform != "darwin":  # there the bundle is its own launcher
            check_launcher(unpacked)
    print(f"{newest} works.")
