#!/usr/bin/env bash
# Installs from the tarball and from a git clone, deletes the source, and uses what was installed as a user would.
set -euo pipefail
root=$PWD
BUILD=$(realpath "${BUILD:-build}")
cuda=$(make -s --no-print-directory --eval='cuda: ; @echo $(CUDA_HOME)' cuda)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
unset MAKEFLAGS MAKELEVEL WARPTUNE_POLICY_PATH
export BUILD WARPTUNE_DB=$work/tuning.db WARPTUNE_CACHE=$work/cache
umask 077

# Unoptimised, to be quick.
make_in() {
    make -s -j2 -C "$1" BUILD=build CUDA_HOME="$cuda" CFLAGS=-O0 "${@:2}"
}

on_cpu() {
    "$root/tests/on-cpu" "$@"
}

mkdir "$work/user"
cp tests/programs/{every_call.c,calls.h} tests/install/CMakeLists.txt "$work/user"
cp tests/programs/every_call.c "$work/user/every_call.cc"

# From the tarball, staged in DESTDIR and then moved into place, and used through pkg-config.
make -s dist BUILD="$work"
tar -C "$work" -xf "$work"/warptune-*.tar.gz
unpacked=$(echo "$work"/warptune-*/)
prefix=$work/opt
make_in "$unpacked" install PREFIX="$prefix" DESTDIR="$work/stage"
[ ! -e "$prefix" ]
mv "$work/stage$prefix" "$prefix"
[ -z "$(find "$work/stage" ! -type d)$(find "$prefix" ! -perm -o=r)" ]
rm -r "$unpacked"

# A clone of the working tree, which need not be a repository. The tarball lacks none of its files.
git init -q "$work/origin"
git -C "$work/origin" --work-tree="$root" add -- "$root/.gitignore" "$root"/{Makefile,docs,gen,mk,results,runtime,scripts,templates,tests,tune}
git -C "$work/origin" -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit -qm test
git clone -q "$work/origin" "$work/clone"
if git ls-files --error-unmatch Makefile &>/dev/null; then
    [ -z "$(git ls-files | sort | comm -23 - <(tar -tf "$work"/warptune-*.tar.gz | cut -d/ -f2- | sort))" ]
fi
spaced="$work/my programs"
make_in "$work/clone" install PREFIX="$spaced" LIBDIR="$spaced/lib/$(${CC:-cc} -dumpmachine)"
while IFS='|' read -r setting complaint; do
    if make_in "$work/clone" install PREFIX="$work/unused" "$setting" 2>"$work/message"; then false; fi
    grep -q "$complaint" "$work/message"
done <<END
PREFIX=relative|PREFIX must be an absolute path
LIBDIR=lib64|LIBDIR must be an absolute path
DESTDIR=~/stage|DESTDIR must be an absolute path
PREFIX=$work/it's|PREFIX must have no quote
prefix=$work/lower|write prefix in capitals
END
rm -rf "$work/clone" "$work/origin"
cd "$work/user"

export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
version=$(pkg-config --modversion warptune)
for compiler in "${CC:-cc} -std=c11 every_call.c" "${CXX:-c++} -std=c++11 every_call.cc"; do
    build="$compiler -Wall -Wextra -Werror -pedantic -idirafter $cuda/include -L$cuda/lib64/stubs"
    # shellcheck disable=SC2046 # flags are split on purpose
    $build $(pkg-config --cflags --libs warptune) -Wl,-rpath,"$prefix/lib" -lcuda -o shared
    # shellcheck disable=SC2046
    $build $(pkg-config --static --cflags --libs warptune | sed s/-lwarptune/-l:libwarptune.a/) -lcuda -o static
    objdump -p shared | grep "NEEDED *libwarptune.so.${version%%.*}$" >/dev/null
    [[ $(objdump -p static) != *NEEDED*libwarptune* ]]
    on_cpu ./shared >/dev/null
    on_cpu ./static >/dev/null
done

cmake -S . -B cmake -DCMAKE_PREFIX_PATH="$spaced" -DCUDAToolkit_ROOT="$cuda" >/dev/null
cmake --build cmake >/dev/null
for program in cmake/{c,cc}_{warptune,static}; do
    on_cpu "$program" >/dev/null
done

# What an administrator exports into the share folder serves a user with no database.
for installed in "$prefix" "$spaced"; do
    "$installed/bin/tune" --version | grep -F "$version" >/dev/null
    "$installed/bin/tune" source scan --type f32 --count 1M --arch sm_90 | grep wt_scan >/dev/null
done
on_cpu "$prefix/bin/tune" reduce --case sum_i32 --sizes 2^16 --policies none >/dev/null
"$prefix/bin/tune" export >"$prefix/share/warptune/site.json"
rm "$WARPTUNE_DB"
on_cpu ./shared | grep "^call 0: .*$prefix/share/warptune/site.json" >/dev/null

# The man page has every command, and every option of `tune` itself.
"$prefix/bin/tune" --help | grep -oP '^  \Ktune [a-z]+(?=  +[A-Z])|^ +(-., )?\K--[a-z]+' | while read -r word; do
    sed 's/\\-/-/g' "$prefix/share/man/man1/tune.1" | grep -F -- "$word" >/dev/null || { echo "tune.1 lacks $word" && false; }
done

make -s -C "$root" uninstall PREFIX="$prefix"
[ "$(find "$prefix" ! -type d)" = "$prefix/share/warptune/site.json" ]
make -s -C "$root" uninstall PREFIX="$spaced" LIBDIR="$spaced/lib/$(${CC:-cc} -dumpmachine)"
[ -z "$(find "$spaced" ! -type d -o -name warptune)" ]
