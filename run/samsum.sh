#!/usr/bin/env bash
# The experiment of "Summarizing Dialogues with Negative Cues": Lead-3, BART, + Noun Drop and
# + Salient Utterance Drop on SAMSum. Run it again after an interruption, and it goes on where it stopped.
#
# usage: run/samsum.sh SAMSUM_FOLDER [OUT_FOLDER] [more flags for fairseq-train]
#
#   PRESET=paper      BART-large at the paper's settings, on one GPU (the default)
#   PRESET=small-gpu  the same with BART-base and --fp16
#   PRESET=cpu        BART-base, one epoch over 1,000 dialogues
#   ARMS="none noun-drop salient-drop"   the values of --cues to train
#   SPLIT=test        the split to score, or valid
#   METRICS=rouge     or, as in the paper, rouge,bertscore,questeval
#   SEED=1
#   PRETRAINED=NAME   another BART than the preset's
set -euo pipefail

source "$(dirname "$0")/common.sh"
show_usage_if_asked "$@"

preset=${PRESET:-paper} split=${SPLIT:-test}
read -ra arms <<<"${ARMS:-none noun-drop salient-drop}"
samsum=$1 out=experiments/samsum-$preset
shift
if [[ $# -gt 0 && $1 != -* ]]; then out=$1; shift; fi

source "$(dirname "$0")/settings.sh"
train=("${dialogue_flags[@]}")
decode=(--beam 4 --min-len 3 --max-len-b 100 --no-repeat-ngram-size 3 --max-tokens 2048)
device=()
case $preset in
paper | small-gpu)
    # One GPU, since fairseq would take all of them and so multiply the batch.
    train+=("${dialogue_paper_flags[@]}" --distributed-world-size 1)
    decode+=(--lenpen 0.5)
    corpus=(--keep-overlap)  # As published: some dialogues of its validation and test splits stand in train too.
    pretrained=facebook/bart-large keep=checkpoint_best.pt
    if [[ $preset == small-gpu ]]; then pretrained=facebook/bart-base device=(--fp16); fi
    ;;
cpu)
    # 111 updates are one epoch.
    train+=(
        --lr 6e-5 --lr-scheduler polynomial_decay --warmup-updates 10 --total-num-update 111
        --update-freq 2 --max-epoch 1 --disable-validation --save-interval-updates 20 --keep-interval-updates 1
    )
    decode+=(--lenpen 1)
    corpus=(--limit-train 1000 --limit-valid 200)
    pretrained=facebook/bart-base keep=checkpoint_last.pt device=(--cpu --distributed-world-size 1)
    ;;
*) fail "PRESET is paper, small-gpu or cpu, not '$preset'" ;;
esac
pretrained=${PRETRAINED:-$pretrained}
[[ $split == test || $split == valid ]] || fail "SPLIT is test or valid, not '$split'"
require_samsum "$samsum"

source "$(dirname "$0")/env.sh"
plugin=(--user-dir "$NEGSUM_ROOT/fairseq_negsum" "${device[@]}")
[[ $preset == cpu ]] || require_gpu "$@"
claim_folder "$out" "$(checksum "$samsum"/{train,val,test}.json) $(with_checksums "$pretrained") ${train[*]} $*"

data=$out/data
[[ -f $data/manifest.json ]] || negsum prepare dialogues --pretrained "$pretrained" --out "$data" "${corpus[@]}" \
    --train "$samsum/train.json" --valid "$samsum/val.json" --test "$samsum/test.json"
arch=$(manifest "$data" pretrained arch)

for cues in "${arms[@]}"; do
    arm=$out/$cues
    mkdir -p "$arm"
    if [[ ! -f $arm/model.pt ]]; then
        fairseq-train "$data" "${plugin[@]}" --cues "$cues" --arch "$arch" --finetune-from-model "$data/pretrained.pt" \
            --save-dir "$arm/checkpoints" "${train[@]}" "$@" 2>&1 | tee -a "$arm/train.log"
        mv "$arm/checkpoints/$keep" "$arm/model.pt"
        drop_checkpoints "$arm/checkpoints"
    fi
    forget_unless_made_by "$arm/model.pt" "$arm/$split.txt"
    echo "Decoding the $split split with $arm/model.pt" >&2
    once "$arm/$split.txt" fairseq-generate "$data" "${plugin[@]}" --task negcue_summarization \
        --path "$arm/model.pt" --gen-subset "$split" "${decode[@]}"
done

systems=()
for cues in "${arms[@]}"; do systems+=("BART (cues: $cues)=$out/$cues/$split.txt"); done
negsum compare --references "$data/$split.jsonl" --metrics "${METRICS:-rouge}" --page "$out/scores.$split.html" \
    "${systems[@]}" | tee "$out/scores.$split.txt"
