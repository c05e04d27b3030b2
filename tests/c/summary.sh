#!/bin/sh
# Usage: summary.sh LOG...
# Names the kernel sets that ran, that were emulated and that did not run, and each run that was skipped.
# Fails if nothing ran.
awk '
function add(list, item) { return list (list == "" ? "" : ", ") item }
function show(title, list) { print title ": " (list == "" ? "none" : list) }
/: skipped: / { print }
/ runs passed;/ {
    for (i = 1; i <= NF; i++) {
        if (split($i, pair, "=") != 2) continue
        set = pair[1]; how = pair[2]
        if (!(set in known)) { known[set]; sets[++count] = set }
        if (how == "no" || (set, how) in seen) continue
        seen[set, how]; ran[set]
        if (how == "native") native = add(native, set); else emulated = add(emulated, set " (" how ")")
    }
}
END {
    for (i = 1; i <= count; i++) if (!(sets[i] in ran)) idle = add(idle, sets[i])
    show("kernel sets that ran on this CPU", native)
    show("kernel sets that were emulated", emulated)
    show("kernel sets that did not run", count ? idle : "all")
    exit !count
}' "$@"
