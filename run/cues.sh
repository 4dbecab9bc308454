#!/usr/bin/env bash
# Which negative cues help: screens settings cheaply, trains five arms of BART-base on SAMSum, and compares them.
# Run it again after an interruption, and it goes on where it stopped. Several copies share the work.
#
# usage: run/cues.sh SAMSUM_FOLDER [OUT_FOLDER] [more flags for fairseq-train]
#
#   STEPS="screen train validate decode score"
#   SETTINGS=, ARMS=  some of the names in this file's two lists, instead of all
#   DIALOGUES=1000    for training, one epoch in batches of 8
#   SPLIT=test        the split to decode and score, or valid
#   METRICS=rouge,bertscore
#   SAMPLE=100        how many of the split's first dialogues get the entailment score, or 0
#   SEED=1
#   PRETRAINED=facebook/bart-base
set -euo pipefail
source "$(dirname "$0")/common.sh"
show_usage_if_asked "$@"

swaps="--cues speaker-swap,detail-swap --sample-cues"
mean="--unlikelihood-level mean --unlikelihood-scope all"
token="--unlikelihood-level token --unlikelihood-scope all"
grounded="--unlikelihood-level token --unlikelihood-scope grounded"
ranking="--unlikelihood-weight 0 --ranking-weight 1"
settings=(
    "none: --cues none"
    "speaker-token: --cues speaker-swap $token"
    "speaker-grounded: --cues speaker-swap $grounded"
    "speaker-grounded-5: --cues speaker-swap $grounded --unlikelihood-weight 5"
    "speaker-ranking: --cues speaker-swap $ranking"
    "swaps-ranking: $swaps $ranking"
    "edu-grounded: --cues salient-edu-drop $grounded"
    "noun-mean: --cues noun-drop $mean"
    "noun-token: --cues noun-drop $token"
)
arms=(
    "none: --cues none"
    "noun-drop: --cues noun-drop $mean"
    "salient-drop: --cues salient-drop $mean"
    "speaker-ranking: --cues speaker-swap $ranking"
    "speaker-ranking-0.3: --cues speaker-swap $ranking --ranking-weight 0.3"
)

