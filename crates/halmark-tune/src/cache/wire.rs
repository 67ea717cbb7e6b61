//! Records as JSON. These types mirror the public ones, so that a rename cannot change a format.

use super::{Cache, Key, Labels, LaunchDigest, Part, Record, Timing, Trial};
use halmark_graph::manifest::Number;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashSet};

const FORMAT: &str = "halmark-tuning-cache";
const VERSION: u64 = 2;

/// Read first, since another version may have other records.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WireCache {
    format: String,
    version: u64,
    records: Vec<WireRecord>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WireRecord {
    kernel: String,
    module: String,
    dims: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    suffixes: BTreeMap<String, String>,
    key: BTreeMap<String, String>,
    selected: Option<usize>,
    trials: Vec<WireTrial>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    finals: Vec<WireTrial>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WireTrial {
    /// Numbers are text, which every JSON reader keeps to the last bit.
    values: BTreeMap<String, String>,
    launches: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    median_ns: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    samples: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rejected: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spread_ns: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    disturbed_percent: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    check: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tied: Option<bool>,
}

pub(super) fn encode(cache: &Cache) -> Vec<u8> {
    let wire = WireCache {
        format: FORMAT.into(),
        version: VERSION,
        records: cache.records().map(WireRecord::new).collect(),
    };
    let mut bytes = serde_json::to_vec(&wire).expect("maps with text keys always serialise");
    bytes.push(b'\n');
    bytes
}

/// All records, or what is wrong with the first that is invalid.
pub(super) fn decode(bytes: &[u8]) -> Result<Cache, String> {
    let Header { format, version } = serde_json::from_slice(bytes).map_err(|it| it.to_string())?;
    if format != FORMAT {
        return Err(format!("its format is not `{FORMAT}`"));
    }
    if !(1..=VERSION).contains(&version) {
        return Err(format!(
            "it has version {version}, and this halmark reads up to version {VERSION}"
        ));
    }
    let wire: WireCache = serde_json::from_slice(bytes).map_err(|it| it.to_string())?;
    let mut cache = Cache::new();
    for (index, record) in wire.records.into_iter().enumerate() {
        let record = (record.check()).map_err(|cause| format!("record {index}: {cause}"))?;
        if cache.get(record.key()).is_some() {
            return Err(format!("record {index} has the key of an earlier one"));
        }
        cache.insert(record);
    }
    Ok(cache)
}

impl WireRecord {
    fn new(record: &Record) -> Self {
        let Labels {
            kernel,
            module,
            dims,
            path,
            suffixes,
        } = record.labels.clone();
        let parts = record.key().parts();
        Self {
            kernel,
            module,
            dims,
            path,
            suffixes,
            key: parts
                .map(|(part, text)| (part.as_str().into(), text.into()))
                .collect(),
            selected: record.selected,
            trials: record.trials.iter().map(WireTrial::new).collect(),
            finals: record.finals.iter().map(WireTrial::new).collect(),
        }
    }

    fn check(mut self) -> Result<Record, String> {
        let mut key = Key(Default::default());
        for (part, text) in Part::ALL.into_iter().zip(&mut key.0) {
            let id = part.as_str();
            *text = (self.key.remove(id)).ok_or_else(|| format!("its key lacks `{id}`"))?;
        }
        if let Some(unknown) = self.key.keys().next() {
            return Err(format!("its key has the unknown part `{unknown}`"));
        }
        let Self {
            kernel,
            module,
            dims,
            path,
            suffixes,
            ..
        } = self;
        let mut record = Record::new(
            key,
            Labels {
                kernel,
                module,
                dims,
                path,
                suffixes,
            },
        );
        let mut seen = HashSet::new();
        for (index, trial) in self.trials.iter().enumerate() {
            if !seen.insert((&trial.values, &trial.launches)) {
                return Err(format!("trial {index} repeats an earlier one"));
            }
            let trial = (trial.check()).map_err(|cause| format!("trial {index}: {cause}"))?;
            record.trials.push(trial);
        }
        if let Some(index) = self.selected
            && record.trials.get(index).and_then(Trial::timing).is_none()
        {
            return Err(format!("it selects trial {index}, which has no timing"));
        }
        record.selected = self.selected;
        let finals: Result<_, _> = self.finals.iter().map(WireTrial::check).collect();
        record.finals = finals.map_err(|cause| format!("a finalist: {cause}"))?;
        Ok(record)
    }
}

impl WireTrial {
    fn new(trial: &Trial) -> Self {
        let values = trial.values().iter();
        Self {
            values: values
                .map(|(name, it)| (name.clone(), it.to_string()))
                .collect(),
            launches: trial.launches().map(|digest| digest.to_string()),
            median_ns: trial.timing().map(Timing::median_ns),
            samples: trial.timing().map(Timing::samples),
            rejected: trial.rejection().map(Into::into),
            spread_ns: trial.timing().and_then(|it| it.spread_ns),
            disturbed_percent: (trial.timing().map(|it| it.disturbed_percent)).filter(|&it| it > 0),
            check: trial.check.clone(),
            tied: trial.is_tied.then_some(true),
        }
    }

    fn check(&self) -> Result<Trial, String> {
        let values = (self.values.iter())
            .map(|(name, text)| Ok((name.clone(), number(text)?)))
            .collect::<Result<Vec<_>, String>>()?;
        let digest =
            |text| LaunchDigest::parse(text).ok_or_else(|| format!("`{text}` is not a digest"));
        let launches = self.launches.as_deref().map(digest).transpose()?;
        match (launches, self.median_ns, self.samples, &self.rejected) {
            (Some(launches), Some(median_ns), Some(samples), None) => {
                let mut timing = Timing::new(median_ns, samples).map_err(|it| it.to_string())?;
                timing.spread_ns = self.spread_ns;
                timing.disturbed_percent = self.disturbed_percent.unwrap_or(0);
                let mut trial = Trial::measured(&values, launches, timing);
                (trial.check, trial.is_tied) = (self.check.clone(), self.tied == Some(true));
                Ok(trial)
            }
            (_, None, None, Some(reason)) => Ok(Trial::rejected(&values, launches, reason)),
            _ => Err("it needs either launches, a median and samples, or a rejection".into()),
        }
    }
}

/// Takes only the spelling that is written, so that equal values have equal texts.
fn number(text: &str) -> Result<Number, String> {
    (text.parse().ok().map(Number::Integer))
        .or_else(|| text.parse().ok().map(Number::Boolean))
        .or_else(|| text.parse().ok().map(Number::Float))
        .filter(|number| number.to_f64().is_finite() && number.to_string() == text)
        .ok_or_else(|| format!("`{text}` is not a value"))
}
