# SPDX-License-Identifier: LGPL-2.1-or-later
"""What scripts/setup decides on other people's machines. Every tool that it asks is a mock."""

import pathlib
import shutil
import subprocess

import pytest

SCRIPTS = pathlib.Path(__file__).resolve().parents[2] / "scripts"
TOOLS = "awk bash cat cp dirname env grep head ln mkdir mktemp paste rm sed sort tail touch tr uniq"
OLD_BANNER = "| NVIDIA-SMI 580.65.06   Driver Version: 580.65.06   CUDA Version: {}   |"
NEW_BANNER = "| NVIDIA-SMI 610.43   KMD Version: 610.43   CUDA UMD Version: {}   |"
RSQRT = 'echo "mathcalls.h(206): error: exception specification is incompatible"; exit 2'


class Machine:
    def __init__(self, folder):
        self.folder = folder
        shutil.copytree(SCRIPTS, folder / "scripts")
        (folder / "bin").mkdir()
        for tool in TOOLS.split():
            (folder / "bin" / tool).symlink_to(shutil.which(tool))
        log = f'echo "${{0##*/}} $*$more" >>"{folder}/log"'
        self.mock("apt-get", log)
        self.mock("sudo", '"$@"')
        self.mock("dpkg-query", "exit 1")
        self.mock("pkg-config", "[[ $1 == --variable=prefix ]] && echo /usr")
        compiler = """more=" with $(nvcc --version | grep -o 'release [0-9.]*')\""""
        self.mock("meson", f"{compiler}; {log}; mkdir -p build; touch build/build.ninja")
        self.nvcc("13.0", place="wheel")
        self.mock(
            "pip3", f'{log}; mkdir -p "$4/nvidia/cu13"; cp -r "{folder}/wheel" "$4/nvidia/cu13/bin"'
        )
        self.system()

    def mock(self, name, body, place="bin"):
        path = self.folder / place / name
        path.parent.mkdir(exist_ok=True, parents=True)
        path.write_text(f"#!/bin/bash\n{body}\n")
        path.chmod(0o755)

    def system(self, gstreamer="1.22.0-2", toolkit="11.8.89~11.8.0-5", glibc="2.36", kernel="6.1"):
        version = f"[[ $2 == nvidia* ]] && echo {toolkit} || echo {gstreamer}"
        self.mock("apt-cache", f'echo "  Candidate: $({version})"')
        self.mock("getconf", f"echo glibc {glibc}")
        self.mock("uname", f"echo {kernel}")

    def gpu(self, cuda, capabilities="8.6", banner=OLD_BANNER):
        listed = f"printf '%s\\r\\n' {capabilities}"
        self.mock("nvidia-smi", f"if (($#)); then {listed}; else echo '{banner.format(cuda)}'; fi")

    def nvcc(self, version, compiling="", place="bin"):
        body = f"""case $1 in
            --version) echo "Cuda compilation tools, release {version}, V{version}.1";;
            --list-gpu-code) printf 'sm_%s\\n' 70 75 80 86 87 89 90 90a;;
            *) {compiling};;
        esac"""
        self.mock("nvcc", body, place)

    def set_up(self, *options):
        """Returns why it stopped, or None."""
        (self.folder / "log").write_text("")
        names = {"PATH": "bin", "HOME": "home", "CUDA_HOME": "cuda"}
        process = subprocess.run(
            [self.folder / "scripts/setup", *options],
            env={name: str(self.folder / place) for name, place in names.items()},
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )
        assert (process.returncode == 0) == bool(self.ran("meson setup")), process.stderr
        return process.stderr if process.returncode else None

    def ran(self, command):
        lines = (self.folder / "log").read_text().splitlines()
        return "\n".join(line for line in lines if line.startswith(command))

    def expect_cuda(self, architectures, version):
        assert self.set_up() is None
        assert "-Dcuda=enabled" in self.ran("meson setup")
        ending = f"-Dgpu_architectures={architectures} with release {version}"
        assert self.ran("meson setup").endswith(ending)


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_fetches_no_toolkit_without_a_gpu(machine):
    assert machine.set_up() is None
    assert "-Dcuda" not in machine.ran("meson")
    assert not machine.ran("pip3")


@pytest.mark.parametrize("banner", [OLD_BANNER, NEW_BANNER])
def test_fetches_a_toolkit_for_the_driver(machine, banner):
    machine.gpu("13.3", banner=banner)
    machine.expect_cuda("86", "13.0")
    assert machine.ran("pip3").endswith("==13.0.*")
    assert machine.set_up() is None
    assert "--reconfigure" in machine.ran("meson setup")
    assert not machine.ran("pip3")


@pytest.mark.parametrize(
    ("present", "built"), [("8.7", "87"), ("9.0 6.1 7.5 9.0", "75,90"), ("12.0", "90-virtual")]
)
def test_builds_for_the_gpus_that_are_present(machine, present, built):
    machine.gpu("12.8", present)
    machine.nvcc("12.6")
    machine.expect_cuda(built, "12.6")


def test_replaces_a_toolkit_that_the_c_library_breaks(machine):
    machine.system(glibc="2.42")
    machine.gpu("13.0")
    machine.nvcc("13.0", RSQRT)
    machine.nvcc("13.2", place="wheel")
    machine.expect_cuda("86", "13.2")
    assert machine.ran("pip3").endswith("==13.2.*")


def test_stops_if_the_fetched_toolkit_is_broken_too(machine):
    machine.gpu("13.0")
    machine.nvcc("13.0", RSQRT, place="wheel")
    assert "exception specification" in machine.set_up()


def test_takes_no_compiler_that_is_newer_than_the_driver(machine):
    machine.gpu("12.4")
    machine.nvcc("13.0")
    assert "is of CUDA 13.0, and the driver runs only CUDA 12" in machine.set_up()
    machine.nvcc("12.4", place="cuda-12.4/bin")
    machine.expect_cuda("86", "12.4")


@pytest.mark.parametrize("kernel", ["6.12.0-amd64", "6.6.87.2-microsoft-standard-WSL2"])
def test_installs_the_distribution_s_toolkit_but_not_in_wsl(machine, kernel):
    machine.system(toolkit="12.4.131~12.4.1-2", kernel=kernel)
    machine.gpu("12.6")
    assert "install NVIDIA's toolkit" in machine.set_up()
    assert ("nvidia-cuda-toolkit" in machine.ran("apt-get")) == ("WSL" not in kernel)


def test_says_why_a_gpu_is_of_no_use(machine):
    machine.mock("lspci", "echo '01:00.0 VGA compatible controller: NVIDIA Corporation GA106'")
    assert "Install the driver" in machine.set_up()
    machine.mock("nvidia-smi", "echo 'Failed to initialize NVML: version mismatch'; exit 18")
    assert "version mismatch" in machine.set_up()
    machine.gpu("11.4")
    assert "runs only CUDA 11.4" in machine.set_up()
    machine.gpu("13.0", "6.1")
    assert "compute capability 6.1" in machine.set_up()
    assert machine.set_up("-Dcuda=disabled") is None


def test_starts_a_cpu_build_afresh_once_there_is_a_gpu(machine):
    assert machine.set_up() is None
    machine.gpu("13.0")
    machine.expect_cuda("86", "13.0")
    assert "--wipe" in machine.ran("meson setup")


def test_refuses_an_old_system_before_it_installs_anything(machine):
    machine.system(gstreamer="1.20.3-0ubuntu1.1")
    assert "GStreamer 1.20" in machine.set_up()
    assert not machine.ran("apt-get")
