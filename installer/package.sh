#!/usr/bin/env bash
# Builds Strata, and makes a Debian package of it in build/. Prints the package's path.
# Usage: installer/package.sh
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
umask 022

installer/build.sh installable

version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' build/CMakeCache.txt)
rm -rf build/package
mkdir -p build/package
cp -r installer/debian build/package
# As in Debian, the maintainer is whoever makes the package.
name=${DEBFULLNAME:-$(git config user.name 2>/dev/null || id -un)}
maintainer="$name <${DEBEMAIL:-$(git config user.email 2>/dev/null || echo "$(id -un)@$(uname -n)")}>"
sed -i "1a Maintainer: $maintainer" build/package/debian/control
cd build/package
root=debian/strata

DESTDIR=$PWD/$root cmake --install .. --prefix /usr --strip >/dev/null
cat >debian/changelog <<END
strata ($version) unstable; urgency=medium

  * Strata $version.

 -- $maintainer  $(date --rfc-email --date="@${SOURCE_DATE_EPOCH:-$(date +%s)}")
END

# Where Debian wants things otherwise than other systems do.
docs=$root/usr/share/doc/strata
rm $docs/LICENSE
cp debian/{changelog,copyright} $docs
gzip -9 --no-name $docs/changelog $root/usr/share/man/man1/*
mv $root/usr/share/zsh/{site-functions,vendor-completions}
chmod -R u=rwX,go=rX $root

# A module is loaded only when it is used, so what those for GPUs and clusters link to is not required.
fields=(-dDepends "$root"/usr/bin/*)
for module in "$root"/usr/lib/strata/*; do
    patchelf --set-rpath "\$ORIGIN" "$module" # The rest of its search path is this machine's.
    case ${module##*/libstrata-} in
    cuda*) ;; # NVIDIA's libraries come from outside Debian's main archive.
    opencl*) fields+=(-dRecommends "$module") ;;
    mpi*) fields+=(-dSuggests "$module") ;;
    *) fields+=(-dDepends "$module") ;;
    esac
done

mkdir $root/DEBIAN
dpkg-shlibdeps --warnings=0 "${fields[@]}"
dpkg-gencontrol -P$root
(cd $root && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
package=$(dirname "$PWD")/strata_${version}_$(dpkg --print-architecture).deb
dpkg-deb --root-owner-group -Zxz -z1 --build $root "$package" >&2
echo "$package"
