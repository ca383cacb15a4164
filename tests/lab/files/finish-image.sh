# Runs in the fresh root file system, before it is packed.
mount -t proc proc /proc

useradd --system --home-dir /var/lib/zookeeper --shell /usr/sbin/nologin zookeeper
useradd --system --home-dir /var/lib/kafka --shell /usr/sbin/nologin kafka
useradd --create-home --shell /bin/bash ops
echo 'ops ALL=(ALL) NOPASSWD: ALL' > /etc/sudoers.d/ops
echo 'LANG=C.UTF-8' > /etc/default/locale
: > /etc/machine-id

# These would poke the machine's kernel, or wake up in the middle of a test.
systemctl mask getty.target console-getty.service systemd-logind.service systemd-sysctl.service \
    systemd-modules-load.service systemd-binfmt.service proc-sys-fs-binfmt_misc.automount \
    systemd-pstore.service systemd-random-seed.service systemd-remount-fs.service \
    systemd-firstboot.service dev-hugepages.mount sys-kernel-config.mount sys-kernel-debug.mount \
    sys-kernel-tracing.mount sys-fs-fuse-connections.mount e2scrub_reap.service timers.target
systemctl set-default multi-user.target
rm -rf /var/log/journal /var/cache/apt/archives/*.deb /var/lib/apt/lists/* /usr/share/doc /usr/share/locale

python3 -m compileall -q /usr/lib/python3*
java -Xshare:dump
umount /proc
