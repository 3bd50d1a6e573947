//! Running the system's C++ compiler.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use which::which;

use super::draft::Draft;
use super::source::SourceFile;
use super::tool::{BuildError, Tools};
use crate::digest;
use crate::external::confine::{self, installation};
use crate::external::{ExternalError, OptionNames, Options, system};
use crate::files::resolve;

const HEADER: &str = include_str!("../../../drivers/rars/car.h");
const HOST: &str = concat!(
    include_str!("../../../drivers/rars/host.cpp"),
    include_str!("../../../drivers/rars/helpers.cpp"),
);
/// The code that decides how a robot is built. A change to that code empties the cache.
const BUILD_CODE: &str = concat!(include_str!("compiler.rs"), include_str!("draft.rs"));
/// Headers of RARS, of pre-standard C++ and of DOS. `car.h` has all that robots want from them.
const OTHER_HEADERS: &[&str] = &[
    "track.h",
    "os.h",
    "misc.h",
    "draw.h",
    "iostream.h",
    "fstream.h",
    "iomanip.h",
    "conio.h",
    "dos.h",
    "io.h",
    "mem.h",
    "alloc.h",
];

/// Old code is taken at its word, and gives the same numbers on every processor.
const FLAGS: &[&str] =
    &["-fpermissive", "-fno-strict-aliasing", "-fwrapv", "-ffp-contract=off", "-fPIC"];
/// Flags that not every compiler knows: more leniency, and exact columns for [`Draft::mended`].
const FLAGS_IF_KNOWN: &[&str] = &[
    "-ftrivial-auto-var-init=zero",
    "-fno-aggressive-loop-optimizations",
    "-fno-unreachable-traps",
    "-fno-strict-return",
    "-fdiagnostics-column-unit=byte",
    // These make a robot faster, and change no number.
    "-fno-semantic-interposition",
    "-fno-plt",
    "-fno-math-errno",
    "-fno-trapping-math",
];
const CPP17: &[&str] = &["-std=gnu++17", "-Wno-narrowing", "-Wno-register"];
/// A returned local is zeroed only if its copy is not elided.
const CPP98: &[&str] = &["-std=gnu++98", "-fno-elide-constructors"];
const MAX_MENDINGS: usize = 4;
const MAX_MESSAGE_LINES: usize = 60;

pub struct Compiler {
    program: PathBuf,
    /// The words of `CXX` after the program.
    arguments: Vec<String>,
    /// The words of `CXXFLAGS`.
    flags: Vec<String>,
    tools: Tools,
    option_names: OptionNames,
}

impl Compiler {
    pub fn find(
        mut readable: Option<Vec<PathBuf>>,
        options: &Options,
    ) -> Result<Self, ExternalError> {
        let words = |variable| {
            let text = env::var(variable).unwrap_or_default();
            shell_words::split(&text).unwrap_or_else(|_| vec![text])
        };
        let mut arguments = words("CXX");
        let program = if arguments.is_empty() {
            ["c++", "g++", "clang++"]
                .into_iter()
                .find_map(|name| which(name).ok())
                .ok_or("c++".into())
        } else {
            let name = arguments.remove(0);
            which(&name).map_err(|_| name)
        };
        let program = program.map_err(ExternalError::NoCompiler)?;
        let program = std::path::absolute(&program).unwrap_or(program);
        let flags = words("CXXFLAGS");
        if let Some(readable) = &mut readable {
            // The user's words may name a compiler for a wrapper, or folders as `-I` and `-L` do.
            let programs =
                arguments.iter().map(String::as_str).chain(["nm", "as", "ld"]).flat_map(which);
            readable.extend(
                programs.chain([program.clone()]).flat_map(|program| installation(&program)),
            );
            let paths =
                arguments.iter().chain(&flags).filter_map(|word| Some(&word[word.find('/')?..]));
            readable.extend(paths.filter(|path| path.len() > 1).map(PathBuf::from));
        }
        Ok(Self {
            program,
            arguments,
            flags,
            tools: Tools { readable, stop: options.stop.clone() },
            option_names: options.option_names,
        })
    }

    pub fn may_read(&self, path: &Path) -> bool {
        let is_below = |allowed: &PathBuf| resolve(path).starts_with(resolve(allowed));
        self.tools.readable.as_ref().is_none_or(|readable| readable.iter().any(is_below))
    }

    /// Changes whenever the same source could give another program.
    pub fn identity(&self) -> String {
        let file = self.program.metadata().ok().map(|file| (file.len(), file.modified().ok()));
        let is_confined = self.tools.readable.is_some();
        let setup =
            format!("{:?}", (&self.program, file, &self.arguments, &self.flags, is_confined));
        digest::of_parts([HEADER, HOST, BUILD_CODE, &setup])
    }

