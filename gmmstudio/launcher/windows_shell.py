"""The calls to Windows' shell and registry. A class is a key that describes a type of file."""

# On other systems, mypy finds winreg empty.
# mypy: disable-error-code="attr-defined, no-any-return"

import tempfile
import winreg
from contextlib import suppress
from pathlib import Path

import pythoncom
from win32com.propsys import propsys, pscon
from win32com.shell import shell, shellcon

_USER, _CLASSES = winreg.HKEY_CURRENT_USER, r"Software\Classes"


def shortcut_to(program: Path, icon: Path, description: str, app_id: str) -> bytes:
    """The contents of a .lnk file. The taskbar groups under it the windows that have `app_id`."""
    link = pythoncom.CoCreateInstance(
        shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink
    )
    link.SetPath(str(program))
    link.SetIconLocation(str(icon), 0)
    link.SetDescription(description)
    properties = link.QueryInterface(propsys.IID_IPropertyStore)
    properties.SetValue(pscon.PKEY_AppUserModel_ID, propsys.PROPVARIANTType(app_id))
    properties.Commit()
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "draft.lnk")
        link.QueryInterface(pythoncom.IID_IPersistFile).Save(str(draft), 0)
        return draft.read_bytes()


def get_class(key: str) -> str | None:
    """The default value of one of the user's classes, if it exists."""
    with suppress(FileNotFoundError):
        return winreg.QueryValue(_USER, rf"{_CLASSES}\{key}")
    return None


def set_class(key: str, value: str) -> None:
    """Set the default value of one of the user's classes, making the key if need be."""
    winreg.SetValue(_USER, rf"{_CLASSES}\{key}", winreg.REG_SZ, value)


def delete_class(key: str) -> None:
    """Delete one of the user's classes with its subkeys, if it exists."""
    with suppress(FileNotFoundError):
        winreg.DeleteTree(_USER, rf"{_CLASSES}\{key}")


def announce_classes() -> None:
    """Have Explorer read the classes again."""
    shell.SHChangeNotify(shellcon.SHCNE_ASSOCCHANGED, shellcon.SHCNF_IDLIST, None, None)
