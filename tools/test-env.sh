# shellcheck shell=bash
# Gets what the tests need and sets their environment. Source it from the repository's root.
# To test a driver of your choice, such as a real GPU's, set VK_DRIVER_FILES to its manifest.

tools=$PWD/.tools/vulkan
system_layer=/usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json

apt_install() {
    local sudo=()
    [ "$(id -u)" = 0 ] || sudo=(sudo)
    echo "Installing with apt: $*"
    "${sudo[@]}" apt-get update -q && "${sudo[@]}" apt-get install -qy --no-install-recommends "$@"
}

need() {
    dpkg -s "$@" >/dev/null 2>&1 || apt_install "$@"
}

conda_install() {
    echo "Installing with micromamba into $tools: $*"
    local action=create
    [ ! -d "$tools/conda-meta" ] || action=install
    micromamba "$action" -qy -p "$tools" --override-channels -c conda-forge "$@" || return
    # The layer and the driver need this libstdc++, and fail to load once an older one is in the process. The other
    # libraries stay off the library path, where they would replace the system's for every program.
    mkdir -p "$tools/exposed"
    ln -sf ../lib/{libvulkan.so.1,libVkLayer_khronos_validation.so,libstdc++.so.6} "$tools/exposed"
}

missing=()
command -v cmake >/dev/null || missing+=(cmake)
/sbin/ldconfig -p | grep 'libvulkan\.so\.1 ' >/dev/null || missing+=(libvulkan1)
compgen -G '/usr/share/vulkan/icd.d/lvp_icd*.json' >/dev/null || missing+=(mesa-vulkan-drivers)
[ -f "$system_layer" ] || missing+=(vulkan-validationlayers)
# These two are for examples/engine.
[ -f /usr/include/vulkan/vulkan.h ] || missing+=(libvulkan-dev)
command -v glslangValidator >/dev/null || missing+=(glslang-tools)

if [ ${#missing[@]} -gt 0 ] && ! [[ -d $tools/exposed && -x $tools/bin/glslangValidator ]]; then
    if command -v micromamba >/dev/null; then
        conda_install cmake=4.4.4 libvulkan-loader=1.4.341.0 mesa-lavapipe=26.2.3 vulkan-validation-layers=1.4.341.0 \
            libvulkan-headers=1.4.341.0 glslang=16.6.0
    else
        apt_install "${missing[@]}"
    fi || {
        echo "Could not get: ${missing[*]}. Tests that find no Vulkan device are skipped, except under CI." >&2
        [ -z "${CI+set}" ] || exit 1
    }
fi

if [ -d "$tools/exposed" ]; then
    export PATH=$PATH:$tools/bin LD_LIBRARY_PATH=$tools/exposed${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    export VK_DRIVER_FILES=${VK_DRIVER_FILES:-$tools/share/vulkan/icd.d/lvp_icd.$(uname -m).json}
    export VK_LAYER_PATH=$tools/share/vulkan/explicit_layer.d VULKAN_SDK=$tools
    export TACHY_VULKAN_VALIDATE=1 VK_LAYER_VALIDATE_SYNC=1
elif [ -f "$system_layer" ]; then
    export TACHY_VULKAN_VALIDATE=1 VK_LAYER_VALIDATE_SYNC=1
    # Older layers have only this setting for it, and newer ones print a warning if it is set.
    grep -q '"validate_sync"' "$system_layer" ||
        export VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT
fi
