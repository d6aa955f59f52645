"""Finds installed programs: in the conda environments under `.servers/` or $DCPROXY_SERVERS, or on PATH."""

import os
import shutil
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]


class NotInstalled(Exception):
    """A program is missing. A test that meets this error is skipped."""


def servers_folder():
    return Path(os.environ.get("DCPROXY_SERVERS") or CHECKOUT / ".servers").resolve()


def find_program(name):
    """The real path of a program."""
    folder = servers_folder()
    places = [*sorted(folder.glob("*/libexec/*/bin")), *sorted(folder.glob("*/bin"))]
    path = os.pathsep.join([*map(str, places), *os.get_exec_path(), "/usr/sbin"])
    if found := shutil.which(name, path=path):
        return Path(found).parent.resolve() / name
    raise NotInstalled(f"{name} is neither under {folder} nor on PATH; see docs/development.md")


def bundled_java(home):
    """The JDK of the conda environment that holds a server's home folder, if there is one."""
    java = home.parent.parent / "lib" / "jvm"
    return java if java.is_dir() else None
