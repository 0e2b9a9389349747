#!/usr/bin/env bash
# The reports under results/ say what the JSON beside them does. Charts differ between releases of gnuplot, so they
# need only be there.
shipped=$PWD/results
. tests/report/fixtures.sh

# holds FOLDER ARGUMENTS...
holds() {
    report 0 "${@:2}" --out "$1" --html page.html
    diff "$shipped/${1#results}/README.md" "$1/README.md" >log || fail "$1/README.md is out of date: run make reports"
    for chart in "$1"/charts/*.svg; do
        [ -s "$shipped/${chart#results}" ] || fail "$chart is missing: run make reports"
    done
}

shopt -s nullglob
folders=()
for folder in "$shipped"/*/; do
    files=("$folder"{policies,trials,bench,draws}*.json)
    [ ${#files[@]} -gt 0 ] || continue
    folders+=("results/$(basename "$folder")")
    mkdir -p "${folders[-1]}"
    cp "${files[@]}" "${folders[-1]}"
    holds "${folders[-1]}" "${folders[-1]}"
done
if [ ${#folders[@]} -gt 0 ]; then holds results "${folders[@]}" --summary; else echo "results/ holds no results"; fi
