#!/usr/bin/env bash
# Set-up, then every stage on a small bundled sample. Flags go to `negsum demo`.
set -euo pipefail
source "$(dirname "$0")/env.sh"
exec negsum demo "$@"
