# Boots systemd in a hierarchy that has no controller, so that it can touch no limit of the machine.
set -e
hierarchy=/sys/fs/cgroup/systemd
own=$hierarchy/zk-migration-lab/$(hostname)
mount -t tmpfs tmpfs /sys/fs/cgroup
mkdir $hierarchy
mount -t cgroup -o none,name=systemd cgroup $hierarchy

# The last boot's groups outlive its container.
find "$own" -depth -type d -delete 2>/dev/null || true
mkdir -p "$own"
echo $$ > "$own/cgroup.procs"
umount $hierarchy

exec unshare --cgroup sh -ec "
    mount -t cgroup -o none,name=systemd cgroup $hierarchy
    exec setpriv --bounding-set -sys_admin /lib/systemd/systemd"
