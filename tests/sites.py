"""What real sites have and the lab lacks. The lab's next reset or restore removes all that is named site-*."""

import json
import shlex
import textwrap
from contextlib import contextmanager

from lab import Host, in_parallel, security, wait_until
from lab.containers import CHECKPOINTS_IN_HOST
from lab.places import STATE, as_hosts_see, fingerprint


def variables(**values):
    """As arguments. They go in a file, as a password on the command line would show with -vvv."""
    path = STATE / f"variables-{fingerprint(values)}.json"
    path.write_text(json.dumps({f"zk_migration_{name}": value for name, value in values.items()}))
    return "-e", f"@{path}"


def add_unit(host, name, command, *unit_lines):
    """A running service, which is called site-NAME."""
    text = "\n".join(["[Unit]", *unit_lines, "[Service]", f"ExecStart={command}", ""])
    host.write(f"/etc/systemd/system/site-{name}.service", text)
    host.run(f"systemctl daemon-reload; systemctl start site-{name}")


def pid_of(host, name):
    return int(host.run(f"systemctl show --value --property=MainPID site-{name}").stdout)


def change_unit(host, *service_lines):
    host.write(f"/etc/systemd/system/{host.service}.service.d/site.conf", "\n".join(["[Service]", *service_lines, ""]))
    host.run("systemctl daemon-reload")


def point_name(lab, name, targets):
    """DNS, as every host sees it."""
    lines = "".join(f"{target.address} {name} # site\n" for target in targets)
    script = f"""hosts=$(grep -v ' {name} # site$' /etc/hosts); printf '%s\\n%s' "$hosts" '{lines}' > /etc/hosts"""
    in_parallel(lambda host: host.run(script), [lab.client, *lab.servers])


def balance(lab, port, targets):
    """A round-robin TCP load balancer on the client's host."""
    script = f"""
        import asyncio, itertools
        turns = itertools.cycle({[(target.address, target.ports[0]) for target in targets]})

        async def pump(reader, writer):
            try:
                while data := await reader.read(65536):
                    writer.write(data)
            finally:
                writer.close()

        async def serve(reader, writer):
            far_reader, far_writer = await asyncio.open_connection(*next(turns))
            await asyncio.gather(pump(reader, far_writer), pump(far_reader, writer), return_exceptions=True)

        async def main():
            await (await asyncio.start_server(serve, None, {port})).serve_forever()

        asyncio.run(main())
    """
    lab.client.write("/srv/site-balancer.py", textwrap.dedent(script))
    lab.client.run("systemctl stop site-balancer", check=False)
    add_unit(lab.client, "balancer", "/usr/bin/python3 /srv/site-balancer.py")
    lab.client.run(f"timeout 20 sh -c 'until nc -z 127.0.0.1 {port}; do sleep 0.1; done'")


def start_client(lab, name, server, code="pass"):
    """A ZooKeeper client that runs some code with `client`, and then stays. Returns its session's id."""
    script = [
        "import pathlib, signal, sys, time",
        "from lab.inside.probes import new_client",
        f"client = new_client([{server.address!r}], timeout=30)",
        "client.start()",
        textwrap.dedent(code),
        "signal.signal(signal.SIGTERM, lambda *_: sys.exit(client.stop()))",
        f"pathlib.Path('/srv/site-{name}.id').write_text(hex(client.client_id[0]))",
        "time.sleep(3600)",
    ]
    lab.client.write(f"/srv/site-{name}.py", "\n".join(script))
    add_unit(lab.client, name, f"/usr/local/bin/lab-python /srv/site-{name}.py")
    wait_until(lambda: lab.client.run(f"test -s /srv/site-{name}.id", check=False).returncode == 0, name, timeout=120)
    return lab.client.read(f"/srv/site-{name}.id")


def stop_client(lab, name):
    lab.client.run(f"systemctl stop site-{name}")


def start_other_kafka(lab, host, *unit_lines):
    """The one broker of another cluster on the source, as the unit site-kafka."""
    server = lab.brokers[0].server
    settings = f"zookeeper.connect={lab.sources[0].name}:2181/other\nbroker.id=1\nlog.dirs=/srv/site-kafka\n"
    host.write("/srv/site-kafka.properties", settings + "log.cleaner.enable=false\n")
    java = [str(server.java), *server.flags, "-cp", f"{as_hosts_see(server.jars)}/*", "kafka.Kafka"]
    add_unit(host, "kafka", shlex.join([*java, "/srv/site-kafka.properties"]), *unit_lines)
    wait_until(lambda: lab.client.znode(lab.sources[0], "/other/controller"), "the other cluster")


def restart_brokers_with(lab, connect_strings):
    for broker, connect in zip(lab.brokers, connect_strings, strict=True):
        set_connect(broker, connect)
        broker.stop()
        broker.start()
        lab.client.wait_until_in_sync(lab.sources[0])


def set_connect(broker, connect):
    broker.run(f"sed -i 's|^zookeeper.connect=.*|zookeeper.connect={connect}|' {broker.config_path}")


@contextmanager
def sources_on_the_brokers_hosts(lab):
    """Each source server moves, with its data and its addresses, to the broker's host of the same number."""
    files = "etc/zookeeper etc/default/zookeeper etc/systemd/system/zookeeper.service opt/zookeeper var/lib/zookeeper"

    def move(source):
        broker, archive = lab.brokers[source.number - 1], f"{CHECKPOINTS_IN_HOST}/{source.name}.tar"
        source.run(f"systemctl disable --now zookeeper; tar -C / -cSf {archive} {files}; ip address flush dev eth0")
        broker.run(f"""
            ip address add {source.address}/24 dev eth0; ip address add {source.address6}/64 dev eth0 nodad
            tar -C / -xf {archive}; systemctl daemon-reload
        """)

    for broker in lab.brokers:
        broker.stop()
    try:
        in_parallel(move, lab.sources)
        _forget_neighbours(lab)
        in_parallel(lambda broker: broker.run("systemctl start zookeeper"), lab.brokers)
        lab.client.wait_until_serving(lab.sources)
        yield
    finally:
        in_parallel(Host.reboot, lab.brokers + lab.sources)
        _forget_neighbours(lab)


def _forget_neighbours(lab):
    in_parallel(lambda host: host.run("ip neighbour flush all"), [lab.client, *lab.servers])


def identity(spec):
    """The arguments that give a run the brokers' certificate, where the lab has TLS."""
    files = {f"tls_{name}_file": str(security.CERTIFICATES / f"{name}.pem") for name in ("ca", "cert", "key")}
    return variables(**files, tls_key_password=security.PASSWORDS["key"]) if "tls" in spec.security else ()
