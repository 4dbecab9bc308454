# Sourced by the experiments.
fail() { echo "$0: $*" >&2; exit 1; }

# The usage is the comment at the top of the recipe.
show_usage_if_asked() {
    if [[ $# -eq 0 || $1 == -* ]]; then
        sed -n '2,/^set /s/^# \?//p' "$0"
        [[ ${1:-} == -h || ${1:-} == --help ]] && exit 0 || exit 2
    fi
}

has_gpu() { python -c 'import torch; exit(not torch.cuda.is_available())'; }

# Takes the flags for fairseq-train, since --cpu among them says that the user means it.
require_gpu() {
    [[ " $* " == *" --cpu "* ]] || has_gpu || fail "this preset needs a GPU, and torch finds none. Use PRESET=cpu"
}

# Finished steps are not repeated, so one folder must not mix the results of different settings, or of two runs.
claim_folder() {
    local out=$1 settings=$2
    if [[ ! -f $out/settings.txt ]]; then
        [[ ! -e $out || -z $(ls -A "$out") ]] || fail "$out is not empty, and not an earlier run's. Name another folder"
        mkdir -p "$out"
        echo "$settings" >"$out/settings.txt"
    fi
    [[ $(<"$out/settings.txt") == "$settings" ]] || fail "$out holds a run with other settings or data. Name another folder"
    if command -v flock >/dev/null; then
        exec 9>>"$out/settings.txt"
        flock --nonblock 9 || fail "another run is using $out"
    fi
}

# Of files, or of the files in folders.
checksum() { find -L "$@" -type f -print0 | sort -z | xargs -0 cat | cksum; }

# Runs a command unless the file exists, and gives the file its output only if it succeeds.
once() {
    local file=$1
    shift
    [[ -f $file ]] && return
    "$@" >"$file.partial"
    mv "$file.partial" "$file"
}

# Reads a value of a prepared folder's manifest, as in: manifest DIR pretrained arch
manifest() {
    python -c 'import functools, json, sys; print(functools.reduce(dict.get, sys.argv[1:], json.load(sys.stdin)))' \
        "${@:2}" <"$1/manifest.json"
}
