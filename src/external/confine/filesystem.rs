//! The files that a confined process may open, which Landlock enforces.

use std::path::{Path, PathBuf};
use std::{fs, io};

use landlock::{
    ABI, Access as _, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset,
    RulesetAttr, RulesetCreated, RulesetCreatedAttr, RulesetError, Scope, make_bitflags,
};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use super::Access;

/// What programs and their libraries need. Not all of `/usr`, as people keep work in `/usr/src`.
const SYSTEM: &str = "/bin /sbin /lib /lib32 /lib64 /nix/store /gnu/store \
    /usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec /usr/include /usr/share \
    /usr/local/bin /usr/local/lib /usr/local/lib64 /usr/local/libexec /usr/local/include \
    /etc/ld.so.cache /etc/localtime /etc/timezone /etc/locale.alias /etc/mime.types /etc/fonts \
    /etc/ssl/openssl.cnf /etc/crypto-policies /etc/matplotlibrc /etc/perl /etc/R /etc/mono \
    /dev/zero /dev/random /dev/urandom /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu";
/// Distributions move these languages' settings to folders such as `/etc/java-17-openjdk`.
const VERSIONED_SETTINGS: [&str; 2] = ["java", "python"];

const READ: BitFlags<AccessFs> = make_bitflags!(AccessFs::{Execute | ReadFile | ReadDir});
/// Plain files and folders only: a link or a pipe could mislead whoever reads the folder next.
const WRITE: BitFlags<AccessFs> = make_bitflags!(AccessFs::{WriteFile | Truncate | MakeReg | MakeDir | RemoveFile | RemoveDir | Refer});

/// Whether the kernel has a Landlock that is recent enough.
pub fn is_supported() -> bool {
    deny_all().is_ok()
}

/// Whether Landlock keeps signals within a sandbox, as it does from Linux 6.12 on.
pub fn scopes_signals() -> bool {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement).scope(Scope::Signal).is_ok()
}

/// Before version 3, Landlock lets any readable file be emptied.
fn deny_all() -> Result<Ruleset, RulesetError> {
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(ABI::V3))?
        .set_compatibility(CompatLevel::BestEffort)
        .scope(Scope::from_all(ABI::V6))
}

pub struct FileRules(RulesetCreated);

impl FileRules {
    pub fn new(Access { readable, private }: &Access) -> io::Result<Self> {
        let mut rules = Self(deny_all().and_then(Ruleset::create).map_err(os_error)?);
        let system = SYSTEM.split_whitespace().map(PathBuf::from).chain(language_settings()?);
        for path in system.chain(readable.iter().cloned()) {
            rules.allow(&path, READ)?;
        }
        rules.allow(Path::new("/dev/null"), READ | WRITE)?;
        rules.allow(private, READ | WRITE)?;
        Ok(rules)
    }

    /// Binds this thread and all that it starts. Nothing is allocated, so this can follow a `fork`.
    pub fn enforce(mut self) -> io::Result<()> {
        self.allow(c"/proc/self", READ)?;
        self.0.restrict_self().map(drop).map_err(os_error)
    }

    /// Gives rights to a file, or to all below a folder. A missing path is skipped. The crate's
    /// `path_beneath_rules` would also skip a path for want of open files, and so fail the driver.
    fn allow(
        &mut self,
        path: impl rustix::path::Arg,
        rights: BitFlags<AccessFs>,
    ) -> io::Result<()> {
        match rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()) {
            Err(Errno::NOENT | Errno::NOTDIR | Errno::ACCESS | Errno::LOOP) => Ok(()),
            file => {
                (&mut self.0).add_rule(PathBeneath::new(file?, rights)).map(drop).map_err(os_error)
            }
        }
    }
}

fn language_settings() -> io::Result<Vec<PathBuf>> {
    let entries = match fs::read_dir("/etc") {
        Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => return Ok(Vec::new()),
        entries => entries?.flatten(),
    };
    let is_language = |entry: &fs::DirEntry| {
        VERSIONED_SETTINGS.iter().any(|name| entry.file_name().to_string_lossy().starts_with(name))
    };
    Ok(entries.filter(is_language).map(|entry| entry.path()).collect())
}

fn os_error(error: RulesetError) -> io::Error {
    io::Error::from_raw_os_error(*landlock::Errno::from(error))
}
