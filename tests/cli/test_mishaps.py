"""A machine that fails the command, and files that have been damaged."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from random import Random

import polars as pl
import pytest

from gmmstudio import memory
from gmmstudio.cli.main import main
from gmmstudio.files.atomic import write_bytes
from tests.mishaps import full_disk, leave_no_memory, linux_only, posix_only
from tests.mutations import members, with_bytes_changed, with_json_changed, zipped

ROOT = Path(__file__).parents[2]
QUICK = ("-k", "2", "--covariance", "full", "--start", "kmeans", "--max-iter", "1")

# Writes half of a file, says so, and waits.
STALLED = """
import time
import sys
from gmmstudio.cli import generate, main
from gmmstudio.files.atomic import atomic_write

def write_half(path, table):
    with atomic_write(path) as file:
        file.write(b"half")
        print(flush=True)
        for _ in range(3000):
            time.sleep(0.01)

generate.write_table = write_half
sys.exit(main.main(["generate", "blobs", "-o", "old.csv"]))
"""


def python(*words, **streams):
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    return subprocess.Popen([sys.executable, *words], env=environment, text=True, **streams)


@linux_only
@pytest.mark.parametrize(
    ("option", "name"),
    [
        *(("-o", f"old.{kind}") for kind in ("csv", "xlsx", "parquet")),
        *(("--figure", f"old.{kind}") for kind in ("png", "svg", "pdf")),
        ("--model", "old.json"),
        ("--report", "old.html"),
        ("--animation", "old.gif"),
    ],
)
@pytest.mark.usefixtures("qapp")  # or drawing would start an application that has no widgets
def test_a_full_disk_keeps_the_old_file(cli, option, name):
    cli.run("fit", "faithful.csv", *QUICK, option, name)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with full_disk():
        sentence = cli.refusal("fit", "faithful.csv", *QUICK, option, name)
    assert "(file too large)" in sentence
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_read_only_folder_is_refused_before_the_fit(cli, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write anywhere
    assert "folder is read-only" in cli.refusal("fit", "absent.csv", "-o", "out.csv")


def test_two_outputs_cannot_share_a_name(cli):
    assert "Two outputs" in cli.refusal("fit", "iris.csv", "-o", "a.csv", "--model", "./a.csv")


@posix_only
@pytest.mark.parametrize(
    ("name", "status", "drafts"), [("SIGINT", 130, 0), ("SIGTERM", 143, 0), ("SIGKILL", -9, 1)]
)
def test_a_kill_during_a_save_keeps_the_old_file(cli, name, status, drafts):
    Path("old.csv").write_text("old")
    # A shell's background jobs inherit a SIGINT that is ignored.
    heed = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    with python("-c", heed + STALLED, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(getattr(signal, name))
        assert process.wait() == status
    assert Path("old.csv").read_text() == "old"
    write_bytes(Path("other.csv"), b"new")
    assert len(list(Path().glob(".*"))) == drafts
    write_bytes(Path("old.csv"), b"new")
    assert not list(Path().glob(".*"))


@linux_only
def test_standard_output_that_is_full_or_closed():
    reader, writer = os.pipe()
    os.close(reader)
    with Path("/dev/full").open("w") as full, os.fdopen(writer, "w") as closed:
        for stream, status, lines in ((full, 2, 1), (closed, 0, 0)):
            words = "-m", "gmmstudio", "generate", "--list"
            process = python(*words, stdout=stream, stderr=subprocess.PIPE)
            assert len(process.communicate()[1].splitlines()) == lines
            assert process.returncode == status


def test_notices_stay_out_of_the_answer_when_standard_error_is_closed(cli, monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)
    assert cli.fit("penguins.csv", *QUICK)["notices"]


def test_an_unexpected_error_gives_its_details(cli, monkeypatch, capsys):
    monkeypatch.setattr("gmmstudio.cli.fit.analyse", lambda *_, **__: 1 / 0)
    assert main(["fit", "iris.csv"]) == 1
    assert "ZeroDivisionError" in capsys.readouterr().err


@linux_only
def test_ten_million_rows_are_refused_under_a_memory_cap(cli):
    Path("big.csv").write_bytes(b"x,y\n" + b"1,2\n3,5\n" * 5_000_000)
    script = (
        "import resource, sys; import gmmstudio.cli.fit; from gmmstudio.cli.main import main;"
        "size = int(open('/proc/self/statm').read().split()[0]) * resource.getpagesize();"
        "resource.setrlimit(resource.RLIMIT_AS, (size + 10**9,) * 2);"
        "sys.exit(main(['fit', 'big.csv']))"
    )
    process = python("-c", script, stderr=subprocess.PIPE)
    assert "not enough memory to open" in process.communicate()[1]
    assert process.returncode == 2


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet"])
def test_no_table_is_read_or_made_without_the_memory(cli, monkeypatch, kind):
    cli.run("generate", "blobs", "-n", 20, "-o", f"made.{kind}")
    leave_no_memory(monkeypatch)
    assert "not enough memory to open" in cli.refusal("fit", f"made.{kind}")
    assert "not enough memory to generate" in cli.refusal("generate", "blobs", "-o", f"made.{kind}")


@pytest.mark.parametrize(
    ("line", "folder", "limit", "used"),
    [
        ("0::/job/step", "job", "memory.max", "anon"),
        ("4:memory:/job/step", "memory/job", "memory.limit_in_bytes", "total_rss"),
    ],
)
def test_the_limit_of_a_container_counts(tmp_path, monkeypatch, line, folder, limit, used):
    files = {
        "self/cgroup": f"1:cpu:/\n{line}\n",
        f"{folder}/step/{limit}": "max\n",
        f"{folder}/memory.stat": f"file 900\n{used} 300\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(memory, "_OWN_CGROUPS", tmp_path / "self/cgroup")
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    assert memory.free_memory() > 10**8
    (tmp_path / folder / limit).write_text("1000\n")
    assert memory.free_memory() == 700


def test_a_damaged_model_scores_every_row_or_is_refused(cli):
    cli.fit("faithful.csv", *QUICK, "--noise", "on", "--model", "sound.json")
    statuses = set()
    for seed in range(40):
        damage = with_json_changed if seed % 5 else with_bytes_changed
        Path("m.json").write_bytes(damage(Path("sound.json").read_bytes(), Random(seed)))
        statuses.add(main(["generate", "m.json", "-n", "99", "-o", "sample.csv"]))
        statuses.add(status := main(["predict", "m.json", "faithful.csv", "-o", "out.csv"]))
        assert status or pl.read_csv("out.csv")["p_1"].null_count() == 0
    assert statuses == {0, 2}


@pytest.mark.parametrize("kind", ["csv", "parquet", "xlsx", "xls", "xlsb", "ods"])
def test_a_damaged_table_is_fitted_or_refused(cli, kind):
    sound = ROOT / f"tests/tables/book.{kind}"
    if not sound.exists():
        cli.run("generate", "blobs", "-n", 4, "-o", sound := Path(f"sound.{kind}"))
    statuses = set()
    for random in map(Random, range(20)):
        if kind in ("xlsx", "xlsb", "ods"):
            parts = {name: part for name, part in members(sound).items() if part}
            name = random.choice(list(parts))
            damaged = zipped({**parts, name: with_bytes_changed(parts[name], random)})
        else:
            damaged = with_bytes_changed(sound.read_bytes(), random)
        Path("damaged").write_bytes(damaged)
        statuses.add(main(["fit", "damaged", *QUICK, "-o", "out.csv"]))
    assert statuses - {0} == {2}
