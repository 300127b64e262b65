#!/usr/bin/env bash
# Photographs a diagnostic, the Inside tab, the Inspect page and a U-Net's links.
# Usage: docs/images/take-inspect-screenshots.sh [FOLDER]
set -euo pipefail
# shellcheck source=docs/images/screen.sh
source "$(dirname "$(readlink -f "$0")")/screen.sh"

cd "$home"
templates=$root/resources/templates
# train TEMPLATE RUN [ARGUMENT...]
train() {
    "$root/build/bin/strata-cli" train "$templates/$1.json" --out "$2" --set training.epochs=1 "${@:3}" --set \
        'data.classes=["T-shirt", "Trouser", "Pullover", "Dress", "Coat", "Sandal", "Shirt", "Sneaker", "Bag", "Boot"]'
}

train fashion-cnn slow-statistics --set training.recalibrate=false --set training.validate_every=100 \
    --set model.layers.batch_norm.decay=0.9999 --set model.layers.batch_norm_1.decay=0.9999
open_window 1280 720 slow-statistics
photograph finding
close_window

train fashion-cnn cnn
open_window 1280 720 cnn
click 600 227 # Inside
photograph inside
xdotool key ctrl+5 sleep 8
click 305 547 # Shirts that were taken for T-shirts
photograph inspect
close_window

train fashion-vit vit
open_window 1280 720 vit
xdotool key ctrl+5 sleep 8
xdotool mousemove --window "$window" 800 330 click --repeat 2 1 sleep 3
photograph inspect-attention
close_window

open_window 1280 790 "$templates/unet.json"
switch_theme
xdotool key ctrl+1 ctrl+bracketleft
photograph links
