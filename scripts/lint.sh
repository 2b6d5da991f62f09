# shellcheck shell=bash
# `./dev lint [--fix] [FILE...]`: every linter, on these files or on the whole checkout.
# --fix first applies the formatters, and the safe fixes of ruff, buildifier and biome.
# clang-tidy sees a header through the source files that include it, and skips those that have
# passed as they are.

PATH=$ENVS/lint/bin:$ENVS/python/bin:$ENVS/viewer/bin:$PATH

CPP='\.(cc|h|cl)$'
STARLARK='(^|[/.])(BUILD|WORKSPACE|bzl)$'
SHELL_SCRIPTS='\.sh$|^(dev|inlay|\.ci/run)$'
PYTHON='\.py$'
WEB='\.(js|ts|css)$'

# Loading rules from rules_cc and rules_shell, as these warnings ask, would need a download.
BUILDIFIER_WARNINGS=-native-cc-binary,-native-cc-import,-native-cc-library,-native-cc-test
BUILDIFIER_WARNINGS+=,-native-cc-shared-library,-native-cc-toolchain,-native-sh-binary

failed=()

# on PATTERN COMMAND...: runs the command on the files that match, if any do, and notes a failure.
on() {
  local matches
  mapfile -t matches < <(printf '%s\n' "${files[@]}" | grep -P "$1")
  [[ ${#matches[@]} -eq 0 ]] || "${@:2}" "${matches[@]}" || failed+=("$2")
}

# Generates the headers that these sources include, and finds the flags they are really built with.
tidy() {
  local quiet=(--noshow_progress '--ui_event_filters=-info') packages output_base
  mapfile -t packages < <(bazel query "${quiet[@]}" --output=package "set($*)" |
    sed 's|.*|//&:all|')
  [[ ${#packages[@]} -gt 0 ]] || return
  bazel build "${quiet[@]}" --show_result=0 --output_groups=compilation_prerequisites_INTERNAL_ \
    "${packages[@]}" || return
  output_base=$(bazel info output_base)
  bazel aquery "${quiet[@]}" --output=jsonproto "mnemonic(CppCompile, set(${packages[*]}))" |
    python scripts/tidy.py "$output_base" "$ENVS" "$@"
}

# The viewer's modules are checked together, against the types in their comments.
script_types() { CONDA_PREFIX=$ENVS/viewer tsc --project tools/viewer; }

fix=false
if [[ ${1:-} == --fix ]]; then fix=true && shift; fi

files=()
for file in "$@"; do files+=("$(realpath -e --relative-to="$ROOT" "$file")"); done
cd "$ROOT" || exit
if [[ $# -eq 0 ]]; then
  while read -r file; do
    if [[ -f $file ]]; then files+=("$file"); fi
  done < <(git ls-files --cached --others --exclude-standard)
fi

if $fix; then
  on "$CPP" clang-format -i
  on "$STARLARK" buildifier -warnings="$BUILDIFIER_WARNINGS" -lint=fix
  on "$PYTHON" ruff check --quiet --fix-only
  on "$PYTHON" ruff format --quiet
  on "$WEB" biome check --write
fi

on "$CPP" clang-format --dry-run --Werror
on "$STARLARK" buildifier -warnings="$BUILDIFIER_WARNINGS" -mode=check -lint=warn
on "$SHELL_SCRIPTS" shellcheck --external-sources
on "$PYTHON" ruff check --quiet
on "$PYTHON" ruff format --quiet --check
on "^(?!tests/).*$PYTHON" mypy --no-error-summary
on "$WEB" biome check --error-on-warnings
on "$WEB" script_types
on '^(?!third_party/).*\.cc$' tidy

if [[ ${#failed[@]} -gt 0 ]]; then
  echo "Lint failed: ${failed[*]}" >&2
  exit 1
fi
