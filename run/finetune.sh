#!/usr/bin/env bash
# From one file of your own chats to an exported model, and its scores before and after. Where summaries are missing,
# the writer makes them, and teaches a small, fast model. Run it again after an interruption, and it goes on.
#
# usage: run/finetune.sh CHATS_FILE [OUT_FOLDER] [more flags for fairseq-train]
#
#   PRETRAINED=       chat where the machine is large enough, else chat-small, and facebook/bart-base under a teacher.
#                     Or any Hugging Face encoder-decoder
#   PROMPT_TEXT=      such as "summarize: {text}", in place of the model's own
#   LORA_RANK=        8, or 0 to train all weights, as under a teacher
#   CUES=none         or a negative cue such as noun-drop, which takes longer
#   EPOCHS=           1, or 3 on a GPU, and 6 under a teacher
#   SEED=1            of the split and of training
#   METRICS=rouge,check
#   SAMPLE=100        at most this many held-out chats are summarized and scored
#   PREPARE_FLAGS=    for negsum prepare dialogues, such as "--text-field body --summary-field notes". Or --no-masking
#   WRITER=smollm3    the teacher, and ENDPOINT= its server
#   CHECKER=chat      which of its summaries are doubtful, as for `negsum check --model`
set -euo pipefail
source "$(dirname "$0")/common.sh"
show_usage_if_asked "$@"

chats=$1 out=experiments/finetune
shift
if [[ $# -gt 0 && $1 != -* ]]; then out=$1; shift; fi
flags=("$@") cues=${CUES:-none} seed=${SEED:-1} sample=${SAMPLE:-100} metrics=${METRICS:-rouge,check}
read -ra given_flags <<<"${PREPARE_FLAGS:-}"
[[ -e $chats ]] || fail "$chats: there is no such file"
[[ $sample =~ ^[1-9][0-9]*$ ]] || fail "SAMPLE is a whole number from 1, not '$sample'"
[[ $seed =~ ^[0-9]+$ ]] || fail "SEED is a whole number, not '$seed'"

source "$(dirname "$0")/env.sh"
teaching() { python "$NEGSUM_ROOT/run/teaching.py" "$1" "$chats" "$out" "$seed" "$sample" "${given_flags[@]}"; }
survey=$(teaching survey)
{ read -r lacking && mapfile -t prepare_flags; } <<<"$survey"
taught= teacher=() checker=${CHECKER:-chat}
if ((lacking)); then taught=1 teacher=(--writer "${WRITER:-smollm3}" ${ENDPOINT:+--endpoint "$ENDPOINT"}); fi
source "$(dirname "$0")/adapting.sh"
claim_folder "$out" "$(checksum "$chats") $(with_checksums "$pretrained") $cues $epochs $rank $seed $sample \
$(with_checksums "${given_flags[@]}" "${model_flags[@]}") $*${taught:+ ${teacher[1]} $checker}"

# As in: resumed OUT COMMAND... A chat that fails is reported and left out, and the others are still written.
resumed() { [[ -f $1 ]] || "${@:2}" --out "$1" || [[ -f $1 ]]; }

data=$out/data test=()
if [[ $taught ]]; then
    test=(--test "$out/test.jsonl")
    [[ " ${given_flags[*]} " != *" --no-masking "* ]] || teacher+=(--no-masking)
    if [[ ! -f $out/chats.jsonl ]]; then
        echo "$lacking chats have no summary, so ${teacher[1]} writes them. If they have, name it with --summary-field" >&2
        [[ -f $out/unsummarized.jsonl ]] || teaching split
        if [[ -s $out/unsummarized.jsonl ]]; then
            resumed "$out/written.jsonl" negsum summarize "$out/unsummarized.jsonl" "${teacher[@]}"
            resumed "$out/checked.jsonl" negsum check "$out/unsummarized.jsonl" --summaries "$out/written.jsonl" \
                --model "$checker" "${teacher[@]}"
        fi
        start=$SECONDS is_fresh=$([[ -f $out/teacher.jsonl || -f $out/.teacher.jsonl.progress ]] || echo 1)
        resumed "$out/teacher.jsonl" negsum summarize "$out/held-out.jsonl" "${teacher[@]}"
        [[ ! $is_fresh ]] || echo $((SECONDS - start)) >"$out/teacher.jsonl.seconds"
        teaching join
    fi
elif [[ ! -f $data/manifest.json ]]; then
    teaching split
fi
if [[ ! -f $data/manifest.json ]] && ! negsum prepare dialogues --train "$out/chats.jsonl" "${test[@]}" --hold-out 0.1 \
    --seed "$seed" --limit-valid "$sample" --limit-test "$sample" --keep-both-ends --cues "$cues" \
    --pretrained "$pretrained" --out "$data" "${prepare_flags[@]}" "${model_flags[@]}"; then
    # The folder is free for a corrected command, unless it holds the teacher's work.
    [[ $taught ]] || rm "$out/settings.txt" "$out/chats.jsonl"
    exit 1
fi

if [[ ! -f $out/model/manifest.json ]]; then
    last=$(last_of --max-epoch "$epochs" "${flags[@]}")
    interval=$((last % 3 == 0 ? last / 3 : last % 2 == 0 ? last / 2 : 1))  # The last epoch must be among those saved.
    flags=(--save-interval "$interval" --keep-last-epochs 3 "${flags[@]}")
    adapt "$data" "$out/checkpoints" --cues "$cues" --seed "$seed" 2>&1 | tee -a "$out/train.log"
    decoding=("${fast[@]}" ${taught:+--revise})
    # After a brief training, the best summary of a ready model or a student is too short.
    [[ -z ${fast[*]} ]] || decoding+=(--lenpen 2)
    mapfile -t saved < <(distinct "$out"/checkpoints/checkpoint{[0-9]*,_last,_best}.pt)
    best=$(python "$NEGSUM_ROOT/run/choose_checkpoint.py" "$data/valid.jsonl" "$metrics" "${saved[@]}" "${decoding[@]}")
    if [[ ! $taught ]]; then
        decoding+=(--min-len-factor "$(
            python "$NEGSUM_ROOT/run/choose_length.py" "$best" "$data/valid.jsonl" "$(usual_length "$data")" "${decoding[@]}"
        )")
    fi
    negsum export "$best" --out "$out/model" "${decoding[@]}"
    drop_checkpoints "$out/checkpoints"
fi

summarize=(negsum summarize "$data/test.jsonl" --json)
timed "$out/before.jsonl" "${summarize[@]}" --model "$pretrained" "${prompt[@]}" ${taught:+--fast}
forget_unless_made_by "$out/model" "$out/summaries.jsonl"
timed "$out/summaries.jsonl" "${summarize[@]}" --model "$out/model" "${fast[@]}"
systems=("your model=$out/summaries.jsonl" "before training=$out/before.jsonl")
if [[ $taught ]]; then
    systems+=("the teacher=$out/teacher.jsonl")
elif [[ ${fast[*]} ]]; then  # What the user would get with no --model, where that is another.
    timed "$out/ready.jsonl" "${summarize[@]}"
    cmp -s "$out/ready.jsonl" "$out/before.jsonl" || systems+=("the ready models=$out/ready.jsonl")
fi
python "$NEGSUM_ROOT/run/before_and_after.py" "$data/test.jsonl" "$metrics" "$out/scores.html" "${systems[@]}" |
    tee "$out/scores.txt"
echo "To use it: negsum summarize FILE --model $out/model ${fast[*]}"
