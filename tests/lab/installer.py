"""What an installer would put on each host, as a shell script."""

import shlex
import textwrap
from dataclasses import dataclass
from pathlib import Path

from lab import configs, layouts, security, software
from lab.layouts import Layout
from lab.places import as_hosts_see
from lab.spec import Spec

# Everything that an install of the plain layout, or a migration, changes on a server, as globs below /.
SERVER_FILES = " ".join(
    [
        f"etc/{name} etc/default/{name} etc/systemd/system/{name}.service* opt/{name} var/lib/{name}*"
        for name in ("zookeeper", "kafka")
    ]
    + ["var/lib/zk_migration"]
)


@dataclass(frozen=True)
class Server:
    layout: Layout
    main_class: str
    java: Path
    jars: Path
    flags: list[str]
    files: dict[str, str]


def layout_of(role: str, number: int, spec: Spec) -> Layout:
    known, names = {
        "source": (layouts.ZOOKEEPER, ("plain",)),
        "dest": (layouts.ZOOKEEPER, spec.dest_layouts),
        "broker": (layouts.KAFKA, spec.broker_layouts),
    }[role]
    return known[names[(number - 1) % len(names)]]


def server_for(role: str, number: int, spec: Spec) -> Server:
    layout = layout_of(role, number, spec)
    flags, files = ["-Dorg.slf4j.simpleLogger.showDateTime=true", *spec.jvm_flags], {}
    if "sasl" in spec.security:
        flags.append(f"-Djava.security.auth.login.config={security.JAAS_PATH}")
        files[security.JAAS_PATH] = security.jaas(role)
    if role == "broker":
        files[layout.config_path] = configs.server_properties(number, spec, layout)
        java, jars = software.kafka_java(spec.kafka_version), software.kafka_jars(spec.kafka_version)
        return Server(layout, "kafka.Kafka", java, jars, ["-Xms192m", "-Xmx512m", *flags], files)
    files[layout.config_path] = configs.zoo_cfg(role, number, spec, layout)
    if layout.is_bundled:
        jars = software.kafka_jars(spec.kafka_version)
    else:
        jars = software.zookeeper_jars(spec.source_version if role == "source" else spec.dest_version)
        files[f"{layout.data_dir}/myid"] = f"{configs.ids(role, spec)[number - 1]}\n"
    if role == "dest" and "db.autocreate=false" in spec.dest_lines:
        files[f"{layout.data_dir}/initialize"] = ""
    main_class = "org.apache.zookeeper.server.quorum.QuorumPeerMain"
    return Server(layout, main_class, software.SYSTEM_JAVA, jars, ["-Xms64m", "-Xmx512m", *flags], files)


def command(layout: Layout, verb: str) -> str:
    """What starts or stops the server, as root."""
    if layout.run_by == "commands":
        return f"runuser -u {layout.user} -- /opt/{layout.service}/bin/server {verb}"
    return f"/etc/init.d/zookeeper {verb}" if layout.run_by == "script" else f"systemctl {verb} {layout.service}"


def write_script(path: str, text: str) -> str:
    return f"mkdir -p {shlex.quote(str(Path(path).parent))}; printf %s {shlex.quote(text)} > {shlex.quote(path)}"


