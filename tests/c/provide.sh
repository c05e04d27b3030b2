#!/bin/sh
# Usage: provide.sh PROBE PACKAGE...
# Succeeds if the shell command PROBE does, if need be after installing the Debian packages.
# Otherwise prints why not.
probe=$1
shift
works() { sh -c "$probe" >/dev/null 2>&1; }
works && exit 0

if ! command -v apt-get >/dev/null; then
    echo "needs what Debian calls $*, and there is no apt-get"
    exit 1
fi
as_root=
if [ "$(id -u)" != 0 ]; then
    as_root="sudo -n"
    if ! $as_root true 2>/dev/null; then
        echo "needs root to run: apt-get install $*"
        exit 1
    fi
fi
install() { $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >&2; }
echo "installing $*" >&2
if ! install "$@" && ! { $as_root apt-get update -qq >&2 && install "$@"; }; then
    echo "apt-get could not install $*"
    exit 1
fi
works && exit 0
echo "fails even with $* installed: $(sh -c "$probe" 2>&1 | head -n 1)"
exit 1
