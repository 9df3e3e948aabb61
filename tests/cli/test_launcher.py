import configparser
import plistlib
import shlex
import sys
from pathlib import Path, PurePosixPath
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from PIL import Image

from gmmstudio.cli import launcher
from gmmstudio.cli.main import program_without_console
from gmmstudio.errors import InputError
from gmmstudio.launcher import linux, macos, windows

PROGRAM = PurePosixPath("/home/Zoë O'Neil/bin/gmmstudio-window")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """An empty home on any system, with none of the desktop's tools to be found."""
    folder = tmp_path_factory.mktemp("home")
    for name in "HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_DATA_HOME", "PATH":
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setattr(macos, "_LSREGISTER", folder / "lsregister")
    return folder


@pytest.fixture(autouse=True)
def classes(monkeypatch):
    """A dictionary in place of Windows' registry."""
    keys = {}

    def delete(key):
        for each in [each for each in keys if each.partition("\\")[0] == key]:
            del keys[each]

    shell = SimpleNamespace(
        shortcut_to=lambda program, *_: str(program).encode(),
        get_class=keys.get,
        set_class=keys.__setitem__,
        delete_class=delete,
        announce_classes=lambda: None,
    )
    monkeypatch.setitem(vars(windows), "windows_shell", shell)
    return keys


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """The program that an install would have made."""
    for name in "gmmstudio-window", "gmmstudio-window.exe":
        (tmp_path / name).touch()
    paths = SimpleNamespace(**vars(launcher.sysconfig) | {"get_path": lambda *_: tmp_path})
    monkeypatch.setattr(launcher, "sysconfig", paths)


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def desktop_entry(path):
    parser = configparser.RawConfigParser()
    parser.read(path, encoding="utf-8")
    return parser["Desktop Entry"]


def test_the_command_adds_and_removes_and_may_be_repeated(cli, home, installed):
    for _ in range(2):
        added = cli.run("launcher", "add").out
        assert Path(added.partition(": ")[2].strip()).exists()
    assert any(b"gmmstudio-window" in path.read_bytes() for path in files_in(home))
    for _ in range(2):
        cli.run("launcher", "remove")
        assert not files_in(home)


def test_the_command_refuses_in_one_sentence(cli, home, tmp_path, installed):
    assert "add" in cli.refusal("launcher", "install")
    home.rmdir()
    home.touch()
    assert cli.refusal("launcher", "add").startswith("Cannot change")
    for program in tmp_path.glob("gmmstudio-window*"):
        program.unlink()
    assert "install GMM Studio again" in cli.refusal("launcher", "add")


def test_linux_opens_both_file_types(home):
    assert not linux.entry_name()
    entry = desktop_entry(linux.add(PROGRAM))
    assert linux.entry_name() == "gmmstudio"
    assert shlex.split(entry["Exec"]) == [str(PROGRAM), "%f"]
    assert list(home.glob(f"icons/hicolor/*/apps/{entry['Icon']}.svg"))
    types = ElementTree.parse(home / "mime/packages/gmmstudio.xml").getroot()
    assert [kind.get("type") for kind in types] == entry["MimeType"].split(";")[:-1]
    assert [kind.find("{*}glob").get("pattern") for kind in types] == ["*.gmmstudio", "*.gmmlesson"]


def test_linux_escapes_a_path_or_refuses_it(home):
    with pytest.raises(InputError, match="plainer name"):
        linux.add(PurePosixPath("/100%/app"))
    assert not files_in(home)
    assert desktop_entry(linux.add(PurePosixPath('/$a"/app')))["Exec"] == r'"/\\$a\\"/app" %f'


def test_macos_gets_an_app_that_declares_both_file_types():
    contents = macos.add(PROGRAM) / "Contents"
    info = plistlib.loads((contents / "Info.plist").read_bytes())
    script = (contents / "MacOS" / info["CFBundleExecutable"]).read_text()
    assert shlex.split(script, comments=True) == ["exec", str(PROGRAM), "$@"]
    with Image.open(contents / "Resources" / info["CFBundleIconFile"]) as icon:
        assert (icon.format, icon.size) == ("ICNS", (1024, 1024))
    declared = {
        kind["UTTypeIdentifier"]: kind["UTTypeTagSpecification"]["public.filename-extension"]
        for kind in info["UTExportedTypeDeclarations"]
    }
    opened = [declared[kind["LSItemContentTypes"][0]] for kind in info["CFBundleDocumentTypes"]]
    assert opened == [["gmmstudio"], ["gmmlesson"]]
    macos.remove()
    assert not contents.parent.exists()


def test_macos_leaves_the_bundle_alone(home):
    info = home / "Applications/GMM Studio.app/Contents/Info.plist"
    info.parent.mkdir(parents=True)
    info.write_text("the bundle's")
    for action in macos.remove, lambda: macos.add(PROGRAM):
        with pytest.raises(InputError, match="not made by this command"):
            action()
    assert info.read_text() == "the bundle's"


def test_windows_opens_both_file_types_and_leaves_one_that_another_app_took(home, classes):
    windows.add(PROGRAM)
    for suffix in ".gmmstudio", ".gmmlesson":
        assert classes[rf"{classes[suffix]}\shell\open\command"] == f'"{PROGRAM}" "%1"'
        with Image.open(classes[rf"{classes[suffix]}\DefaultIcon"]) as icon:
            assert {(16, 16), (256, 256)} <= icon.info["sizes"]
            assert [icon.getpixel((x, x))[3] for x in (0, 128)] == [0, 255]
    classes[".gmmlesson"] = "another.app"
    windows.remove()
    assert classes == {".gmmlesson": "another.app"}
    assert not files_in(home)


def test_with_no_console_a_library_may_still_write_to_the_streams(monkeypatch):
    written = []

    def run():
        written.extend(stream.write("é") for stream in (sys.stdout, sys.stderr))

    monkeypatch.setattr("gmmstudio.cli.window.run", run)
    for name, value in {"argv": ["gmmstudio-window"], "stdout": None, "stderr": None}.items():
        monkeypatch.setattr(sys, name, value)
    assert program_without_console() == 0
    assert written == [1, 1]
