"""Jars, packages and other Javas and Pythons: fetched once, and mounted into the hosts."""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from lab.image import IMAGE_KEY, PYTHON_VERSION
from lab.machine import LabError, install_missing, run, say
from lab.places import SOFTWARE, as_hosts_see, fingerprint

CLIENT_LIBRARIES = ("confluent-kafka==2.16.2", "kazoo==2.11.0")
SYSTEM_JAVA = Path("/usr/bin/java")
# slf4j-simple is the one logging back end, as it needs no config file.
OTHER_LOGGERS = ("ch.qos.logback:*", "org.slf4j:slf4j-log4j12", "org.slf4j:slf4j-reload4j")
# With the libraries that the server needs to start. The rest of its dependencies serve a desktop.
DEBIAN_PACKAGES = (
    *("zookeeper", "zookeeperd", "libzookeeper-java", "libslf4j-java", "liblog4j1.2-java", "libsnappy-java"),
    *("libcommons-cli-java", "libcommons-io-java", "libdropwizard-metrics-java", "libnetty-java"),
)


def zookeeper_jars(version: str) -> Path:
    slf4j = "2.0.13" if _release(version) >= (3, 8) else "1.7.36"
    artifacts = [f"org.apache.zookeeper:zookeeper:{version}", *_logging(slf4j)]
    if version == "3.4.5":
        # Its own log4j needs jars that no repository has any more.
        artifacts.append("log4j:log4j:1.2.17")
    if _release(version) >= (3, 5):
        artifacts += [
            "io.dropwizard.metrics:metrics-core:4.1.12.1",
            "org.xerial.snappy:snappy-java:1.1.10.5",
            "commons-cli:commons-cli:1.5.0",
        ]
    return _jars(f"zookeeper-{version}", artifacts)


def kafka_jars(version: str) -> Path:
    scala = "2.13" if _release(version) >= (2, 4) else "2.12"
    return _jars(f"kafka-{version}", [f"org.apache.kafka:kafka_{scala}:{version}", *_logging("1.7.36")])


def kafka_java(version: str) -> Path:
    """The java program, as a host sees it. The oldest brokers never register on Java 17."""
    if _release(version) >= (2, 8):
        return SYSTEM_JAVA
    return as_hosts_see(_cached("java-11", (), lambda directory: _conda(directory, "openjdk=11"))) / "env/bin/java"


def python(version: str, *requirements: str) -> Path:
    """That version's interpreter, on this machine, with these libraries."""

    def fetch(directory: Path) -> None:
        _conda(directory, f"python={version}", "pip")
        if requirements:
            run(directory / "env/bin/python", "-m", "pip", "install", *requirements)

    return _cached(f"python-{version}", requirements, fetch) / "env/bin/python"


def wheel(requirement: str) -> Path:
    def fetch(directory: Path) -> None:
        run(sys.executable, "-m", "pip", "download", "--no-deps", "--dest", directory, requirement)

    return next(_cached("wheel", requirement, fetch).glob("*.whl"))


def debian_packages() -> Path:
    """The .deb files, and under `zookeeper` what the first of them holds."""

    def fetch(directory: Path) -> None:
        run("apt-get", "update")
        run("env", "--chdir", directory, "apt-get", "download", *DEBIAN_PACKAGES)
        run("dpkg-deb", "--extract", *directory.glob("zookeeper_*.deb"), directory / "zookeeper")

    return _cached("debian", DEBIAN_PACKAGES, fetch)


def client_libraries() -> Path:
    def fetch(directory: Path) -> None:
        for_the_image = ("--only-binary=:all:", "--python-version", PYTHON_VERSION, "--target", directory)
        run(sys.executable, "-m", "pip", "install", *for_the_image, *CLIENT_LIBRARIES)

    return _cached("python", (CLIENT_LIBRARIES, PYTHON_VERSION), fetch)


def class_archive(jars: Path) -> Path:
    """Where the class data archive for these jars belongs. It only fits the JVM that wrote it."""
    return jars / f"classes-{IMAGE_KEY}.jsa"


def _conda(directory: Path, *packages: str) -> None:
    if not shutil.which("micromamba"):
        raise LabError(f"This scenario needs {packages[0]}, which the lab gets with micromamba. Install it.")
    run("micromamba", "create", "--yes", "-p", directory / "env", "-c", "conda-forge", *packages)


def _release(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split(".")[:2])


def _logging(version: str) -> list[str]:
    return [f"org.slf4j:slf4j-api:{version}", f"org.slf4j:slf4j-simple:{version}"]


def _cached(name: str, inputs: object, fetch: Callable[[Path], None]) -> Path:
    directory = SOFTWARE / f"{name}-{fingerprint(inputs)}"
    if not directory.exists():
        say(f"fetching {name}")
        partial = SOFTWARE / f"{name}.partial"
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        fetch(partial)
        run("chmod", "-R", "a+rX", partial)
        SOFTWARE.chmod(0o755)
        partial.rename(directory)
    return directory


def _jars(name: str, artifacts: list[str]) -> Path:
    exclusions = "".join(f"<exclusion>{_coordinates(logger)}</exclusion>" for logger in OTHER_LOGGERS)
    dependencies = "".join(
        f"<dependency>{_coordinates(artifact)}<exclusions>{exclusions}</exclusions></dependency>"
        for artifact in artifacts
    )
    pom = (
        f"<project><modelVersion>4.0.0</modelVersion>{_coordinates('lab:jars:1')}"
        f"<dependencies>{dependencies}</dependencies></project>"
    )

    def fetch(directory: Path) -> None:
        install_missing(mvn="maven")
        (directory / "pom.xml").write_text(pom)
        options = ("-DincludeScope=runtime", f"-DoutputDirectory={directory}")
        run("mvn", "--batch-mode", "--file", directory / "pom.xml", "dependency:copy-dependencies", *options)

    return _cached(name, pom, fetch)


def _coordinates(artifact: str) -> str:
    parts = zip(("groupId", "artifactId", "version"), artifact.split(":"), strict=False)
    return "".join(f"<{tag}>{value}</{tag}>" for tag, value in parts)
