# Sourced by the other recipes: brings .venv up to date and puts it first on PATH.
# With NEGSUM_SKIP_SETUP=1 they use the environment that is already active.
NEGSUM_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
if [[ -z ${NEGSUM_SKIP_SETUP:-} ]]; then
    "$NEGSUM_ROOT/run/setup.sh" >&2
    export PATH="$NEGSUM_ROOT/.venv/bin:$PATH"
fi
# Large tensors in huge pages. On a CPU, fewer page faults make training and decoding faster.
export THP_MEM_ALLOC_ENABLE=${THP_MEM_ALLOC_ENABLE:-1}
