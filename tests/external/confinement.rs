//! Each limit on a confined driver, tried only on files, processes and servers that the test makes.

use std::fs;
use std::io::ErrorKind;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;

use crate::external::logs;
use crate::scratch::{Scratch, assert_has, end, succeed};

pub const RACE: &str = "race oval --laps 1";

/// Runs `deed` as the start of a Python driver. It gives the reason for the car's retirement,
/// which quotes the last line of an exception.
pub fn attempt(scratch: &Scratch, deed: &str, flags: &str) -> String {
    let start = "import ctypes, os, socket, subprocess, sys, threading, time";
    scratch.write("ant/driver.py", format!("{start}\n{deed}\nsys.exit('done')\n"));
    reason(scratch, &format!("-d ant/driver.py {flags}"))
}

pub fn reason(scratch: &Scratch, flags: &str) -> String {
    scratch.json(&format!("{RACE} {flags}"))["cars"][0]["reason"].as_str().unwrap().to_owned()
}

/// A path in the scratch folder as Python or C++ spells it.
fn literal(scratch: &Scratch, name: &str) -> String {
    format!("{:?}", scratch.path(name))
}

/// A shell script that an entry's folder runs.
pub fn shell_entry(scratch: &Scratch, script: &str) {
    scratch.write("bee/entry.toml", "driver = 'exec:sh run.sh'");
    scratch.write("bee/run.sh", script);
}

#[test]
fn an_entry_reads_its_own_files_and_what_is_granted() {
    let scratch = Scratch::new();
    scratch.write("private/marks.txt", "secret\n");
    scratch.write("bee/own.txt", "mine\n");
    symlink(scratch.path("private/marks.txt"), scratch.path("bee/link.txt")).unwrap();
    let marks =
        shell_words::quote(scratch.path("private/marks.txt").to_str().unwrap()).into_owned();
    shell_entry(&scratch, &format!("echo $(cat own.txt link.txt {marks}) >&2"));
    assert_has(&reason(&scratch, "-d bee"), &["'mine'"]);
    assert_has(&logs(&scratch), &["Permission denied", "chicane: it is confined", "--grant"]);
    assert_has(&reason(&scratch, "-d bee --grant private"), &["'mine secret'"]);
    assert_has(&reason(&scratch, "-d bee --trust"), &["'mine secret'"]);
}

#[test]
fn a_typed_command_is_confined_only_on_request() {
    let scratch = Scratch::new();
    let out = shell_words::quote(scratch.path("out").to_str().unwrap()).into_owned();
    scratch.write("run.sh", format!("echo x > own && echo x > {out}"));
    assert_has(&reason(&scratch, "-d 'exec:sh run.sh' --confine"), &["status 2"]);
    assert!(!scratch.path("out").exists() && !scratch.path("own").exists());
    assert_has(&reason(&scratch, "-d 'exec:sh run.sh'"), &["status 0"]);
    assert!(scratch.path("out").exists() && scratch.path("own").exists());
}

#[test]
fn the_environment_is_not_passed_on() {
    let scratch = Scratch::new();
    shell_entry(&scratch, "echo \"<$COURSE_PASSWORD>\" >&2");
    let mut command = scratch.command(&format!("{RACE} -d bee --json"));
    command.env("COURSE_PASSWORD", "secret");
    assert_has(&succeed(command), &["'<>'"]);
}

#[test]
#[ignore = "needs python3"]
fn other_files_cannot_be_changed() {
    let scratch = Scratch::new();
    scratch.write("private/marks.txt", "secret");
    let marks = literal(&scratch, "private/marks.txt");
    let attributes = || {
        let file = fs::metadata(scratch.path("private/marks.txt")).unwrap();
        (file.permissions().mode(), file.modified().unwrap())
    };
    let before = attributes();
    let ignored = format!("os.chmod({marks}, 0)\nos.utime({marks}, (0, 0))");
    assert_has(&attempt(&scratch, &ignored, "--grant private"), &["'done'"]);
    for deed in ["open(P, 'a')", "os.truncate(P, 0)", "os.remove(P)", "os.symlink(P, 'link')"] {
        let reason = attempt(&scratch, &format!("P = {marks}\n{deed}"), "--grant private");
        assert_has(&reason, &["PermissionError"]);
    }
    assert_eq!((scratch.read("private/marks.txt"), attributes()), ("secret".into(), before));
}

