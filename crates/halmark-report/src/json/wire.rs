//! The JSON format: each field here is a key, in the order written.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::number::{general, scientific};
use crate::{DeviceKind, RowKind, Unexplained};

const GOOGLE_SCHEMA_VERSION: u32 = 1;
/// Rises when one of our own keys goes or changes its meaning, and not when one is added.
const FORMAT_VERSION: u32 = 1;

type Pairs<'a> = &'a BTreeMap<String, String>;

#[derive(Serialize)]
pub(super) struct Report<'a> {
    context: Context<'a>,
    benchmarks: Vec<Row<'a>>,
}

impl<'a> Report<'a> {
    pub(super) fn new(context: &'a crate::Context, rows: &'a [crate::Row]) -> Self {
        Report {
            context: context.into(),
            benchmarks: rows.iter().map(Row::from).collect(),
        }
    }
}

#[derive(Serialize)]
struct Context<'a> {
    date: &'a str,
    host_name: &'a str,
    executable: &'a str,
    num_cpus: usize,
    mhz_per_cpu: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    cpu_scaling_enabled: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    aslr_enabled: Option<bool>,
    caches: Vec<Cache<'a>>,
    load_avg: Verbatim,
    library_version: &'a str,
    library_build_type: &'static str,
    json_schema_version: u32,
    #[serde(flatten)]
    pairs: Pairs<'a>,
    // One key holds all of ours, so that a user's `device` or `runtime` pair stays theirs.
    halmark: Subject<'a>,
}

impl<'a> From<&'a crate::Context> for Context<'a> {
    fn from(context: &'a crate::Context) -> Self {
        let loads = context
            .load_avg
            .iter()
            .map(|&load| finite_or_null(load, general));
        Context {
            date: &context.date,
            host_name: &context.host_name,
            executable: &context.executable,
            num_cpus: context.num_cpus,
            mhz_per_cpu: context.mhz_per_cpu.map_or(0, |mhz| mhz.round() as u64),
            cpu_scaling_enabled: context.cpu_scaling_enabled,
            aslr_enabled: context.aslr_enabled,
            caches: context.caches.iter().map(Cache::from).collect(),
            load_avg: Verbatim(format!("[{}]", loads.collect::<Vec<_>>().join(","))),
            library_version: &context.library_version,
            library_build_type: if context.debug_build {
                "debug"
            } else {
                "release"
            },
            json_schema_version: GOOGLE_SCHEMA_VERSION,
            pairs: context.pairs(),
            halmark: (&context.subject).into(),
        }
    }
}

#[derive(Serialize)]
struct Cache<'a> {
    r#type: &'a str,
    level: u32,
    size: u64,
    num_sharing: usize,
}

impl<'a> From<&'a crate::Cache> for Cache<'a> {
    fn from(cache: &'a crate::Cache) -> Self {
        Cache {
            r#type: &cache.kind,
            level: cache.level,
            size: cache.size,
            num_sharing: cache.num_sharing,
        }
    }
}

#[derive(Serialize)]
struct Subject<'a> {
    format_version: u32,
    runtime: Option<Runtime<'a>>,
    modules: Vec<Module<'a>>,
    devices: Vec<Device<'a>>,
    inputs: &'a [String],
    settings: Pairs<'a>,
}

impl<'a> From<&'a crate::Subject> for Subject<'a> {
    fn from(subject: &'a crate::Subject) -> Self {
        let runtime = subject.runtime.as_ref();
        let modules = subject.modules.iter();
        Subject {
            format_version: FORMAT_VERSION,
            runtime: runtime.map(|runtime| Runtime {
                name: &runtime.name,
                version: &runtime.version,
            }),
            modules: modules
                .map(|module| Module {
                    path: &module.path,
                    sha256: module.sha256.as_deref(),
                })
                .collect(),
            devices: subject.devices.iter().map(Device::from).collect(),
            inputs: &subject.inputs,
            settings: &subject.settings,
        }
    }
}

#[derive(Serialize)]
struct Runtime<'a> {
    name: &'a str,
    version: &'a str,
}

#[derive(Serialize)]
struct Module<'a> {
    path: &'a str,
    sha256: Option<&'a str>,
}

#[derive(Serialize)]
struct Device<'a> {
    name: &'a str,
    kind: &'static str,
    description: &'a str,
    driver: Option<&'a str>,
    workers: Option<usize>,
    timing_method: Option<&'a str>,
    settings: Pairs<'a>,
}

