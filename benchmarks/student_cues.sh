#!/usr/bin/env bash
# Trains a taught model on for 40 updates, with a cue or none, and checks its drafts. It does only what is missing.
#
# usage: benchmarks/student_cues.sh RUN_OF_FINETUNE RECORDS OUT_FOLDER CUE+SEED...
set -euo pipefail
run=$1 records=$2 out=$3 plugin=$(dirname "$0")/../fairseq_negsum
[[ -f $out/data/manifest.json ]] || negsum prepare dialogues --train "$run/data/train.jsonl" --limit-train 160 \
    --valid "$run/data/valid.jsonl" --limit-valid 2 --cues noun-drop,detail-swap,ending-drop --workers 1 \
    --pretrained "$run/model" --out "$out/data"
for arm in "${@:4}"; do
    [[ ! -f $out/$arm.checked.jsonl ]] || continue
    fairseq-train "$out/data" --user-dir "$plugin" --task negcue_summarization --cues "${arm%+*}" --seed "${arm#*+}" \
        --arch hf_seq2seq --freeze-embeddings --dropout 0.1 --criterion unlikelihood_cross_entropy --optimizer adam \
        --lr 1e-4 --clip-norm 1 --lr-scheduler polynomial_decay --warmup-updates 4 --total-num-update 41 --max-epoch 1 \
        --batch-size 2 --update-freq 2 --required-batch-size-multiple 1 --cpu --cpu-bfloat16 --num-workers 0 \
        --disable-validation --no-epoch-checkpoints --no-save-optimizer-state --save-dir "$out/$arm" >"$out/$arm.log"
    negsum summarize "$records" --model "$out/$arm/checkpoint_last.pt" --fast --lenpen 2 --json >"$out/$arm.jsonl"
    negsum check "$records" --summaries "$out/$arm.jsonl" --model chat --out "$out/$arm.checked.jsonl"
    rm -r "${out:?}/$arm"
done
