#!/bin/sh
# Stands in for iptables-restore, ip6tables-restore and systemctl, and stops at a point while a test asks it to.
program=${0##*/}
if [ "$program" = systemctl ]; then
    real=/usr/bin/systemctl
    case $1 in start | restart) point=start ;; esac
else
    real=/usr/sbin/$program
    input=$(cat)
    case $input in
        *"-X ZK_MIGRATION_CLIENTS"*) point=admit ;;
        *"-X ZK_MIGRATION_FENCE"*) point=reconnect ;;
        *ZK_MIGRATION_CLIENTS*) point=block ;;
        *ZK_MIGRATION_FENCE*) point=sever ;;
    esac
fi

stop_at() {
    hold=/run/lab-hold/$1
    [ -e "$hold" ] || return 0
    touch "$hold.reached"
    while [ -e "$hold" ]; do sleep 0.02; done
    if [ -e "$hold.fails" ]; then
        rm -f "$hold.fails"
        echo "$program: made to fail by the lab" >&2
        exit 1
    fi
}

stop_at "${point:-none}"
if [ "$point" = start ] && [ -e /run/lab-hold/started ]; then
    $real "$@" && stop_at started
    exit
fi
[ "$program" = systemctl ] && exec $real "$@"
printf '%s\n' "$input" | $real "$@"
