# Boots systemd in the container's own cgroup namespace, which Docker mounts read-only.
set -e
mount -o remount,rw /sys/fs/cgroup
exec setpriv --bounding-set -sys_admin /lib/systemd/systemd