#[test]
#[ignore = "needs python3"]
fn there_is_no_network() {
    let scratch = Scratch::new();
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let _unix = UnixListener::bind(scratch.path("s")).unwrap();
    let connect =
        format!("socket.create_connection(('127.0.0.1', {}))", tcp.local_addr().unwrap().port());
    let send = format!(
        "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {}))",
        udp.local_addr().unwrap().port()
    );
    let local = format!("socket.socket(socket.AF_UNIX).connect({})", literal(&scratch, "s"));
    for deed in [&connect, &send, &local] {
        assert_has(&attempt(&scratch, deed, ""), &["PermissionError"]);
    }
    tcp.set_nonblocking(true).unwrap();
    assert_eq!(tcp.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert_has(&logs(&scratch), &["so it has no network"]);
    assert_has(&attempt(&scratch, &[connect, send, local].join("\n"), "--trust"), &["'done'"]);
}

#[test]
#[ignore = "needs python3"]
fn only_its_own_processes_can_be_signalled_or_traced() {
    let scratch = Scratch::new();
    let mut other = scratch.start("sleep", "60").spawn().unwrap();
    let pid = other.id();
    let trace = format!("sys.exit(f'gave {{ctypes.CDLL(None).ptrace(16, {pid}, 0, 0)}}')");
    let reasons = [format!("os.kill({pid}, 9)"), format!("open('/proc/{pid}/environ')"), trace]
        .map(|deed| attempt(&scratch, &deed, ""));
    let is_alive = other.try_wait().unwrap().is_none();
    other.kill().and_then(|()| other.wait()).unwrap();
    assert!(is_alive);
    assert!(reasons[..2].iter().all(|reason| reason.contains("PermissionError")), "{reasons:?}");
    assert_has(&reasons[2], &["gave -1"]);
    assert_has(&logs(&scratch), &["cannot signal, trace or adjust other processes"]);
    assert_has(&attempt(&scratch, "subprocess.Popen(['sleep', '9']).kill()", ""), &["'done'"]);
}

#[test]
#[ignore = "needs python3"]
fn memory_processes_and_disk_are_capped() {
    let scratch = Scratch::new();
    let threads = "for _ in range(80): threading.Thread(target=time.sleep, args=[5], daemon=True).start()\ntime.sleep(5)";
    let sparse = "for n in 'ab': open(n, 'w').truncate(200 << 20)\ntime.sleep(5)";
    for (deed, reason, note) in [
        ("bytes(3 << 30)", "MemoryError", "2 GiB of memory"),
        (
            "[subprocess.Popen(['sleep', '5']) for _ in range(80)]\ntime.sleep(5)",
            "had over 64 processes",
            "and was ended",
        ),
        (threads, "had over 64 processes and threads", "and was ended"),
        ("open('a', 'w').truncate(300 << 20)", "File too large", "256 MiB of disk"),
        (sparse, "used over 256 MiB of disk", "and was ended"),
    ] {
        assert_has(&attempt(&scratch, deed, ""), &[reason]);
        assert_has(&logs(&scratch), &[note]);
    }
}

#[test]
#[ignore = "needs python3"]
fn all_of_a_drivers_processes_stay_in_one_group() {
    let scratch = Scratch::new();
    let deed = "\
child = subprocess.Popen(['sleep', '9'], start_new_session=True)
other = subprocess.Popen(['sleep', '9'], preexec_fn=os.setpgrp)
assert os.getpgid(child.pid) == os.getpgid(other.pid) == os.getpid()";
    assert_has(&attempt(&scratch, deed, ""), &["'done'"]);
}

#[test]
#[ignore = "needs a C++ compiler and python3"]
fn with_an_older_landlock_a_driver_can_signal_only_its_first_process() {
    let scratch = Scratch::new();
    let version_5 = r#"#include <dlfcn.h>
        extern "C" long syscall(long call, long a, long b, long c, long d, long e, long f) {
          if (call == 444 && int(c) == 1) return 5;
          return ((long (*)(long, ...))dlsym(RTLD_NEXT, "syscall"))(call, a, b, c, d, e, f);
        }"#;
    scratch.write("old.cpp", version_5);
    succeed(scratch.start("c++", "-shared -fPIC old.cpp -o old.so -ldl"));
    let mut other = scratch.start("sleep", "60").spawn().unwrap();
    let deeds = [
        format!("os.kill({}, 9)", other.id()),
        "import subprocess\nsubprocess.Popen(['sleep', '9']).kill()".into(),
        "os.kill(os.getpid(), 15)".into(),
    ];
    let results = deeds.map(|deed| {
        scratch.write("ant/driver.py", format!("import os\n{deed}"));
        let mut command = scratch.command(&format!("{RACE} -d ant --json"));
        command.env("LD_PRELOAD", "./old.so");
        succeed(command)
    });
    let is_alive = other.try_wait().unwrap().is_none();
    other.kill().and_then(|()| other.wait()).unwrap();
    assert!(is_alive);
    results[..2].iter().for_each(|result| assert_has(result, &["PermissionError"]));
    assert_has(&results[2], &["killed by signal 15"]);
    assert_has(&logs(&scratch), &["before Linux 6.12"]);
}

#[test]
#[ignore = "needs python3"]
fn the_time_of_children_that_are_never_waited_for_is_counted() {
    let scratch = Scratch::new();
    let deed = "\
import signal
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
for _ in range(12):
    reader, writer = os.pipe()
    if os.fork() == 0:
        while time.process_time() < 0.3: pass
        os._exit(0)
    os.close(writer)
    os.read(reader, 1)";
    scratch.write("ant/driver.py", format!("import os, time\n{deed}"));
    for hidden_call in [None, Some(libc::SYS_perf_event_open)] {
        let flags = "-d ant --cpu-budget 0.6 --start-timeout 60 --json";
        let mut command = scratch.command(&format!("{RACE} {flags}"));
        // SAFETY: it makes only system calls.
        unsafe { command.pre_exec(move || hidden_call.map_or(Ok(()), hide_call)) };
        assert_has(&succeed(command), &["used up its 0.6 s of processor time"]);
    }
}

#[test]
fn a_budget_that_cannot_be_measured_is_refused() {
    use landlock::{AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, path_beneath_rules};
    let scratch = Scratch::new();
    shell_entry(&scratch, "exit 7");
    // Landlock binds only the thread that asks, and what that thread starts.
    let without_proc = || {
        let folders = fs::read_dir("/").unwrap().map(|entry| entry.unwrap().path());
        let others = folders.filter(|path| !path.ends_with("proc"));
        let rules = Ruleset::default().handle_access(AccessFs::ReadFile).unwrap().create().unwrap();
        let rules = rules.add_rules(path_beneath_rules(others, AccessFs::ReadFile)).unwrap();
        rules.restrict_self().unwrap();
        let race = format!("{RACE} -d bee --trust --cpu-budget 5");
        scratch.refuses(&race, 1, &["budget of processor time needs a /proc"]);
    };
    std::thread::scope(|scope| scope.spawn(without_proc).join().unwrap());
}

#[test]
fn a_driver_that_uses_up_its_processor_time_retires_alone() {
    let scratch = Scratch::new();
    shell_entry(&scratch, "while :; do :; done");
    let cars = &scratch.json(&format!("{RACE} -d bee -d novice --cpu-budget 0.1"))["cars"];
    assert_eq!(cars[0]["status"], "finished");
    assert_has(cars[1]["reason"].as_str().unwrap(), &["used up its 0.1 s of processor time"]);
}

#[test]
fn what_a_driver_writes_is_kept_only_on_request() {
    let scratch = Scratch::new();
    let mock = fs::read_to_string(super::fixture("mock.sh")).unwrap();
    shell_entry(&scratch, &format!("echo run >> runs; echo runs $(wc -l < runs) >&2\n{mock}"));
    for (flags, count) in [("--driver-data kept", 1), ("--driver-data kept", 2), ("", 1)] {
        let _ = fs::remove_dir_all(scratch.path("cache/logs"));
        scratch.run(&format!("{RACE} -d bee {flags}"));
        assert_has(&logs(&scratch), &[&format!("runs {count}\n")]);
    }
    assert_eq!((scratch.files("kept").len(), scratch.files("bee").len()), (1, 2));
}

#[test]
#[ignore = "needs python3"]
fn a_lone_file_has_what_it_names_but_not_its_rivals() {
    let scratch = Scratch::new();
    scratch.write("ant/helper.py", "WORD = open('data/word.txt').read()");
    scratch.write("ant/data/word.txt", "hello");
    assert_has(&attempt(&scratch, "import helper\nsys.exit(helper.WORD)", ""), &["'hello'"]);

    let names = "['ant.dat', 'anton.dat', 'anton.py', 'marks.csv', 'bee/driver.py']";
    scratch.write(
        "all/ant.py",
        format!("import os, sys\nsys.exit(str(list(filter(os.path.exists, {names}))))"),
    );
    for name in ["ant.dat", "anton.dat", "anton.py", "marks.csv", "bee/driver.py"] {
        scratch.write(&format!("all/{name}"), "");
    }
    assert_has(&scratch.run(&format!("{RACE} --entries all --json")), &["'['ant.dat']'"]);
}

#[test]
#[ignore = "needs python3"]
fn a_virtual_environment_works() {
    let scratch = Scratch::new();
    succeed(scratch.start("python3", "-m venv --without-pip venv"));
    let version = fs::read_dir(scratch.path("venv/lib")).unwrap().next().unwrap().unwrap();
    fs::write(version.path().join("site-packages/tyres.py"), "WORD = 'slick'").unwrap();
    scratch.write("ant/driver.py", "import sys, tyres\nsys.exit(tyres.WORD)");
    let mut command = scratch.command(&format!("{RACE} -d ant --json"));
    command.env("PATH", scratch.path("venv/bin"));
    assert_has(&succeed(command), &["'slick'"]);

    let python = scratch.path("venv/bin/python");
    let command = super::exec([python.to_str().unwrap(), "driver.py"]);
    scratch.write("ant/entry.toml", format!("driver = {command:?}"));
    assert_has(&reason(&scratch, "-d ant"), &["'slick'"]);
}

#[test]
#[ignore = "needs a C++ compiler"]
fn a_robot_and_its_compiler_are_confined() {
    let scratch = Scratch::new();
    scratch.write("private/code.h", "const int CODE = 42;");
    scratch.write(
        "ant/ant.cpp",
        "#include \"../private/code.h\"\ncon_vec Ant(situation&) { exit(CODE); }",
    );
    scratch.refuses(&format!("{RACE} -d ant/ant.cpp"), 1, &["Permission denied", "--grant"]);
    assert_has(&reason(&scratch, "-d ant/ant.cpp --grant private"), &["status 42"]);
    scratch.refuses(&format!("{RACE} -d ant/ant.cpp"), 1, &["Permission denied"]);

    let path = literal(&scratch, "private/code.h");
    scratch.write(
        "bee.cpp",
        format!("con_vec Bee(situation&) {{ exit(fopen({path}, \"r\") ? 1 : 2); }}"),
    );
    assert_has(&reason(&scratch, "-d bee.cpp"), &["status 2"]);
    assert_has(&logs(&scratch), &["code.h: Permission denied", "it is confined"]);
}

#[test]
fn without_landlock_entries_are_refused_and_one_driver_runs_with_a_notice() {
    let scratch = Scratch::new();
    shell_entry(&scratch, "exit 7");
    scratch.copy(&scratch.path("bee"), "all/bee");
    let run = |flags: &str, status| {
        let mut command = scratch.command(&format!("{RACE} {flags}"));
        // SAFETY: it makes only system calls.
        unsafe { command.pre_exec(|| hide_call(libc::SYS_landlock_create_ruleset)) };
        end(command, status).1
    };
    assert_has(&run("--entries all", 1), &["Landlock", "--trust"]);
    assert!(!run("--entries all --trust", 0).contains("Landlock"));
    assert_eq!(run("-d bee -d all/bee", 0).matches("run with your rights").count(), 1);
}

/// Makes this process see a kernel that lacks a system call.
fn hide_call(call: libc::c_long) -> std::io::Result<()> {
    use libc::*;
    let step = |code: u32, k, jf| sock_filter { code: code as u16, jt: 0, jf, k };
    let mut steps = [
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        step(BPF_JMP | BPF_JEQ, call as u32, 1),
        step(BPF_RET, SECCOMP_RET_ERRNO | ENOSYS as u32, 0),
        step(BPF_RET, SECCOMP_RET_ALLOW, 0),
    ];
    let program = sock_fprog { len: 4, filter: steps.as_mut_ptr() };
    // SAFETY: the program outlives the call that reads it.
    let outcome = unsafe {
        prctl(PR_SET_NO_NEW_PRIVS, 1_u64, 0_u64, 0_u64, 0_u64)
            | prctl(PR_SET_SECCOMP, u64::from(SECCOMP_MODE_FILTER), &raw const program)
    };
    if outcome == 0 { Ok(()) } else { Err(std::io::Error::last_os_error()) }
}
