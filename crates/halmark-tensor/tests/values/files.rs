//! Raw, `.npy` and `.npz` files.

use std::io::{Cursor, Read, Write};

use halmark_tensor::{Error, Tensor, ValueHint};
use zip::CompressionMethod;

use crate::{assert_refused, hint, read, tensor};

fn npy(version: u8, descriptor: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': {descriptor}, 'fortran_order': {fortran}, 'shape': ({shape}), }}\n");
    let length = &header.len().to_le_bytes()[..if version == 1 { 2 } else { 4 }];
    [
        b"\x93NUMPY".as_slice(),
        &[version, 0],
        length,
        header.as_bytes(),
        data,
    ]
    .concat()
}

fn saved(text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    tensor(text).write_npy(&mut bytes).unwrap();
    bytes
}

fn npz(method: CompressionMethod) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [("z.npy", "2xf32=1 2"), ("a.npy", "ui8=3")] {
        let options = zip::write::SimpleFileOptions::default().compression_method(method);
        archive.start_file(name, options).unwrap();
        archive.write_all(&saved(text)).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Reads `texts`, in which `%` is the path of a file with these contents.
fn with_file(
    name: &str,
    bytes: &[u8],
    texts: &[&str],
    hints: &[ValueHint],
) -> Result<String, Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    let texts: Vec<_> = texts
        .iter()
        .map(|text| text.replace('%', path.to_str().unwrap()))
        .collect();
    read(&texts, hints)
}

#[test]
fn npy_layouts_are_read() {
    for (bytes, printed) in [
        (
            npy(1, "'<i2'", "False", "2,", &[1, 0, 255, 255]),
            "2xsi16=1 -1",
        ),
        (
            npy(2, "'>u2'", "False", "2L,", &[1, 0, 0, 1]),
            "2xui16=256 1",
        ),
        (npy(3, "'|b1'", "False", "", &[1]), "i1=01"),
        (npy(1, "'<f4'", "True", "0, 3", &[]), "0x3xf32="),
        (npy(1, "'<V2'", "False", "1,", &[0x80, 0x3F]), "1xbf16=1"),
        (
            npy(1, "'>c8'", "False", "", &[0x3F, 0x80, 0, 0, 0x40, 0, 0, 0]),
            "cf64=0000803F00000040",
        ),
        (
            npy(1, "'|u1'", "True", "2, 1, 3", &[1, 4, 2, 5, 3, 6]),
            "2x1x3xui8=[[1 2 3]][[4 5 6]]",
        ),
    ] {
        assert_eq!(
            Tensor::read_npy(&mut bytes.as_slice()).unwrap().to_string(),
            printed
        );
    }
}

#[test]
fn bad_npy_files_are_named() {
    for (bytes, words) in [
        (Vec::new(), "the file is empty"),
        (b"1,2,3,4".to_vec(), "not a .npy array"),
        (saved("f32")[..20].to_vec(), "header is truncated"),
        (npy(4, "'<f4'", "False", "", &[]), "version 4"),
        (
            npy(1, "'<f4'", "False", "1000000000,", &[0; 4]),
            "but only 4 are there",
        ),
        (npy(1, "'<f4'", "False", "-1,", &[]), "is damaged"),
        (npy(1, "'|O'", "False", "", &[]), "`|O` has no tensor form"),
        (
            npy(1, "[('a', '|O')]", "False", "", &[]),
            "little-endian numbers",
        ),
    ] {
        assert_refused(with_file("a.npy", &bytes, &["@%"], &[]), words);
    }
    assert_refused(with_file("a.npy", &[], &["@%.missing"], &[]), "cannot read");
}

#[test]
fn npy_is_written_as_numpy_writes_it() {
    for (text, descriptor, shape) in [
        ("2x3xi32", "<i4", "2, 3"),
        ("3xi8", "|i1", "3,"),
        ("3xui4", "|u1", "3,"),
        ("i1", "|b1", ""),
        ("0xbf16", "<V2", "0,"),
    ] {
        let fields =
            format!("{{'descr': '{descriptor}', 'fortran_order': False, 'shape': ({shape}), }}");
        let bytes = saved(text);
        assert_eq!(bytes[..10], *b"\x93NUMPY\x01\x00\x76\x00");
        assert_eq!(
            String::from_utf8_lossy(&bytes[10..128]),
            format!("{fields:117}\n")
        );
    }
}

