#!/usr/bin/env bash
# Photographs the way from a folder of pictures to predictions, a cross-validation, and the viewer.
# It downloads a pretrained model.
# Usage: docs/images/take-job-screenshots.sh [FOLDER]
set -euo pipefail
# shellcheck source=docs/images/screen.sh
source "$(dirname "$(readlink -f "$0")")/screen.sh"

fashion=/usr/share/datasets/fashion-mnist
names=(T-shirt Trouser Pullover Dress Coat Sandal Shirt Sneaker Bag "Ankle boot")
cli=$root/build/bin/strata-cli

# Of its first 1,500 test pictures, 400 are labelled, the next 100 are new, and the rest gives two classes.
cd "$home"
mkdir pictures new
zcat $fashion/t10k-images-idx3-ubyte.gz | tail -c +17 >images
head -c $((1500 * 28 * 28)) images | convert -size 28x28 -depth 8 gray:- pictures/%d.png
mapfile -t labels < <(zcat $fashion/t10k-labels-idx1-ubyte.gz | od -An -v -j8 -w1 -tu1)
for ((at = 0; at < 1500; ++at)); do
    name=${names[labels[at]]}
    if ((at < 400)); then
        install -D pictures/$at.png "clothes/$name/$at.png"
    elif ((at < 500)); then
        mv pictures/$at.png new
    elif [[ $name == *hirt ]]; then
        install -D pictures/$at.png "shirts/$name/$at.png"
    fi
done

open_window 1280 720 clothes
xdotool sleep 15
pictures=$home photograph suggested
click 1165 657 # Download and Train
deadline=$((SECONDS + 200))
until grep -qs '"finished"' "$XDG_DATA_HOME"/strata/runs/*/run.json || ((SECONDS > deadline)); do sleep 1; done
pictures=$home photograph trained
montage suggested.png trained.png -tile 2x -geometry 960x+4+0 -background none -strip "$pictures/path.png"

xdotool key ctrl+6 sleep 1
click 690 138 # Folder
xdotool sleep 1 type "$home/new"
xdotool sleep 1 key Return sleep 8
click 400 182 # The order
xdotool key Down key Return
photograph predict
close_window

"$cli" sweep "$root/resources/templates/lenet-5.json" --out folds --folds 5 --set training.epochs=40 \
    --set training.batch_size=16 --set "data={\"train\": \"$home/shirts\"}" --set model.layers.scores.units=2
open_window 1280 600 folds/lenet-5-*
xdotool key ctrl+5 sleep 5
photograph folds
close_window

"$cli" train "$root/resources/templates/unet-3d.json" --out shapes --set training.epochs=2
open_window 1280 720 shapes
xdotool key ctrl+5 sleep 8
photograph viewer
