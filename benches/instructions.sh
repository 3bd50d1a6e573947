#!/usr/bin/env bash
# Instructions for one car's tick, and the peak memory of a race. Needs valgrind and GNU time.
#
#     benches/instructions.sh [TRACK]
#
# Each count is that of a whole session, without start-up and planning. The difference between two
# races would mislead: a crowd that finishes together costs more than one that has spread out.
set -euo pipefail
track=${1:-kidney}
chicane=${CHICANE:-$(dirname "$0")/../target/release/chicane}
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# Runs a race of $1 cars and $2 laps under the command that follows.
race() {
    local drivers=() cars=$1 laps=$2
    shift 2
    for _ in $(seq "$cars"); do drivers+=(-d k1999); done
    "$@" "$chicane" race "$track" "${drivers[@]}" --laps "$laps" --seed 1 --threads 1 --json >"$scratch/result"
}

# Prints the instructions for each car and tick of a race.
count() {
    race "$1" "$2" valgrind -q --tool=callgrind --callgrind-out-file="$scratch/counts" \
        --toggle-collect=chicane::session::Session::run_for
    instructions=$(sed -n 's/^summary: //p' "$scratch/counts")
    ticks=$(sed -n 's/.*"ticks": \([0-9]*\).*/\1/p' "$scratch/result")
    ((instructions > 0)) || { echo "the program has no function Session::run_for" >&2; exit 1; }
    echo "$1 cars, $2 laps: $((instructions / ticks / $1)) instructions a car and tick"
}

for cars in 1 12 32; do
    count "$cars" 5
    count "$cars" 25
done
for laps in 10 1000; do
    race 12 "$laps" command time -f "12 cars, $laps laps: %M kB"
done
