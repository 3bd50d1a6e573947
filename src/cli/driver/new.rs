//! `chicane driver new`

use std::fs;
use std::path::{self, Path, PathBuf};

use clap::ValueEnum;

use crate::cli::claim::{Force, kind};
use crate::cli::{UsageError, output};
use crate::external::EXEC_PREFIX;
use crate::files::{self, FileError};

const PYTHON_DRIVER: &str = include_str!("../../../drivers/examples/driver.py");
const KIT_DRIVER: &str = include_str!("../../../drivers/examples/kit_driver.py");
const CPP_DRIVER: &str = include_str!("../../../drivers/examples/driver.cpp");
const RUST_DRIVER: &str = include_str!("../../../drivers/examples/driver.rs");

/// Write a short driver to build on, and print the command that races it
///
/// The driver laps every built-in track, keeps off other cars and stops for fuel.
#[derive(clap::Args)]
#[command(before_help = "Examples:
  chicane driver new ant
  chicane driver new ant --kit
  chicane driver new robots/bee --lang cpp")]
pub struct Args {
    /// The file to write, with or without its extension; for Rust, the folder
    name: String,
    /// [default: what the extension says, or python]
    #[arg(long, value_enum)]
    lang: Option<Language>,
    /// Write a Python class on the champion's parts, which needs the Python package
    #[arg(long)]
    kit: bool,
    #[command(flatten)]
    force: Force,
}

#[derive(Clone, Copy, ValueEnum)]
enum Language {
    /// NAME.py, which needs only the standard library
    Python,
    /// NAME.cpp, a robot for RARS
    #[value(alias = "c++")]
    Cpp,
    /// NAME/, a Cargo package
    Rust,
}

impl Language {
    fn extension(self) -> &'static str {
        match self {
            Self::Python => ".py",
            Self::Cpp => ".cpp",
            Self::Rust => ".rs",
        }
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let implied = Language::value_variants().iter().find(|it| args.name.ends_with(it.extension()));
    let language = args.lang.or(implied.copied()).unwrap_or(Language::Python);
    if args.kit && !matches!(language, Language::Python) {
        return Err(UsageError("--kit writes a driver in Python only".into()).into());
    }
    let name = args.name.strip_suffix(language.extension()).unwrap_or(&args.name);
    let last_part = name.rsplit(path::is_separator).next().unwrap_or_default();
    if last_part.trim_matches('.').is_empty() || name.contains(char::is_control) {
        return Err(UsageError(format!("'{name}' is not a name; try one such as 'ant'")).into());
    }
    // A leading hyphen would make the name a flag.
    let name = if name.starts_with('-') { format!("./{name}") } else { name.to_owned() };
    let file = name.clone() + language.extension();

    let (preparation, driver) = match language {
        Language::Python => {
            write(args.force, &[(&file, if args.kit { KIT_DRIVER } else { PYTHON_DRIVER })])?;
            (String::new(), file)
        }
        Language::Cpp => {
            write(args.force, &[(&file, CPP_DRIVER)])?;
            (String::new(), file)
        }
        Language::Rust => write_package(args.force, &name, last_part)?,
    };
    output::note("this races it:");
    Ok(output::print(format!("{preparation}chicane race -d {} -d novice", quote(&driver)))?)
}

/// A word for the user's shell. The shells of Windows agree only on double quotes.
fn quote(word: &str) -> String {
    if cfg!(windows) { format!("\"{word}\"") } else { shell_words::quote(word).into() }
}

/// Writes a Cargo package. Returns the command that builds it, and its DRIVER.
fn write_package(force: Force, folder: &str, name: &str) -> anyhow::Result<(String, String)> {
    let mut package = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    let is_reserved = ["build", "deps", "examples", "incremental"].contains(&package.as_str());
    if is_reserved || !package.starts_with(char::is_alphabetic) {
        package.insert_str(0, "driver_");
    }
    let manifest = format!(
        "[package]\nname = \"{package}\"\nedition = \"2021\"\n\n\
         [dependencies]\nserde_json = \"1\"\n\n[workspace]\n"
    );
    let [manifest_path, main, target] =
        ["Cargo.toml", "src/main.rs", "target"].map(|path| format!("{folder}/{path}"));
    write(force, &[(&manifest_path, &manifest), (&main, RUST_DRIVER)])?;
    let flags = ["--release", "--manifest-path", &manifest_path, "--target-dir", &target];
    let program = format!("{target}/release/{package}");
    let build = format!("cargo build {} && ", flags.map(quote).join(" "));
    Ok((build, format!("{EXEC_PREFIX}{}", shell_words::quote(&program))))
}

fn write(force: Force, new_files: &[(&str, &str)]) -> anyhow::Result<()> {
    // Folders that are missing are made only once nothing is in the way.
    let taken = new_files.iter().map(|(path, _)| PathBuf::from(path)).filter(|path| path.exists());
    force.claims().output(taken, kind::ORIGINAL).check()?;
    for (path, text) in new_files {
        let path = Path::new(path);
        let folder = path.parent().unwrap_or(Path::new(""));
        fs::create_dir_all(folder).map_err(|cause| FileError::writing(path, cause))?;
        files::write_atomically(path, text.as_bytes())?;
        output::note(format_args!("wrote {}", path.display()));
    }
    Ok(())
}
