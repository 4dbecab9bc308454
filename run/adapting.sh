# Sourced by finetune.sh and arms.sh, which train a Hugging Face encoder-decoder in the same way.
# They set the array `flags` first, and `taught` where a writer made the summaries.
# shellcheck disable=SC2154
on_gpu=
if [[ " ${flags[*]} " != *" --cpu "* ]] && has_gpu; then on_gpu=1; fi

# The large model takes three times as long to train, and about 10 GB.
fitting_model() {
    python - "$on_gpu" <<'END'
import sys, psutil, torch
from fairseq_negsum.base.workers import available_cores
memory = torch.cuda.get_device_properties(0).total_memory if sys.argv[1] else psutil.virtual_memory().total
print("chat" if memory > 14e9 and (sys.argv[1] or available_cores() >= 8) else "chat-small")
END
}

# A student has much to learn, and must spell any order number or path, which T5's vocabulary cannot.
if [[ ${taught:-} ]]; then : "${PRETRAINED:=facebook/bart-base}" "${LORA_RANK:=0}" "${EPOCHS:=6}"; fi
pretrained=${PRETRAINED:-$(fitting_model)} rank=${LORA_RANK:-8} epochs=${EPOCHS:-$((on_gpu ? 3 : 1))}
[[ $epochs =~ ^[1-9][0-9]*$ ]] || fail "EPOCHS is a whole number from 1, not '$epochs'"
[[ $rank =~ ^(0|[1-9][0-9]*)$ ]] || fail "LORA_RANK is a whole number, not '$rank'"
adapting=(--arch hf_seq2seq --lora-rank "$rank" --dropout 0 --lr 1e-3) fast=() prompt=()
[[ -z ${PROMPT_TEXT:-} ]] || prompt=(--prompt "$PROMPT_TEXT")
model_flags=("${prompt[@]}")  # For negsum prepare.
((rank)) || adapting+=(--dropout 0.1 --lr 5e-5)
((on_gpu)) || adapting+=(--cpu)
if [[ ${taught:-} ]]; then
    fast=(--fast)
    ((rank)) || adapting+=(--freeze-embeddings --lr 1e-4)
    if ((!on_gpu)) && grep -qs bf16 /proc/cpuinfo; then adapting+=(--cpu-bfloat16); fi
fi
if [[ ! -f $pretrained/config.json && $pretrained =~ ^(chat|chat-small|ticket)$ ]]; then
    fast=(--fast) model_flags+=(--name-speakers)
    # With the lower half of the encoder left alone, a quarter of the time is saved.
    if ((rank && !on_gpu)); then
        [[ $pretrained == chat-small ]] && frozen=6 || frozen=12
        adapting+=(--freeze-encoder-layers "$frozen")
    fi
fi

# As in: last_of --flag DEFAULT FLAGS...
last_of() {
    if [[ " ${*:3}" =~ .*\ $1[\ =]([0-9]+) ]]; then echo "${BASH_REMATCH[1]}"; else echo "$2"; fi
}

# As in: adapt DATA SAVE_DIR [flags]. An update is 4 chats. A tenth of the updates warm up, and then the rate falls to 0.
adapt() {
    local given=("${flags[@]}" "${@:3}") size updates
    size=$(($(last_of --batch-size 2 "${given[@]}") * $(last_of --update-freq 2 "${given[@]}")))
    updates=$((($(manifest "$1" splits train examples) + size - 1) / size * $(last_of --max-epoch "$epochs" "${given[@]}")))
    fairseq-train "$1" --user-dir "$NEGSUM_ROOT/fairseq_negsum" --task negcue_summarization "${adapting[@]}" \
        --criterion unlikelihood_cross_entropy --optimizer adam --clip-norm 1 --lr-scheduler polynomial_decay \
        --warmup-updates $((updates / 10)) --total-num-update $((updates + 1)) --max-epoch "$epochs" \
        --batch-size 2 --update-freq 2 --required-batch-size-multiple 1 --distributed-world-size 1 --num-workers 0 \
        --best-checkpoint-metric nll_loss --save-dir "$2" --save-interval-updates 100 \
        --keep-interval-updates 1 --log-format simple --log-interval 10 "${given[@]}"
}

# For --min-len-factor: a little under the length of the training summaries.
usual_length() { python -c "print(round(0.85 * $(manifest "$1" splits train length_factor), 2))"; }
