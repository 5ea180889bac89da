#!/bin/sh
# numba reads its cache only from a folder that it may write to, and the image's may be read-only.
set -eu
mkdir -p "${NUMBA_CACHE_DIR:?}"
cp -R "$(dirname "$0")/compiled/." "$NUMBA_CACHE_DIR"
exec streamtd "$@"
