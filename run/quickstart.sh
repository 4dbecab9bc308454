#!/usr/bin/env bash
# Set-up, then the summaries of a sample chat, ticket and article. The first run downloads 9.4 GB of models.
# Flags go to `negsum summarize` for the chat and the ticket: with `--writer flan`, the download is 3.2 GB.
set -euo pipefail
source "$(dirname "$0")/env.sh"
samples=$NEGSUM_ROOT/fairseq_negsum/cli/demo

for name in chat ticket; do
    printf '\n$ cat %s.txt\n%s\n' "$name" "$(<"$samples/$name.txt")"
    echo "\$ negsum summarize $name.txt${*:+ $*}"
    negsum summarize "$samples/$name.txt" "$@"
done
printf '\n$ negsum summarize article.txt\n'
negsum summarize "$samples/article.txt"
printf '\nFor your own files: source %q && negsum summarize FILE\n' "$NEGSUM_ROOT/.venv/bin/activate"
echo "To see a model trained, scored and exported: negsum demo"
