# Sourced by the experiments: fairseq-train's flags for each task, and those that its paper adds.
# shellcheck disable=SC2034
dialogue_flags=(
    --task negcue_summarization --criterion unlikelihood_cross_entropy --label-smoothing 0.1
    --optimizer adam --adam-betas '(0.9, 0.999)' --weight-decay 0.01 --clip-norm 0.1
    --dropout 0.1 --attention-dropout 0.1 --max-tokens 800 --required-batch-size-multiple 1
    --seed "${SEED:-1}" --no-epoch-checkpoints --log-format simple --log-interval 10
)
dialogue_batches=32
dialogue_paper_flags=(
    --lr 4e-5 --lr-scheduler inverse_sqrt --warmup-updates 200 --update-freq "$dialogue_batches" --max-epoch 5
    --eval-rouge --best-checkpoint-metric rouge2 --maximize-best-checkpoint-metric
)

document_flags=(
    --arch edu_gat --criterion edu_cross_entropy --optimizer adam --adam-betas '(0.9, 0.999)' --eval-rouge
    --required-batch-size-multiple 1 --seed "${SEED:-1}" --keep-best-checkpoints 3 --keep-interval-updates 1
    --no-epoch-checkpoints --log-format simple --log-interval 100
)
document_batches=8
document_paper_flags=(
    --batch-size 4 --update-freq "$document_batches" --lr 3.2e-5 --lr-scheduler inverse_sqrt --warmup-updates 4000
    --max-update 50000 --save-interval-updates 1000 --validate-interval-updates 1000
)
