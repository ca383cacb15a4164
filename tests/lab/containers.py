"""The image, the network and the containers on the engine."""

from lab import engine
from lab.engine import docker
from lab.image import IMAGE_KEY, root_file_system
from lab.places import PACKAGE, SOFTWARE, SOFTWARE_IN_HOST
from lab.spec import MOST_HOSTS_OF_A_ROLE

LABEL = "zk-migration-lab"
NETWORK = LABEL
IMAGE = f"{LABEL}:{IMAGE_KEY}"
CHECKPOINT_VOLUME = f"{LABEL}-checkpoints"
CHECKPOINTS_IN_HOST = "/mnt/checkpoints"
IPV4_PREFIX = "10.218.1."
IPV6_PREFIX = "fd00:2181::"
# Every host that a scenario could have, so that one added later is in the others' /etc/hosts.
HOST_NUMBERS = {"client": 10} | {
    f"{role}{number}": base + number
    for role, base in (("source", 20), ("dest", 40), ("broker", 60))
    for number in range(1, MOST_HOSTS_OF_A_ROLE + 1)
}


def container_name(host: str) -> str:
    return f"{LABEL}-{host}"


def ipv4_address(host: str) -> str:
    return f"{IPV4_PREFIX}{HOST_NUMBERS[host]}"


def ipv6_address(host: str) -> str:
    return f"{IPV6_PREFIX}{HOST_NUMBERS[host]}"


def import_image() -> None:
    if docker("image", "inspect", IMAGE, check=False).returncode:
        docker("import", root_file_system(), IMAGE)


def create_network() -> None:
    create = ("network", "create", NETWORK, "--internal", f"--subnet={IPV4_PREFIX}0/24")
    if docker(*create, "--ipv6", f"--subnet={IPV6_PREFIX}/64", check=False).returncode:
        docker(*create)


def is_dual_stack() -> bool:
    return docker("network", "inspect", "--format={{.EnableIPv6}}", NETWORK).stdout.strip() == "true"


def existing_hosts() -> set[str]:
    names = docker("ps", "--all", f"--filter=label={LABEL}", "--format={{.Names}}").stdout.split()
    return {name.removeprefix(container_name("")) for name in names}


def create(host: str) -> None:
    addressing = [f"--network={NETWORK}", f"--ip={ipv4_address(host)}"]
    addressing += [f"--add-host={other}:{ipv4_address(other)}" for other in HOST_NUMBERS if other != host]
    if is_dual_stack():
        addressing += [f"--ip6={ipv6_address(host)}"]
        addressing += [f"--add-host={other}:{ipv6_address(other)}" for other in HOST_NUMBERS if other != host]
    v2 = engine.has_cgroup_v2()
    boot_script = PACKAGE / "files" / ("boot-cgroup-v2.sh" if v2 else "boot-cgroup-v1.sh")
    docker(
        *("run", "--detach", "--tty", f"--name={container_name(host)}", f"--hostname={host}"),
        *(f"--label={LABEL}", "--env=container=docker", "--tmpfs=/run:exec", "--tmpfs=/run/lock"),
        *("--cap-add=NET_ADMIN", "--cap-add=SYS_PTRACE", "--cap-add=SYS_ADMIN"),
        # Docker's AppArmor profile forbids the boot script's mounts.
        "--security-opt=apparmor=unconfined",
        f"--cgroupns={'private' if v2 else 'host'}",
        f"--volume={SOFTWARE}:{SOFTWARE_IN_HOST}:ro",
        f"--volume={CHECKPOINT_VOLUME}:{CHECKPOINTS_IN_HOST}",
        *addressing,
        *(IMAGE, "sh", "-c", boot_script.read_text()),
    )


def remove(*hosts: str) -> None:
    if hosts:
        docker("rm", "--force", *map(container_name, hosts))


def remove_all() -> None:
    remove(*existing_hosts())
    docker("network", "rm", NETWORK, check=False)
    docker("volume", "rm", CHECKPOINT_VOLUME, check=False)
