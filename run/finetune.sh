#!/usr/bin/env bash
# From one file of your own chats with summaries to an exported model, and its scores before and after.
# Run it again after an interruption, and it goes on where it stopped.
#
# usage: run/finetune.sh CHATS_FILE [OUT_FOLDER] [more flags for fairseq-train]
#
#   PRETRAINED=       chat where the machine is large enough, else chat-small. Or any Hugging Face encoder-decoder
#   PROMPT_TEXT=      such as "summarize: {text}", in place of the model's own
#   LORA_RANK=8       or 0, to train all weights
#   CUES=none         or a negative cue such as noun-drop, which takes longer
#   EPOCHS=           1, or 3 on a GPU
#   SEED=1            of the split and of training
#   METRICS=rouge,check
#   SAMPLE=100        at most this many held-out chats are summarized and scored
#   PREPARE_FLAGS=    for negsum prepare dialogues, such as "--text-field body --summary-field notes"
set -euo pipefail
source "$(dirname "$0")/common.sh"
show_usage_if_asked "$@"

chats=$1 out=experiments/finetune
shift
if [[ $# -gt 0 && $1 != -* ]]; then out=$1; shift; fi
flags=("$@") cues=${CUES:-none} seed=${SEED:-1} sample=${SAMPLE:-100}
read -ra prepare_flags <<<"${PREPARE_FLAGS:-}"
[[ -e $chats ]] || fail "$chats: there is no such file"
[[ $sample =~ ^[1-9][0-9]*$ ]] || fail "SAMPLE is a whole number from 1, not '$sample'"

source "$(dirname "$0")/env.sh"
source "$(dirname "$0")/adapting.sh"
claim_folder "$out" "$(checksum "$chats") $(with_checksums "$pretrained") $cues $epochs $rank $seed $sample \
$(with_checksums "${prepare_flags[@]}") $*"
data=$out/data best=$out/checkpoints/checkpoint_best.pt
if [[ ! -f $data/manifest.json ]] && ! negsum prepare dialogues --train "$chats" --hold-out 0.1 --seed "$seed" \
    --limit-valid "$sample" --limit-test "$sample" --keep-both-ends --cues "$cues" --pretrained "$pretrained" \
    --out "$data" "${prepare_flags[@]}"; then
    rm "$out/settings.txt"  # Nothing was made, so the folder is free for a corrected command.
    exit 1
fi

if [[ ! -f $out/model/manifest.json ]]; then
    adapt "$data" "$out/checkpoints" --cues "$cues" --seed "$seed" 2>&1 | tee -a "$out/train.log"
    decoding=()
    [[ -z ${fast[*]} ]] || decoding=(--fast --lenpen 2)  # After a brief training, a ready model's best summary is too short.
    factor=$(python "$NEGSUM_ROOT/run/choose_length.py" "$best" "$data/valid.jsonl" "$(usual_length "$data")" "${decoding[@]}")
    negsum export "$best" --out "$out/model" --min-len-factor "$factor" "${decoding[@]}"
    drop_checkpoints "$out/checkpoints"
fi

summarize=(negsum summarize "$data/test.jsonl" --json)
once "$out/before.jsonl" "${summarize[@]}" --model "$pretrained" "${prompt[@]}"
forget_unless_made_by "$out/model" "$out/summaries.jsonl"
once "$out/summaries.jsonl" "${summarize[@]}" --model "$out/model" "${fast[@]}"
systems=("your model=$out/summaries.jsonl" "before training=$out/before.jsonl")
if [[ ${fast[*]} ]]; then  # What the user would get with no --model, where that is another.
    once "$out/ready.jsonl" "${summarize[@]}"
    cmp -s "$out/ready.jsonl" "$out/before.jsonl" || systems+=("the ready models=$out/ready.jsonl")
fi
python "$NEGSUM_ROOT/run/before_and_after.py" "$data/test.jsonl" "${METRICS:-rouge,check}" "$out/scores.html" \
    "${systems[@]}" | tee "$out/scores.txt"
echo "To use it: negsum summarize FILE --model $out/model ${fast[*]}"