#[test]
fn concatenated_arrays_are_read_in_turn() {
    let bytes = ["f32=1", "f32=2", "f32=3"].map(saved).concat();
    let read = |texts: &[&str]| with_file("a.npy", &bytes, texts, &[]);
    assert_eq!(read(&["@%", "+%", "@%"]).unwrap(), "f32=1; f32=2; f32=1");
    assert_eq!(read(&["i8=@%", "*%"]).unwrap(), "i8=1; f32=2; f32=3");
    assert_refused(read(&["*%", "+%"]), "no array left");
}

#[test]
fn arrays_convert_only_on_request() {
    let bytes = saved("2xf64=1.5 70000");
    let read = |text, hints: &[ValueHint]| with_file("a.bin", &bytes, &[text], hints);
    assert_refused(read("@%", &[hint("?xf32")]), "by writing 2xf32=@");
    assert_eq!(read("?xf32=@%", &[]).unwrap(), "2xf32=1.5 70000");
    assert_refused(read("2xf16=@%", &[]), "element 1: 70000.0 does not fit f16");
    assert_refused(read("2xi32=@%", &[]), "element 0: 1.5 does not fit i32");
    assert_refused(read("3xf32=@%", &[]), "whose shape is not that of 3xf32");
}

#[test]
fn types_that_numpy_lacks_come_back_with_a_hint() {
    for text in [
        "3xi4=01 0F 07",
        "3xui4=01 0F 07",
        "2xf8E4M3FN=1.5 -2",
        "1x*16=0102",
    ] {
        let hints = [ValueHint::Tensor(tensor(text).tensor_type())];
        assert_eq!(
            with_file("a.npy", &saved(text), &["@%"], &hints).unwrap(),
            text
        );
    }
}

#[test]
fn raw_files_must_be_used_exactly() {
    let read = |texts: &[&str]| with_file("a.bin", &[1, 0, 2, 0], texts, &[]);
    assert_eq!(read(&["2xi16=@%"]).unwrap(), "2xi16=1 2");
    assert_eq!(read(&["i16=@%", "2xi8=+%"]).unwrap(), "i16=1; 2xi8=2 0");
    assert_refused(read(&["i16=@%"]), "take 2 bytes, but it holds 4 bytes");
    assert_refused(read(&["i16=@%", "i32=@%"]), "is too long");
    assert_refused(read(&["3xi16=@%"]), "takes 6 bytes, but only 4");
    assert_refused(read(&["@%"]), "give raw data a type");
}

#[test]
fn archives_give_all_arrays_or_a_named_one() {
    for method in [CompressionMethod::Stored, CompressionMethod::Deflated] {
        let read = |text| with_file("a.npz", &npz(method), &[text], &[]);
        assert_eq!(read("@%").unwrap(), "2xf32=1 2; ui8=3");
        assert_eq!(read("f16=@%:a").unwrap(), "f16=3");
        assert_refused(read("@%:b"), "no array `b`; it has `z`, `a`");
        assert_refused(read("2xf32=@%"), "holds 2 arrays");
    }
}

#[test]
fn a_damaged_archive_never_gives_other_values() {
    for method in [CompressionMethod::Stored, CompressionMethod::Deflated] {
        let bytes = npz(method);
        for index in 0..bytes.len() {
            let mut damaged = bytes.clone();
            damaged[index] ^= 0x41;
            for (_, array) in halmark_tensor::read_npz(Cursor::new(damaged)).unwrap_or_default() {
                assert!(
                    [tensor("2xf32=1 2"), tensor("ui8=3")].contains(&array),
                    "byte {index}"
                );
            }
        }
    }
}

#[test]
fn sizes_past_the_limit_are_refused_before_any_data_is_read() {
    let header = npy(1, "'<f4'", "False", "20000000000,", &[]);
    let error = Tensor::read_npy(&mut header.chain(std::io::repeat(0))).unwrap_err();
    assert!(
        error.to_string().contains("past the limit of 64 GiB"),
        "{error}"
    );

    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..17 {
        let options = zip::write::SimpleFileOptions::default();
        archive.start_file(format!("{index}.npy"), options).unwrap();
    }
    let mut archive = archive.finish().unwrap().into_inner();
    // Each entry of the directory claims to unpack to nearly 4 GiB.
    for at in 0..archive.len() {
        if archive[at..].starts_with(b"PK\x01\x02") {
            archive[at + 24..at + 28].copy_from_slice(&0xFFFF_FF00_u32.to_le_bytes());
        }
    }
    let error = halmark_tensor::read_npz(Cursor::new(archive)).unwrap_err();
    assert!(
        error.to_string().contains("past the limit of 64 GiB"),
        "{error}"
    );
}
