//! A table's columns, which can move without touching its rows.

use csv::StringRecord;

use crate::columns::{self, COUNTERS, ISOLATED, LEGACY_ISOLATED, OPERANDS};

/// Where rows keep a column's cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot(usize);

impl Slot {
    pub(super) fn index(self) -> usize {
        self.0
    }

    pub(super) fn cell(self, row: &StringRecord) -> &str {
        row.get(self.0).unwrap_or("")
    }
}

pub(crate) struct Header {
    columns: Vec<(String, Slot)>,
    slot_count: usize,
}

impl Header {
    pub(super) fn standard() -> Self {
        Self::new(columns::standard())
    }

    /// A file's columns in today's layout. The legacy columns that go are still there.
    pub(super) fn migrated(names: &[String]) -> Self {
        let mut header = Self::new(names.to_vec());
        match (header.position(ISOLATED), header.position(LEGACY_ISOLATED)) {
            (Some(_), _) => {}
            (None, Some(legacy)) => header.columns[legacy].0 = ISOLATED.to_owned(),
            (None, None) => {
                for (place, name) in OPERANDS.into_iter().chain([ISOLATED]).enumerate() {
                    match header.position(name) {
                        Some(found) => header.columns[place..=found].rotate_right(1),
                        None => header.insert(place, name),
                    }
                }
            }
        }
        for counter in COUNTERS {
            let isolated = columns::isolated_counter(counter);
            if let Some(place) = header.position(&columns::in_model_counter(counter))
                && header.position(&isolated).is_none()
            {
                header.insert(place, &isolated);
            }
        }
        header
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = (&str, Slot)> {
        self.columns.iter().map(|(name, slot)| (&**name, *slot))
    }

    pub(crate) fn slot(&self, name: &str) -> Option<Slot> {
        self.position(name).map(|place| self.columns[place].1)
    }

    /// Adds a column if it is absent: a standard one in its usual place, and another at the end.
    pub(crate) fn ensure(&mut self, name: &str) {
        if self.position(name).is_some() {
            return;
        }
        let standard = columns::standard();
        let place = standard.iter().position(|it| it == name).map(|index| {
            let mut earlier = standard[..index].iter().rev();
            let neighbour = earlier.find_map(|it| self.position(it));
            neighbour.map_or(0, |place| place + 1)
        });
        self.insert(place.unwrap_or(self.columns.len()), name);
    }

    pub(super) fn remove(&mut self, name: &str) {
        self.columns.retain(|(other, _)| other != name);
    }

    pub(super) fn slot_count(&self) -> usize {
        self.slot_count
    }

    /// The columns that may hold a row's duration, known to this crate or not.
    pub(super) fn time_slots(&self) -> Vec<Slot> {
        let times = self.columns().filter(|(name, _)| names_a_time(name));
        times.map(|(_, slot)| slot).collect()
    }

    /// The unknown columns that hold no time, and so may tell workloads apart.
    pub(crate) fn parameters(&self) -> impl Iterator<Item = (&str, Slot)> {
        let is_parameter = |name| columns::known(name).is_none() && !names_a_time(name);
        self.columns().filter(move |(name, _)| is_parameter(name))
    }

    fn new(names: Vec<String>) -> Self {
        Self {
            slot_count: names.len(),
            columns: names.into_iter().zip((0..).map(Slot)).collect(),
        }
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|(other, _)| other == name)
    }

    fn insert(&mut self, place: usize, name: &str) {
        let column = (name.to_owned(), Slot(self.slot_count));
        self.columns.insert(place, column);
        self.slot_count += 1;
    }
}

/// Whether a column holds a row's duration. A standard deviation does not count, nor does the time
/// of one unit of the core.
fn names_a_time(name: &str) -> bool {
    let name = name.to_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    has(&["duration", "latency", "(us)", "(ms)"]) && !has(&["std", "aic", "aiv"])
}
