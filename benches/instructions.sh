#!/usr/bin/env bash
# Instructions for one car's tick, and the peak memory of a race. Needs valgrind and GNU time.
#
#     benches/instructions.sh [TRACK]
#
# Each count is the difference between a 25-lap and a 5-lap race, which cancels start-up and planning.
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

# Prints the instructions and the ticks of a race.
count() {
    race "$1" "$2" valgrind -q --tool=callgrind --callgrind-out-file="$scratch/counts"
    echo "$(sed -n 's/^summary: //p' "$scratch/counts")" "$(sed -n 's/.*"ticks": \([0-9]*\).*/\1/p' "$scratch/result")"
}

for cars in 1 12 32; do
    read -r short short_ticks <<<"$(count "$cars" 5)"
    read -r long long_ticks <<<"$(count "$cars" 25)"
    echo "$cars cars: $(((long - short) / (long_ticks - short_ticks) / cars)) instructions a car and tick"
done
for laps in 10 1000; do
    race 12 "$laps" command time -f "12 cars, $laps laps: %M kB"
done
