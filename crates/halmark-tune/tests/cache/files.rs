//! The cache on disk.

use crate::support::*;
use halmark_tune::cache::{Cache, CacheFile, ErrorKind, Labels, Trial};
use std::{fs, thread};

#[test]
fn writers_at_once_lose_nothing_and_readers_see_whole_files() {
    let folder = tempfile::tempdir().unwrap();
    let file = &CacheFile::new(folder.path().join("new/tuning.json"));
    let key = &key();
    thread::scope(|scope| {
        for writer in 0..4 {
            scope.spawn(move || {
                for index in 0..10 {
                    let trial = Trial::rejected(&wg(writer * 10 + index), None, "too large");
                    let add = |cache: &mut Cache| {
                        cache.entry(key, &Labels::new("k")).insert(trial.clone());
                        Ok(())
                    };
                    file.update(add).unwrap();
                    assert!(
                        file.read()
                            .unwrap()
                            .get(key)
                            .unwrap()
                            .trials()
                            .contains(&trial)
                    );
                }
            });
        }
    });
    assert_eq!(file.read().unwrap().get(key).unwrap().trials().len(), 40);
}

#[test]
fn a_corrupt_file_stays_until_it_is_reset() {
    let folder = tempfile::tempdir().unwrap();
    let file = CacheFile::new(folder.path().join("tuning.json"));
    let newer = r#"{"format":"halmark-tuning-cache","version":3}"#;
    for contents in ["{\"format\":", "my notes", "{}", newer] {
        fs::write(file.path(), contents).unwrap();
        for error in [
            file.read().err(),
            file.update(|_| Ok(())).err(),
            file.clear().err(),
        ] {
            assert_eq!(error.unwrap().kind(), ErrorKind::Malformed);
        }
        assert_eq!(fs::read_to_string(file.path()).unwrap(), contents);
    }
    file.reset().unwrap();
    assert_eq!(file.read().unwrap(), Cache::new());
}

#[test]
fn only_a_change_that_succeeds_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let file = CacheFile::new(folder.path().join("tuning.json"));
    assert_eq!(
        (file.read().unwrap(), file.clear().unwrap()),
        (Cache::new(), 0)
    );
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    file.update(|cache| cache.import(&sample().export()[..]))
        .unwrap();
    let failed = file.update(|cache| {
        *cache = Cache::new();
        cache.import(&b"junk"[..])
    });
    assert!(failed.is_err());
    assert_eq!(file.read().unwrap(), sample());
    assert_eq!(
        CacheFile::new(folder.path()).reset().unwrap_err().kind(),
        ErrorKind::Io
    );
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link() {
    let folder = tempfile::tempdir().unwrap();
    let link = CacheFile::new(folder.path().join("link"));
    std::os::unix::fs::symlink("real", link.path()).unwrap();
    link.update(|cache| cache.import(&sample().export()[..]))
        .unwrap();
    assert!(link.path().is_symlink());
    assert_eq!(
        CacheFile::new(folder.path().join("real")).read().unwrap(),
        sample()
    );
}
