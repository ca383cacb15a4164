"""Changing users' files so that a crash leaves the old one or the new one, and nothing is lost."""

from __future__ import annotations

import os
import shutil
import time
from pathlib import Path

from .._core.errors import MigrationError
from .._core.properties import Properties


def expanded(path: str) -> Path:
    """As Ansible reads an option that is a path."""
    return Path(os.path.expandvars(path)).expanduser()


def read_properties(path: Path) -> Properties:
    try:
        return Properties.parse(path.read_bytes())
    except MigrationError as error:
        raise MigrationError(f"Cannot read {path}: {error}") from None


def write(path: Path, content: bytes) -> None:
    """Replace a file, behind any symlink, keeping its owner and mode."""
    stage(path, content, "new")
    activate(path, "new")


def publish(path: Path, text: str) -> None:
    """Replace a file of our own in one step, as other processes may be reading or writing it."""
    unfinished = path.with_name(f".{path.name}.{os.getpid()}")
    unfinished.write_text(text)
    unfinished.replace(path)


def stage(path: Path, content: bytes, label: str) -> None:
    """Write a file's next content beside it, so that `activate` needs no time and no disk space."""
    staged = staged_path(path, label)
    staged.unlink(missing_ok=True)
    with open(os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        owner = (path if path.exists() else path.parent).stat()
        os.chown(file.fileno(), owner.st_uid, owner.st_gid)
        if path.exists():
            shutil.copystat(path, staged)
        else:
            staged.chmod(0o644)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def activate(path: Path, label: str) -> None:
    move(staged_path(path, label), path.resolve())


def staged_path(path: Path, label: str) -> Path:
    real = path.resolve()
    return real.with_name(f".{real.name}.zk-migration-{label}")


def move(old: Path, new: Path) -> None:
    os.replace(old, new)
    sync_directory(new.parent)


def behind_link(path: Path) -> Path:
    return path.resolve() if path.is_symlink() else path


def make_like_parent(directory: Path) -> None:
    """If it is a link, what it leads to is made, with the owner and mode of the link's parent."""
    real = behind_link(directory)
    if real.parent.is_dir() and not real.exists():
        real.mkdir()
        shutil.copymode(directory.parent, real)
        owner = directory.parent.stat()
        os.chown(real, owner.st_uid, owner.st_gid)


def changed_at(path: Path) -> float:
    """Not the time of modification, which copying can carry over or set back. A link can be pointed elsewhere too."""
    links = [each for each in (path, *path.parents) if each.is_symlink()]
    return max([path.stat().st_ctime, *(link.lstat().st_ctime for link in links)])


def unused_name(path: Path, label: str) -> Path:
    """A dated name beside `path` that nothing has yet."""
    candidate = path.with_name(f"{path.name}.{label}-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}")
    while os.path.lexists(candidate):
        candidate = candidate.with_name(candidate.name + "+")
    return candidate


def back_up(path: Path, directory: Path) -> Path:
    """Copy a file into a directory that only its owner can read, as the file may hold passwords."""
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    backup = unused_name(directory / path.name, "backup")
    write(backup, path.read_bytes())
    return backup


def sync_directory(directory: Path) -> None:
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
