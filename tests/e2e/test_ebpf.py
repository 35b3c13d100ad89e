"""eBPF mode, in a guest: programs are never loaded into the machine's own kernel. It is booted once, for all cases."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness.calls import ERRORS, breaking, build_static_client
from harness.mishap import BINARY, ROOT, SANITIZED, write_scenario

KERNEL = Path(os.environ.get("MISHAP_TEST_KERNEL", ROOT / "build/guest/vmlinuz"))
HOOKS = os.environ.get("MISHAP_TEST_HOOKS", "security hooks")
RUN = "mishap run --seed 1 --mode ebpf --config /$case.json --report /report.json --"
CHANCE = [breaking("openat") | {"probability": 0.3}]

# Name: the experiments, and a line of shell.
CASES = {call: ([breaking(call)], f"{RUN} calls") for call in ERRORS} | {
    "check": ([], "mishap check"),
    "race": (
        [breaking("openat") | {"when": {"nth": 777}}, breaking("openat") | {"when": {"every": 100}}],
        f"{RUN} calls 200",
    ),
    # The kernel rewrites kprobes a moment after they are attached.
    "late": ([breaking("openat")], f"{RUN} sh -c 'sleep 2; calls'"),
    "path": (
        [breaking("write", path="/work/logs/*.log")],
        f"mkdir logs; {RUN} sh -c 'echo a >logs/a.log; echo b >logs/b; cat logs/*'",
    ),
    "relative": (
        [breaking("openat", path="/work/x")],
        f"echo x >x; {RUN} sh -c 'cat x; cat ./x; cd /; cat work/x /work/x; true'",
    ),
    "app": ([breaking("openat", app="CALLS")], f"{RUN} sh -c 'echo fine >x; cat x; calls'"),
    "destination": (
        [breaking("connect", destination="10.0.0.1"), breaking("sendmsg", destination="localhost")],
        f"{RUN} calls",
    ),
    "sibling": (
        [breaking("openat", path="data.txt")],
        f"mkfifo a b; (cat a; calls; echo >b) & {RUN} sh -c 'echo -n >a; cat b; calls'",
    ),
    "chance": (CHANCE, f"{RUN} calls 20"),
    "chance_seccomp": (CHANCE, f"cp /chance.json /$case.json; {RUN.replace('ebpf', 'seccomp')} calls 20"),
    "delay": ([{"match": {"syscall": "read"}, "fault": {"delay": "1s"}}], f"{RUN} echo ran"),
    # Yama lets a process look only into its descendants.
    "orphan": (
        [breaking("openat")],
        "echo 1 >/proc/sys/kernel/yama/ptrace_scope; chmod 777 . /; "
        + f"su nobody -c \"{RUN.replace('ebpf', 'auto')} sh -c '(calls &) | cat'\"",
    ),
}


def boot(folder):
    for name in ("bin", "dev", "etc", "proc", "sys", "tmp"):
        (folder / name).mkdir()
    for file in (shutil.which("busybox"), BINARY):
        shutil.copy(file, folder / "bin")
    for library in re.findall(r"/\S+", subprocess.run(["ldd", BINARY], capture_output=True, text=True).stdout):
        (folder / library[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(library, folder / library[1:])
    build_static_client(folder / "bin/calls")
    (folder / "etc/passwd").write_text("root:x:0:0::/:/bin/sh\nnobody:x:65534:65534::/:/bin/sh\n")
    script = "#!/bin/busybox sh\n/bin/busybox --install -s /bin; export PATH=/bin; chmod 777 /tmp\n"
    script += "mount -t proc p /proc; mount -t sysfs s /sys; mount -t devtmpfs d /dev; ip link set lo up\n"
    for name, (experiments, line) in CASES.items():
        write_scenario(folder / f"{name}.json", experiments)
        script += f"case={name}; cd /; rm -rf /work /report.json; mkdir /work; cd /work\n({line}) >/out 2>/err\n"
        script += 'echo "@@ $case $?"; cat /out; echo @@; cat /err; echo @@; cat /report.json 2>/dev/null\n'
    (folder / "init").write_text(script + "echo @@ end; reboot -f\n")
    (folder / "init").chmod(0o755)
    subprocess.run("find . | cpio --quiet -o -H newc > ../initrd", shell=True, cwd=folder, check=True)
    command = "qemu-system-x86_64 -accel tcg -smp 2 -m 512 -nodefaults -nic none -display none".split()
    command += ["-serial", "stdio", "-no-reboot"]
    command += [
        "-kernel",
        KERNEL,
        "-initrd",
        folder.parent / "initrd",
        "-append",
        "console=ttyS0 quiet loglevel=1 panic=-1",
    ]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=400).stdout


def test_in_a_guest(tmp_path):
    if SANITIZED:
        pytest.skip("the release build is tested")
    if not KERNEL.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the kernel that scripts/test fetches")
    (tmp_path / "root").mkdir()
    console = boot(tmp_path / "root")
    assert "@@ end" in console, console
    code, out, err, report = {}, {}, {}, {}
    for name, status, *texts in re.findall(r"@@ (\w+) (\d+)\n(.*?)@@\n(.*?)@@\n(.*?)(?=@@ )", console, re.S):
        code[name], out[name], err[name], report[name] = int(status), texts[0], texts[1], json.loads(texts[2] or "{}")
    counts = {
        name: [(e["matched"], e["fired"]) for e in found.get("experiments", [])] for name, found in report.items()
    }

    assert f"ebpf mode:    ok ({HOOKS})" in out["check"], console
    for call, error in ERRORS.items():
        if call == "fsync" and HOOKS != "kprobes":
            assert (code[call], out[call]) == (2, "") and "CONFIG_BPF_KPROBE_OVERRIDE" in err[call]
        else:
            assert (code[call], out[call], counts[call]) == (0, f"{call} {error}\n", [(1, 1)]), err[call]
    assert report["write"]["events"][0]["path"] == "/work/data.txt" and report["write"]["events"][0]["pid"] > 0
    assert report["connect"]["events"][0]["url"].startswith("127.0.0.1:")
    assert (counts["race"], out["race"].count("failed")) == ([(1600, 1), (1600, 16)], 17)
    assert out["late"] == "openat EACCES\n"
    assert (out["path"], counts["path"]) == ("b\n", [(1, 1)])
    assert (out["relative"], counts["relative"]) == ("", [(4, 4)])
    assert out["app"] == "fine\nopenat EACCES\n"
    assert (out["destination"], counts["destination"]) == ("sendmsg EPIPE\n", [(0, 0), (1, 1)])
    assert out["sibling"] == "ok 8 8 8 8\n\nopenat EACCES\n"
    picked = [sorted(event["match"] for event in report[name]["events"]) for name in ("chance", "chance_seccomp")]
    assert picked[0] == picked[1] and 20 < len(picked[0]) < 80
    assert (code["delay"], out["delay"]) == (2, "") and "cannot carry out 'delay 1 s'" in err["delay"]
    assert (out["orphan"], report["orphan"]["mode"]) == ("openat EACCES\n", "seccomp"), err["orphan"]
