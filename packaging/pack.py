"""Packs a folder that `make install` has filled, as a tarball and as a wheel: pack.py FOLDER LAUNCHER VERSION OUT"""

import base64
import hashlib
import os
import platform
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

PROGRAM, DATA = 0o100755, 0o100644


class Entry(NamedTuple):
    name: str
    content: bytes
    mode: int = DATA


def write_tarball(folder: Path, out: Path) -> Path:
    def disown(member: tarfile.TarInfo) -> tarfile.TarInfo:
        """Root's tar keeps owners, and would hand the tools to whichever user has the builder's number."""
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return member

    path = out / f"{folder.name}.tar.gz"
    with tarfile.open(path, "w:gz") as tarball:
        tarball.add(folder, folder.name, filter=disown)
    return path


def platform_tag() -> str:
    """The oldest system that is sure to run what was built here, so that pip refuses an older one."""
    machine = platform.machine()
    if platform.system() == "Darwin":
        return f"macosx_{os.environ['MACOSX_DEPLOYMENT_TARGET'].split('.')[0]}_0_{machine}"
    libc, version = platform.libc_ver()
    if libc == "glibc":
        return "manylinux_{}_{}_{}".format(*version.split(".")[:2], machine)
    return f"{platform.system().lower()}_{machine}"


def installed_files(folder: Path, launcher: Path, data: str) -> Iterator[Entry]:
    """Installers copy `scripts` into bin/ as they are, so no Python stands between a user and a tool."""
    for path in sorted((folder / "bin").iterdir()):
        yield Entry(f"{data}/scripts/{path.name}", (launcher if path.is_symlink() else path).read_bytes(), PROGRAM)
    for path in sorted((folder / "share").rglob("*")):
        if path.is_file():
            yield Entry(f"{data}/data/{path.relative_to(folder)}", path.read_bytes())


def description(folder: Path, version: str, tag: str, info: str) -> Iterator[Entry]:
    metadata = (
        f"Metadata-Version: 2.4\nName: okf-tools\nVersion: {version}\n"
        "Summary: Coreutils for the wikis that agents keep\n"
        "License-File: LICENSE\nLicense-File: NOTICES\nDescription-Content-Type: text/markdown\n\n"
    )
    yield Entry(f"{info}/METADATA", metadata.encode() + (folder / "README.md").read_bytes())
    yield Entry(
        f"{info}/WHEEL", f"Wheel-Version: 1.0\nGenerator: pack.py\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    )
    for name in ["LICENSE", "NOTICES"]:
        yield Entry(f"{info}/licenses/{name}", (folder / name).read_bytes())


def record(entries: list[Entry], name: str) -> Entry:
    def row(entry: Entry) -> str:
        digest = base64.urlsafe_b64encode(hashlib.sha256(entry.content).digest()).rstrip(b"=").decode()
        return f"{entry.name},sha256={digest},{len(entry.content)}\n"

    return Entry(name, ("".join(map(row, entries)) + f"{name},,\n").encode())


def write_wheel(folder: Path, launcher: Path, version: str, out: Path) -> Path:
    stem, tag = f"okf_tools-{version}", f"py3-none-{platform_tag()}"
    info = f"{stem}.dist-info"
    entries = [*installed_files(folder, launcher, f"{stem}.data"), *description(folder, version, tag, info)]
    path = out / f"{stem}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for entry in [*entries, record(entries, f"{info}/RECORD")]:
            header = zipfile.ZipInfo(entry.name)
            header.external_attr = entry.mode << 16
            wheel.writestr(header, entry.content, zipfile.ZIP_DEFLATED)
    return path


def main(folder: str, launcher: str, version: str, out: str) -> None:
    print(write_tarball(Path(folder), Path(out)))
    print(write_wheel(Path(folder), Path(launcher), version, Path(out)))


if __name__ == "__main__":
    main(*sys.argv[1:])
