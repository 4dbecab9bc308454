#!/usr/bin/env bash
# An experiment: trains each arm with each seed as finetune.sh does, decodes it in each way, and compares the arms.
# Run it again after an interruption, or with more arms, seeds or decodings, and it does only what is missing.
# Several copies share the work.
#
# usage: run/arms.sh TRAIN_FILE TEST_FILE [OUT_FOLDER] [more flags for fairseq-train]
#
#   ARMS="none; noun-drop; speaker-swap"   the first is what the rest are tested against. An arm of your own is
#                     "NAME: FLAGS", with flags for fairseq-train that include --cues
#   SEEDS="1 2 3"
#   DECODINGS="greedy: --beam 1; beam: --beam 4"   with flags for negsum summarize
#   METRICS=rouge     on all of TEST_FILE
#   SAMPLE=100        how many of its first dialogues get `check`, or 0
#   PRETRAINED=, PROMPT_TEXT=, LORA_RANK=, EPOCHS=   as for finetune.sh
#   PREPARE_FLAGS=    for negsum prepare dialogues. The chats are not masked
set -euo pipefail
source "$(dirname "$0")/common.sh"
show_usage_if_asked "$@"

known=("none: --cues none" "speaker-swap: --cues speaker-swap --unlikelihood-weight 0 --ranking-weight 0.3")
train=$1 test=${2:-} out=experiments/arms
for file in "$train" "$test"; do [[ -e $file ]] || fail "'$file': there is no such file"; done
shift 2
if [[ $# -gt 0 && $1 != -* ]]; then out=$1; shift; fi
flags=("$@") seeds=${SEEDS:-1 2 3} sample=${SAMPLE:-100}
read -ra prepare_flags <<<"${PREPARE_FLAGS:-}"
require_seeds "$seeds"
[[ $sample =~ ^(0|[1-9][0-9]*)$ ]] || fail "SAMPLE is a whole number, not '$sample'"

# Splits "a: flags; b" into the array of the first argument's name.
read_list() {
    local entry
    mapfile -t "$1" < <(tr ';' '\n' <<<"$2" | sed 's/^ *//; s/ *$//; /^$/d')
    local -n list=$1
    for entry in "${list[@]}"; do
        [[ $entry =~ ^[a-zA-Z0-9][a-zA-Z0-9_.-]*(:|$) ]] || fail "'$entry' must start with a name, and a colon before any flags"
    done
    [[ ${list[*]} && -z $(printf '%s\n' "${list[@]%%:*}" | sort | uniq -d) ]] || fail "'$2' must hold names that differ"
}
arms=() decodings=()
read_list arms "${ARMS:-none; noun-drop; speaker-swap}"
read_list decodings "${DECODINGS:-greedy: --beam 1; beam: --beam 4}"
for number in "${!decodings[@]}"; do [[ ${decodings[number]} == *:* ]] || decodings[number]+=:; done
for number in "${!arms[@]}"; do
    name=${arms[number]}
    [[ $name == *:* ]] || { own=$(flags_of "$name" "${known[@]}") && arms[number]="$name:${own:- --cues $name}"; }
    [[ ${arms[number]} =~ --cues[\ =] ]] || fail "the arm '$name' needs --cues, if only --cues none"
done

source "$(dirname "$0")/env.sh"
source "$(dirname "$0")/adapting.sh"
prepare_flags+=("${model_flags[@]}")
claim_folder "$out" "$(checksum "$train") $(checksum "$test") $(with_checksums "$pretrained") $epochs $rank \
$(with_checksums "${prepare_flags[@]}") $*" --shared
data=$out/data

# A name must go on meaning the flags that its results were made with.
mkdir -p "$out/flags"
for entry in "${arms[@]/#/arm.}" "${decodings[@]/#/decoding.}"; do
    file=$out/flags/${entry%%:*}
    [[ -s $file ]] || echo "$entry" >"$file"
    [[ $(<"$file") == "$entry" ]] || fail "$out holds results of '$(<"$file")'. Give the new flags another name"
done

# Each arm's cues are prepared in a folder of its own, so an arm can be added while others train. The split is the same.
prepare() {
    [[ $(flags_of "$1" "${arms[@]}") =~ .*--cues[\ =]([^ ]+) ]]
    negsum prepare dialogues --train "$train" --hold-out 0.1 --test "$test" --seed 1 --keep-both-ends \
        --cues "${BASH_REMATCH[1]}" --pretrained "$pretrained" --out "$data/$1" "${prepare_flags[@]}"
}

# A run is ARM+SEED, and a job is ARM+SEED+DECODING.
train_run() {
    local run=$out/runs/$1 arm=${1%+*}
    mkdir -p "$run"
    # shellcheck disable=SC2046
    adapt "$data/$arm" "$run/checkpoints" --disable-validation --no-epoch-checkpoints $(flags_of "$arm" "${arms[@]}") --seed "${1#*+}" 2>&1 |
        tee -a "$run/train.log"
    mv "$run/checkpoints/checkpoint_last.pt" "$run/model.pt"
    drop_checkpoints "$run/checkpoints"
}

decode() {
    local own=$data/${1%%+*}
    # shellcheck disable=SC2046
    once "$out/summaries/$1.jsonl" negsum summarize "$own/test.jsonl" --json --model "$out/runs/${1%+*}/model.pt" \
        "${fast[@]}" --min-len-factor "$(usual_length "$own")" $(flags_of "${1##*+}" "${decodings[@]}")
}

runs=() jobs=()
for seed in $seeds; do for arm in "${arms[@]%%:*}"; do runs+=("$arm+$seed"); done; done
for decoding in "${decodings[@]%%:*}"; do jobs+=("${runs[@]/%/+$decoding}"); done
mkdir -p "$out/summaries"
share "$data/%/manifest.json" prepare "${arms[*]%%:*}"
share "$out/runs/%/model.pt" train_run "${runs[*]}"
share "$out/summaries/%.jsonl" decode "${jobs[*]}"

# Scores are kept under a checksum of what was asked, so that a second copy does not work them out again.
compare() {
    local decoding=${1%%+*} systems=() arm seed files
    for arm in "${arms[@]%%:*}"; do
        files=
        for seed in $seeds; do files+=,summaries/$arm+$seed+$decoding.jsonl; done
        systems+=("$arm=${files#,}")
    done
    local command=(negsum compare --references "data/${arms[0]%%:*}/test.jsonl" "${systems[@]}")
    (
        cd "$out"
        "${command[@]}" --metrics "${METRICS:-rouge}" --page "scores.$decoding.html"
        ((sample == 0)) || { echo; "${command[@]}" --no-lead --metrics check --check-model chat --limit "$sample"; }
    ) >"$out/.scores/$1.partial"
    mv "$out/.scores/$1.partial" "$out/.scores/$1"
}
asked=$(cksum <<<"${arms[*]} $seeds ${METRICS:-rouge} $sample" | cut -d' ' -f1)
mkdir -p "$out/.scores"
for decoding in "${decodings[@]%%:*}"; do
    share "$out/.scores/%" compare "$decoding+$asked"
    printf '\nDecoding: %s\n\n' "$decoding"
    tee "$out/scores.$decoding.txt" <"$out/.scores/$decoding+$asked"
done
