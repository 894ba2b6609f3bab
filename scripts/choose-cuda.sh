# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash
# For scripts/setup: finds or fetches a CUDA compiler that suits the driver, the GPU and the system.

# Meson takes no toolkit from inside the source tree.
wheels=${XDG_CACHE_HOME:-$HOME/.cache}/gst-cudavision/cuda
toolkit_home=${CUDA_HOME:-/usr/local/cuda}
PATH=$PATH:$toolkit_home/bin:$wheels/nvidia/cu13/bin

is_wsl() { [[ $(uname -r) == *[Mm]icrosoft* ]]; }
! is_wsl || PATH=$PATH:/usr/lib/wsl/lib

has_gpu() {
  { command -v nvidia-smi >/dev/null && [[ $(nvidia-smi 2>&1) != *'No devices were found'* ]]; } ||
    [[ $(lspci 2>/dev/null) =~ (VGA|3D)[a-z\ ]*:\ NVIDIA || -e /etc/nv_tegra_release ]]
}

stop_without_cuda() { stop "$* To build for the CPU alone, pass -Dcuda=disabled."; }

nvcc_version() { version_after release "$1" --version; }

# As 86, one on each line.
present_capabilities() {
  nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | tr -d '. \r' |
    grep -x '[0-9]\+' | sort -nu || true
}

# Prints them as 86,90. Each one that is compiled for takes minutes. A GPU that is newer than nvcc
# gets PTX, which its driver compiles.
present_architectures() {
  local capability known
  for capability in $(present_capabilities); do
    known=$(nvcc --list-gpu-code | sed 's/^sm_//' | awk -v most="$capability" '$1 + 0 == $1 && $1 >= 75 && $1 <= most' | sort -n | tail -n 1)
    if [[ $known == "$capability" ]]; then
      echo "$known"
    elif [[ -n $known ]]; then
      echo "$known-virtual"
    fi
  done | uniq | paste -sd,
}

# Prints why that compiler is of no use with a driver of that CUDA version, or nothing.
problem_with() {
  local nvcc=$1 driver=$2 version folder printed
  version=$(nvcc_version "$nvcc")
  if ! is_at_least "$version" 12.0; then
    echo "$nvcc is older than CUDA 12."
  elif [[ -n $driver ]] && ((${version%.*} > ${driver%.*})); then
    echo "$nvcc is of CUDA $version, and the driver runs only CUDA ${driver%.*}."
  else
    folder=$(mktemp -d)
    printf '#include <cmath>\n__global__ void probe() {}\n' >"$folder/probe.cu"
    printed=$("$nvcc" -std=c++20 -c "$folder/probe.cu" -o "$folder/probe.o" 2>&1) ||
      echo "$nvcc does not work with this system's compiler or C library: $(grep -m1 error <<<"$printed" || echo "$printed")"
    rm -rf "$folder"
  fi
}

# Puts the first of those that suits at the head of PATH. Otherwise `problems` says why none does.
use_first_suitable() {
  local driver=$1 nvcc problem
  shift
  for nvcc in "$@"; do
    [[ -x $nvcc ]] || continue
    problem=$(problem_with "$nvcc" "$driver")
    if [[ -z $problem ]]; then
      PATH=$(dirname "$nvcc"):$PATH
      return
    fi
    [[ $problems == *"$problem"* ]] || problems+="$problem "
  done
  return 1
}

install_wheels() {
  local version=13.0
  # The headers of earlier ones declare rsqrt() otherwise than glibc does from 2.42.
  ! is_at_least "$(version_after glibc getconf GNU_LIBC_VERSION)" 2.42 || version=13.2
  install_packages python3-pip
  echo "Installing CUDA $version in $wheels"
  rm -rf "$wheels"
  pip3 install --quiet --target "$wheels" "cuda-toolkit[nvcc,nvvm,crt,cudart,cccl]==$version.*" ||
    stop_without_cuda "CUDA $version could not be fetched."
  # nvcc looks for its libraries there.
  ln -sfn lib "$wheels/nvidia/cu13/lib64"
}

choose_nvcc() {
  local driver newest compilers problems=
  driver=$(version_after 'CUDA (UMD )?Version *:' nvidia-smi)
  newest=$(present_capabilities | tail -n 1)
  ((${newest:-75} >= 75)) ||
    stop_without_cuda "the GPU has compute capability ${newest%?}.${newest: -1}, and the plugin needs 7.5."
  [[ -z $driver ]] || is_at_least "$driver" 12.0 ||
    stop_without_cuda "the NVIDIA driver runs only CUDA $driver. Update it to 580 or later."

  mapfile -t compilers < <(type -aP nvcc)
  if use_first_suitable "$driver" "${compilers[@]}" "$toolkit_home"-1[23]*/bin/nvcc; then
    [[ -n $driver ]] || echo "nvidia-smi names no CUDA version, so the plugin may not find the GPU." >&2
    return
  elif [[ -z $driver ]]; then
    stop_without_cuda "there is an NVIDIA GPU, but nvidia-smi names no CUDA version: $(nvidia-smi 2>&1 | head -n 1). Install the driver, 580 or later."
  elif ! has_apt; then
    stop_without_cuda "${problems}Install CUDA ${driver%.*}."
  elif is_at_least "$driver" 13.0; then
    install_wheels
    use_first_suitable "$driver" "$wheels/nvidia/cu13/bin/nvcc" && return
  # In WSL2 that package's driver library would hide the one of Windows.
  elif ! is_wsl && [[ $(candidate_version nvidia-cuda-toolkit) == 12.* ]]; then
    install_packages nvidia-cuda-toolkit
    mapfile -t compilers < <(type -aP nvcc)
    use_first_suitable "$driver" "${compilers[@]}" && return
  fi
  stop_without_cuda "${problems}The driver runs CUDA $driver: install NVIDIA's toolkit of that version, without a driver package, or update the driver to 580 or later."
}
