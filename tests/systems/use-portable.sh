#!/usr/bin/env bash
# A new user's first minutes with the portable file ./strata, in an empty home.
set -euo pipefail
trap 'echo "Failed: $BASH_COMMAND" >&2' ERR
((EUID != 0))
[[ ! -e /usr/share/datasets ]]

head -c 1000000 strata >damaged
if sh damaged --prefix 2>/dev/null; then false; fi
[[ -z $(ls .cache/strata/portable) ]]

time prefix=$(./strata --prefix)
env -u DISPLAY ./strata
run=$HOME/.local/share/strata/runs/fashion-cnn-1
# A run must outlive the unpacked copy.
if grep -rlF "$prefix" "$run"; then false; fi
rm -r "$prefix"
ln -s strata strata-cli
./strata-cli evaluate "$run" --json | grep -E '"accuracy": ?0\.(89|9)'

# Each of these loads another module.
./strata cli predict "$run" "$prefix/share/doc/strata/docs/images/train.png"
./strata cli export "$run" --to model.onnx
./strata cli import model.onnx --to imported.json
./strata cli devices | grep -E 'No OpenCL driver is installed'
while IFS= read -r file; do
    if ldd "$file" | grep 'not found'; then false; fi
done < <(find "$prefix/lib" -type f ! -name libstrata-cuda.so ! -name libstrata-mpi.so)

# The window must still be open when its time is up.
status=0
timeout 10 ./strata "$run" || status=$?
((status == 124))
