//! The copy of a robot that the compiler is given.
//!
//! Compilers of the 1990s accepted a few things for which today's have no flag. When the compiler
//! complains of such a thing, it is mended here, without moving any line. The user's file is never changed.

use std::collections::BTreeSet;

use super::source::SourceFile;

/// Words of an error, and a line that fixes it.
const FIXES: &[(&str, &str)] = &[
    ("'MAXCARS'", "const int MAXCARS = MAX_CARS;"),
    ("'FINISH'", "const Stage FINISH = FINISHED;"),
];
/// Names of the headers that a robot may have used for things of its own.
const SHARED_NAMES: &str = "abs vec_mag iround incseg decseg drivers DEGPRAD SFC STARTING_SPEED \
                            REVERSE_GEAR_LIMIT PRIV_DATA_SIZE";

#[derive(Clone, PartialEq)]
pub struct Draft {
    /// The user's file, which the compiler's messages are made to name.
    path: String,
    fixes: BTreeSet<String>,
    text: String,
}

impl Draft {
    pub fn new(source: &SourceFile) -> Self {
        let path = source.folder.join(source.path.file_name().unwrap_or_default());
        let path = path.to_string_lossy().replace('\n', " ");
        Self { path, fixes: BTreeSet::new(), text: source.text.clone() }
    }

    pub fn render(&self) -> String {
        let fixes: String = self.fixes.iter().flat_map(|fix| [fix.as_str(), "\n"]).collect();
        let path = self.path.replace('\\', r"\\").replace('"', "\\\"");
        format!("{fixes}#line 1 \"{path}\"\n{}\n", self.text)
    }

    /// A draft without the old habits that `messages` complain of, if they complain of any.
    pub fn mended(&self, messages: &str) -> Option<Self> {
        let mut draft = self.clone();
        if messages.contains("missing terminating") {
            // Until the literals are mended, the other errors mean nothing.
            draft.text = continue_string_literals(&self.text);
        }
        if draft.text == self.text {
            // From the last error, so that a change moves nothing that is still to be changed.
            for error in messages.lines().rev().filter(|line| line.contains("error: ")) {
                let fixes = FIXES.iter().filter(|(words, _)| error.contains(words));
                draft.fixes.extend(fixes.map(|&(_, fix)| fix.into()));
                let names = SHARED_NAMES.split(' ').filter(|name| mentions(error, name));
                draft.fixes.extend(names.map(|name| format!("#define {name} robots_own_{name}")));
                if error.contains("ordered comparison") {
                    draft.compare_with_null(error);
                }
            }
        }
        (draft != *self).then_some(draft)
    }

    /// Turns `pointer > 0` into `pointer != 0`, at the line and column that `error` starts with.
    fn compare_with_null(&mut self, error: &str) -> Option<()> {
        let mut place = error.strip_prefix(&self.path)?.split(':').skip(1);
        let mut index = || place.next()?.parse::<usize>().ok()?.checked_sub(1);
        let (line, column) = (index()?, index()?);
        let at = self.text.split_inclusive('\n').take(line).map(str::len).sum::<usize>() + column;
        let rest = self.text.get(at..)?.strip_prefix('>')?;
        (!rest.starts_with('=')).then(|| self.text.replace_range(at..=at, "!="))
    }
}

fn mentions(error: &str, name: &str) -> bool {
    let complaint = error.split_once("error: ").map_or(error, |(_, complaint)| complaint);
    complaint
        .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .any(|word| word == name)
}

/// Joins the lines of string literals. In K1999 a tool has broken them, in the middle of numbers.
fn continue_string_literals(text: &str) -> String {
    let mut mended = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let through = |end: &str| rest[2..].find(end).map_or(rest.len(), |at| 2 + at + end.len());
        let length = match first {
            '/' if rest.starts_with("//") => through("\n"),
            '/' if rest.starts_with("/*") => through("*/"),
            '"' => literal_length(rest, &['"']),
            '\'' => literal_length(rest, &['\'', '\n']),
            _ => first.len_utf8(),
        };
        let token;
        (token, rest) = rest.split_at(length);
        for line in token.split_inclusive('\n') {
            match line.strip_suffix('\n').filter(|line| first == '"' && !line.ends_with('\\')) {
                Some(line) => mended.extend([line, "\\\n"]),
                None => mended.push_str(line),
            }
        }
    }
    mended
}

/// The length of the literal that `text` starts with, up to the first unescaped one of `ends`.
fn literal_length(text: &str, ends: &[char]) -> usize {
    let mut letters = text.char_indices().skip(1);
    while let Some((at, letter)) = letters.next() {
        if letter == '\\' {
            letters.next();
        } else if ends.contains(&letter) {
            return at + 1;
        }
    }
    text.len()
}
