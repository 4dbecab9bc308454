#!/usr/bin/env bash
# Trains the extractor that chooses the lines of a meeting's minutes, on a CPU, and exports each arm as OUT/ARM/model.
# Run it again after an interruption, and it goes on.
#
# usage: run/meetings.sh CORPORA [OUT_FOLDER] [more flags for fairseq-train]
#
# CORPORA holds a folder for each corpus, with train.jsonl and valid.jsonl. docs/meetings.md has their fields.
#
#   NAMES="ami icsi"       the corpora. The model-written meetings of run/meetings/ are added to them
#   ARMS="full no-graph"
#   EPOCHS=8
#   SEED=1
#   ENCODER=NAME           another encoder than MiniLM
set -euo pipefail
source "$(dirname "$0")/common.sh"
show_usage_if_asked "$@"

corpora=$1 out=experiments/meetings arms=${ARMS:-full no-graph}
encoder=${ENCODER:-sentence-transformers/all-MiniLM-L6-v2}
shift
if [[ $# -gt 0 && $1 != -* ]]; then out=$1; shift; fi
require_among ARMS "$arms" full no-graph

# The written meetings are short, and count three times.
written=$(dirname "$0")/meetings
train=("$written"/train.jsonl{,,}) valid=("$written/valid.jsonl")
for name in ${NAMES:-ami icsi}; do
    [[ -f $corpora/$name/train.jsonl ]] || fail "$corpora/$name/train.jsonl is missing"
    train+=("$corpora/$name/train.jsonl") valid+=("$corpora/$name/valid.jsonl")
done
flags=(
    --task edu_extraction --arch edu_gat --sections --criterion edu_cross_entropy --freeze-encoder --encoder-window 128
    --graph-heads 4 --graph-head-size 32 --graph-iterations 2 --span-hidden-size 32 --dropout 0.2
    --optimizer adam --weight-decay 0.05 --lr 3e-3 --lr-scheduler polynomial_decay --warmup-updates 100
    --clip-norm 100 --batch-size 1 --required-batch-size-multiple 1 --seed "${SEED:-1}" --no-epoch-checkpoints
    --cpu --distributed-world-size 1 --num-workers 0 --log-format simple --log-interval 1000
)

source "$(dirname "$0")/env.sh"
claim_folder "$out" "$(checksum "${train[@]}" "${valid[@]}") $(with_checksums "$encoder") ${flags[*]} ${EPOCHS:-8} $*"
[[ -f $out/data/manifest.json ]] ||
    negsum prepare meetings --encoder "$encoder" --out "$out/data" --train "${train[@]}" --valid "${valid[@]}"
updates=$((${EPOCHS:-8} * $(manifest "$out/data" splits train examples)))
flags+=(--total-num-update "$updates" --max-update "$updates")
for name in $arms; do
    arm=$out/$name own=()
    [[ ! -f $arm/model/manifest.json ]] || continue
    [[ $name == full ]] || own=(--no-graph)
    mkdir -p "$arm"
    fairseq-train "$out/data" --user-dir "$NEGSUM_ROOT/fairseq_negsum" --save-dir "$arm" "${flags[@]}" "${own[@]}" "$@" 2>&1 |
        tee -a "$arm/train.log"
    negsum export "$arm/checkpoint_last.pt" --without-encoder --out "$arm/model"
done
