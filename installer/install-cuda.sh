#!/usr/bin/env bash
# Downloads NVIDIA's CUDA 12 libraries for Strata alone: 1.8 GB, which unpack to 2.5 GB. It needs pip, and no root.
# They come under NVIDIA's licences, which lie beside them. To remove them, delete the folder that this prints.
set -euo pipefail

[[ ${XDG_DATA_HOME:-} == /* ]] || XDG_DATA_HOME=$HOME/.local/share
folder=$XDG_DATA_HOME/strata/cuda
if ! python3 -m pip --version &>/dev/null; then
    echo "This needs pip. On Debian and Ubuntu: sudo apt install python3-pip" >&2
    exit 1
fi

mkdir -p "${folder%/*}"
partial=$(mktemp -d "$folder.XXXXXX")
trap 'rm -rf "$partial"' EXIT
mkdir "$partial/downloads" # /tmp may lie in memory.
# These run on every driver from 525 on. A later cuDNN would leave out the cards before Turing.
TMPDIR=$partial/downloads python3 -m pip install --target "$partial/cuda" --no-deps --no-cache-dir --only-binary :all: \
    nvidia-cublas-cu12==12.8.4.1 nvidia-cuda-nvcc-cu12==12.8.93 nvidia-cuda-nvrtc-cu12==12.8.93 \
    nvidia-cuda-runtime-cu12==12.8.90 nvidia-cudnn-cu12==9.10.2.21 nvidia-nccl-cu12==2.27.3 >&2
rm -rf "$folder"
mv "$partial/cuda" "$folder"
echo "CUDA is now in $folder. Start Strata again; in a checkout, do so with ./run.sh."