    /// Fills `shared_dir` with what all robots share: the headers, the host, and the flags that work.
    pub fn prepare_shared_dir(&self, shared_dir: &Path) -> Result<(), BuildError> {
        for name in OTHER_HEADERS.iter().chain(&["car.h"]) {
            fs::write(shared_dir.join(name.to_uppercase()), "")?;
            fs::write(shared_dir.join(name), if *name == "car.h" { HEADER } else { "" })?;
        }
        let run = |command: &mut Command| self.tools.run(command, shared_dir, shared_dir);
        let mut known = Vec::new();
        for &flag in FLAGS_IF_KNOWN {
            match run(self.command(shared_dir).args([
                "-Werror",
                flag,
                "-fsyntax-only",
                "-xc++",
                "os.h",
            ])) {
                Err(BuildError::Rejected(_)) => {}
                outcome => known.push(outcome.map(|_| flag)?),
            }
        }
        fs::write(shared_dir.join("flags"), [&known, FLAGS].concat().join(" "))?;
        fs::write(shared_dir.join("host.cpp"), HOST)?;
        run(self.command(shared_dir).args(CPP17).args(FLAGS).args(["-O2", "-c", "host.cpp"]))
            .map(drop)
    }

    /// Makes `robot.o` in `work`, and returns the files that the source includes from its folder.
    pub fn compile(
        &self,
        source: &SourceFile,
        shared_dir: &Path,
        work: &Path,
    ) -> Result<Vec<PathBuf>, BuildError> {
        let flags = fs::read_to_string(shared_dir.join("flags"))?;
        // Headers beside the source come first, unless they are those of the original RARS.
        let is_among_rars = source.folder.join("car.h").exists();
        let attempt = |draft: &Draft, dialect: &[&str], optimisation: &str| {
            fs::write(work.join("robot.cpp"), draft.render())?;
            let mut command = self.command(&source.folder);
            command.args(dialect).args(flags.split(' ')).args([optimisation, "-Wreturn-type"]);
            if is_among_rars {
                command.arg("-iquote").arg(shared_dir);
            }
            command.args(["-iquote", ".", "-I"]).arg(shared_dir);
            command.arg("-include").arg(shared_dir.join("car.h")).args(&self.flags);
            command.args(["-MMD", "-MT", "robot", "-c"]).arg(work.join("robot.cpp"));
            self.tools.run(command.arg("-o").arg(work.join("robot.o")), shared_dir, work)
        };
        let (mut draft, mut dialect, mut mendings) = (Draft::new(source), CPP17, 0..MAX_MENDINGS);
        let mut first_complaint = None;
        let warnings = loop {
            let messages = match attempt(&draft, dialect, "-O3") {
                Err(BuildError::Rejected(messages)) => messages,
                outcome => break outcome?,
            };
            let complaint = first_complaint.get_or_insert_with(|| messages.clone());
            match mendings.next().and_then(|_| draft.mended(&messages)) {
                Some(mended) => draft = mended,
                None if dialect == CPP17 => dialect = CPP98,
                None => return Err(BuildError::Rejected(self.explained(complaint))),
            }
        };
        // An optimiser takes a missing `return` for a path that is never run, and lets it crash.
        if warnings.contains("-Wreturn-type") {
            attempt(&draft, dialect, "-O0")?;
        }
        let rule = String::from_utf8_lossy(&fs::read(work.join("robot.d"))?).into_owned();
        Ok(prerequisites(&rule).filter(|path| !path.starts_with(shared_dir)).collect())
    }

    /// Makes `robot` in `work`, and returns what `nm` lists of the robot's names.
    pub fn link(&self, shared_dir: &Path, work: &Path) -> Result<String, BuildError> {
        // The host comes first so that its initialiser runs first.
        let mut link = self.command(work);
        link.arg(shared_dir.join("host.o")).args(["robot.o", "-ldl", "-rdynamic", "-o", "robot"]);
        self.tools.run(link.args(&self.flags), shared_dir, work)?;
        system::make_executable(&work.join("robot"))?;
        self.tools.run(
            Command::new("nm").args(["-gP", "robot.o"]).current_dir(work),
            shared_dir,
            work,
        )
    }

    /// The compiler's messages, and what confinement may have had to do with them.
    fn explained(&self, messages: &str) -> String {
        let causes = confine::explanations(messages, self.option_names);
        let causes = causes.iter().filter(|_| self.tools.readable.is_some());
        let notes = causes.map(|cause| format!("the compiler may have failed because {cause}\n"));
        messages.to_owned() + &notes.collect::<String>()
    }

    fn command(&self, folder: &Path) -> Command {
        let mut command = Command::new(&self.program);
        // The compiler's messages are read here, so they must not be translated.
        command
            .args(&self.arguments)
            .current_dir(folder)
            .env("LC_ALL", "C")
            .env("CCACHE_DISABLE", "1");
        command
    }
}

/// A screenful from the first error on. An old robot can have hundreds of warnings before that error.
pub fn abridge(messages: &str) -> String {
    let lines: Vec<_> = messages.lines().collect();
    let first_error = lines.iter().position(|line| line.contains("error: ")).unwrap_or(0);
    let start = first_error.min(lines.len().saturating_sub(MAX_MESSAGE_LINES));
    let end = lines.len().min(start + MAX_MESSAGE_LINES);
    let more = (end < lines.len()).then(|| format!("\n({} more lines)", lines.len() - end));
    lines[start..end].join("\n").replace('\t', " ") + &more.unwrap_or_default()
}

/// The files on the right of a Makefile rule.
fn prerequisites(rule: &str) -> impl Iterator<Item = PathBuf> {
    let rule =
        rule.replace("\\\n", " ").replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$");
    let words: Vec<_> = rule.split_ascii_whitespace().map(|word| word.replace('\0', " ")).collect();
    words.into_iter().skip(1).map(PathBuf::from)
}