samsum=$1 out=experiments/cues
shift
if [[ $# -gt 0 && $1 != -* ]]; then out=$1; shift; fi
flags=("$@") steps=${STEPS:-screen train validate decode score} split=${SPLIT:-test} sample=${SAMPLE:-100}
dialogues=${DIALOGUES:-1000} seed=${SEED:-1} pretrained=${PRETRAINED:-facebook/bart-base}
[[ $dialogues =~ ^[1-9][0-9]*$ ]] || fail "DIALOGUES is a whole number from 1, not '$dialogues'"
[[ $sample =~ ^(0|[1-9][0-9]*)$ ]] || fail "SAMPLE is a whole number, not '$sample'"
[[ $split == test || $split == valid ]] || fail "SPLIT is test or valid, not '$split'"
require_among STEPS "$steps" screen train validate decode score
require_among SETTINGS "${SETTINGS:-}" "${settings[@]%%:*}"
require_among ARMS "${ARMS:-}" "${arms[@]%%:*}"
require_samsum "$samsum"
chosen_settings=${SETTINGS:-${settings[*]%%:*}} chosen_arms=${ARMS:-${arms[*]%%:*}}

source "$(dirname "$0")/env.sh"
claim_folder "$out" "$(checksum "$samsum"/{train,val,test}.json) $(with_checksums "$pretrained") $dialogues $seed $*" --shared
data=$out/data updates=$(((dialogues + 7) / 8))
plugin=(--user-dir "$NEGSUM_ROOT/fairseq_negsum" --task negcue_summarization --distributed-world-size 1)
[[ " $* " != *" --cpu "* ]] || plugin+=(--cpu)

# Batches count dialogues and not tokens, so every arm gets the same ones. Freezing saves a quarter of the time.
train() {
    fairseq-train "$data" "${plugin[@]}" --arch "$(manifest "$data" pretrained arch)" --seed "$seed" \
        --criterion unlikelihood_cross_entropy --label-smoothing 0.1 --dropout 0.1 --attention-dropout 0.1 \
        --optimizer adam --adam-betas '(0.9, 0.999)' --weight-decay 0.01 --clip-norm 0.1 \
        --lr-scheduler polynomial_decay --batch-size 8 --required-batch-size-multiple 1 --max-epoch 1 \
        --freeze-embeddings --freeze-encoder-layers 3 --valid-cues speaker-swap,salient-edu-drop \
        --no-epoch-checkpoints --log-format json --log-interval 10 --num-workers 0 "$@" "${flags[@]}"
}

prepare() {
    negsum prepare dialogues --pretrained "$pretrained" --out "$data" --seed "$seed" \
        --cues noun-drop,salient-drop,salient-edu-drop,speaker-swap,detail-swap \
        --train "$samsum/train.json" --valid "$samsum/val.json" --test "$samsum/test.json" \
        --limit-train "$dialogues" --limit-valid 150
}

train_arm() {
    local arm=$out/$1
    mkdir -p "$arm"
    # shellcheck disable=SC2046
    train $(flags_of "$1" "${arms[@]}") --finetune-from-model "$data/pretrained.pt" --save-dir "$arm/checkpoints" \
        --lr 6e-5 --warmup-updates $((updates / 12)) --total-num-update $((updates + 1)) \
        --save-interval-updates 25 --keep-interval-updates 1 --disable-validation 2>&1 | tee -a "$arm/train.log"
    mv "$arm/checkpoints/checkpoint_last.pt" "$arm/model.pt"
    drop_checkpoints "$arm/checkpoints"
}

validate() {
    once "$out/$1/valid.log" fairseq-validate "$data" "${plugin[@]}" --path "$out/$1/model.pt" --batch-size 8 \
        --log-format json --num-workers 0
}

# 16 more updates from the likelihood-only model.
screen() {
    mkdir -p "$out/screen"
    # shellcheck disable=SC2046
    once "$out/screen/$1.log" train $(flags_of "$1" "${settings[@]}") --finetune-from-model "$out/none/model.pt" \
        --lr 4e-5 --warmup-updates 2 --total-num-update 17 --max-update 16 --no-save --save-dir "$out/screen/$1"
    drop_checkpoints "$out/screen/$1"
}

decode() {
    once "$out/$1/$split.txt" fairseq-generate "$data" "${plugin[@]}" --path "$out/$1/model.pt" --gen-subset "$split" \
        --beam 4 --lenpen 1 --min-len 3 --max-len-b 100 --no-repeat-ngram-size 3 --max-tokens 8192
}

wants() { [[ " $steps " == *" $1 "* ]]; }

share "$out/%/manifest.json" prepare data
if wants screen; then
    share "$out/%/model.pt" train_arm none
    share "$out/screen/%.log" screen "$chosen_settings"
    python "$NEGSUM_ROOT/run/validation_table.py" "$out"/screen/*.log | tee "$out/screen.md"
fi
if wants train; then share "$out/%/model.pt" train_arm "$chosen_arms"; fi
for name in $chosen_arms; do
    [[ -f $out/$name/model.pt ]] || continue
    for result in valid.log "$split.txt"; do forget_unless_made_by "$out/$name/model.pt" "$out/$name/$result"; done
done
if wants validate; then
    share "$out/%/valid.log" validate "$chosen_arms"
    python "$NEGSUM_ROOT/run/validation_table.py" "$out"/*/valid.log | tee "$out/validation.md"
fi
if wants decode; then share "$out/%/$split.txt" decode "$chosen_arms"; fi
if wants score; then
    systems=()
    for name in $chosen_arms; do systems+=("$name=$out/$name/$split.txt"); done
    compare=(negsum compare --references "$data/$split.jsonl" --no-lead "${systems[@]}")
    "${compare[@]}" --metrics "${METRICS:-rouge,bertscore}" --page "$out/scores.$split.html" | tee "$out/scores.$split.txt"
    ((sample == 0)) || "${compare[@]}" --metrics entailment --limit "$sample" | tee "$out/entailment.$split.txt"
fi
