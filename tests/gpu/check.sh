#!/usr/bin/env bash
# Builds the GPU backend with a C++ compiler alone, prints its conformance table and races PyTorch.
# It needs no network, CMake, Qt, OpenCV or ICU.
# Usage: tests/gpu/check.sh [DEVICE [ARGUMENT...]]   The device is cuda:0 unless given; the rest goes to gpu_race.py.
#        tests/gpu/check.sh --carry                  Copies fmt and nlohmann JSON into build-gpu/include, to take along.
#        tests/gpu/check.sh --build DEVICE           Only builds.
# Set CUDA_HOME, CXX, CXXFLAGS, LDFLAGS or PYTHON where the usual ones will not do.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/../.."
out=build-gpu
only_builds=false
if [[ ${1:-} == --build ]]; then
    only_builds=true
    shift
fi
device=${1:-cuda:0}

if [[ $device == --carry ]]; then
    mkdir -p $out/include
    cp -r /usr/include/fmt /usr/include/nlohmann $out/include
    exit
fi

cuda=${CUDA_HOME:-/usr/local/cuda}
read -ra compiler <<<"${CXX:-c++} -std=c++20 -O2 -fPIC -pthread -DFMT_HEADER_ONLY -I. -Iengine -Itests \
    -include cmake/Precompiled.h -isystem $out/include -isystem $cuda/include ${CXXFLAGS:-}"
read -ra link_flags <<<"${LDFLAGS:-}"
has_header() { "${compiler[@]}" -E -x c++ - <<<"#include <$1>" &>/dev/null; }

# Each library's sources are compiled as one, as CMake does it.
shopt -s globstar
mkdir -p $out
units=()
unit() {
    printf '#include "%s"\n' "${@:2}" >"$out/$1.cpp"
    units+=("$1")
}
libraries=(autograd experiment graph layers network settings tasks training)
for library in core compute "${libraries[@]}"; do
    unit "$library" "engine/$library"/**/*.cpp
done
unit gpu engine/gpu/*.cpp
unit ConformanceTable tests/gpu/ConformanceTable.cpp
unit StepBench tests/gpu/{StepBench,Utf8Only}.cpp tests/support/MadeUp.cpp
case $device in
cuda:*)
    driver=cuda
    unit cuda engine/gpu/cuda/{Cards,Compiler,Cuda,CudaDriver,Cudnn,Module}.cpp
    vendor=("-L$cuda/lib64" "-L$cuda/lib64/stubs" "-Wl,-rpath,$cuda/lib64" -lcuda -lnvrtc -lcublas -lcudnn)
    needed=cudnn.h
    ;;
opencl:*)
    driver=opencl
    unit opencl engine/gpu/opencl/*.cpp
    vendor=(-lclblast -lOpenCL)
    needed=clblast.h
    ;;
*)
    echo "The device is cuda:N or opencl:N, not $device." >&2
    exit 2
    ;;
esac
for header in $needed fmt/core.h nlohmann/json_fwd.hpp; do
    if ! has_header "$header"; then
        echo "The compiler does not find $header. See docs/gpu.md." >&2
        exit 2
    fi
done

printf '%s\n' "${units[@]}" | xargs -P "$(nproc)" -I{} "${compiler[@]}" -c "$out/{}.cpp" -o "$out/{}.o"

# link OUTPUT (UNIT | FLAG)...
link() {
    local part inputs=()
    for part in core "${@:2}"; do
        [[ $part == -* ]] || part=$out/$part.o
        inputs+=("$part")
    done
    "${compiler[@]}" -o "$out/$1" "${link_flags[@]}" "-Wl,-rpath,\$ORIGIN" "${inputs[@]}" -ldl
}
link "libstrata-$driver.so" -shared -Wl,--no-undefined gpu "$driver" "${vendor[@]}"
link ConformanceTable ConformanceTable compute
link StepBench StepBench compute "${libraries[@]}"
echo "Built after $SECONDS s"
! $only_builds || exit 0

$out/ConformanceTable "$device"
"${PYTHON:-python3}" tests/pytorch/gpu_race.py --bench $out/StepBench --device "$device" "${@:2}"