impl<'a> From<&'a crate::Device> for Device<'a> {
    fn from(device: &'a crate::Device) -> Self {
        Device {
            name: &device.name,
            kind: match device.kind {
                DeviceKind::Cpu => "cpu",
                DeviceKind::Gpu => "gpu",
                DeviceKind::SoftwareGpu => "software_gpu",
                DeviceKind::Other => "other",
            },
            description: &device.description,
            driver: device.driver.as_deref(),
            workers: device.workers,
            timing_method: device.timing_method.as_deref(),
            settings: &device.settings,
        }
    }
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    family_index: usize,
    per_family_instance_index: usize,
    run_name: &'a str,
    run_type: &'static str,
    repetitions: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    repetition_index: Option<usize>,
    threads: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    aggregate_name: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    aggregate_unit: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error_occurred: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error_message: Option<&'a str>,
    iterations: u64,
    real_time: Verbatim,
    cpu_time: Verbatim,
    time_unit: &'static str,
    #[serde(flatten)]
    counters: BTreeMap<&'a str, Verbatim>,
    #[serde(flatten)]
    details: Details<'a>,
}

impl<'a> From<&'a crate::Row> for Row<'a> {
    fn from(row: &'a crate::Row) -> Self {
        let (repetition_index, aggregate) = match row.kind {
            RowKind::Repetition { index } | RowKind::Error { index, .. } => (Some(index), None),
            RowKind::Dispatch => (Some(0), None),
            RowKind::Aggregate(aggregate) => (None, Some(aggregate)),
        };
        let aggregate_unit = if row.holds_fractions() {
            "percentage"
        } else {
            "time"
        };
        let counters = row
            .all_counters()
            .into_iter()
            .map(|(it, value)| (it.as_str(), value));
        let events = row.details.events.iter().map(|(it, value)| (&**it, *value));
        Row {
            name: &row.name,
            family_index: row.family_index,
            per_family_instance_index: row.instance_index,
            run_name: &row.run_name,
            run_type: if aggregate.is_some() {
                "aggregate"
            } else {
                "iteration"
            },
            repetitions: row.repetitions,
            repetition_index,
            threads: 1,
            aggregate_name: aggregate.map(crate::Aggregate::as_str),
            aggregate_unit: aggregate.and(Some(aggregate_unit)),
            error_occurred: row.error_message().and(Some(true)),
            error_message: row.error_message(),
            iterations: row.iterations,
            real_time: real(row.in_unit(row.real_time_ns)),
            cpu_time: real(row.in_unit(row.cpu_time_ns)),
            time_unit: row.time_unit.as_str(),
            counters: counters
                .chain(events)
                .map(|(name, value)| (name, real(value)))
                .collect(),
            details: row.into(),
        }
    }
}

#[derive(Serialize)]
struct Details<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    disturbed: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    precision: Option<Verbatim>,
    #[serde(skip_serializing_if = "Option::is_none")]
    precision_reached: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    min_call_time: Option<Verbatim>,
    #[serde(skip_serializing_if = "Option::is_none")]
    median_call_time: Option<Verbatim>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_call_time: Option<Verbatim>,
    #[serde(skip_serializing_if = "Option::is_none")]
    end_to_end_share: Option<Verbatim>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    dropped_samples: &'a BTreeMap<String, u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    submitted_alone: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    timing_method: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    below_clock_resolution: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unexplained_time: Option<Option<Verbatim>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    encode_time: Option<Verbatim>,
    #[serde(skip_serializing_if = "Option::is_none")]
    isolated_time: Option<Verbatim>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source_file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source_line: Option<u32>,
}

impl<'a> From<&'a crate::Row> for Details<'a> {
    fn from(row: &'a crate::Row) -> Self {
        let details = &row.details;
        let time = |time_ns: f64| real(time_ns / row.time_unit.nanoseconds());
        Details {
            disturbed: details.disturbed,
            precision: details.precision.map(real),
            precision_reached: details.precision_reached,
            min_call_time: details.per_call.map(|spread| time(spread.min_ns)),
            median_call_time: details.per_call.map(|spread| time(spread.median_ns)),
            max_call_time: details.per_call.map(|spread| time(spread.max_ns)),
            end_to_end_share: details.end_to_end_share.map(real),
            dropped_samples: &details.dropped_samples,
            submitted_alone: details.submitted_alone,
            timing_method: details.timing_method.as_deref(),
            below_clock_resolution: details.below_clock_resolution,
            encode_time: details.encode_time_ns.map(time),
            isolated_time: details.isolated_ns.map(time),
            source_file: details.source.as_ref().map(|source| source.file.as_str()),
            source_line: details.source.as_ref().map(|source| source.line),
            unexplained_time: details.unexplained.map(|unexplained| match unexplained {
                Unexplained::Nanoseconds(time_ns) => Some(time(time_ns)),
                Unexplained::Unknown => None,
            }),
        }
    }
}

/// JSON text that is written as it is, where serde_json would spell the value another way.
struct Verbatim(String);

impl Serialize for Verbatim {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let raw: &RawValue = serde_json::from_str(&self.0).map_err(serde::ser::Error::custom)?;
        raw.serialize(serializer)
    }
}

fn real(value: f64) -> Verbatim {
    Verbatim(finite_or_null(value, |value| scientific(value, 16)))
}

fn finite_or_null(value: f64, format: fn(f64) -> String) -> String {
    if value.is_finite() {
        format(value)
    } else {
        "null".to_owned()
    }
}
