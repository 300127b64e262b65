#!/usr/bin/env bash
# Builds Strata, and makes one file of it in build/ that runs without root and without the checkout. Prints its path.
# It runs on systems whose C and C++ libraries are no older than this one's.
# Usage: installer/portable.sh
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
umask 022

installer/build.sh installable
version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' build/CMakeCache.txt)
root=$PWD/build/portable
system=/usr/lib/$(c++ -print-multiarch)
rm -rf "$root"
cmake --install build --prefix "$root" --strip >/dev/null
[[ -f $root/lib/strata/libstrata-cuda.so ]] ||
    echo "This file will lack CUDA. To include it, first run installer/install-cuda.sh." >&2

# What the programs read at run time. `taken` lists all that comes from this system, for its licences.
taken=()
take() {
    install -D -m 644 "$1" "$root/$2"
    taken+=("$1")
}
for plugin in "$system"/qt6/plugins/{imageformats/libq{gif,jpeg,svg}.so,platforminputcontexts/*} \
    "$system"/qt6/plugins/{platforms/libq{offscreen,wayland-generic,xcb}.so,tls/*} \
    "$system"/qt6/plugins/{wayland-decoration-client/libbradient.so,wayland-shell-integration/libxdg-shell.so}; do
    take "$plugin" "lib/plugins/${plugin#*/qt6/plugins/}"
done
printf '[Paths]\nPrefix=..\nPlugins=lib/plugins\n' >"$root/bin/qt.conf"
for font in /usr/share/fonts/opentype/inter/Inter-{Regular,Italic,Medium,SemiBold,Bold}.otf \
    /usr/share/fonts/truetype/dejavu/DejaVuSans{,Mono}.ttf; do
    take "$font" "share/strata/fonts/${font##*/}"
done
for file in /usr/share/datasets/fashion-mnist/*; do
    take "$file" "${file#/usr/}"
done

# The libraries. NVIDIA's and MPI's stay the system's, and so do those that every system has. A spare is used only where
# the system has none of its own: drivers and desktops load these too, and may need a later version than ours.
everywhere='^(ld-linux.*|lib(c|dl|gcc_s|m|mvec|pthread|resolv|rt|stdc\+\+|strata-.*))\.so'
spares='^lib(EGL|GL.*|OpenCL|OpenGL|X.*|dbus-1|expat|ffi|fontconfig|freetype|harfbuzz|lzma|wayland-.*|xcb.*|xkbcommon.*|xml2|z|zstd)\.so'
while IFS= read -r library; do
    name=${library##*/}
    if [[ $name =~ $spares ]]; then
        take "$library" "lib/spare/$name"
    elif [[ ! $name =~ $everywhere ]]; then
        take "$library" "lib/$name"
    fi
done < <(find "$root/bin" "$root/lib" -type f ! -name qt.conf ! -name 'libstrata-cuda.so' ! -name 'libstrata-mpi.so' \
    -exec ldd {} + | sed -n 's|.* => \(/.*\) (0x.*|\1|p' | sort -u)

while IFS= read -r file; do
    lib=\$ORIGIN/$(realpath --relative-to="${file%/*}" "$root/lib")
    patchelf --set-rpath "$lib/strata:$lib:$system:/usr/lib64:/usr/lib:$lib/spare" "$file"
done < <(find "$root/bin" "$root/lib" -type f ! -name qt.conf)

# dpkg may know a file under /lib or under /usr/lib.
mapfile -t packages < <(realpath "${taken[@]}" | sed 's|^/usr|*|' | xargs -d '\n' dpkg-query --search | cut -d: -f1 | sort -u)
licences=$root/share/doc/strata/bundled
mkdir "$licences"
for package in "${packages[@]}"; do
    cp "/usr/share/doc/$package/copyright" "$licences/$package.txt"
done
cp -rL /usr/share/common-licenses "$licences"
dpkg-query --show --showformat='${source:Package} ${source:Version}\n' "${packages[@]}" | sort -u >"$licences/SOURCES"

# Every system has gzip, and a bare one nothing better.
tar --create --gzip --owner=0 --group=0 --file "$root.tar.gz" --directory "$root" .
portable=$PWD/build/strata-$version-$(uname -m).run
sed "s/@ID@/$version-$(sha256sum "$root.tar.gz" | cut -c1-12)/" installer/launcher.sh | cat - "$root.tar.gz" >"$portable"
chmod +x "$portable"
rm -r "$root" "$root.tar.gz"
echo "$portable"
