//! Results go to stdout; messages and progress go to stderr.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::interrupt;
use crate::files::{FileError, PendingFile};
pub use crate::report::{or_dash, table};
use crate::text::printable;

static STDOUT_IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// Leaves stdout to an output file. Results go to stderr instead.
pub fn give_up_stdout() {
    STDOUT_IS_TAKEN.store(true, Ordering::Relaxed);
}

/// Where results go.
pub fn results() -> Box<dyn Write> {
    match STDOUT_IS_TAKEN.load(Ordering::Relaxed) {
        true => Box::new(io::stderr().lock()),
        false => Box::new(io::stdout().lock()),
    }
}

/// Prints a result. Unlike `println!`, it reports a closed pipe instead of panicking.
pub fn print(result: impl Display) -> io::Result<()> {
    writeln!(results(), "{result}")
}

pub fn print_json(document: &impl serde::Serialize) -> anyhow::Result<()> {
    Ok(print(serde_json::to_string_pretty(document)?)?)
}

/// Prints the JSON of a `document` if that is wanted, and otherwise the `text`.
pub fn print_result(
    as_json: bool,
    document: &impl serde::Serialize,
    text: impl Display,
) -> anyhow::Result<()> {
    if as_json { print_json(document) } else { Ok(print(text)?) }
}

/// Prints a message, which may quote users' text.
pub fn note(message: impl Display) {
    let lines: Vec<_> = message.to_string().lines().map(printable).collect();
    // With stderr gone there is nobody left to tell.
    let _ = writeln!(io::stderr().lock(), "{}", lines.join("\n"));
}

/// A bar that counts `unit`s on a terminal, and clears itself.
pub fn progress(total: u64, unit: &str) -> ProgressBar {
    let template = format!("{{bar:30}} {{pos}}/{{len}} {unit}, {{eta}} left  {{wide_msg}}");
    let style = ProgressStyle::with_template(&template).expect("the template is well formed");
    ProgressBar::new(total).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// A bar for work that reports the share that is done. Dropping the function clears the bar.
pub fn percent_done() -> impl Fn(f64) {
    let bar = progress(100, "%");
    move |share| bar.set_position((100.0 * share) as u64)
}

/// Puts a file in its place. A file that Ctrl-C has cut short is kept only if it replaces nothing.
pub fn keep(file: PendingFile) -> Result<(), FileError> {
    file.keep(&interrupt::token(), |text| note(text))
}
