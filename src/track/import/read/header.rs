//! What the names of a table's columns say.

use super::ImportError;

/// Units of length, each with its size in metres.
const UNITS: [(&str, f64); 8] = [
    ("m metre metres meter meters metric si", 1.0),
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
const PLACE: &str = "pos position coord coords coordinate coordinates world location utm local map ref center centre web mercator merc epsg 3857";
const MOTION: &str = "acc accel acceleration g vel velocity speed gyro rot rotation dir force";

/// The words of a name such as `x_m`, `PosX` or `GPSLatitude (deg)`.
fn words(name: &str) -> Vec<String> {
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

/// Whether a word of the `text` is among the `names`, which have spaces between them.
pub fn has(text: &str, names: &str) -> bool {
    words(text).iter().any(|word| names.split(' ').any(|name| name == word))
}

/// The column with one of these `names`. A position comes before anything else with an x in its name.
pub fn find(cells: &[String], names: &str) -> Option<usize> {
    let found = (0..cells.len()).filter(|&at| has(&cells[at], names) && !has(&cells[at], MOTION));
    found.min_by_key(|&at| words(&cells[at]).len() > 1 && !has(&cells[at], "pos position"))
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
            .or_else(|| named("x", "z"))
            .or_else(|| named("e", "n")),
    }
}

/// The columns that add up to the road's width.
pub fn widths(cells: &[String]) -> Vec<usize> {
    let is_width = |cell: &str| {
        has(cell, "w width") || words(cell)[1..].iter().all(|word| metres(word).is_some())
    };
    let side = |side| cells.iter().position(|cell| has(cell, side) && is_width(cell));
    match (side("right"), side("left")) {
        (Some(right), Some(left)) => vec![right, left],
        (None, None) => Vec::from_iter(find(cells, "width w")),
        _ => Vec::new(),
    }
}

fn metres(unit: &str) -> Option<f64> {
    UNITS.iter().find(|(names, _)| has(unit, names)).map(|(_, metres)| *metres)
}

/// The metres in a column's unit, if it has one: in the cell `below` its name, in brackets, or
/// after the name of an axis.
pub fn unit(name: &str, below: &str) -> Result<Option<f64>, ImportError> {
    let bracketed = name.split_once(['(', '[']).map_or("", |(_, unit)| unit);
    let suffix = words(name).into_iter().skip_while(|word| !has(word, AXES));
    let suffix = Vec::from_iter(suffix.filter(|word| !has(word, PLACE) && !has(word, AXES)));
    let pixels = if has(name, "px pixel pixels") { "pixels" } else { "" };
    let stated = [below, bracketed, &suffix.join(" "), pixels].map(|text| words(text).join(" "));
    let Some(unit) = stated.into_iter().find(|text| !text.is_empty()) else {
        return Ok(metres(name.trim_start_matches(['x', 'y', 'X', 'Y'])).or(metres(name)));
    };
    match metres(unit.trim_start_matches("in ")) {
        None if !has(&unit, DEGREES) => Err(ImportError::UnknownUnit { column: name.into(), unit }),
        known => Ok(known),
    }
}

/// The metres in the unit that `remarks` such as "Units: ft" or "coordinates in feet" give.
pub fn common_unit(remarks: &str) -> Result<Option<f64>, ImportError> {
    let mut words = words(remarks);
    words.retain(|word| !has(word, "in are"));
    let stated = words.array_windows().find(|[key, value]| {
        has(key, "unit units") || (has(key, "coordinates positions") && metres(value).is_some())
    });
    stated.map_or(Ok(None), |[key, value]| unit(key, value))
}

/// The projection that the `remarks` or the name of the `first` coordinate give, as an EPSG code.
pub fn projection(remarks: &str, first: &str) -> Option<String> {
    let lower = remarks.to_lowercase();
    let after = ["epsg", "srid"].iter().find_map(|key| Some(lower.split_once(key)?.1));
    let code = after.and_then(|text| text.split(|c: char| !c.is_numeric()).find(|at| at.len() > 3));
    let is_mercator = has(remarks, "mercator webmercator merc") && !has(remarks, "transverse");
    let code = if is_mercator || first.contains("3857") { Some("3857") } else { code };
    code.map(|code| format!("EPSG:{code}"))
}
