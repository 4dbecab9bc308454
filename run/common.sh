# Sourced by the experiments.
fail() { echo "$0: $*" >&2; exit 1; }

# The usage is the comment at the top of the recipe.
show_usage_if_asked() {
    if [[ $# -eq 0 || $1 == -* ]]; then
        sed -n '2,/^set /s/^# \?//p' "$0"
        [[ ${1:-} == -h || ${1:-} == --help ]] && exit 0 || exit 2
    fi
}

# One that works: an old card or driver is found too.
has_gpu() { python -c 'from fairseq_negsum.base.devices import Hardware; exit(Hardware().for_torch().type != "cuda")'; }

# Takes the flags for fairseq-train, since --cpu among them says that the user means it.
require_gpu() {
    [[ " $* " == *" --cpu "* ]] || has_gpu || fail "this preset needs a GPU, and torch finds none that works. Use PRESET=cpu"
}

# Finished steps are not repeated, so one folder must not mix the results of different settings, or of two runs.
# With --shared, runs of the same settings may work in it together.
claim_folder() {
    local out=$1 settings=$2 mode=${3:---exclusive}
    if [[ ! -f $out/settings.txt ]]; then
        # A killed `prepare` leaves .data.partial, and the next one clears it up.
        [[ ! -e $out || -z $(ls -A -I .data.partial "$out") ]] ||
            fail "$out is not empty, and not an earlier run's. Name another folder"
        mkdir -p "$out"
        echo "$settings" >"$out/settings.txt"
    fi
    [[ $(<"$out/settings.txt") == "$settings" ]] || fail "$out holds a run with other settings or data. Name another folder"
    if command -v flock >/dev/null; then
        exec 9>>"$out/settings.txt"
        flock "$mode" --nonblock 9 || fail "another run is using $out"
    fi
}

# Of files, or of the files in folders. The summaries of X.source are in X.target.
checksum() {
    local path paths=("$@")
    for path in "$@"; do
        case $path in *.source | *.source.gz)
            path=${path%.source*}.target${path##*.source}
            [[ ! -f $path ]] || paths+=("$path")
        esac
    done
    find -L "${paths[@]}" -type f -print0 | sort -z | xargs -0 cat | cksum
}

# Prints its arguments, and after each one that is a file or a folder, its checksum.
with_checksums() {
    local word words=()
    for word in "$@"; do
        words+=("$word")
        [[ ! -e ${word#--*=} ]] || words+=("$(checksum "$(realpath -- "${word#--*=}")")")
    done
    echo "${words[*]}"
}

# Prints those of the files that exist, without copies of an earlier one.
distinct() {
    local file other kept=()
    for file in "$@"; do
        [[ -f $file ]] || continue
        for other in "${kept[@]}"; do ! cmp -s "$file" "$other" || continue 2; done
        kept+=("$file")
    done
    printf '%s\n' "${kept[@]}"
}

# Removes a result unless it was made from this very model.
forget_unless_made_by() {
    local model=$1 result=$2 sum
    sum=$(checksum "$model")
    [[ -f $result.model && $(<"$result.model") == "$sum" ]] || { rm -f "$result"; echo "$sum" >"$result.model"; }
}

# Removes the checkpoints that fairseq-train has just written into a folder, but for the ranked ones, and nothing else.
drop_checkpoints() {
    find "$1" -maxdepth 1 -regextype egrep -regex '.*/(checkpoint(_best|_last|[0-9]+|_[0-9]+_[0-9]+)\.pt|\.training\.lock)' -delete
    rmdir --ignore-fail-on-non-empty "$1"
}

# Runs a command unless the file exists, and gives the file its output only if it succeeds.
once() {
    local file=$1
    shift
    [[ -f $file ]] && return
    "$@" >"$file.partial"
    mv "$file.partial" "$file"
}

# The same, and FILE.seconds says how long it took.
timed() {
    local start=$SECONDS
    [[ -f $1 ]] && return
    "${@:2}" >"$1.partial"
    echo $((SECONDS - start)) >"$1.seconds"
    mv "$1.partial" "$1"
}

# Reads a value of a prepared folder's manifest, as in: manifest DIR pretrained arch
manifest() {
    python -c 'import functools, json, sys; print(functools.reduce(dict.get, sys.argv[1:], json.load(sys.stdin)))' \
        "${@:2}" <"$1/manifest.json"
}

# As in: share 'out/%.txt' decode "a b". Calls the function with each name whose file is missing, where % stands for
# the name. A first pass leaves out the jobs that another run is doing, and a second waits for them.
share() {
    local pattern=$1 job=$2 names=$3 name file wait
    for wait in --nonblock --exclusive; do
        for name in $names; do
            file=${pattern/\%/$name}
            [[ ! -f $file ]] || continue
            mkdir -p "$out/.locks"
            (
                if command -v flock >/dev/null; then flock "$wait" 8 || exit 0; fi
                [[ -f $file ]] || { echo "Making $file" >&2; "$job" "$name"; }
            ) 8>"$out/.locks/$job.$name"
        done
    done
}

# Looks a name up in a list of "name: flags".
flags_of() {
    local entry
    for entry in "${@:2}"; do [[ ${entry%%:*} != "$1" ]] || echo "${entry#*:}"; done
}

# As in: require_among STEPS "$steps" train score
require_among() {
    local word
    for word in $2; do [[ " ${*:3} " == *" $word "* ]] || fail "$1 takes ${*:3}, not '$word'"; done
}

require_seeds() {
    [[ $1 =~ ^[0-9]+( [0-9]+)*$ && -z $(tr ' ' '\n' <<<"$1" | sort -n | uniq -d) ]] ||
        fail "SEEDS are whole numbers that differ, not '$1'"
}

require_samsum() {
    local file
    for file in train.json val.json test.json; do
        [[ -f $1/$file ]] || fail "$1/$file is missing. docs/dialogues.md says where to get SAMSum"
    done
}
