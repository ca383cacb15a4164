# Leaves a host running nothing but its base system, with an empty firewall.
# The wrappers go first, as one may stand in for a command used below.
find /usr/local/sbin -mindepth 1 -delete

kill_all_but_the_base_system() {
    for process in /proc/[0-9]*; do
        pid=${process#/proc/}
        read -r name 2>/dev/null < "$process/comm" || continue
        case $pid:$name in
            1:* | $$:* | *:systemd-journal | *:dbus-daemon | *:sshd | *:nc) ;;
            *) kill -KILL "$pid" 2>/dev/null || true ;;
        esac
    done
}

# The first round ends whatever could start a server; the second, what systemd restarted meanwhile.
kill_all_but_the_base_system
systemctl stop --no-block zookeeper.service kafka.service 2>/dev/null || true
kill_all_but_the_base_system
systemctl stop zookeeper.service kafka.service 2>/dev/null || true
systemctl stop 'site-*' 2>/dev/null || true
systemctl reset-failed
rm -rf /run/zk_migration /run/lab-hold

# What tests/sites.py adds.
rm -rf /etc/systemd/system/site-* /etc/systemd/system/*.wants/site-* /etc/cron.*/site-* /srv/site-*
hosts=$(grep -v '# site$' /etc/hosts)
printf '%s\n' "$hosts" > /etc/hosts

# Only the filter table: Docker keeps its resolver's rules in nat.
for firewall in iptables-nft iptables-legacy ip6tables-nft ip6tables-legacy; do
    printf '*filter\n:INPUT ACCEPT\n:FORWARD ACCEPT\n:OUTPUT ACCEPT\nCOMMIT\n' |
        $firewall-restore 2>/dev/null || true
done
