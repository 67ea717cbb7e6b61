//! Files built field by field, whole and damaged.

use super::*;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

fn words(numbers: &[u64]) -> Vec<u8> {
    numbers.iter().flat_map(|it| it.to_le_bytes()).collect()
}

/// An archive of 272 bytes: `keys[0]` is 1 2 3 4, and `keys[1]` is 7 8 repeated over 6 bytes.
fn archive(keys: &[u8; 2], next: u64) -> Vec<u8> {
    let entry = |size, kind: u32, name, rest: &[u64]| {
        let common = [words(&[size]), kind.to_le_bytes().into()].concat();
        let mut bytes = [common, words(&[0, name, 1, 0, 0, 0]), words(rest)].concat();
        bytes.truncate(size as usize);
        bytes
    };
    let mut bytes = b"IRPA\0\0\0\0".to_vec();
    bytes.extend(words(&[88, next, 0, 2, 96, 165, 261, 2, 268, 4, 0]));
    bytes.extend(entry(76, 2, 0, &[0, 4]));
    bytes.resize(176, 0);
    bytes.extend(entry(85, 1, 1, &[6, 0x0807, 0, 2]));
    bytes.extend(keys);
    bytes.resize(268, 0);
    bytes.extend([1, 2, 3, 4]);
    bytes
}

fn chained_archives() -> Vec<u8> {
    [archive(b"ab", 272), archive(b"cd", 272), archive(b"ef", 0)].concat()
}

/// One tensor `q` of 256 elements, after metadata with nested arrays and an alignment of 256.
fn gguf(version: u32, kind: u32, length: usize) -> Vec<u8> {
    let text = |text: &str| [words(&[text.len() as u64]), text.into()].concat();
    let small = |number: u32| number.to_le_bytes().to_vec();
    let mut bytes = [
        [b"GGUF".into(), small(version), words(&[1, 2])].concat(),
        [text("tokens"), small(9), small(9), words(&[1])].concat(),
        [small(8), words(&[2]), text("a"), text("bc")].concat(),
        [text("general.alignment"), small(4), small(256)].concat(),
        [
            text("q"),
            small(2),
            words(&[128, 2]),
            small(kind),
            words(&[0]),
        ]
        .concat(),
    ]
    .concat();
    bytes.resize(256, 0);
    bytes.resize(256 + length, 5);
    bytes
}

fn safetensors() -> Vec<u8> {
    let header = r#"{"__metadata__":{},"w":{"dtype":"U8","shape":[2],"data_offsets":[1,3]}}"#;
    [words(&[header.len() as u64]), header.into(), vec![1, 2, 3]].concat()
}

fn samples() -> [Vec<u8>; 3] {
    [chained_archives(), gguf(3, 12, 144), safetensors()]
}

fn bytes_of(contents: &Contents) -> Vec<u8> {
    match contents {
        Contents::Stored(bytes) => bytes.to_vec(),
        Contents::Splat { pattern, length } => {
            let repeated = pattern.iter().copied().cycle();
            repeated.take(*length as usize).collect()
        }
    }
}

fn listing(file: Vec<u8>) -> Vec<(String, Vec<u8>)> {
    let entries = read_index(&file.into()).unwrap().into_iter();
    entries.map(|(key, it)| (key, bytes_of(&it))).collect()
}

#[test]
fn every_archive_of_a_chain_is_read() {
    let (keys, values): (String, Vec<_>) = listing(chained_archives()).into_iter().unzip();
    assert_eq!(keys, "abcdef");
    assert_eq!(values[4..], [vec![1, 2, 3, 4], vec![7, 8, 7, 8, 7, 8]]);
}

#[test]
fn a_part_of_a_splat_starts_within_its_pattern() {
    let (_, splat) = &read_index(&archive(b"ab", 0).into()).unwrap()[1];
    assert_eq!(bytes_of(&splat.slice(3, 3).unwrap()), [8, 7, 8]);
    assert!(splat.slice(3, 4).is_none() && splat.slice(u64::MAX, 2).is_none());
}

#[test]
fn gguf_tensors_have_the_size_of_their_blocks() {
    // F32, BF16, Q4_0, Q8_0, Q4_K and Q6_K.
    for (kind, length) in [
        (0, 1024),
        (30, 512),
        (2, 144),
        (8, 272),
        (12, 144),
        (14, 210),
    ] {
        for version in [2, 3] {
            let expected = [("q".into(), vec![5; length])];
            assert_eq!(listing(gguf(version, kind, 2000)), expected);
        }
    }
}

#[test]
fn safetensors_offsets_count_from_the_end_of_the_header() {
    assert_eq!(listing(safetensors()), [("w".into(), vec![2, 3])]);
}

#[test]
fn unreadable_files_are_explained() {
    for (file, cause) in [
        (Vec::new(), "empty"),
        (b"PK\x03\x04".into(), "not an .irpa, .safetensors or .gguf"),
        (gguf(1, 0, 1024), "version 1"),
        (gguf(3 << 24, 0, 1024), "big-endian"),
        (gguf(3, 999, 1024), "`q` has the GGML type 999"),
        (archive(b"ab", 8), "a header at offset 8"),
    ] {
        let error = read_index(&file.into()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_file_that_is_cut_anywhere_is_truncated() {
    for file in samples() {
        for length in 9..file.len() {
            let error = read_index(&file[..length].to_vec().into()).unwrap_err();
            assert!(error.to_string().contains("truncated"), "{length}: {error}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_is_refused_or_read_within_its_bounds(
        format in 0..3usize,
        changes in prop::collection::vec(
            (any::<Index>(), 1..=8usize, prop_oneof![Just(0), Just(255), any::<u8>()]),
            1..4,
        ),
    ) {
        let mut file = samples()[format].clone();
        for (place, count, byte) in changes {
            let start = place.index(file.len());
            file[start..].iter_mut().take(count).for_each(|it| *it = byte);
        }
        let length = file.len();
        match read_index(&file.into()) {
            Ok(entries) => for (_, contents) in entries {
                let end = contents.length();
                let is_splat = matches!(contents, Contents::Splat { .. });
                prop_assert!(is_splat || end <= length as u64);
                prop_assert!(contents.slice(end / 2, end - end / 2).is_some());
            },
            Err(error) => {
                prop_assert!(matches!(error.kind(), ErrorKind::Malformed | ErrorKind::Unsupported));
            }
        }
    }
}
