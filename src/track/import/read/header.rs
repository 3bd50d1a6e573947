//! What the names of a table's columns say.

use super::ImportError;

/// Units of length, each with its size in metres.
const UNITS: [(&str, f64); 8] = [
    ("m metre metres meter meters", 1.0),
    ("ft foot feet", 0.3048),
    ("yd yds yard yards", 0.9144),
    ("in inch inches", 0.0254),
    ("mi mile miles", 1609.344),
    ("km kilometres kilometers", 1000.0),
    ("cm centimetres centimeters", 0.01),
    ("mm millimetres millimeters", 0.001),
];
pub const DEGREES: &str = "deg degree degrees dd decimal wgs84";
pub const LONGITUDE: &str = "lon long lng longitude";
pub const LATITUDE: &str = "lat latitude";
const AXES: &str = "x y z east easting north northing";
/// Words that may follow an axis, and are no unit.
const PLACE: &str = "pos position coord coords coordinate coordinates world location utm local map ref center centre";
const MOTION: &str = "acc accel acceleration g vel velocity speed gyro rot rotation dir force";

/// The words of a name such as `x_m`, `PosX` or `GPSLatitude (deg)`.
pub fn words(name: &str) -> Vec<String> {
    let letters: Vec<_> = format!(" {name} ").chars().collect();
    let mut spaced = String::new();
    for [before, letter, after] in letters.array_windows() {
        if letter.is_uppercase() && (before.is_lowercase() || after.is_lowercase()) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(String::from).collect()
}

/// Whether one of the `words` is among the `names`, which have spaces between them.
pub fn has(words: &[String], names: &str) -> bool {
    names.split(' ').any(|name| words.iter().any(|word| word == name))
}

/// The column with one of these `names`. A position comes before anything else with an x in its name.
pub fn find(cells: &[String], names: &str) -> Option<usize> {
    let columns = cells.iter().map(|cell| words(cell)).enumerate();
    let found = columns.filter(|(_, words)| has(words, names) && !has(words, MOTION));
    found
        .min_by_key(|(_, words)| words.len() > 1 && !has(words, "pos position"))
        .map(|(column, _)| column)
}

/// The columns of the position, if these cells are a header: those `wanted`, or else by their names.
pub fn position(cells: &[String], wanted: Option<&[String; 2]>) -> Option<[usize; 2]> {
    let pair = |x: Option<usize>, y: Option<usize>| Some([x?, y?]).filter(|[x, y]| x != y);
    let column = |name: &String| {
        let numbered = name.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        numbered
            .or(cells.iter().position(|cell| cell.eq_ignore_ascii_case(name)))
            .filter(|&at| at < cells.len())
    };
    let named = |x, y| pair(find(cells, x), find(cells, y));
    match wanted {
        Some([x, y]) => pair(column(x), column(y)),
        None => named(LONGITUDE, LATITUDE)
            .or_else(|| named("x east easting", "y north northing"))
            .or_else(|| named("x", "z")),
    }
}

/// The columns that add up to the road's width.
pub fn widths(cells: &[String]) -> Vec<usize> {
    let is_width = |words: &[String]| {
        has(words, "w width")
            || words[1..].chunks(1).all(|word| UNITS.iter().any(|unit| has(word, unit.0)))
    };
    let side = |side| {
        cells.iter().map(|cell| words(cell)).position(|words| has(&words, side) && is_width(&words))
    };
    match (side("right"), side("left")) {
        (Some(right), Some(left)) => vec![right, left],
        (None, None) => Vec::from_iter(find(cells, "width w")),
        _ => Vec::new(),
    }
}

/// The metres in a column's unit, if it has one: in the cell `below` its name, in brackets, or
/// after the name of an axis.
pub fn unit(name: &str, below: &str) -> Result<Option<f64>, ImportError> {
    let (all, bracketed) = (words(name), name.split_once(['(', '[']).map_or("", |(_, unit)| unit));
    let suffix = all.iter().skip_while(|word| !has(&[word.to_string()], AXES)).skip(1).cloned();
    let suffix = suffix.filter(|word| {
        !has(std::slice::from_ref(word), PLACE) && !has(std::slice::from_ref(word), AXES)
    });
    let stated = [words(below), words(bracketed), suffix.collect()]
        .into_iter()
        .find(|words| !words.is_empty());
    match (UNITS.iter().find(|unit| has(stated.as_ref().unwrap_or(&all), unit.0)), stated) {
        (None, Some(unit)) if !has(&unit, DEGREES) => {
            Err(ImportError::UnknownUnit { column: name.into(), unit: unit.join(" ") })
        }
        (known, _) => Ok(known.map(|(_, metres)| *metres)),
    }
}
