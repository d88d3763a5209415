#!/usr/bin/env bash
# Fits a small model of each kind, so that the seeds follow the format as it changes.
# Usage: model_file.sh PROGRAM CORPUS
set -euo pipefail
program=$1 corpus=$2
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

printf '%s\n' species,lon,lat a,11.2,48.3 a,12.1,48.9 a,12.6,47.4 a,10.4,47.7 b,13.5,49.5 >"$work/records.csv"
grid() { printf '%s\n' 'ncols 2' 'nrows 2' 'xllcorner 10' 'yllcorner 46' 'cellsize 2' "$2" >"$work/$1.asc"; }
grid rain '400 500 700 900'
grid soil '1 2 2 1'

fit() { "$program" fit "$work/records.csv" --quiet --force -o "$corpus/$1" "${@:2}"; }
fit buffer --model buffer
fit hull --model hull
fit sinr --model sinr --width 2 --blocks 1 --epochs 1
fit sinr-ensemble --model sinr --width 2 --blocks 0 --epochs 1 --networks 2
fit sinr-layers --model sinr --width 2 --blocks 0 --epochs 1 --layers "$work/rain.asc"
fit auto --layers "$work" --categorical soil
fit forest --model forest --trees 3 --layers "$work" --categorical soil --background-size 100
for learner in logistic bayes maxent hddt ensemble; do
    fit "$learner" --model "$learner" --layers "$work" --categorical soil --background-size 100
done
