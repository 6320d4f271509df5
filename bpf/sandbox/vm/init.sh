#!/bin/sh
# The guest's first process. It builds a root under /new as /plan says, and hands over to guest.c.
set -eu
/bin/busybox --install -s /bin

KEPT=/new/.sysalibi
NINE_P=trans=virtio,version=9p2000.L,msize=512000,access=any

# Each of these takes the path inside and then the share's tag, or the link's target.
share_9p() { mount_at "$1" -t 9p -o "$NINE_P,cache=mmap,nosuid,nodev" "$2"; }
share_9p_read_only() { mount_at "$1" -t 9p -o "$NINE_P,cache=loose,ro,nosuid,nodev" "$2"; }
share_virtiofs() { mount_at "$1" -t virtiofs -o nosuid,nodev "$2"; }
share_memory() { mount_at "$1" -t tmpfs -o mode=1777,nosuid,nodev tmpfs; }
share_link() { ln -s "$2" "/new$1"; }
share_copy() { mv "/$2" "$KEPT" && bind_at "$1" "$KEPT/$2"; }
share_program() { bind_at "$1" "$KEPT/sysalibi"; }

share_block() {
    mount_at "$1" -t ext4 -o nosuid,nodev /new/dev/vda
    rmdir "/new$1/lost+found" || : # the workspace had one of its own
}

bind_at() {
    [ -e "/new$1" ] || { mkdir -p "/new${1%/*}" && : >"/new$1"; }
    mount -o bind "$2" "/new$1"
    mount -o remount,bind,ro "$2" "/new$1"
}

mount_at() {
    point=/new$1
    shift
    mkdir -p "$point"
    mount "$@" "$point"
}

# QEMU's own network, whose addresses are fixed.
connect() {
    ip address add 10.0.2.15/24 dev eth0
    ip link set eth0 up
    ip route add default via 10.0.2.2
    echo nameserver 10.0.2.3 >"$KEPT/resolv.conf"
    resolver=$(chroot /new /usr/bin/readlink -e /etc/resolv.conf) || return 0
    bind_at "$resolver" "$KEPT/resolv.conf"
}

mount_at "" -t tmpfs -o mode=755 tmpfs
mount_at /dev -t devtmpfs devtmpfs
mount_at /dev/pts -t devpts -o ptmxmode=666 devpts
mount_at /proc -t proc proc
mount_at /sys -t sysfs sysfs
mount_at /sys/fs/cgroup -t cgroup2 cgroup2
share_memory /dev/shm
ln -s /proc/self/fd /new/dev/fd
ln -s fd/0 /new/dev/stdin
ln -s fd/1 /new/dev/stdout
ln -s fd/2 /new/dev/stderr
mkdir "$KEPT"
mv /sysalibi "$KEPT"
ip link set lo up

for module in /modules/*; do
    [ ! -e "$module" ] || insmod "$module"
done

# shellcheck source=/dev/null
. /plan

until [ -e /new/dev/vport0p2 ]; do sleep 0.01; done
mount -o remount,ro tmpfs /new
exec switch_root /new /.sysalibi/sysalibi --sandbox-guest </orders
