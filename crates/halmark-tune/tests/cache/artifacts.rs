//! Export and import.

use crate::support::*;
use halmark_graph::manifest::Number;
use halmark_tune::cache::{Cache, CacheFile, ErrorKind, Labels, Timing, Trial};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use sha2::{Digest, Sha256};
use std::path::Path;

const HEADER: usize = 48;

/// A median and samples, or a rejection.
type Outcome = Result<(u64, u32), String>;

/// The message, once it is seen that the import changed nothing.
fn refusal(bytes: &[u8]) -> String {
    let mut cache = Cache::new();
    let error = cache.import(bytes).unwrap_err();
    assert_eq!((error.kind(), cache), (ErrorKind::Malformed, Cache::new()));
    error.to_string()
}

/// An artifact whose header is right, whatever the payload.
fn seal(payload: &[u8]) -> Vec<u8> {
    let length = (payload.len() as u64).to_le_bytes();
    [
        &b"HMTC\x01\0\0\0"[..],
        &length,
        &Sha256::digest(payload)[..],
        payload,
    ]
    .concat()
}

fn runner() -> TestRunner {
    TestRunner::new(Config {
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..Config::default()
    })
}

#[test]
fn the_files_of_version_1_load_whole_under_todays_keys() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/formats");
    let file = CacheFile::new(folder.join("tuning-cache-v1.json"));
    assert_eq!(file.read().unwrap(), sample());
    let artifact = std::fs::read(folder.join("tuning-artifact-v1.bin")).unwrap();
    assert_eq!(Cache::from_artifact(&artifact[..]).unwrap(), sample());
}

#[test]
fn the_file_of_version_2_loads_whole_and_its_marked_time_replaces_no_clean_one() {
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/formats/tuning-cache-v2.json");
    let marked = CacheFile::new(&path).read().unwrap();
    let json = |bytes: &[u8]| serde_json::from_slice::<serde_json::Value>(bytes).unwrap();
    assert_eq!(
        json(&marked.export()[HEADER..]),
        json(&std::fs::read(path).unwrap())
    );

    let winner = |cache: &Cache| cache.get(&key()).unwrap().winner().unwrap().clone();
    let (clean, faster) = (winner(&sample()).timing().unwrap(), winner(&marked));
    assert!(
        faster
            .timing()
            .is_some_and(|it| it.is_disturbed() && it.median_ns() < clean.median_ns())
    );
    for (mut own, other) in [(sample(), marked.clone()), (marked, sample())] {
        own.import(&other.export()[..]).unwrap();
        assert_eq!(winner(&own).timing(), Some(clean));
        own.entry(&key(), &Labels::new("k")).insert(faster.clone());
        assert_eq!(winner(&own).timing(), Some(clean));
    }
}

#[test]
fn any_cut_padding_or_changed_byte_is_refused() {
    let good = sample().export();
    for index in 0..good.len() {
        refusal(&good[..index]);
        let mut bad = good.clone();
        bad[index] ^= 0xff;
        let message = refusal(&bad);
        let cause = match index {
            0..4 => "not a tuning artifact",
            4..8 => "reads version 1",
            _ => "damaged",
        };
        assert!(message.contains(cause), "{index}: {message}");
    }
    assert!(refusal(&[&good[..], &[0]].concat()).contains("after its end"));
}

#[test]
fn one_invalid_record_refuses_all() {
    let good = String::from_utf8(sample().export().split_off(HEADER)).unwrap();
    for (old, new, cause) in [
        (r#""selected":1"#, r#""selected":3"#, "selects trial 3"),
        (r#""selected":1"#, r#""selected":2"#, "selects trial 2"),
        (
            r#""selected":1"#,
            r#""selected":1,"selected":0"#,
            "duplicate field",
        ),
        (r#""samples":4"#, r#""samples":0"#, "at least one sample"),
        (r#""samples":4"#, r#""samples":4,"rejected":"""#, "either"),
        (r#""0.1""#, r#""inf""#, "not a value"),
        (r#""launches":null"#, r#""launches":"zz""#, "not a digest"),
        (r#""driver""#, r#""pilot""#, "lacks `driver`"),
        (r#""version":2"#, r#""version":3"#, "version 3"),
    ] {
        let message = refusal(&seal(good.replace(old, new).as_bytes()));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_round_trip_gives_the_same_records_and_bytes() {
    let number = prop_oneof![
        any::<i64>().prop_map(Number::Integer),
        any::<bool>().prop_map(Number::Boolean),
        (prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL).prop_map(Number::Float),
    ];
    let values = prop::collection::vec((".{0,3}", number), 0..3);
    let outcome = prop::result::maybe_ok((any::<u64>(), 1..=u32::MAX), any::<String>());
    let trials = prop::collection::vec((values, outcome, any::<bool>()), 0..6);
    let (sample, key, launches) = (sample(), key(), launches(64));
    let check = |(name, trials): (String, Vec<(Vec<_>, Outcome, bool)>)| {
        let mut cache = sample.clone();
        let record = cache.entry(&key, &Labels::new(name));
        for (values, outcome, is_selected) in trials {
            record.insert(match outcome {
                Ok((ns, samples)) => Trial::measured(&values, launches, Timing::new(ns, samples)?),
                Err(reason) => Trial::rejected(&values, Some(launches), reason),
            });
            if is_selected
                && record
                    .trial(&values, Some(launches))
                    .unwrap()
                    .timing()
                    .is_some()
            {
                record.select(&values, launches)?;
            }
        }
        let (bytes, mut imported) = (cache.export(), Cache::new());
        for _ in 0..2 {
            imported.import(&bytes[..])?;
            prop_assert_eq!(&imported, &cache);
            prop_assert_eq!(&imported.export(), &bytes);
        }
        Ok(())
    };
    runner().run(&(any::<String>(), trials), check).unwrap();
}

#[test]
fn a_changed_payload_is_refused_or_is_a_sound_cache() {
    let good = sample().export().split_off(HEADER);
    let check = |(index, byte): (usize, u8)| {
        let mut payload = good.clone();
        payload[index] = byte;
        if let Ok(cache) = Cache::from_artifact(&seal(&payload)[..]) {
            let mut winners = cache.records().filter_map(|record| record.winner());
            prop_assert!(winners.all(|winner| winner.timing().is_some()));
            prop_assert_eq!(&Cache::from_artifact(&cache.export()[..])?, &cache);
        }
        Ok(())
    };
    runner().run(&(0..good.len(), b' '..b'~'), check).unwrap();
}

#[test]
fn a_length_past_the_limit_is_refused_before_it_is_read() {
    let header = [&b"HMTC\x01\0\0\0"[..], &(1_u64 << 40).to_le_bytes()].concat();
    let endless = std::io::Read::chain(&header[..], std::io::repeat(0));
    let error = Cache::from_artifact(endless).unwrap_err().to_string();
    assert!(error.contains("limit of 1 GiB"), "{error}");
}
