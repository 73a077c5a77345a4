#!/bin/sh
# The image's `browser-stream` command. Chromium's sandbox needs namespaces that some runtimes do not allow.
set -e
case "${1:-}" in
  host | serve | open)
    if ! unshare --user --map-root-user --pid --net --fork /usr/sbin/chroot / true 2>/dev/null; then
      if [ "${BROWSER_STREAM_SANDBOX:-}" = required ]; then
        echo "browser-stream: this runtime allows no user namespaces, so Chromium's sandbox cannot run. Allow them in its seccomp profile." >&2
        exit 1
      fi
      echo "browser-stream: this runtime allows no user namespaces, so Chromium runs WITHOUT its sandbox." >&2
      export AGENT_BROWSER_ARGS="--no-sandbox${AGENT_BROWSER_ARGS:+,$AGENT_BROWSER_ARGS}"
    fi
    ;;
esac
exec node /app/dist/daemon/bin/browser-stream.js "$@"
