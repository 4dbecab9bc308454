#!/usr/bin/env bash
# run/multinode.sh as a Slurm job. Run run/setup.sh first, and submit it from the checkout's root.
# A job that is requeued or submitted again resumes.
#
# usage: sbatch [--nodes N --gpus-per-node N --partition ...] run/slurm.sh PREPARED_FOLDER SAVE_FOLDER [more flags]
#
#SBATCH --job-name=negsum
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=16
#SBATCH --time=12:00:00
#SBATCH --requeue
set -euo pipefail
[[ -n ${SLURM_JOB_ID:-} ]] || { echo "$0: submit this with sbatch" >&2; exit 1; }
# Slurm runs a copy of this file, so the checkout is found from where it was submitted.
recipe=$SLURM_SUBMIT_DIR/run/multinode.sh
[[ -f $recipe ]] || { echo "$0: submit this from the checkout's root" >&2; exit 1; }

MASTER_ADDR=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | sed -n 1p)
export MASTER_ADDR MASTER_PORT=${MASTER_PORT:-$((20000 + SLURM_JOB_ID % 10000))} NODES=$SLURM_JOB_NUM_NODES
# shellcheck disable=SC2016
srun --kill-on-bad-exit=1 bash -c 'NODE_RANK=$SLURM_NODEID exec "$@"' node "$recipe" "$@"
