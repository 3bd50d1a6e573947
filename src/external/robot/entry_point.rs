//! Telling a robot's entry point from its other functions.

/// These two robots share a file, and each takes car 0 for the other unless both are introduced.
const TEAM: [&str; 2] = ["K1999", "K2001"];
/// Names that share fewer first letters are alike by chance.
const MIN_SHARED_LETTERS: usize = 3;

/// A function that may be the robot: `con_vec Name(situation&)` or `Driver* getNameInstance()`.
/// Return types are not part of a symbol, so a helper can look the same.
struct EntryPoint<'a> {
    symbol: &'a str,
    function: &'a str,
    name: &'a str,
}

impl<'a> EntryPoint<'a> {
    /// Reads a name as the Itanium C++ ABI mangles it: `_Z`, a length, the name, the parameters.
    fn parse(symbol: &'a str) -> Option<Self> {
        let rest = symbol.strip_prefix("_Z")?;
        let (length, rest) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit())?);
        let (function, parameters) = rest.split_at_checked(length.parse().ok()?)?;
        let name = match parameters {
            "R9situation" => function,
            "v" => function.strip_prefix("get")?.strip_suffix("Instance")?,
            _ => return None,
        };
        Some(Self { symbol, function, name })
    }

    fn is_factory(&self) -> bool {
        self.name != self.function
    }

    /// Whether the file's name starts with this entry point's, and how many first letters the two share.
    fn likeness(&self, file_stem: &str) -> (bool, usize) {
        let pairs = self.name.bytes().zip(file_stem.bytes());
        let shared = pairs.take_while(|(ours, files)| ours.eq_ignore_ascii_case(files)).count();
        let is_prefix = shared == self.name.len();
        (is_prefix, if is_prefix || shared >= MIN_SHARED_LETTERS { shared } else { 0 })
    }
}

/// The symbol of the entry point, followed by its team-mate's if it has one.
pub fn choose(
    symbols: &[String],
    file_stem: &str,
    wanted: Option<&str>,
) -> Result<Vec<String>, String> {
    let entries: Vec<_> = symbols.iter().filter_map(|symbol| EntryPoint::parse(symbol)).collect();
    let names = entries.iter().map(|entry| entry.name).collect::<Vec<_>>().join(", ");
    if entries.is_empty() {
        return Err("it has no robot: define `con_vec Name(situation&)` or \
                    `Driver* getNameInstance()`, outside any class or namespace"
            .into());
    }
    let chosen = match wanted {
        Some(wanted) => best(&entries, |entry| {
            let fits = entry.function == wanted || entry.name.eq_ignore_ascii_case(wanted);
            fits.then_some((entry.function == wanted, entry.name == wanted))
        })
        .ok_or_else(|| format!("it has no entry point '{wanted}', only {names}"))?,
        None => best(&entries, |entry| Some((entry.is_factory(), entry.likeness(file_stem))))
            .ok_or_else(|| format!("say which of {names} is the robot, as in FILE.cpp:NAME"))?,
    };
    let is_team_mate = |other: &&EntryPoint| {
        other.name != chosen.name && TEAM.contains(&other.name) && TEAM.contains(&chosen.name)
    };
    let both = [chosen].into_iter().chain(entries.iter().find(is_team_mate));
    Ok(both.map(|entry| entry.symbol.to_owned()).collect())
}

/// The entry point with the highest score, unless there is a tie.
fn best<'a, Score: Ord>(
    entries: &'a [EntryPoint<'a>],
    score: impl Fn(&EntryPoint) -> Option<Score>,
) -> Option<&'a EntryPoint<'a>> {
    let top = Some(entries.iter().filter_map(&score).max()?);
    let mut leaders = entries.iter().filter(|entry| score(entry) == top);
    leaders.next().filter(|_| leaders.next().is_none())
}
