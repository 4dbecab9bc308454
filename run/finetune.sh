#!/usr/bin/env bash
# From one file of your own chats with summaries to an exported BART and its scores.
# Run it again after an interruption, and it goes on where it stopped.
#
# usage: run/finetune.sh CHATS_FILE [OUT_FOLDER] [more flags for fairseq-train]
#
#   PRETRAINED=facebook/bart-base
#   CUES=none         or a negative cue such as noun-drop, which takes longer
#   EPOCHS=3
#   SEED=1            of the split and of training
#   PREPARE_FLAGS=    for negsum prepare dialogues, such as "--text-field body --summary-field notes"
set -euo pipefail
source "$(dirname "$0")/common.sh"
show_usage_if_asked "$@"

chats=$1 out=experiments/finetune
shift
if [[ $# -gt 0 && $1 != -* ]]; then out=$1; shift; fi
pretrained=${PRETRAINED:-facebook/bart-base} cues=${CUES:-none} epochs=${EPOCHS:-3} seed=${SEED:-1}
read -ra prepare_flags <<<"${PREPARE_FLAGS:-}"
[[ -e $chats ]] || fail "$chats: there is no such file"
[[ $epochs =~ ^[1-9][0-9]*$ ]] || fail "EPOCHS is a whole number from 1, not '$epochs'"

source "$(dirname "$0")/env.sh"
claim_folder "$out" "$(checksum "$chats") $(with_checksums "$pretrained") $cues $epochs $seed \
$(with_checksums "${prepare_flags[@]}") $*"
data=$out/data
if [[ ! -f $data/manifest.json ]] && ! negsum prepare dialogues --train "$chats" --hold-out 0.1 --seed "$seed" \
    --keep-both-ends --cues "$cues" --pretrained "$pretrained" --out "$data" "${prepare_flags[@]}"; then
    rm "$out/settings.txt"  # Nothing was made, so the folder is free for a corrected command.
    exit 1
fi

# An update is 8 chats, so their number is known: a tenth of them warm up, and then the rate falls to 0.
# One chat at a time on a CPU, since 8 long ones would not fit its memory.
batch=(--batch-size 1 --update-freq 8 --cpu)
if [[ " $* " != *" --cpu "* ]] && has_gpu; then batch=(--batch-size 4 --update-freq 2 --fp16); fi
updates=$((($(manifest "$data" splits train examples) + 7) / 8 * epochs))
if [[ ! -f $out/model/manifest.json ]]; then
    fairseq-train "$data" --user-dir "$NEGSUM_ROOT/fairseq_negsum" --task negcue_summarization --cues "$cues" \
        --arch "$(manifest "$data" pretrained arch)" --finetune-from-model "$data/pretrained.pt" \
        --criterion unlikelihood_cross_entropy --label-smoothing 0.1 --dropout 0.1 --attention-dropout 0.1 \
        --optimizer adam --weight-decay 0.01 --clip-norm 0.1 --lr 5e-5 --lr-scheduler polynomial_decay \
        --warmup-updates $((updates / 10)) --total-num-update $((updates + 1)) --max-epoch "$epochs" \
        "${batch[@]}" --required-batch-size-multiple 1 --distributed-world-size 1 --seed "$seed" \
        --best-checkpoint-metric nll_loss --save-dir "$out/checkpoints" --no-epoch-checkpoints \
        --save-interval-updates 200 --keep-interval-updates 1 --log-format simple --log-interval 10 \
        "$@" 2>&1 | tee -a "$out/train.log"
    negsum export "$out/checkpoints/checkpoint_best.pt" --out "$out/model"
    drop_checkpoints "$out/checkpoints"
fi

forget_unless_made_by "$out/model" "$out/summaries.jsonl"
once "$out/summaries.jsonl" negsum summarize "$data/test.jsonl" --model "$out/model" --json
negsum compare --references "$data/test.jsonl" --page "$out/scores.html" "your model=$out/summaries.jsonl" |
    tee "$out/scores.txt"
echo "To use it: negsum summarize FILE --model $out/model"
