"""The root file system that every host boots, built with debootstrap."""

import shutil
from pathlib import Path

from lab.machine import LabError, install_missing, require_root, run, say
from lab.places import CACHE, PACKAGE, fingerprint

SUITE = "bookworm"
PYTHON_VERSION = "3.11"
PACKAGES = (
    "dbus",
    "iproute2",
    "iptables",
    "netcat-openbsd",
    "openjdk-17-jre-headless",
    "openssh-server",
    "procps",
    "python3",
    "sudo",
    "systemd",
    "systemd-sysv",
)
FINISH_SCRIPT = (PACKAGE / "files" / "finish-image.sh").read_text()
IMAGE_KEY = fingerprint(SUITE, PACKAGES, FINISH_SCRIPT)


def root_file_system() -> Path:
    """Returns the tarball, building it on first use."""
    tarball = CACHE / f"rootfs-{IMAGE_KEY}.tar"
    if tarball.exists():
        return tarball
    require_root("build its image")
    install_missing(debootstrap="debootstrap")
    say("building the hosts' image; this takes a minute or two, once")
    tree = CACHE / "rootfs.partial"
    shutil.rmtree(tree, ignore_errors=True)
    tree.mkdir(parents=True)
    # In namespaces of their own, the mounts and daemons of a killed build vanish with it.
    isolated = ("unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc")
    include = "--include=" + ",".join(PACKAGES)
    run(*isolated, "debootstrap", "--variant=minbase", include, SUITE, tree, *_debian_mirror())
    run(*isolated, "chroot", tree, "sh", "-ec", FINISH_SCRIPT)
    partial = tarball.with_suffix(".partial")
    run("tar", "--create", "--numeric-owner", "--file", partial, "--directory", tree, ".")
    partial.rename(tarball)
    shutil.rmtree(tree)
    return tarball


def _debian_mirror() -> list[str]:
    """The mirror that apt uses here. With none, debootstrap takes its default."""
    try:
        targets = run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").stdout
    except LabError, FileNotFoundError:
        return []
    return [uri for uri in targets.split() if uri.startswith("http")][:1]
