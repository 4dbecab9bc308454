#!/usr/bin/env bash
# Trains the EDU segmenter, the discourse parser and the coreference resolver on GUM, and scores them.
#
# usage: run/annotators.sh GUM_FOLDER [OUT.safetensors [--overwrite]]
#
# Without OUT, it scores the bundled weights. docs/annotation.md says what the folder must hold.
set -euo pipefail
source "$(dirname "$0")/env.sh"
exec python -m fairseq_negsum.discourse.training "$@"
