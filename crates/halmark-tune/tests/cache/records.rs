//! Which candidate wins, and which record is kept.

use crate::support::*;
use halmark_tune::cache::{ErrorKind, Record, Timing, Trial};

/// The winner after a merge, which must not depend on its direction.
fn merged(one: &Record, other: &Record) -> Trial {
    let [forth, back] = [[one, other], [other, one]].map(|pair| {
        let cache = cache_of(pair.map(Record::clone));
        assert_eq!(cache.records().len(), 1);
        cache.get(&key()).unwrap().winner().unwrap().clone()
    });
    assert_eq!(forth, back);
    forth
}

#[test]
fn the_lowest_median_wins_then_more_samples_then_the_earlier() {
    for (trials, index) in [
        ([measured(32, 500, 8), measured(64, 200, 4)], 1),
        ([measured(32, 200, 4), measured(64, 200, 8)], 1),
        ([measured(64, 200, 4), measured(32, 200, 4)], 0),
    ] {
        assert_eq!(record(&trials, None).winner(), Some(&trials[index]));
    }
}

#[test]
fn a_merge_keeps_the_better() {
    let quick = record(&[measured(32, 500, 8), measured(64, 200, 4)], None);
    let slow = record(&[measured(32, 600, 16), measured(64, 300, 9)], None);
    assert_eq!(merged(&quick, &slow), measured(64, 200, 4));
    let surer = record(&[measured(64, 200, 5)], None);
    assert_eq!(merged(&quick, &surer), measured(64, 200, 5));
    let chosen = record(&[measured(128, 900, 1)], Some(128));
    assert_eq!(merged(&quick, &chosen), measured(128, 900, 1));
    let better_chosen = record(&[measured(32, 800, 1)], Some(32));
    assert_eq!(merged(&better_chosen, &chosen), measured(32, 800, 1));
}

#[test]
fn a_rejection_ends_a_selection() {
    let mut chosen = record(&[measured(32, 100, 8), measured(64, 200, 4)], Some(32));
    let wrong = [Trial::rejected(&wg(32), Some(launches(32)), "wrong")];
    assert_eq!(merged(&chosen, &record(&wrong, None)), measured(64, 200, 4));
    chosen.insert(wrong[0].clone());
    assert_eq!(chosen.winner(), Some(&measured(64, 200, 4)));
}

#[test]
fn only_what_was_measured_can_be_selected() {
    let wrong = Trial::rejected(&wg(32), Some(launches(32)), "wrong");
    let before = record(&[measured(64, 200, 4), wrong], Some(64));
    let mut record = before.clone();
    for (size, launched) in [(32, 32), (128, 128), (64, 128)] {
        let error = record.select(&wg(size), launches(launched)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidUse);
        assert_eq!(record, before);
    }
    assert_eq!(record.trial(&wg(64), Some(launches(128))), None);
    assert_eq!(Timing::new(1, 0).unwrap_err().kind(), ErrorKind::InvalidUse);
}
