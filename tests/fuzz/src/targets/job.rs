//! A stored job.

use halmark_job::Job;

use crate::Target;
use crate::support::{explained, format_sample};

pub(super) const TARGET: Target = Target::new(harness, seeds);

fn harness(input: &[u8]) {
    if let Some(job) = explained(Job::read(input)) {
        assert_eq!(Job::read(job.to_json().unwrap().as_bytes()).unwrap(), job);
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let shard = br#"{"version": 1, "command": "tune", "module": ["a.onnx"], "shard": "1/2", "devices": {"via": "env"}}"#;
    let kept =
        ["benchmark", "compare", "record"].map(|it| format_sample(&format!("job-v1/{it}.json")));
    kept.into_iter().chain([shard.into()]).collect()
}
