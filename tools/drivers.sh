#!/usr/bin/env bash
# Gets the Vulkan drivers that only some scripts need. Source it from the repository's root.

# Unpacks packages of a suite of Debian 12 into a folder, and installs nothing.
unpack_debian() {
    local folder=$PWD/.tools/$1 suite=$2 work
    [ ! -d "$folder" ] || return 0
    echo "Unpacking into $folder: ${*:3}" >&2
    work=$(mktemp -d) && mkdir -p "$work/lists/partial" "$PWD/.tools" || return
    local keys=/usr/share/keyrings/debian-archive-keyring.gpg
    echo "deb [signed-by=$keys] http://deb.debian.org/debian $suite main" >"$work/list"
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/list" -o Dir::Etc::SourceParts=- -o "Dir::Cache=$work"
        -o "Dir::State::Lists=$work/lists" -o Dir::State::status=/dev/null -o "APT::Sandbox::User=$(id -un)")
    (cd "$work" && "${apt[@]}" update && "${apt[@]}" download "${@:3}" && for package in *.deb; do
        dpkg -x "$package" root || exit
    done && mv root "$folder") >&2
    local status=$?
    rm -rf "$work"
    return $status
}

# Mesa 25.0, whose driver has the manifest $1.
use_older_mesa() {
    unpack_debian mesa bookworm-backports mesa-vulkan-drivers libdrm2 libdrm-amdgpu1 || return
    export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$PWD/.tools/mesa/usr/lib/x86_64-linux-gnu
    export VK_DRIVER_FILES=$PWD/.tools/mesa/usr/share/vulkan/icd.d/$1
}

# The system's own. It needs tools/test-env.sh.
use_debian_lavapipe() {
    need mesa-vulkan-drivers || return
    VK_DRIVER_FILES=$(echo /usr/share/vulkan/icd.d/lvp_icd*.json)
    export VK_DRIVER_FILES
}

# RADV_MANIFEST may name one that has RADV_FORCE_FAMILY, as Mesa 25.0 does.
use_radv() {
    if [ -n "${RADV_MANIFEST:-}" ]; then export VK_DRIVER_FILES=$RADV_MANIFEST; else use_older_mesa radeon_icd.json; fi
}

# SWIFTSHADER_MANIFEST may name the one that comes with any Chromium.
use_swiftshader() {
    [ -n "${SWIFTSHADER_MANIFEST:-}" ] || unpack_debian swiftshader bookworm chromium-common || return
    export VK_DRIVER_FILES=${SWIFTSHADER_MANIFEST:-$PWD/.tools/swiftshader/usr/lib/chromium/vk_swiftshader_icd.json}
}
