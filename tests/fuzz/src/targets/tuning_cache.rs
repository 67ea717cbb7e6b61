//! The tuning cache's JSON, as a file and inside an artifact.

use halmark_tune::cache::{Cache, CacheFile};
use sha2::{Digest, Sha256};

use crate::Target;
use crate::support::{explained, explained_in, format_sample, scratch_file};

pub(super) const TARGET: Target = Target {
    cases: 1000,
    ..Target::new(harness, seeds)
};

fn harness(input: &[u8]) {
    explained(Cache::from_artifact(input));
    let path = scratch_file("tuning.json", input);
    let from_file = explained_in(&path, CacheFile::new(&path).read());
    // With the right checksum, the input reaches the decoder.
    let length = (input.len() as u64).to_le_bytes();
    let artifact = [
        b"HMTC\x01\0\0\0",
        &length,
        &Sha256::digest(input)[..],
        input,
    ]
    .concat();
    let Some(cache) = explained(Cache::from_artifact(&artifact[..])) else {
        return;
    };
    assert_eq!(from_file.as_ref(), Some(&cache));
    let mut merged = Cache::from_artifact(&cache.export()[..]).unwrap();
    assert_eq!(merged, cache);
    merged.import(&artifact[..]).unwrap();
    for winner in merged.records().filter_map(|record| record.winner()) {
        assert!(winner.timing().is_some());
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let names = [
        "tuning-cache-v1.json",
        "tuning-cache-v2.json",
        "tuning-artifact-v1.bin",
    ];
    names.map(format_sample).into()
}
