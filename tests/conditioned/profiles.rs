//! Reading profiles from CSV files.

use chicane::task::tracking::{PlantKind, SignalProfile};

fn parse(bytes: impl AsRef<[u8]>) -> Result<SignalProfile, String> {
    SignalProfile::parse(bytes.as_ref(), PlantKind::Underwater.spec())
        .map_err(|fault| fault.to_string())
}

#[test]
fn a_profile_reads_the_same_however_it_was_saved() {
    let clean = parse("0,1\n2.5,1\n2.5,-0.25\n10,3\n").unwrap();
    assert_eq!([1.0, 2.5, 6.25].map(|time| clean.at(time)), [1.0, 1.0, 1.375]);
    for text in [
        "time,value\n0,1\n2.5,1\n2.5,-0.25\n10,3",
        "\u{feff}0,1\r\n2.5,1\r\n2.5,-0.25\r\n10,3\r\n",
        "0,1\r2.5,1\r2.5,-0.25\r10,3\r",
        "Dive 3; calm sea,,\n,,\n\"Time\n(s)\",Speed,\n0,1,\n\n2.5,1,\n,,\n2.5,-0.25,\n10,3,\n,,\n",
        "# a comment\n 0 , 1 \n\"2.5\", \"1\"\n2.50,−0.25\n1E1,+3\n",
        "sep=;\nZeit;Wert\n0;1\n2,5;1\n2,5;-0,25\n10;3\n",
        "0;1\n2.5;1\n2.5;-0.25\n10;3\n;\n",
        "0\t1\n2.5\t1\n2.5\t-0.25\n10\t3\n\t\n",
        "0,1\n\"2,5\",1\n\"2,5\",\"-0,25\"\n10,3\n",
        "value,Time (s)\n1,0\n1,2.5\n-0.25,2.5\n3,10\n",
    ] {
        assert_eq!(parse(text).as_ref(), Ok(&clean), "{text:?}");
    }
    let utf_16 = "\u{feff}0\t1\r\n2.5\t1\r\n2.5\t-0.25\r\n10\t3\r\n".encode_utf16();
    assert_eq!(parse(utf_16.flat_map(u16::to_le_bytes).collect::<Vec<_>>()), Ok(clean));
}

#[test]
fn a_fault_is_named_with_its_line() {
    for (text, expected) in [
        ("t,v\r\n\r\n0,1\r\n5,1\r\n\r\n4,2\r\n", "line 6: times are out of order: 4 comes after 5"),
        ("0,1\n1,fast\n", "line 2: \"fast\" is not a number"),
        ("O,1\n1,2\n", "line 1: \"O\" is not a number"),
        ("0s,1m\n1,2\n", "line 1: \"0s\" is not a number"),
        ("0,1\ntime,value\n2,1\n", "line 2: \"time\" is not a number"),
        ("0,NaN\n", "line 1: \"NaN\" is not a number"),
        ("0,1\n1,\n2,1\n", "line 2: expected a time and a value, but found only \"1\""),
        ("0,1\n1,2,5\n", "line 2: expected a time and a value, but found 3 cells"),
        ("0,1\n1;2\n2,3\n", "line 2: expected a time and a value, but found only \"1;2\""),
        ("0;1\n1,000;2\n", "line 2: the comma in \"1,000\" is ambiguous"),
        ("0;0.5\n1;2,5\n", "line 2: the comma in \"2,5\" is ambiguous"),
        ("-1,0\n", "line 1: the time -1 is negative"),
        ("0,1\n1,12\n", "line 2: the set-point 12 is outside the task's range, -5.00 to 5.00 m/s"),
        ("time,value\n", "there is no row with a time and a value"),
        ("", "there is no row with a time and a value"),
    ] {
        let message = parse(text).unwrap_err();
        assert!(message.starts_with(expected), "{text:?}: {message}");
    }
}

#[test]
fn a_profile_ramps_jumps_and_repeats() {
    let profile =
        |rows: &str| SignalProfile::parse(rows.as_bytes(), PlantKind::Underwater.spec()).unwrap();
    let (moving, steady) = (profile("1,2\n2,4\n2,-1\n4,-1"), profile("0,3"));
    let times = [0.0, 1.5, 2.0, 2.001, 4.0, 4.5, 5.5, 8.0];
    assert_eq!(times.map(|time| moving.at(time)), [2.0, 3.0, 4.0, -1.0, -1.0, 2.0, 3.0, -1.0]);
    assert_eq!([0.0, 9.0].map(|time| steady.at(time)), [3.0; 2]);
}
