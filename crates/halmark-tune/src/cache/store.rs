//! Records in memory.

use super::{Key, Labels, Part, Record};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

/// One [`Record`] for each [`Key`]. A [`CacheFile`](super::CacheFile) keeps it on disk.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cache {
    records: BTreeMap<Key, Record>,
}

impl Cache {
    /// An empty cache.
    pub fn new() -> Self {
        Self::default()
    }

    /// The records, in the order of their keys.
    pub fn records(&self) -> impl ExactSizeIterator<Item = &Record> {
        self.records.values()
    }

    /// The record under `key`.
    pub fn get(&self, key: &Key) -> Option<&Record> {
        self.records.get(key)
    }

    /// The record under `key`, which is made if there is none, and is given `labels`.
    pub fn entry(&mut self, key: &Key, labels: &Labels) -> &mut Record {
        let empty = || Record::new(key.clone(), Labels::default());
        let record = self.records.entry(key.clone()).or_insert_with(empty);
        record.labels.clone_from(labels);
        record
    }

    /// Adds a record. If its key is known, the better of the two is kept for each candidate and
    /// for the selection: a selection beats measurements, and then the better
    /// [`Timing`](super::Timing) wins. A candidate that either record rejects stays rejected.
    pub fn insert(&mut self, record: Record) {
        match self.records.entry(record.key().clone()) {
            Entry::Occupied(mut known) => known.get_mut().merge(record),
            Entry::Vacant(place) => _ = place.insert(record),
        }
    }

    /// [Inserts](Self::insert) every record of `other`.
    pub fn merge(&mut self, other: Self) {
        (other.records.into_values()).for_each(|record| self.insert(record));
    }

    /// Explains a miss: the nearest record of the kernel, and the parts in which its key differs.
    ///
    /// A record is of the kernel if it has the same entry point and source, or the same name.
    pub fn nearest(&self, key: &Key, kernel: &str) -> Option<(&Record, Vec<Part>)> {
        self.nearest_to(key, |labels| labels.kernel == kernel)
    }

    pub(super) fn nearest_to(
        &self,
        key: &Key,
        is_named: impl Fn(&Labels) -> bool,
    ) -> Option<(&Record, Vec<Part>)> {
        self.records()
            .map(|record| (record, key.differences(record.key())))
            .filter(|(record, changed)| {
                is_named(&record.labels)
                    || !(changed.contains(&Part::Source) || changed.contains(&Part::Entry))
            })
            .min_by_key(|(record, changed)| (changed.len(), !is_named(&record.labels)))
    }

    pub(crate) fn remove(&mut self, key: &Key) {
        self.records.remove(key);
    }
}
