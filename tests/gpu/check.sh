#!/usr/bin/env bash
# Builds the GPU backend with a C++ compiler alone, prints its conformance table and races PyTorch.
# It needs no network, CMake, Qt, OpenCV or ICU.
# Usage: tests/gpu/check.sh [DEVICE [ARGUMENT...]]   The device is cuda:0 unless given; the rest goes to gpu_race.py.
#        tests/gpu/check.sh --carry                  Copies fmt and nlohmann JSON into build-gpu/include, to take along.
# Set CUDA_HOME, CXX, CXXFLAGS, LDFLAGS or PYTHON where the usual ones will not do.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/../.."
out=build-gpu
device=${1:-cuda:0}

if [[ $device == --carry ]]; then
    mkdir -p $out/include
    cp -r /usr/include/fmt /usr/include/nlohmann $out/include
    exit
fi

cuda=${CUDA_HOME:-/usr/local/cuda}
read -ra compiler <<<"${CXX:-c++} -std=c++20 -O2 -fPIC -pthread -DFMT_HEADER_ONLY -Iengine -Itests -include cmake/Precompiled.h \
    -isystem $out/include -isystem $cuda/include ${CXXFLAGS:-}"
read -ra link_flags <<<"${LDFLAGS:-}"
has_header() { "${compiler[@]}" -E -x c++ - <<<"#include <$1>" &>/dev/null; }

shopt -s globstar
core=(engine/core/*.cpp)
compute=(engine/compute/**/*.cpp)
training=(engine/{autograd,experiment,graph,layers,network,settings,tasks,training}/**/*.cpp
    tests/support/MadeUp.cpp tests/gpu/Utf8Only.cpp)
programs=(tests/gpu/{ConformanceTable,StepBench}.cpp)
module=(engine/gpu/*.cpp)
case $device in
cuda:*)
    driver=cuda
    module+=(engine/gpu/cuda/{Compiler,Cuda,CudaDriver,Cudnn,Module}.cpp)
    libraries=("-L$cuda/lib64" "-L$cuda/lib64/stubs" "-Wl,-rpath,$cuda/lib64" -lcuda -lnvrtc -lcublas -lcudnn)
    needed=cudnn.h
    ;;
opencl:*)
    driver=opencl
    module+=(engine/gpu/opencl/*.cpp)
    libraries=(-lclblast -lOpenCL)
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

# Only what is older than some file of the engine is compiled again.
for source in "${core[@]}" "${compute[@]}" "${training[@]}" "${module[@]}" "${programs[@]}"; do
    mkdir -p "$out/$(dirname "$source")"
    if [[ ! -f $out/$source.o || -n $(find engine "$source" -type f -newer "$out/$source.o" -print -quit) ]]; then
        echo "$source"
    fi
done | xargs -r -P "$(nproc)" -I{} "${compiler[@]}" -c {} -o "$out/{}.o"

# link OUTPUT (SOURCE | FLAG)...
link() {
    local part inputs=()
    for part in "${core[@]}" "${@:2}"; do
        [[ $part == *.cpp ]] && part=$out/$part.o
        inputs+=("$part")
    done
    "${compiler[@]}" -o "$out/$1" "${link_flags[@]}" "-Wl,-rpath,\$ORIGIN" "${inputs[@]}" -ldl
}
link "libstrata-$driver.so" -shared -Wl,--no-undefined "${module[@]}" "${libraries[@]}"
link ConformanceTable tests/gpu/ConformanceTable.cpp "${compute[@]}"
link StepBench tests/gpu/StepBench.cpp "${compute[@]}" "${training[@]}"

$out/ConformanceTable "$device"
"${PYTHON:-python3}" tests/pytorch/gpu_race.py --bench $out/StepBench --device "$device" "${@:2}"
