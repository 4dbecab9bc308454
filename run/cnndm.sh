#!/usr/bin/env bash
# Tables 1 and 3 of the graph paper: baselines, oracles, the full model and its ablations on CNN/DailyMail.
# Each row is the mean over the seeds, and over each seed's best checkpoints: three, or the last one with PRESET=cpu.
# Run it again after an interruption, and it goes on. Several copies share the work.
#
# usage: run/cnndm.sh CORPUS_FOLDER [OUT_FOLDER] [more flags for fairseq-train]
#
# The splits are the corpus files or .story folders in CORPUS_FOLDER whose names start with train, val and test.
#
#   PRESET=paper      Longformer-base at the paper's settings, on one GPU (the default)
#   PRESET=cpu        a frozen MiniLM, for some thousands of articles
#   ARMS="no-graph full no-discourse no-coreference no-sentence sentences"   the first is what the rest are tested against.
#                     There are also gatv2 and hgt, with torch-geometric's layers
#   SPLIT=test        the split to score, or valid
#   SEEDS="1"         or SEED=1. More can be added to a folder later
#   ENCODER=NAME      another encoder than the preset's
set -euo pipefail
source "$(dirname "$0")/common.sh"
show_usage_if_asked "$@"

preset=${PRESET:-paper} split=${SPLIT:-test} seeds=${SEEDS:-${SEED:-1}}
read -ra arms <<<"${ARMS:-no-graph full no-discourse no-coreference no-sentence sentences}"
corpus=$1 out=experiments/cnndm-$preset
shift
if [[ $# -gt 0 && $1 != -* ]]; then out=$1; shift; fi

SEED=1 source "$(dirname "$0")/settings.sh" # Each run gives its own.
train=("${document_flags[@]}")
case $preset in
paper)
    train+=("${document_paper_flags[@]}")
    encoder=allenai/longformer-base-4096 device=() length=(--max-edus 5)
    ;;
cpu)
    train+=(
        --freeze-encoder --encoder-window 256 --batch-size 8 --lr 3e-4 --lr-scheduler polynomial_decay
        --warmup-updates 100 --total-num-update 1682 --max-update 1680 --validate-after-updates 1680 --num-workers 0
    )
    encoder=sentence-transformers/all-MiniLM-L6-v2 device=(--cpu) length=(--max-words 55)
    ;;
*) fail "PRESET is paper or cpu, not '$preset'" ;;
esac
encoder=${ENCODER:-$encoder}
declare -A flags=(
    [full]="" [no-graph]=--no-graph [no-discourse]=--no-discourse-edges [no-coreference]=--no-coreference-edges
    [no-sentence]=--no-sentence-edges [sentences]="--no-graph --units sentences"
    [gatv2]="--graph-layer gatv2" [hgt]="--graph-layer hgt"
)
for name in "${arms[@]}"; do [[ -v flags[$name] ]] || fail "'$name' is not an arm. There are: ${!flags[*]}"; done
[[ $split == test || $split == valid ]] || fail "SPLIT is test or valid, not '$split'"
require_seeds "$seeds"
for start in train val test; do
    compgen -G "$corpus/$start*" >/dev/null || fail "no name in $corpus starts with $start. See docs/extraction.md"
done

source "$(dirname "$0")/env.sh"
[[ $preset == cpu ]] || require_gpu "$@"
claim_folder "$out" "$(checksum "$corpus"/{train,val,test}*) $(with_checksums "$encoder") ${train[*]} ${length[*]} $*" --shared
data=$out/data more=("$@")
plugin=("$data" --user-dir "$NEGSUM_ROOT/fairseq_negsum" --task edu_extraction --distributed-world-size 1 "${device[@]}")

prepare() {
    negsum prepare documents --encoder "$encoder" --out "$data" \
        --train "$corpus"/train* --valid "$corpus"/val* --test "$corpus"/test*
}

# A run is ARM+SEED.
train_and_decode() {
    local run=$out/$1 name=${1%+*} own own_length=("${length[@]}") checkpoint decoded=()
    [[ $name == sentences && $preset == paper ]] && own_length=(--max-edus 3)
    mkdir -p "$run"
    if [[ ! -f $run/trained ]]; then
        read -ra own <<<"${flags[$name]} --seed ${1##*+}"
        fairseq-train "${plugin[@]}" --save-dir "$run" "${train[@]}" "${own_length[@]}" "${own[@]}" "${more[@]}" 2>&1 |
            tee -a "$run/train.log"
        touch "$run/trained"
        drop_checkpoints "$run"
    fi
    for checkpoint in "$run"/checkpoint.best_*.pt; do
        decoded+=("${checkpoint%.pt}.$split.txt")
        once "${decoded[-1]}" fairseq-generate "${plugin[@]}" --path "$checkpoint" \
            --gen-subset "$split" --batch-size 8 "${own_length[@]}"
    done
    once "$run/$split.list" printf '%s\n' "${decoded[@]#"$out/"}"
}

share "$out/%/manifest.json" prepare data
runs=$(for seed in $seeds; do printf "%s+$seed " "${arms[@]}"; done)
share "$out/%/$split.list" train_and_decode "$runs"

exec 8>"$out/.scoring" # One copy at a time.
if command -v flock >/dev/null; then flock 8; fi
systems=()
for name in "${arms[@]}"; do
    files=()
    for seed in $seeds; do mapfile -t -O "${#files[@]}" files <"$out/$name+$seed/$split.list"; done
    systems+=("$name=$(IFS=,; echo "${files[*]/#/"$out/"}")")
done
for name in lead-sentences lead-edus oracle-sentences oracle-edus; do
    once "$out/$name.$split.txt" negsum baseline "$data" "$name" --split "$split"
    systems+=("$name=$out/$name.$split.txt")
done
negsum compare --references "$data/$split.jsonl" --no-lead --page "$out/scores.$split.html" "${systems[@]}" |
    tee "$out/scores.$split.txt"
