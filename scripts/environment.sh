# shellcheck shell=bash
# Creates the pinned environments under .env/ on first use. Sourced by ./inlay and ./dev.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
ENVS=$(readlink -f "$ROOT/.env") # Several checkouts may link to one.
PINS=$ROOT/third_party/pins
MICROMAMBA_RELEASE=https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0

# Prints the path of a conda installer, and fetches micromamba if the machine has none.
installer() {
  command -v micromamba || command -v mamba || command -v conda || {
    if [[ ! -x $ENVS/micromamba ]]; then
      mkdir -p "$ENVS"
      curl --fail --location --silent --show-error --output "$ENVS/micromamba" \
        "$MICROMAMBA_RELEASE/micromamba-linux-64" && chmod +x "$ENVS/micromamba" || return
    fi
    echo "$ENVS/micromamba"
  }
}

# need NAME: makes .env/NAME match third_party/pins/NAME.txt, plus NAME-requirements.txt for pip.
need() {
  local prefix=$ENVS/$1 requirements=$PINS/$1-requirements.txt conda
  cat "$PINS/$1"*.txt | cmp -s - "$prefix/.pins" && return

  if [[ $(uname -sm) != "Linux x86_64" ]]; then
    echo "Inlay's tools are pinned for Linux x86_64, and this machine is $(uname -sm)" >&2
    return 1
  fi
  echo "Setting up .env/$1" >&2
  conda=$(installer)
  rm -rf "$prefix"
  "$conda" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
    --file "$PINS/$1.txt" >&2
  if [[ -f $requirements ]]; then
    # The list has all that is used. --no-deps keeps out the rest, such as OpenVINO's telemetry.
    "$prefix/bin/python" -m pip install --quiet --no-deps --root-user-action=ignore \
      --requirement "$requirements" >&2
  fi
  cat "$PINS/$1"*.txt >"$prefix/.pins"
}

# Whether these arguments of Bazel ask for the cross compiler.
for_arm() { [[ " $* " == *" --config"[=\ ]"arm64 "* ]]; }

# Calls bazel-real, because conda's wrapper splits arguments that contain spaces.
# Its helper programs find their libraries only from an output root inside the environment.
bazel() {
  need build && need opencl
  if for_arm "$@"; then need arm; fi
  (cd "$ROOT" && JAVA_HOME=$ENVS/build/lib/jvm \
    "$ENVS/build/bin/bazel-real" --output_user_root="$ENVS/build/share/bazel" "$@")
}

# Brings bazel-bin/tools/cli/inlay up to date. Silent when there is nothing to do.
build_program() {
  [[ -x $ROOT/bazel-bin/tools/cli/inlay ]] || echo "Building Inlay: this takes a few minutes" >&2
  need build && need opencl
  local log
  log=$(bazel build //tools/cli:inlay 2>&1) || {
    echo "$log" >&2
    return 1
  }
}
