#!/bin/sh
# Install the programs that some tests drive, where that is possible. A test whose program is
# missing is skipped, except in CI, where it fails.
set -eu
if ! command -v weed >/dev/null && [ ! -x .venv/tools/bin/weed ]; then
    if conda=$(command -v micromamba || command -v conda); then
        "$conda" create --quiet --yes --prefix "$PWD/.venv/tools" --override-channels -c conda-forge seaweedfs
    fi
fi
if ! command -v chromium >/dev/null && [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
    apt-get update -qq
    apt-get install -qq --yes --no-install-recommends chromium fonts-dejavu-core >/dev/null
fi
