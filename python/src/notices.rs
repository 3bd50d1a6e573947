//! The library's notices, such as a served driver's traceback, shown where the user is looking.

use std::io::{self, Write};
use std::sync::Mutex;

use pyo3::prelude::*;

/// Notices for `sys.stderr`. They come from threads that must not wait for the GIL.
static WAITING: Mutex<String> = Mutex::new(String::new());

/// What takes a notice: the process's stderr, unless Python has another, as in a notebook.
pub fn sink(py: Python) -> fn(&str) {
    let stream = |name| py.import("sys").and_then(|sys| sys.getattr(name));
    match (stream("stderr"), stream("__stderr__")) {
        (Ok(own), Ok(usual)) if !own.is(&usual) && !own.is_none() => {
            |notice| _ = WAITING.lock().map(|mut text| text.extend([notice, "\n"]))
        }
        _ => |notice| _ = writeln!(io::stderr(), "{notice}"),
    }
}

/// Shows the notices that are waiting. A stream that fails must not cost the call its result.
pub fn show(py: Python) {
    let text = WAITING.lock().map(|mut text| std::mem::take(&mut *text)).unwrap_or_default();
    if !text.is_empty() {
        let _ =
            py.import("sys").and_then(|sys| sys.getattr("stderr")?.call_method1("write", (text,)));
    }
}