def install_script(server: Server, spec: Spec, extra_jvm_flags: tuple[str, ...] = ()) -> str:
    layout, flags = server.layout, [*server.flags, *extra_jvm_flags]
    if layout.run_by in ("package", "script"):
        return "\n".join([*_debian_package(layout, flags), firewall_script(spec)])
    name, home = layout.service, Path(layout.config_path).parent.parent
    archive = software.class_archive(server.jars)
    if archive.exists():
        flags.append(f"-XX:SharedArchiveFile={as_hosts_see(archive)}")
    jars = as_hosts_see(server.jars)
    files = server.files | {
        f"/etc/default/{name}": f'JVM_FLAGS="{" ".join(flags)}"\n',
        f"/opt/{name}/bin/start": f'#!/bin/sh\nexec {server.java} $JVM_FLAGS -cp "{jars}/*" {server.main_class} "$@"\n',
    }
    files |= {f"/etc/systemd/system/{name}.service": _unit(layout)} if layout.run_by == "unit" else _scripts(server)
    steps = [
        f"cd /; rm -rf {SERVER_FILES}",
        *(write_script(path, text) for path, text in files.items()),
        f"id {layout.user} > /dev/null 2>&1 || useradd --system {layout.user}",
        f"mkdir -p {layout.data_dir}; chown -R {layout.user}: {layout.data_dir} {Path(layout.config_path).parent}",
        f"chmod 755 /opt/{name}/bin/*; chmod {layout.mode:o} {layout.config_path}",
        firewall_script(spec),
    ]
    if layout.is_untidy:
        steps.append(f'text=$(iconv -f utf-8 -t latin1 {layout.config_path}); printf %s "$text" > {layout.config_path}')
    if layout.link:
        steps.append(f"mkdir -p {Path(layout.link).parent}; ln -s {layout.config_path} {layout.link}")
    if home.parent == Path("/opt"):
        steps.append(f"ln -s {jars} {home}/libs")
    return "\n".join(steps + [f"systemctl --quiet enable {name}.service"] * (layout.run_by == "unit"))


def firewall_script(spec: Spec) -> str:
    return "\n".join(
        f"update-alternatives --quiet --set {program} /usr/sbin/{program}-{spec.iptables}"
        for program in ("iptables", "ip6tables")
    )


def _debian_package(layout: Layout, flags: list[str]) -> list[str]:
    """With the config that it ships, so a standalone server."""
    debs = as_hosts_see(software.debian_packages())
    return [
        # This is how programs tell that systemd runs.
        *["rm -r /run/systemd/system"] * (layout.run_by == "script"),
        f"dpkg --force-depends --unpack {debs}/*.deb > /dev/null 2>&1",
        f"sed -i 's|^dataDir=.*|dataDir={layout.data_dir}|' /etc/zookeeper/conf_example/zoo.cfg.dpkg-new",
        f"""echo 'JAVA_OPTS="{" ".join(flags)}"' >> /etc/default/zookeeper.dpkg-new""",
        f"install -d -o zookeeper -g zookeeper {layout.data_dir}",
        "dpkg --force-depends --configure --pending > /dev/null",
    ]


def _scripts(server: Server) -> dict[str, str]:
    """As in a tarball: ZooKeeper has its real zkServer.sh, and Kafka a stop that does not wait."""
    layout = server.layout
    name, data = layout.service, layout.data_dir
    if name == "kafka":
        script = f"""\
            #!/bin/sh
            . /etc/default/kafka; export JVM_FLAGS
            case $1 in
                start) nohup /opt/kafka/bin/start {layout.config_path} >> {data}/.out 2>&1 & echo $! > {data}/.pid ;;
                stop) kill $(cat {data}/.pid) ;;
            esac
        """
        return {"/opt/kafka/bin/server": textwrap.dedent(script)}
    environment = f"""\
        . /etc/default/zookeeper
        JAVA={server.java} JVMFLAGS=$JVM_FLAGS CLASSPATH='/opt/zookeeper/libs/*' ZOO_LOG_DIR={data}
        ZOOCFGDIR=/opt/zookeeper/conf ZOOCFG={layout.config_path}
    """
    real = (software.debian_packages() / "zookeeper/usr/share/zookeeper/bin/zkServer.sh").read_text()
    return {"/opt/zookeeper/bin/server": real, "/opt/zookeeper/bin/zkEnv.sh": textwrap.dedent(environment)}


def _unit(layout: Layout) -> str:
    return f"""\
[Unit]
Description={layout.service}
After=network.target

[Service]
Type=simple
User={layout.user}
EnvironmentFile=/etc/default/{layout.service}
ExecStart=/opt/{layout.service}/bin/start {layout.link or layout.config_path} $ARGUMENTS
Restart=on-failure
SuccessExitStatus=143

[Install]
WantedBy=multi-user.target
"""
