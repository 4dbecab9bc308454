#!/usr/bin/env bash
# Trains one model at its paper's settings on several machines, through torchrun. Run it on each of them.
# The prepared folder says which task it is. Both folders must be on a file system that all machines share.
#
# usage: NODES=2 NODE_RANK=0 MASTER_ADDR=HOST run/multinode.sh PREPARED_FOLDER SAVE_FOLDER [more flags for fairseq-train]
#
#   NODES=1
#   NODE_RANK=0             this machine's number, from 0
#   MASTER_ADDR=127.0.0.1   the machine with rank 0
#   MASTER_PORT=29500
#   PROCESSES=              on each machine (default: one for each GPU, or 1 with --cpu)
#   SEED=1
set -euo pipefail
source "$(dirname "$0")/common.sh"
show_usage_if_asked "$@"
[[ $# -ge 2 && $2 != -* ]] || fail "name the prepared folder, and then the folder for the checkpoints"
data=$1 out=$2 nodes=${NODES:-1} rank=${NODE_RANK:-0}
shift 2
[[ -f $data/manifest.json ]] || fail "$data is not a folder from negsum prepare"
[[ $nodes =~ ^[1-9][0-9]*$ ]] || fail "NODES is a whole number from 1, not '$nodes'"
[[ $rank =~ ^(0|[1-9][0-9]*)$ && $rank -lt $nodes ]] || fail "NODE_RANK is from 0 to $((nodes - 1)), not '$rank'"
[[ $nodes == 1 || -n ${MASTER_ADDR:-} ]] || fail "with several NODES, MASTER_ADDR must name the one with rank 0"

source "$(dirname "$0")/env.sh"
source "$(dirname "$0")/settings.sh"
backend=gloo processes=${PROCESSES:-1}
if [[ " $* " != *" --cpu "* ]]; then
    has_gpu || fail "torch finds no GPU that works. Add --cpu to train without one"
    backend=nccl processes=${PROCESSES:-$(python -c 'import torch; print(torch.cuda.device_count())')}
fi
[[ $processes =~ ^[1-9][0-9]*$ ]] || fail "PROCESSES is a whole number from 1, not '$processes'"

if [[ $(manifest "$data" kind) == dialogues ]]; then
    batches=$dialogue_batches train=("${dialogue_flags[@]}" "${dialogue_paper_flags[@]}")
    [[ ! -f $data/pretrained.pt ]] ||
        train+=(--arch "$(manifest "$data" pretrained arch)" --finetune-from-model "$data/pretrained.pt")
else
    batches=$document_batches train=(--task edu_extraction "${document_flags[@]}" "${document_paper_flags[@]}")
fi

# The processes share the paper's batches, so that an update stays as large as on one GPU.
world=$((nodes * processes))
((batches % world == 0)) || [[ " $* " == *" --update-freq"[\ =]* ]] ||
    fail "$world processes cannot share an update's $batches batches. Choose --update-freq yourself"
exec torchrun --nnodes "$nodes" --node-rank "$rank" --nproc-per-node "$processes" \
    --master-addr "${MASTER_ADDR:-127.0.0.1}" --master-port "${MASTER_PORT:-29500}" --no-python \
    fairseq-train "$data" --user-dir "$NEGSUM_ROOT/fairseq_negsum" --save-dir "$out" "${train[@]}" \
    --distributed-backend "$backend" --distributed-world-size "$world" --update-freq $((batches / world)) "$@"
