#!/bin/sh
# Tunes on a Slurm job array, one GPU to a task. Further arguments go to `tune`.
#
#     sbatch --array=1-8 slurm_tune.sh FOLDER --budget 10m
#     tune import FOLDER/shard-*.json
#
# Each task keeps a database of its own in FOLDER, so one that is requeued goes on where it stopped.
# To run some shards again, say how many there are: SHARDS=8 sbatch --array=3,5 slurm_tune.sh FOLDER
#SBATCH --job-name=warptune
#SBATCH --array=1-8
#SBATCH --gpus=1
#SBATCH --cpus-per-task=16
#SBATCH --mem=32G
#SBATCH --time=00:30:00
#SBATCH --requeue
set -eu

folder=${1:?name a folder that all the nodes can write}
shift
tune=${TUNE:-tune}
if [ -n "${SHARDS-}" ]; then
    shard=$SLURM_ARRAY_TASK_ID
else
    shard=$(((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN) / ${SLURM_ARRAY_TASK_STEP:-1} + 1))
fi
name=$folder/shard-$shard

mkdir -p "$folder"
"$tune" --database "$name.db" --shard "$shard/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}" "$@"

# Renamed only once it is whole, so that an import never meets half a file.
"$tune" export --database "$name.db" >"$name.part"
mv "$name.part" "$name.json"
