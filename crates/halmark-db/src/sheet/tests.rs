use std::io::{self, Cursor};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::ErrorKind;

const CLEAN: &str =
    "Note,Input Shapes,Duration(us)\n矩阵乘法,\"\"\"4,8;8\"\"\",1234.5\nb,16,2.125\n";

/// The header, and then each row.
fn table(source: impl Read + Send + 'static) -> Result<Vec<Vec<String>>> {
    let Opened::Table(mut sheet) = read(source, Path::new("t.csv"))? else {
        return Ok(Vec::new());
    };
    let mut rows = vec![sheet.header().to_vec()];
    while let Some(row) = sheet.next_row()? {
        let cells = (0..rows[0].len()).map(|column| row.plain(column).map(Cow::into_owned));
        rows.push(cells.collect::<Result<_>>()?);
    }
    Ok(rows)
}

fn saved(bytes: impl Into<Vec<u8>>) -> Result<Vec<Vec<String>>> {
    table(Cursor::new(bytes.into()))
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

fn durations(delimiter: char, cells: &[&str]) -> Result<Vec<Option<f64>>> {
    let mut text = format!("Input Shapes{delimiter}Duration(us)\n");
    text.extend(cells.iter().map(|it| format!("4{delimiter}\"{it}\"\n")));
    let Opened::Table(mut sheet) = read(Cursor::new(text), Path::new("t.csv"))? else {
        panic!("no table");
    };
    let mut durations = Vec::new();
    while let Some(row) = sheet.next_row()? {
        durations.push(row.number(1)?);
    }
    Ok(durations)
}

#[test]
fn every_way_to_save_a_table_reads_alike() {
    let expected = [
        ["Note", "Input Shapes", "Duration(us)"],
        ["矩阵乘法", "\"4,8;8\"", "1234.5"],
        ["b", "16", "2.125"],
    ];
    let european = "Note;Input Shapes;Duration(us)\n矩阵乘法;\"\"\"4,8;8\"\"\";1.234,5\nb;16;2,125";
    let marked = format!("\u{feff}{CLEAN}");
    let texts = [
        CLEAN.to_owned(),
        marked.clone(),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",,\n\n ,,,\n"),
        CLEAN.replace(",\"", ", \""),
        CLEAN.replace("Input Shapes", " INPUT\u{a0}SHAPES"),
        CLEAN.replace("Duration(us)", "\"duration\n（µs）\""),
        CLEAN.replace("\nb", "\n\u{feff}note,input shapes,Duration(us)\nb"),
        format!("Run 7; \"draft,,\nInput shapes\n\n{CLEAN}\u{1a}"),
        european.to_owned(),
        format!("sep=;\r\n{european}"),
        "Note\tInput Shapes\tDuration(us)\n矩阵乘法\t\"\"\"4,8;8\"\"\"\t1234.5\nb\t16\t2.125"
            .into(),
    ];
    let encoded = [
        utf16(CLEAN, u16::to_le_bytes),
        utf16(CLEAN, u16::to_be_bytes),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        encoding_rs::GBK.encode(CLEAN).0.into_owned(),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain(encoded) {
        let shown = String::from_utf8_lossy(&bytes).into_owned();
        assert_eq!(saved(bytes).expect(&shown), expected, "{shown}");
    }
    let western = saved(*b"Note,Input Shapes,Duration(\xb5s)\ncaf\xe9s,4,1\n").unwrap();
    assert_eq!(western, [expected[0], ["cafés", "4", "1"]]);
}

#[test]
fn an_empty_cell_after_a_quoted_one_ends_its_row() {
    let table = saved("Input Shapes,Note\n\"4,8\",\n5\",\r\n\"6\",").unwrap();
    assert_eq!(table[1..], [["4,8", ""], ["5\"", ""], ["6", ""]]);
}

#[test]
fn a_chunk_may_end_anywhere_in_a_row() {
    let head = "Input Shapes,Kernel\r\n1,";
    let tail = "\r\n\r\n2, \"a\"\"\r\nb\" \r3,\r\n";
    for cut in 0..=tail.len() {
        let filler = "x".repeat(stream::CHUNK_BYTES - head.len() - cut);
        let text = format!("{head}{filler}{tail}");
        assert_eq!(saved(&*text).unwrap()[2..], [["2", "a\"\r\nb"], ["3", ""]]);
        let message = saved(text + "4,\"").unwrap_err().to_string();
        assert!(message.contains("line 7: a quote"), "{message}");
    }
}

#[test]
fn the_dialect_and_titles_are_told() {
    let text = "sep=;\nMonday;;\n\nInput Shapes;Duration(us)\n4;0,5\n";
    let Opened::Table(mut sheet) = read(text.as_bytes(), Path::new("t.csv")).unwrap() else {
        panic!("no table");
    };
    assert_eq!(sheet.titles(), ["Monday"]);
    assert!(sheet.dialect().decimal_comma);
    assert_eq!(sheet.next_row().unwrap().unwrap().line(), 5);
}

#[test]
fn other_tables_and_empty_files_are_told_apart() {
    let opened = |text: &'static str| read(text.as_bytes(), Path::new("t.csv")).unwrap();
    assert!(matches!(opened("\u{feff}\r\n"), Opened::Empty));
    let other = opened("Title\ntype;a;a\n1;2;3;4\n");
    assert!(matches!(other, Opened::NoShapes { columns } if columns == ["Type", "a", "a"]));
}

#[test]
fn numbers_follow_the_mark_that_the_file_shows() {
    for (delimiter, cells, first) in [
        (',', &["1.234"][..], Some(1.234)),
        (',', &["1,234", "2,345.5"], Some(1234.0)),
        (',', &["1,234", "0,5"], Some(1.234)),
        (',', &[" 1.5E-2\t"], Some(0.015)),
        (';', &["1,234", "0,5"], Some(1.234)),
        (';', &["1.234", "0.5"], Some(1.234)),
        (';', &["1.234", "2.345,5"], Some(1234.0)),
        (';', &["1\u{a0}234,5"], Some(1234.5)),
        (';', &["1,5", "2.5"], Some(1.5)),
        (',', &["N/A"], None),
        (',', &["nan"], None),
        (',', &["inf"], None),
        (',', &["1e999"], None),
        (',', &["#DIV/0!"], None),
    ] {
        assert_eq!(durations(delimiter, cells).unwrap()[0], first, "{cells:?}");
    }
}

#[test]
fn doubtful_numbers_are_refused() {
    for (delimiter, cells) in [
        (',', &["1,234"][..]),
        (',', &["12 ms"]),
        (',', &["1.2.3"]),
        (';', &["1,234"]),
        (';', &["1.234"]),
        (';', &["1.234", "0,5"]),
        (';', &["1,234", "0,5", "0.5"]),
        (';', &["1.883.842", "0.052"]),
    ] {
        let message = durations(delimiter, cells).unwrap_err().to_string();
        let place = format!("t.csv, line 2: in `Duration(us)`, `{}`", cells[0]);
        assert!(message.starts_with(&place), "{message}");
    }
}

#[test]
fn what_comes_after_the_first_chunk_is_checked_too() {
    let rows = "4,0.5\r\n".repeat(stream::CHUNK_BYTES / 3);
    let head = format!("Input Shapes,Duration(us),Note\r\n{rows}");
    let late_chinese = format!("{head}4,1,加法\r\n");
    let table = saved(encoding_rs::GBK.encode(&late_chinese).0).unwrap();
    assert_eq!(table.last().unwrap()[2], "加法");

    let message = saved(format!("{head}4,\"0,5\"")).unwrap_err().to_string();
    let line = stream::CHUNK_BYTES / 3 + 2;
    assert!(message.contains(&format!("line {line}: in")), "{message}");
}

#[test]
fn damage_is_named_with_its_line() {
    let cases: [(&[u8], &str); 13] = [
        (b"version https://git-lfs.github.com/spec/v1\n", "LFS"),
        (b"PK\x03\x04\0\0", "xlsx"),
        (b"\x1f\x8b\x08", "gzip"),
        (b"Input Shapes,a\r4,b\r\"4,8,c\r", "line 3: a quote"),
        (b"Input Shapes,a\n\"4,8,b\n\"5\",c\n", "line 2: a quote"),
        (b"Input Shapes,a\n4,\"\r\n\"\n4,8,b", "line 4: the cell `b`"),
        (b"Input Shapes,a,,\n4,b,,c\n", "line 2: the cell `c`"),
        (b"Input Shapes,a,input shapes\n", "named `Input Shapes`"),
        (b"Input Shapes,Duration(ms)\n", "not in microseconds"),
        (b"Input Shapes,a\na,Input Shapes\n", "line 2: a second"),
        (b"Input Shapes,a\n4,b\n\0\0\0", "line 3: a zero byte"),
        (b"\xef\xbb\xbfInput Shapes,a\n4,\xff", "line 2: the text is"),
        (b"\"Input Shapes,Input Data Types\"\n", "cannot be split"),
    ];
    for (bytes, cause) in cases {
        let message = saved(bytes).unwrap_err().to_string();
        assert!(message.starts_with("t.csv"), "{message}");
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn an_endless_row_meets_a_limit() {
    for byte in [b'x', b','] {
        let error = table(CLEAN.as_bytes().chain(io::repeat(byte))).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::LimitExceeded);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn what_the_csv_crate_writes_is_read_back(
        rows in prop::collection::vec(["[a1é数,;\t\r\n\" ]{0,6}", "[a,;\" ]{0,3}x"], 0..6),
        delimiter in prop::sample::select(&b",;\t"[..]),
        line_end in prop::sample::select(&b"\r\n"[..]),
    ) {
        let mut writer = csv::WriterBuilder::new()
            .delimiter(delimiter)
            .terminator(csv::Terminator::Any(line_end))
            .from_writer(Vec::new());
        let mut rows = rows;
        rows.insert(0, ["Input Shapes".into(), "Kernel".into()]);
        for row in &rows {
            writer.write_record(row).unwrap();
        }
        prop_assert_eq!(saved(writer.into_inner().unwrap()).unwrap(), rows);
    }

    #[test]
    fn numbers_are_read_to_the_last_bit(text in "[0-9]{1,10}\\.[0-9]{4,9}") {
        let expected = [text.parse().ok()];
        prop_assert_eq!(durations(',', &[&text]).unwrap(), expected);
        prop_assert_eq!(durations(';', &[&text.replace('.', ",")]).unwrap(), expected);
    }

    #[test]
    fn damage_gives_a_table_or_a_message(
        edits in prop::collection::vec((0..CLEAN.len(), prop_oneof![
            any::<u8>(),
            prop::sample::select(&b",;.\"\r\n e-'"[..]),
        ]), 1..6),
        length in 0..=CLEAN.len(),
    ) {
        let mut bytes = CLEAN.as_bytes().to_vec();
        for (at, byte) in edits {
            bytes[at] = byte;
        }
        for bytes in [&bytes[..], &bytes[..length]] {
            if let Err(error) = saved(bytes) {
                prop_assert!(error.to_string().starts_with("t.csv"));
            }
        }
    }
}
