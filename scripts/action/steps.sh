#!/usr/bin/env bash
# The shell steps of action.yml. They must also run on macOS's bash 3.2, and in Git Bash on Windows.
# usage: steps.sh plan|find-go|build|add-to-path
set -euo pipefail
cd "$(dirname "$0")/../.."

go_version=$(tr -d '\r' <go.mod | sed -n 's/^go //p')

# Go 1.21 and later fetch the toolchain that is named here, and leave the installed one as it is.
# The job's other Go settings are meant for its own code, and the cache key does not cover them.
export GOTOOLCHAIN=go$go_version GOWORK=off GOFLAGS=-mod=readonly CGO_ENABLED=0
unset GOOS GOARCH GOAMD64 GOARM64 GOEXPERIMENT

# hashFiles sees only the workspace, and an action from another repository lies outside it.
hash_source() {
  local sha256=(sha256sum)
  if ! command -v sha256sum >/dev/null; then
    sha256=(shasum -a 256)
  fi
  find . -name .git -prune -o -type f -exec "${sha256[@]}" {} + | LC_ALL=C sort | "${sha256[@]}" | cut -c1-32
}

case ${1-} in
plan)
  if [[ $CACHE != true && $CACHE != false ]]; then
    echo "::error::The input cache must be true or false."
    exit 2
  fi
  key=tsthin-$RUNNER_OS-$RUNNER_ARCH-go$go_version-$(hash_source)
  printf '%s\n' "key=$key" "folder=$RUNNER_TEMP/$key" "go-version=$go_version" >>"$GITHUB_OUTPUT"
  ;;
find-go)
  found=false
  if command -v go >/dev/null && [[ $(go version) == "go version $GOTOOLCHAIN "* ]]; then
    found=true
  fi
  echo "found=$found" >>"$GITHUB_OUTPUT"
  ;;
build)
  # Without -buildvcs=false, a copy inside another repository would take that repository's tag for its version.
  go build -trimpath -buildvcs=false -ldflags '-s -w' -o "$FOLDER/" .
  ;;
add-to-path)
  "$FOLDER/tsthin" --version
  echo "$FOLDER" >>"$GITHUB_PATH"
  ;;
*)
  echo "usage: steps.sh plan|find-go|build|add-to-path" >&2
  exit 2
  ;;
esac
