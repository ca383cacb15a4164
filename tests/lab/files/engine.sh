# PID 1 of the private engine's namespaces. $1 is its daemon.json.
set -e
ip link set lo up

# crun refuses hybrid cgroups.
if mountpoint -q /sys/fs/cgroup/unified; then
    umount /sys/fs/cgroup/unified
fi

# Keep clear of any containerd that the machine runs.
for directory in /run/containerd /run/docker; do
    mkdir -p $directory
    mount -t tmpfs tmpfs $directory
done

# Not exec: this shell reaps the orphans.
dockerd --config-file "$1" &
wait $!
