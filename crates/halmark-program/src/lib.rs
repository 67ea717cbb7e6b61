//! What a benchmark runner can call: functions, execution models and values.
