//! What honest programs do, and confinement must not change.

use std::fs;

use super::confinement::{RACE, attempt, reason, shell_entry};
use crate::external::logs;
use crate::scratch::{Scratch, assert_has, succeed};

#[test]
fn a_launcher_may_use_pipelines_and_timeout() {
    let scratch = Scratch::new();
    let script = "\
        for round in $(seq 100); do true | true | true || exit; done
        timeout 0.05 sleep 9
        echo timeout gave $? >&2";
    shell_entry(&scratch, script);
    assert_has(&reason(&scratch, "-d bee --start-timeout 60"), &["'timeout gave 124'"]);
}

#[test]
#[ignore = "needs python3"]
fn a_timer_never_makes_a_fork_fail() {
    let deed = "\
import signal
signal.signal(signal.SIGALRM, lambda *_: None)
signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
for _ in range(200):
    os.waitpid(os.fork() or os._exit(0), 0)
    os.kill(os.getpid(), 0)
signal.setitimer(signal.ITIMER_REAL, 0)";
    assert_has(&attempt(&Scratch::new(), deed, "--start-timeout 60"), &["'done'"]);
}

#[test]
#[ignore = "needs python3"]
fn the_standard_library_works() {
    let deed = "\
import asyncio, getpass, mimetypes, multiprocessing, shutil, tempfile, uuid
assert getpass.getuser() == 'driver' and uuid.uuid4()
assert mimetypes.guess_type('a.json')[0] == 'application/json'
shutil.copy2('driver.py', tempfile.mkdtemp())
os.nice(1)
asyncio.run(asyncio.sleep(0))
ours, theirs = multiprocessing.Pipe()
multiprocessing.get_context('fork').Process(target=theirs.send, args=[7]).start()
assert ours.recv() == 7";
    assert_has(&attempt(&Scratch::new(), deed, "--start-timeout 60"), &["'done'"]);
}

#[test]
#[ignore = "needs python3"]
fn a_denial_is_explained_with_a_remedy_that_works() {
    for (deed, cause, remedy) in [
        (
            "import multiprocessing as m\nm.get_context('fork').Pool(2).close()",
            "/dev/shm",
            "--trust",
        ),
        ("import pwd\npwd.getpwuid(os.getuid())", "look users up", "--grant /etc/passwd"),
    ] {
        let scratch = Scratch::new();
        assert_has(&attempt(&scratch, deed, ""), &["Error"]);
        let logs = logs(&scratch);
        let notes: Vec<_> = logs.lines().filter(|line| line.starts_with("chicane: ")).collect();
        assert_eq!(notes.len(), 1, "{logs}");
        assert_has(notes[0], &[cause, remedy]);
        assert_has(&attempt(&scratch, deed, remedy), &["'done'"]);
    }
}

#[test]
#[ignore = "needs python3"]
fn packages_of_the_user_and_editable_ones_import() {
    let scratch = Scratch::new();
    // A virtual environment on the `PATH` would hide the user's packages.
    let real = succeed(scratch.start("python3", "-c 'import sys; print(sys._base_executable)'"));
    let real = std::path::Path::new(real.trim());
    let mut ask = scratch.start(real.to_str().unwrap(), "-c 'import site; print(site.USER_SITE)'");
    ask.env("HOME", scratch.path("home"));
    let site = succeed(ask);
    let install = |name: &str, text: &str| scratch.write(&format!("{}/{name}", site.trim()), text);
    install("tyres.py", "WORD = 'slick'");
    // What `pip install -e` leaves: a path, or a finder as setuptools writes it.
    scratch.write("fuel/src/fuel.py", "WORD = 'full'");
    install("fuel.pth", scratch.path("fuel/src").to_str().unwrap());
    scratch.write("wings/wings/__init__.py", "WORD = 'wide'");
    scratch.write("wings/secret.txt", "");
    let finder = format!(
        "import sys, importlib.util as util
class Finder:
    def find_spec(name, path=None, target=None):
        if name == 'wings': return util.spec_from_file_location(name, {:?})
sys.meta_path.append(Finder)",
        scratch.path("wings/wings/__init__.py")
    );
    install("wings_finder.py", &finder);
    install("wings.pth", "import wings_finder");
    install("aero-1.0.dist-info/direct_url.json", r#"{"dir_info": {"editable": true}}"#);
    install("aero-1.0.dist-info/top_level.txt", "wings\n");

    let driver = "import sys, tyres, fuel, wings
print(tyres.WORD, fuel.WORD, wings.WORD, file=sys.stderr)
open(wings.__path__[0] + '/../secret.txt')";
    scratch.write("ant/driver.py", driver);
    let mut command = scratch.command(&format!("{RACE} -d ant"));
    command.env("HOME", scratch.path("home")).env("PATH", real.parent().unwrap());
    succeed(command);
    assert_has(&logs(&scratch), &["slick full wide", "PermissionError"]);
}

#[test]
#[ignore = "needs python3"]
fn memory_that_processes_share_counts_once() {
    let scratch = Scratch::new();
    let forks = |child: &str, seconds| {
        let forks = format!("for _ in range(3): os.fork() or ({child}, time.sleep(60))");
        let deed = format!("table = bytearray(b'x') * (600 << 20)\n{forks}\ntime.sleep({seconds})");
        attempt(&scratch, &deed, "--start-timeout 60")
    };
    assert_has(&forks("None", 1), &["'done'"]);
    assert_has(&forks("copy := table[:]", 50), &["used over 2 GiB of memory"]);
}

#[test]
#[ignore = "needs a Java development kit; passes without one"]
fn java_finds_its_settings() {
    let scratch = Scratch::new();
    if !fs::exists("/usr/bin/javac").unwrap() {
        return;
    }
    let main = r#"System.err.println("version " + java.util.UUID.randomUUID().version());"#;
    scratch.write(
        "bee/Bee.java",
        format!("class Bee {{ public static void main(String[] a) {{ {main} }} }}"),
    );
    scratch.write("bee/entry.toml", "driver = 'exec:java -Xmx256m -XX:+UseSerialGC Bee.java'");
    assert_has(&reason(&scratch, "-d bee --start-timeout 60"), &["'version 4'"]);
}
