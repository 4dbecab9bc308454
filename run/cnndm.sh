#!/usr/bin/env bash
# Tables 1 and 3 of the graph paper: baselines, oracles, the full model and its ablations on CNN/DailyMail.
# Each row is the mean over its three best checkpoints. Run it again after an interruption, and it goes on.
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
#   SEED=1
#   ENCODER=NAME      another encoder than the preset's
set -euo pipefail
source "$(dirname "$0")/common.sh"
show_usage_if_asked "$@"

preset=${PRESET:-paper} split=${SPLIT:-test}
read -ra arms <<<"${ARMS:-no-graph full no-discourse no-coreference no-sentence sentences}"
corpus=$1 out=experiments/cnndm-$preset
shift
if [[ $# -gt 0 && $1 != -* ]]; then out=$1; shift; fi

source "$(dirname "$0")/settings.sh"
train=("${document_flags[@]}")
case $preset in
paper)
    train+=("${document_paper_flags[@]}")
    encoder=allenai/longformer-base-4096 device=() length=(--max-edus 5)
    ;;
cpu)
    train+=(
        --freeze-encoder --encoder-window 256 --batch-size 8 --lr 3e-4 --lr-scheduler polynomial_decay
        --warmup-updates 100 --total-num-update 1682 --max-update 1680 --save-interval-updates 280
        --validate-interval-updates 280 --validate-after-updates 800 --num-workers 0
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
for start in train val test; do
    compgen -G "$corpus/$start*" >/dev/null || fail "no name in $corpus starts with $start. See docs/extraction.md"
done

source "$(dirname "$0")/env.sh"
[[ $preset == cpu ]] || require_gpu "$@"
claim_folder "$out" "$(checksum "$corpus"/{train,val,test}*) $(with_checksums "$encoder") ${train[*]} ${length[*]} $*"
data=$out/data
[[ -f $data/manifest.json ]] || negsum prepare documents --encoder "$encoder" --out "$data" \
    --train "$corpus"/train* --valid "$corpus"/val* --test "$corpus"/test*
plugin=("$data" --user-dir "$NEGSUM_ROOT/fairseq_negsum" --task edu_extraction --distributed-world-size 1 "${device[@]}")

systems=()
for name in "${arms[@]}"; do
    arm=$out/$name own_length=("${length[@]}")
    [[ $name == sentences && $preset == paper ]] && own_length=(--max-edus 3)
    mkdir -p "$arm"
    if [[ ! -f $arm/trained ]]; then
        read -ra own <<<"${flags[$name]}"
        fairseq-train "${plugin[@]}" --save-dir "$arm" "${train[@]}" "${own_length[@]}" "${own[@]}" "$@" 2>&1 |
            tee -a "$arm/train.log"
        touch "$arm/trained"
        drop_checkpoints "$arm"
    fi
    runs=
    for checkpoint in "$arm"/checkpoint.best_*.pt; do
        forget_unless_made_by "$checkpoint" "${checkpoint%.pt}.$split.txt"
        once "${checkpoint%.pt}.$split.txt" fairseq-generate "${plugin[@]}" --path "$checkpoint" \
            --gen-subset "$split" --batch-size 8 "${own_length[@]}"
        runs+=,${checkpoint%.pt}.$split.txt
    done
    systems+=("$name=${runs#,}")
done
for name in lead-sentences lead-edus oracle-sentences oracle-edus; do
    once "$out/$name.$split.txt" negsum baseline "$data" "$name" --split "$split"
    systems+=("$name=$out/$name.$split.txt")
done
negsum compare --references "$data/$split.jsonl" --no-lead --page "$out/scores.$split.html" "${systems[@]}" |
    tee "$out/scores.$split.txt"
