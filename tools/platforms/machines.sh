# shellcheck shell=bash disable=SC2154
# The compilers and emulators of tools/test-platforms, which sets `work` and `model`.

# A Rust of its own, since conda-forge has the other targets' standard libraries for few versions.
use_cross_rust() {
    local rust=$PWD/.tools/cross-rust version=1.94.0
    local conda=(-qy -p "$rust" --override-channels -c conda-forge)
    if [ ! -d "$rust/lib/rustlib/x86_64-pc-windows-msvc" ]; then
        command -v micromamba >/dev/null || { echo "This platform needs micromamba, to install Rust $version" >&2 && return 1; }
        echo "Installing Rust $version with micromamba into $rust"
        micromamba create "${conda[@]}" {rust,rust-src,rust-std-aarch64-unknown-linux-gnu}=$version
        micromamba install "${conda[@]}" --no-deps rust-std-{aarch64-apple-darwin,x86_64-pc-windows-msvc}=$version
    fi
    export PATH=$rust/bin:$PATH CARGO_TARGET_DIR=$work CARGO_PROFILE_DEV_DEBUG=false
    export CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc
}

# conda-forge has no standard library for MinGW, so it is compiled once, by way of an empty crate.
add_mingw_to_rust() {
    local target=x86_64-pc-windows-gnu crate=$work/std folder
    folder=$(rustc --print target-libdir --target $target)
    [ ! -d "$folder" ] || return 0
    mkdir -p "$crate/src" && : >"$crate/src/lib.rs"
    printf '[workspace]\n[package]\nname = "empty"\nedition = "2024"\n' >"$crate/Cargo.toml"
    RUSTC_BOOTSTRAP=1 CARGO_PROFILE_RELEASE_OPT_LEVEL=1 cargo build --release -Zbuild-std=std,panic_unwind --target $target \
        --manifest-path "$crate/Cargo.toml" --target-dir "$crate"
    mkdir -p "$folder" && cp "$crate/$target/release/deps/"*.rlib "$folder"
    rm -r "$crate" "$folder"/libempty-*
}

use_wine() {
    need g++-mingw-w64-x86-64-posix wine wine64 xvfb xauth
    add_mingw_to_rust
    # Not in .tools: it has a link to the root folder, which cargo would follow when it lists the package.
    export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe='
    export LC_ALL=C.UTF-8
    # Rust's standard library needs this DLL, which Wine 8 lacks.
    local random=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
    [ -d "$WINEPREFIX" ] || wine wineboot --init
    [ -f "$random" ] || x86_64-w64-mingw32-gcc -shared tools/platforms/bcryptprimitives.c -o "$random"
    WINEPATH="$(dirname "$(x86_64-w64-mingw32-g++ -print-file-name=libstdc++-6.dll)");/usr/x86_64-w64-mingw32/lib"
    export WINEPATH
}

# Runs a command, with `model` at hand, in a Linux that Bochs boots on the processor $1. qemu has no AVX-512.
in_bochs() (
    need bochs bochs-term bochsbios vgabios isolinux syslinux-common genisoimage cpio >&2
    local box=$work/bochs libraries
    rm -rf "$box" && mkdir -p "$box"/{root/dev,disc}
    [ -d .tools/linux ] || (
        package=$(apt-cache depends linux-image-cloud-amd64 | grep -o 'linux-image-6.*')
        cd "$box" && apt-get -qq -o "APT::Sandbox::User=$(id -un)" download "$package" >&2
        dpkg -x linux-image-*.deb linux && mv linux "$OLDPWD/.tools"
    )
    cc -static tools/platforms/init.c -o "$box/root/init"
    strip "$2" -o "$box/root/command"
    mapfile -t libraries < <(ldd "$2" | grep -o '/[^ ]*')
    cp --parents -L "$model" "${libraries[@]}" "$box/root"
    cp .tools/linux/boot/vmlinuz-* "$box/disc/linux"
    cp /usr/lib/ISOLINUX/isolinux.bin /usr/lib/syslinux/modules/bios/ldlinux.c32 "$box/disc"
    cd "$box" || exit
    (cd root && find . | cpio --quiet -o -H newc) >disc/root
    # Bochs describes the features that are cleared here wrongly. What follows -- is given to init.
    echo "default linux initrd=root console=ttyS0,115200 loglevel=0 mitigations=off cryptomgr.notests" \
        "clearcpuid=xsaves,xsavec,pku,fsrm,aperfmperf TACHY_DEVICE=cpu -- /command ${*:3}" >disc/isolinux.cfg
    genisoimage -quiet -o disc.iso -b isolinux.bin -no-emul-boot -boot-load-size 4 -boot-info-table disc
    printf '%s\n' 'megs: 1024' "cpu: model=$1, ips=50000000" 'ata0-master: type=cdrom, path=disc.iso, status=inserted' \
        'boot: cdrom' 'com1: enabled=1, mode=file, dev=output' 'display_library: term' 'sound: driver=dummy' \
        'panic: action=fatal' >settings
    # Debian's Bochs starts in its debugger, and counts a power-off as a failure.
    echo continue >debugger
    TERM=xterm timeout --foreground -s KILL 4h bochs-bin -q -f settings -rc debugger </dev/null >log 2>&1 || true
    tr -d '\r' <output | grep -vx 'wait status 0'
    grep -q '^wait status 0' output
)
