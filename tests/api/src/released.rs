// Written by `cargo xtask freeze-api` at a release. Never edit it.
const _: () = { fn f(it: ()) -> impl halmark_vm::Host { it } };
const _: () = { fn f<W: halmark_hal::Wrapper>(it: W) -> impl halmark_hal::Backend { it } };
const _: () = { fn f(it: bool) -> impl halmark_tensor::Element { it } };
const _: () = { fn f(it: f32) -> impl halmark_tensor::Element { it } };
const _: () = { fn f(it: f64) -> impl halmark_tensor::Element { it } };
use halmark_ascend as _;
const _: () = { fn f(it: &halmark_ascend::Error) { match it { halmark_ascend::Error { .. } => { } } } };
const _: () = { fn f(it: halmark_ascend::Error) -> impl From<halmark_db::Error> + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_ascend::Error) -> halmark_ascend::ErrorKind = halmark_ascend::Error::kind;
const _: () = { fn f(it: &halmark_ascend::ErrorKind) { match it {
    halmark_ascend::ErrorKind::InvalidOption => { }
    halmark_ascend::ErrorKind::Environment => { }
    halmark_ascend::ErrorKind::Database => { }
    halmark_ascend::ErrorKind::Profiler => { }
    halmark_ascend::ErrorKind::Io => { }
    halmark_ascend::ErrorKind::Cancelled => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_ascend::ErrorKind) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_ascend::Notice) { match it { halmark_ascend::Notice { .. } => { } } } };
const _: () = { fn f(it: halmark_ascend::Notice) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_ascend::Outcome) { match it {
    halmark_ascend::Outcome::NothingMissing => { }
    halmark_ascend::Outcome::Ran(f0) => { let _: *const halmark_ascend::Run = f0; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_ascend::Outcome) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_ascend::Python) { match it { halmark_ascend::Python { .. } => { } } } };
const _: () = { fn f(it: halmark_ascend::Python) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: Into<std::path::PathBuf>>() -> fn(I0) -> halmark_ascend::Python { halmark_ascend::Python::new } };
const _: () = { fn f(it: &halmark_ascend::Ranks) { match it { halmark_ascend::Ranks { ep_size, per_node, nodes, node_rank, master_address, master_port, .. } => { let _: *const u32 = ep_size; let _: *const Option<u32> = per_node; let _: *const u32 = nodes; let _: *const u32 = node_rank; let _: *const String = master_address; let _: *const Option<u16> = master_port; } } } };
const _: () = { fn f(it: halmark_ascend::Ranks) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_ascend::ReplayOptions) { match it { halmark_ascend::ReplayOptions { script, python, operators, mode, repeat_count, fail_fast, ranks, dry_run, .. } => { let _: *const Option<std::path::PathBuf> = script; let _: *const halmark_ascend::Python = python; let _: *const Vec<String> = operators; let _: *const halmark_db::UpdateMode = mode; let _: *const u32 = repeat_count; let _: *const bool = fail_fast; let _: *const halmark_ascend::Ranks = ranks; let _: *const bool = dry_run; } } } };
const _: () = { fn f(it: halmark_ascend::ReplayOptions) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<T, E>(it: halmark_ascend::Result<T, E>) -> Result<T, E> { it } };
const _: () = { fn f<T, E>(it: halmark_ascend::Result<T>) -> halmark_ascend::Result<T, halmark_ascend::Error> { it } };
const _: () = { fn f(it: &halmark_ascend::Run) { match it { halmark_ascend::Run { .. } => { } } } };
const _: () = { fn f(it: halmark_ascend::Run) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(halmark_ascend::Run, &mut dyn FnMut(halmark_ascend::Notice)) = halmark_ascend::Run::clean;
const _: for<'s> fn(&'s halmark_ascend::Run) -> &'s [String] = halmark_ascend::Run::operators;
const _: fn(halmark_ascend::Run, &mut dyn FnMut(halmark_ascend::Notice)) = halmark_ascend::Run::preserve;
const _: for<'s> fn(&'s halmark_ascend::Run) -> &'s [std::path::PathBuf] = halmark_ascend::Run::profiles;
const _: for<'s> fn(&'s halmark_ascend::Run) -> Option<&'s halmark_db::RunStatus> = halmark_ascend::Run::status;
const _: () = { fn f(it: &halmark_ascend::Stack) { match it { halmark_ascend::Stack { device, vllm_version, torch_version, cann_version, .. } => { let _: *const Option<String> = device; let _: *const Option<String> = vllm_version; let _: *const Option<String> = torch_version; let _: *const Option<String> = cann_version; } } } };
const _: () = { fn f(it: halmark_ascend::Stack) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_ascend::Stack, &std::path::Path, &halmark_ascend::Python) -> halmark_ascend::Result<std::path::PathBuf> = halmark_ascend::Stack::folder;
const _: fn(&std::path::Path) -> Option<halmark_db::RunStatus> = halmark_ascend::peek_status;
const _: fn(&halmark_db::Database, &halmark_ascend::ReplayOptions, &std::sync::atomic::AtomicBool, &mut dyn FnMut(halmark_ascend::Notice)) -> halmark_ascend::Result<halmark_ascend::Outcome> = halmark_ascend::replay;
const _: fn(&std::path::Path) -> Option<halmark_db::RunStatus> = halmark_ascend::take_status;
use halmark_compare as _;
const _: () = { fn f(it: &halmark_compare::Comparison) { match it { halmark_compare::Comparison { rows, added, removed, outputs, threshold, rounds, notes, lost_share, p50_ns, p99_ns, .. } => { let _: *const Vec<halmark_compare::Row> = rows; let _: *const Vec<halmark_compare::Unmatched> = added; let _: *const Vec<halmark_compare::Unmatched> = removed; let _: *const halmark_compare::Outputs = outputs; let _: *const f64 = threshold; let _: *const usize = rounds; let _: *const Vec<String> = notes; let _: *const Option<f64> = lost_share; let _: *const Option<[f64; 2]> = p50_ns; let _: *const Option<[f64; 2]> = p99_ns; } } } };
const _: () = { fn f(it: halmark_compare::Comparison) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_compare::Comparison) -> bool = halmark_compare::Comparison::is_regression;
const _: fn(&halmark_compare::Comparison) -> Vec<String> = halmark_compare::Comparison::summary;
const _: fn(&halmark_compare::Comparison) -> String = halmark_compare::Comparison::to_console;
const _: fn(&halmark_compare::Comparison, halmark_text::Width) -> String = halmark_compare::Comparison::to_console_within;
const _: fn(&halmark_compare::Comparison) -> String = halmark_compare::Comparison::to_json;
const _: fn(&halmark_compare::Comparison) -> String = halmark_compare::Comparison::to_markdown;
const _: () = { fn f<'a>(it: &halmark_compare::Contender<'a>) { match it { halmark_compare::Contender { .. } => { } } } };
const _: () = { fn f<'a, E: std::fmt::Display, I2: FnMut() -> halmark_compare::Result<Box<dyn halmark_program::Program>, E> + 'a>() -> fn(halmark_runner::Benchmark, I2) -> halmark_compare::Contender<'a> { halmark_compare::Contender::<'a>::new::<E> } };
const _: () = { fn f<'a>() -> fn(halmark_compare::Contender<'a>, std::sync::Arc<halmark_compile::Layers>) -> halmark_compare::Contender<'a> { halmark_compare::Contender::<'a>::with_layers } };
const _: () = { fn f<'a>(it: halmark_compare::Contender<'a>) -> impl Unpin { it } };
const _: () = { fn f<'this>(it: halmark_compare::Contender<'this>) -> impl std::fmt::Debug { it } };
const _: () = { fn f(it: &halmark_compare::Error) { match it { halmark_compare::Error { .. } => { } } } };
const _: () = { fn f(it: halmark_compare::Error) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_compare::Error) -> Option<halmark_hal::ErrorKind> = halmark_compare::Error::device_fault;
const _: fn(&halmark_compare::Error) -> halmark_compare::ErrorKind = halmark_compare::Error::kind;
const _: () = { fn f(it: &halmark_compare::ErrorKind) { match it {
    halmark_compare::ErrorKind::InvalidOption => { }
    halmark_compare::ErrorKind::Program => { }
    halmark_compare::ErrorKind::Report => { }
    halmark_compare::ErrorKind::Cancelled => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_compare::ErrorKind) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_compare::LayerGroup) { match it { halmark_compare::LayerGroup { layers, op, kernels, .. } => { let _: *const Vec<String> = layers; let _: *const String = op; let _: *const [Vec<String>; 2] = kernels; } } } };
const _: () = { fn f(it: halmark_compare::LayerGroup) -> impl Clone + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_compare::Options) { match it { halmark_compare::Options { threshold, budget, seed, batch_size, batch_concurrency, tolerance, sample_calls, .. } => { let _: *const f64 = threshold; let _: *const std::time::Duration = budget; let _: *const u64 = seed; let _: *const u32 = batch_size; let _: *const u32 = batch_concurrency; let _: *const halmark_tensor::Tolerance = tolerance; let _: *const Option<u64> = sample_calls; } } } };
const _: () = { fn f(it: halmark_compare::Options) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_compare::Outputs) { match it {
    halmark_compare::Outputs::NotCompared => { }
    halmark_compare::Outputs::Same => { }
    halmark_compare::Outputs::Different(f0) => { let _: *const String = f0; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_compare::Outputs) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&[halmark_program::Value], &[halmark_program::Value], &halmark_tensor::Tolerance) -> halmark_compare::Outputs = halmark_compare::Outputs::of;
const _: () = { fn f(it: &halmark_compare::Report) { match it { halmark_compare::Report { .. } => { } } } };
const _: () = { fn f(it: halmark_compare::Report) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&str) -> halmark_compare::Result<halmark_compare::Report> = halmark_compare::Report::parse;
const _: () = { fn f<I0: std::io::Read>() -> fn(I0) -> halmark_compare::Result<halmark_compare::Report> { halmark_compare::Report::read } };
const _: () = { fn f<T, E>(it: halmark_compare::Result<T, E>) -> Result<T, E> { it } };
const _: () = { fn f<T, E>(it: halmark_compare::Result<T>) -> halmark_compare::Result<T, halmark_compare::Error> { it } };
const _: () = { fn f(it: &halmark_compare::Row) { match it { halmark_compare::Row { name, baseline_name, is_kernel, layer, baseline_ns, ratio, interval, verdict, .. } => { let _: *const String = name; let _: *const String = baseline_name; let _: *const bool = is_kernel; let _: *const Option<halmark_compare::LayerGroup> = layer; let _: *const f64 = baseline_ns; let _: *const f64 = ratio; let _: *const Option<[f64; 2]> = interval; let _: *const halmark_compare::Verdict = verdict; } } } };
const _: () = { fn f(it: halmark_compare::Row) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_compare::Row) -> f64 = halmark_compare::Row::candidate_ns;
const _: fn(&halmark_compare::Row) -> String = halmark_compare::Row::label;
const _: () = { fn f(it: &halmark_compare::Unmatched) { match it { halmark_compare::Unmatched { name, time_ns, .. } => { let _: *const String = name; let _: *const f64 = time_ns; } } } };
const _: () = { fn f(it: halmark_compare::Unmatched) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_compare::Verdict) { match it {
    halmark_compare::Verdict::Same => { }
    halmark_compare::Verdict::Faster => { }
    halmark_compare::Verdict::Slower => { }
    halmark_compare::Verdict::Unclear => { }
} } };
const _: () = { fn f(it: halmark_compare::Verdict) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(halmark_compare::Verdict) -> &'static str = halmark_compare::Verdict::as_str;
const _: fn(halmark_compare::Contender<'_>, halmark_compare::Contender<'_>, &halmark_compare::Options, &std::sync::atomic::AtomicBool, &mut dyn FnMut(usize)) -> halmark_compare::Result<halmark_compare::Comparison> = halmark_compare::compare_programs;
const _: fn(&halmark_compare::Report, &halmark_compare::Report, &halmark_compare::Options) -> halmark_compare::Result<halmark_compare::Comparison> = halmark_compare::compare_reports;
use halmark_compile as _;
const _: () = { fn f(it: &halmark_compile::CachedModule) { match it { halmark_compile::CachedModule { path, bytes, model, dims, compiler, flags, .. } => { let _: *const std::path::PathBuf = path; let _: *const u64 = bytes; let _: *const String = model; let _: *const Vec<(String, u64)> = dims; let _: *const String = compiler; let _: *const Vec<String> = flags; } } } };
const _: () = { fn f(it: halmark_compile::CachedModule) -> impl Clone + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_compile::CachedModule) -> impl serde::Deserialize<'de> { it } };
const _: () = { fn f(it: &halmark_compile::Compiled) { match it { halmark_compile::Compiled { module, compiler, flags, layers, open_dims, tuning, .. } => { let _: *const std::path::PathBuf = module; let _: *const String = compiler; let _: *const Vec<String> = flags; let _: *const std::sync::Arc<halmark_compile::Layers> = layers; let _: *const Vec<String> = open_dims; let _: *const Option<String> = tuning; } } } };
const _: () = { fn f(it: halmark_compile::Compiled) -> impl Clone + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_compile::Compiled) -> impl serde::Deserialize<'de> { it } };
const _: () = { fn f(it: &halmark_compile::Compiler) { match it { halmark_compile::Compiler { .. } => { } } } };
const _: () = { fn f(it: halmark_compile::Compiler) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_compile::Compiler, &halmark_compile::Model, &[(String, u64)], &halmark_compile::Target, halmark_compile::Watch<'_>) -> halmark_compile::Result<halmark_compile::Compiled> = halmark_compile::Compiler::compile;
const _: fn(&halmark_compile::Compiler, &halmark_compile::Model, &[(String, u64)], &halmark_compile::Target, (&str, &dyn Fn(&std::path::Path) -> halmark_compile::Result<Vec<std::ffi::OsString>>), halmark_compile::Watch<'_>) -> halmark_compile::Result<halmark_compile::Compiled> = halmark_compile::Compiler::compile_variant;
const _: fn(Option<&std::path::Path>, halmark_compile::ModuleCache, halmark_compile::Watch<'_>) -> halmark_compile::Result<halmark_compile::Compiler> = halmark_compile::Compiler::find;
const _: fn(&halmark_compile::Compiler, &halmark_compile::Target) -> String = halmark_compile::Compiler::fingerprint;
const _: fn(&halmark_compile::Compiler, &halmark_compile::Model, &[(String, u64)], &std::path::Path, halmark_compile::Watch<'_>) -> halmark_compile::Result<std::path::PathBuf> = halmark_compile::Compiler::import;
const _: fn(&halmark_compile::Compiler, &[std::ffi::OsString], halmark_compile::Watch<'_>) -> halmark_compile::Result<String> = halmark_compile::Compiler::invoke;
const _: fn(&halmark_compile::Compiler, &std::path::Path, halmark_compile::Watch<'_>) -> halmark_compile::Result<halmark_compile::Model> = halmark_compile::Compiler::open;
const _: fn(&halmark_compile::Compiler) -> halmark_compile::Result<halmark_compile::Scratch> = halmark_compile::Compiler::scratch;
const _: for<'s> fn(&'s halmark_compile::Compiler) -> &'s str = halmark_compile::Compiler::version;
const _: fn(halmark_compile::Compiler, u64) -> halmark_compile::Compiler = halmark_compile::Compiler::with_memory_limit;
const _: () = { fn f(it: &halmark_compile::Error) { match it { halmark_compile::Error { .. } => { } } } };
const _: () = { fn f(it: halmark_compile::Error) -> impl From<std::io::Error> + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_compile::Error) -> halmark_compile::ErrorKind = halmark_compile::Error::kind;
const _: () = { fn f(it: &halmark_compile::ErrorKind) { match it {
    halmark_compile::ErrorKind::Tool => { }
    halmark_compile::ErrorKind::Model => { }
    halmark_compile::ErrorKind::Cache => { }
    halmark_compile::ErrorKind::Cancelled => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_compile::ErrorKind) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_compile::Launch) { match it { halmark_compile::Launch { layer, fused, work, .. } => { let _: *const Option<usize> = layer; let _: *const Vec<usize> = fused; let _: *const Option<halmark_compile::Work> = work; } } } };
const _: () = { fn f(it: halmark_compile::Launch) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_compile::Layer) { match it { halmark_compile::Layer { name, op, .. } => { let _: *const String = name; let _: *const String = op; } } } };
const _: () = { fn f(it: halmark_compile::Layer) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_compile::Layer) -> impl serde::Deserialize<'de> { it } };
const _: () = { fn f(it: &halmark_compile::Layers) { match it { halmark_compile::Layers { .. } => { } } } };
const _: () = { fn f(it: halmark_compile::Layers) -> impl Clone + Default + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_compile::Layers) -> impl serde::Deserialize<'de> { it } };
const _: for<'s> fn(&'s halmark_compile::Layers) -> &'s [halmark_compile::Layer] = halmark_compile::Layers::all;
const _: fn(&halmark_compile::Layers, Option<usize>, &str, &[u32]) -> halmark_compile::Launch = halmark_compile::Layers::launch;
const _: for<'s> fn(&'s halmark_compile::Layers) -> &'s [String] = halmark_compile::Layers::missing;
const _: () = { fn f(it: &halmark_compile::Model) { match it { halmark_compile::Model { .. } => { } } } };
const _: () = { fn f(it: halmark_compile::Model) -> impl Clone + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_compile::Model) -> impl serde::Deserialize<'de> { it } };
const _: for<'s> fn(&'s halmark_compile::Model) -> &'s [String] = halmark_compile::Model::dims;
const _: () = { fn f<'s>(a0: &'s halmark_compile::Model) -> impl Iterator<Item = (std::path::PathBuf, &'s String)> { halmark_compile::Model::files(a0) } };
const _: for<'s> fn(&'s halmark_compile::Model) -> &'s std::path::Path = halmark_compile::Model::path;
const _: for<'s> fn(&'s halmark_compile::Model) -> &'s [String] = halmark_compile::Model::safe_inputs;
const _: for<'s> fn(&'s halmark_compile::Model) -> &'s str = halmark_compile::Model::sha256;
const _: for<'s> fn(&'s halmark_compile::Model) -> &'s str = halmark_compile::Model::structure;
const _: () = { fn f(it: &halmark_compile::ModuleCache) { match it { halmark_compile::ModuleCache { .. } => { } } } };
const _: () = { fn f(it: halmark_compile::ModuleCache) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_compile::ModuleCache) -> halmark_compile::Result<usize> = halmark_compile::ModuleCache::clear;
const _: for<'s> fn(&'s halmark_compile::ModuleCache) -> &'s std::path::Path = halmark_compile::ModuleCache::folder;
const _: fn(&halmark_compile::ModuleCache) -> Vec<halmark_compile::CachedModule> = halmark_compile::ModuleCache::list;
const _: () = { fn f<I0: Into<std::path::PathBuf>>() -> fn(I0) -> halmark_compile::ModuleCache { halmark_compile::ModuleCache::new } };
const _: fn(halmark_compile::ModuleCache, u64) -> halmark_compile::ModuleCache = halmark_compile::ModuleCache::with_limit;
const _: () = { fn f(it: &halmark_compile::Operand) { match it { halmark_compile::Operand { shape, element, .. } => { let _: *const Vec<u64> = shape; let _: *const String = element; } } } };
const _: () = { fn f(it: halmark_compile::Operand) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_compile::Operand) -> impl serde::Deserialize<'de> { it } };
const _: () = { fn f<T, E>(it: halmark_compile::Result<T, E>) -> Result<T, E> { it } };
const _: () = { fn f<T, E>(it: halmark_compile::Result<T>) -> halmark_compile::Result<T, halmark_compile::Error> { it } };
const _: () = { fn f(it: &halmark_compile::Scratch) { match it { halmark_compile::Scratch { .. } => { } } } };
const _: () = { fn f(it: halmark_compile::Scratch) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: for<'s> fn(&'s halmark_compile::Scratch) -> &'s std::path::Path = halmark_compile::Scratch::path;
const _: () = { fn f(it: &halmark_compile::Target) { match it { halmark_compile::Target { .. } => { } } } };
const _: () = { fn f(it: halmark_compile::Target) -> impl Clone + Default + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_compile::Target) -> impl serde::Deserialize<'de> { it } };
const _: fn(&[String]) -> halmark_compile::Target = halmark_compile::Target::chip;
const _: fn(&str, &[String], &str) -> halmark_compile::Target = halmark_compile::Target::cpu;
const _: fn(&str) -> halmark_compile::Target = halmark_compile::Target::device;
const _: for<'s> fn(&'s halmark_compile::Target) -> &'s [String] = halmark_compile::Target::flags;
const _: fn(&str) -> halmark_compile::Target = halmark_compile::Target::host_cpu;
const _: fn(&halmark_compile::Target) -> Vec<String> = halmark_compile::Target::portable_flags;
const _: fn(halmark_compile::Target, &[String]) -> halmark_compile::Target = halmark_compile::Target::with_flags;
const _: () = { fn f<'a>(it: halmark_compile::Watch<'a>) -> &'a dyn Fn(&str) -> bool { it } };
const _: () = { fn f(it: &halmark_compile::Work) { match it { halmark_compile::Work { flops, bytes, element, is_contraction, is_layout_change, loop_ranges, inputs, outputs, .. } => { let _: *const Option<u64> = flops; let _: *const Option<u64> = bytes; let _: *const String = element; let _: *const bool = is_contraction; let _: *const bool = is_layout_change; let _: *const Vec<u64> = loop_ranges; let _: *const Vec<halmark_compile::Operand> = inputs; let _: *const Vec<halmark_compile::Operand> = outputs; } } } };
const _: () = { fn f(it: halmark_compile::Work) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_compile::Work) -> impl serde::Deserialize<'de> { it } };
use halmark_compile::child as _;
const _: () = { fn f(it: &halmark_compile::child::Ended) { match it { halmark_compile::child::Ended { status, was_stopped, stdout, stderr, .. } => { let _: *const std::process::ExitStatus = status; let _: *const bool = was_stopped; let _: *const String = stdout; let _: *const String = stderr; } } } };
const _: () = { fn f(it: halmark_compile::child::Ended) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: FnMut(u64) -> bool>() -> fn(&mut std::process::Command, Option<u64>, I0) -> std::io::Result<halmark_compile::child::Ended> { halmark_compile::child::run } };
const _: fn(&std::path::Path) -> bool = halmark_compile::is_model;
use halmark_cpu as _;
const _: () = { fn f(it: &halmark_cpu::ArithmeticRate) { match it { halmark_cpu::ArithmeticRate { element, method, per_second, .. } => { let _: *const &'static str = element; let _: *const &'static str = method; let _: *const f64 = per_second; } } } };
const _: () = { fn f(it: halmark_cpu::ArithmeticRate) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_cpu::Cache) { match it { halmark_cpu::Cache { level, bytes, count, .. } => { let _: *const u32 = level; let _: *const usize = bytes; let _: *const usize = count; } } } };
const _: () = { fn f(it: halmark_cpu::Cache) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_cpu::FeatureSupport) { match it {
    halmark_cpu::FeatureSupport::Present => { }
    halmark_cpu::FeatureSupport::Absent => { }
    halmark_cpu::FeatureSupport::Unknown => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_cpu::FeatureSupport) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_cpu::Placement) { match it { halmark_cpu::Placement { nodes, is_efficient, is_compact, .. } => { let _: *const Option<Vec<usize>> = nodes; let _: *const Option<bool> = is_efficient; let _: *const bool = is_compact; } } } };
const _: () = { fn f(it: halmark_cpu::Placement) -> impl Clone + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_cpu::Placement, &[halmark_cpu::Processor]) -> halmark_hal::Result<Vec<usize>> = halmark_cpu::Placement::choose;
const _: () = { fn f(it: &halmark_cpu::Plugin) { match it { halmark_cpu::Plugin { .. } => { } } } };
const _: () = { fn f(it: halmark_cpu::Plugin) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { it } };
const _: unsafe fn(&str) -> halmark_hal::Result<halmark_cpu::Plugin> = halmark_cpu::Plugin::load;
const _: () = { fn f(it: &halmark_cpu::Processor) { match it { halmark_cpu::Processor { id, core, node, cache, is_efficient, .. } => { let _: *const usize = id; let _: *const usize = core; let _: *const usize = node; let _: *const usize = cache; let _: *const Option<bool> = is_efficient; } } } };
const _: () = { fn f(it: halmark_cpu::Processor) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_cpu::WorkerPool) { match it { halmark_cpu::WorkerPool { .. } => { } } } };
const _: () = { fn f(it: halmark_cpu::WorkerPool) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { it } };
const _: fn() -> usize = halmark_cpu::WorkerPool::default_workers;
const _: fn(&halmark_cpu::WorkerPool) -> Vec<halmark_cpu::ArithmeticRate> = halmark_cpu::WorkerPool::measure_arithmetic;
const _: fn(&halmark_cpu::WorkerPool, usize) -> halmark_hal::Result<f64> = halmark_cpu::WorkerPool::measure_bandwidth;
const _: fn(usize) -> halmark_hal::Result<halmark_cpu::WorkerPool> = halmark_cpu::WorkerPool::new;
const _: fn(&[usize]) -> halmark_hal::Result<halmark_cpu::WorkerPool> = halmark_cpu::WorkerPool::pinned;
const _: fn(&halmark_cpu::WorkerPool) -> usize = halmark_cpu::WorkerPool::workers;
const _: () = { fn f<I0: FnOnce(&str) + Send + 'static>() -> fn(I0) -> std::io::Result<()> { halmark_cpu::after_kernel_crash } };
const _: fn() -> &'static [halmark_cpu::Cache] = halmark_cpu::caches;
const _: fn(&str) -> halmark_cpu::FeatureSupport = halmark_cpu::feature_support;
const _: fn() -> halmark_hal::Result<halmark_hal::Device> = halmark_cpu::local_sync;
const _: unsafe fn() -> halmark_hal::Result<halmark_hal::Device> = halmark_cpu::local_sync_unchecked;
const _: fn(&halmark_cpu::WorkerPool) -> halmark_hal::Result<halmark_hal::Device> = halmark_cpu::local_task;
const _: unsafe fn(&halmark_cpu::WorkerPool) -> halmark_hal::Result<halmark_hal::Device> = halmark_cpu::local_task_unchecked;
const _: fn() -> Vec<halmark_cpu::Processor> = halmark_cpu::processors;
const _: fn() -> halmark_hal::Result<()> = halmark_cpu::report_kernel_crashes;
const _: unsafe fn(Option<&halmark_cpu::WorkerPool>, &[halmark_cpu::Plugin]) -> halmark_hal::Result<halmark_hal::Device> = halmark_cpu::with_plugins_unchecked;
use halmark_db as _;
const _: () = { fn f(it: &halmark_db::Answer) { match it { halmark_db::Answer { operator, matches, nearest, warnings, .. } => { let _: *const String = operator; let _: *const Vec<halmark_db::Entry> = matches; let _: *const Vec<halmark_db::Entry> = nearest; let _: *const Vec<String> = warnings; } } } };
const _: () = { fn f(it: halmark_db::Answer) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_db::Database) { match it { halmark_db::Database { .. } => { } } } };
const _: () = { fn f(it: halmark_db::Database) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: Into<std::path::PathBuf>>() -> fn(I0) -> halmark_db::Database { halmark_db::Database::at } };
const _: fn(&halmark_db::Database, &halmark_db::Source) -> halmark_db::Result<()> = halmark_db::Database::check_source;
const _: fn(&halmark_db::Database, &[halmark_db::Measurement]) -> halmark_db::Result<Vec<halmark_db::Lack>> = halmark_db::Database::lacks;
const _: () = { fn f<I0: Into<std::path::PathBuf>>() -> fn(I0) -> halmark_db::Result<halmark_db::Database> { halmark_db::Database::open } };
const _: fn(&halmark_db::Database) -> halmark_db::Result<Vec<String>> = halmark_db::Database::operators;
const _: for<'s> fn(&'s halmark_db::Database) -> &'s std::path::Path = halmark_db::Database::path;
const _: fn(&halmark_db::Database, &[String]) -> halmark_db::Result<Vec<halmark_db::Progress>> = halmark_db::Database::progress;
const _: fn(&halmark_db::Database, &halmark_db::Query) -> halmark_db::Result<halmark_db::Answer> = halmark_db::Database::query;
const _: fn(&halmark_db::Database) -> halmark_db::Result<Option<(halmark_db::Origin, Vec<halmark_db::Measurement>)>> = halmark_db::Database::recorded;
const _: fn(&halmark_db::Database, &[halmark_db::Measurement], &halmark_db::UpdateOptions) -> halmark_db::Result<halmark_db::Report> = halmark_db::Database::update;
const _: fn(halmark_db::Database) -> halmark_db::Database = halmark_db::Database::without_recovery;
const _: () = { fn f(it: &halmark_db::Entry) { match it { halmark_db::Entry { operator, file, line, operands, kernel, ep_size, isolated_us, in_model_mean_us, in_model_median_us, in_model_std_us, isolated_disturbed, in_model_disturbed, latency_us, other_cells, .. } => { let _: *const String = operator; let _: *const std::path::PathBuf = file; let _: *const u64 = line; let _: *const halmark_db::Operands = operands; let _: *const Option<halmark_db::Kernel> = kernel; let _: *const Option<u32> = ep_size; let _: *const Option<f64> = isolated_us; let _: *const Option<f64> = in_model_mean_us; let _: *const Option<f64> = in_model_median_us; let _: *const Option<f64> = in_model_std_us; let _: *const bool = isolated_disturbed; let _: *const bool = in_model_disturbed; let _: *const Option<f64> = latency_us; let _: *const std::collections::BTreeMap<String, String> = other_cells; } } } };
const _: () = { fn f(it: halmark_db::Entry) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_db::Error) { match it { halmark_db::Error { .. } => { } } } };
const _: () = { fn f(it: halmark_db::Error) -> impl Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display { it } };
const _: fn(&halmark_db::Error) -> halmark_db::ErrorKind = halmark_db::Error::kind;
const _: () = { fn f(it: &halmark_db::ErrorKind) { match it {
    halmark_db::ErrorKind::Io => { }
    halmark_db::ErrorKind::NotFound => { }
    halmark_db::ErrorKind::Malformed => { }
    halmark_db::ErrorKind::LimitExceeded => { }
    halmark_db::ErrorKind::InvalidInput => { }
    halmark_db::ErrorKind::UnknownOperator => { }
    halmark_db::ErrorKind::WrongDevice => { }
    halmark_db::ErrorKind::Conflict => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_db::ErrorKind) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_db::Failure) { match it { halmark_db::Failure { operator, reason, .. } => { let _: *const String = operator; let _: *const String = reason; } } } };
const _: () = { fn f(it: halmark_db::Failure) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: Into<String>, I1: Into<String>>() -> fn(I0, I1) -> halmark_db::Failure { halmark_db::Failure::new } };
const _: () = { fn f(it: &halmark_db::InModelTime) { match it { halmark_db::InModelTime { mean_us, median_us, std_us, .. } => { let _: *const f64 = mean_us; let _: *const f64 = median_us; let _: *const f64 = std_us; } } } };
const _: () = { fn f(it: halmark_db::InModelTime) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: IntoIterator<Item = f64>>() -> fn(I0) -> Option<halmark_db::InModelTime> { halmark_db::InModelTime::from_samples } };
const _: () = { fn f(it: &halmark_db::Kernel) { match it { halmark_db::Kernel { id, name, launch, .. } => { let _: *const String = id; let _: *const String = name; let _: *const String = launch; } } } };
const _: () = { fn f(it: halmark_db::Kernel) -> impl Clone + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_db::Lack) { match it { halmark_db::Lack { isolated, in_model, .. } => { let _: *const bool = isolated; let _: *const bool = in_model; } } } };
const _: () = { fn f(it: halmark_db::Lack) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_db::Measurement) { match it { halmark_db::Measurement { operator, operands, kernel, isolated_us, in_model, isolated_disturbed, in_model_disturbed, .. } => { let _: *const String = operator; let _: *const halmark_db::Operands = operands; let _: *const Option<halmark_db::Kernel> = kernel; let _: *const Option<f64> = isolated_us; let _: *const Option<halmark_db::InModelTime> = in_model; let _: *const bool = isolated_disturbed; let _: *const bool = in_model_disturbed; } } } };
const _: () = { fn f(it: halmark_db::Measurement) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: Into<String>>() -> fn(I0, halmark_db::Operands) -> halmark_db::Measurement { halmark_db::Measurement::new } };
const _: () = { fn f(it: &halmark_db::Operands) { match it { halmark_db::Operands { state, core, input_shapes, input_types, input_formats, output_shapes, output_types, output_formats, .. } => { let _: *const String = state; let _: *const String = core; let _: *const String = input_shapes; let _: *const String = input_types; let _: *const String = input_formats; let _: *const String = output_shapes; let _: *const String = output_types; let _: *const String = output_formats; } } } };
const _: () = { fn f(it: halmark_db::Operands) -> impl Clone + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_db::Origin) { match it { halmark_db::Origin { .. } => { } } } };
const _: () = { fn f(it: halmark_db::Origin) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: Into<String>>() -> fn(I0) -> halmark_db::Origin { halmark_db::Origin::new } };
const _: () = { fn f<I0: Into<String>, I1: Into<String>>() -> fn(halmark_db::Origin, I0, I1) -> halmark_db::Origin { halmark_db::Origin::with } };
const _: () = { fn f(it: &halmark_db::Profile) { match it { halmark_db::Profile { .. } => { } } } };
const _: () = { fn f(it: halmark_db::Profile) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_db::Profile) -> bool = halmark_db::Profile::is_complete;
const _: for<'s> fn(&'s halmark_db::Profile) -> &'s [halmark_db::Measurement] = halmark_db::Profile::measurements;
const _: () = { fn f<I0: AsRef<std::path::Path>>() -> fn(&[I0], &halmark_db::ProfileOptions) -> halmark_db::Result<halmark_db::Profile> { halmark_db::Profile::read_in_model } };
const _: () = { fn f<I0: AsRef<std::path::Path>>() -> fn(&[I0], &halmark_db::ProfileOptions) -> halmark_db::Result<halmark_db::Profile> { halmark_db::Profile::read_isolated } };
const _: for<'s> fn(&'s halmark_db::Profile) -> &'s [String] = halmark_db::Profile::warnings;
const _: () = { fn f(it: &halmark_db::ProfileOptions) { match it { halmark_db::ProfileOptions { ep_size, salvage, .. } => { let _: *const Option<u32> = ep_size; let _: *const bool = salvage; } } } };
const _: () = { fn f(it: halmark_db::ProfileOptions) -> impl Clone + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_db::Progress) { match it { halmark_db::Progress { operator, path, rows, unfilled, .. } => { let _: *const String = operator; let _: *const std::path::PathBuf = path; let _: *const usize = rows; let _: *const usize = unfilled; } } } };
const _: () = { fn f(it: halmark_db::Progress) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_db::Query) { match it { halmark_db::Query { operator, input_shapes, input_types, input_formats, output_shapes, output_types, ep_size, kernel, .. } => { let _: *const String = operator; let _: *const Option<String> = input_shapes; let _: *const Option<String> = input_types; let _: *const Option<String> = input_formats; let _: *const Option<String> = output_shapes; let _: *const Option<String> = output_types; let _: *const Option<u32> = ep_size; let _: *const Option<String> = kernel; } } } };
const _: () = { fn f(it: halmark_db::Query) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: Into<String>>() -> fn(I0) -> halmark_db::Query { halmark_db::Query::new } };
const _: () = { const fn f() -> &'static [&'static str] { halmark_db::REPLAYABLE_OPERATORS } };
const _: () = { fn f(it: &halmark_db::Report) { match it { halmark_db::Report { .. } => { } } } };
const _: () = { fn f(it: halmark_db::Report) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_db::Report) -> usize = halmark_db::Report::added;
const _: fn(&halmark_db::Report) -> usize = halmark_db::Report::deleted;
const _: fn(&halmark_db::Report) -> usize = halmark_db::Report::disturbed;
const _: fn(&halmark_db::Report) -> usize = halmark_db::Report::hotspots;
const _: for<'s> fn(&'s halmark_db::Report) -> &'s str = halmark_db::Report::markdown;
const _: for<'s> fn(&'s halmark_db::Report) -> &'s [std::path::PathBuf] = halmark_db::Report::saved;
const _: fn(&halmark_db::Report) -> usize = halmark_db::Report::unchanged;
const _: fn(&halmark_db::Report) -> usize = halmark_db::Report::updated;
const _: for<'s> fn(&'s halmark_db::Report) -> &'s [String] = halmark_db::Report::warnings;
const _: () = { fn f<T, E>(it: halmark_db::Result<T, E>) -> Result<T, E> { it } };
const _: () = { fn f<T, E>(it: halmark_db::Result<T>) -> halmark_db::Result<T, halmark_db::Error> { it } };
const _: () = { fn f(it: &halmark_db::RunStatus) { match it { halmark_db::RunStatus { succeeded, skipped, failed, .. } => { let _: *const usize = succeeded; let _: *const usize = skipped; let _: *const Vec<halmark_db::Failure> = failed; } } } };
const _: () = { fn f(it: halmark_db::RunStatus) -> impl Clone + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_db::Source) { match it {
    halmark_db::Source::Replayed(f0) => { let _: *const Option<halmark_db::Origin> = f0; }
    halmark_db::Source::Imported(f0) => { let _: *const Option<halmark_db::Origin> = f0; }
    halmark_db::Source::Recorded(f0) => { let _: *const halmark_db::Origin = f0; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_db::Source) -> impl Clone + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_db::UpdateMode) { match it {
    halmark_db::UpdateMode::All => { }
    halmark_db::UpdateMode::MissingOnly => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_db::UpdateMode) -> impl Clone + Copy + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_db::UpdateOptions) { match it { halmark_db::UpdateOptions { source, mode, operators, prune, dry_run, status, warnings, .. } => { let _: *const halmark_db::Source = source; let _: *const halmark_db::UpdateMode = mode; let _: *const Vec<String> = operators; let _: *const bool = prune; let _: *const bool = dry_run; let _: *const Option<halmark_db::RunStatus> = status; let _: *const Vec<String> = warnings; } } } };
const _: () = { fn f(it: halmark_db::UpdateOptions) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&str) -> &str = halmark_db::operator_name;
use halmark_explain as _;
const _: () = { fn f(it: &halmark_explain::Advice) { match it { halmark_explain::Advice { kind, text, command, .. } => { let _: *const &'static str = kind; let _: *const String = text; let _: *const Vec<String> = command; } } } };
const _: () = { fn f(it: halmark_explain::Advice) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_explain::Cost) { match it { halmark_explain::Cost { name, op, shapes, calls, time_ns, flops, bytes, roof_ns, bound, members, fused_into, .. } => { let _: *const String = name; let _: *const String = op; let _: *const Vec<String> = shapes; let _: *const f64 = calls; let _: *const Option<f64> = time_ns; let _: *const Option<f64> = flops; let _: *const Option<f64> = bytes; let _: *const Option<f64> = roof_ns; let _: *const Option<String> = bound; let _: *const Vec<String> = members; let _: *const Option<String> = fused_into; } } } };
const _: () = { fn f(it: halmark_explain::Cost) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_explain::Cost) -> Option<f64> = halmark_explain::Cost::roof_fraction;
const _: fn(&halmark_explain::Cost) -> Option<f64> = halmark_explain::Cost::saving_ns;
const _: () = { fn f(it: &halmark_explain::Explanation) { match it { halmark_explain::Explanation { peaks, points, .. } => { let _: *const Option<halmark_explain::Peaks> = peaks; let _: *const Vec<halmark_explain::Point> = points; } } } };
const _: () = { fn f(it: halmark_explain::Explanation) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(Vec<halmark_explain::Run>, Option<halmark_explain::Peaks>) -> halmark_explain::Explanation = halmark_explain::Explanation::new;
const _: fn(&halmark_explain::Explanation, bool, halmark_text::Width) -> String = halmark_explain::Explanation::to_console;
const _: fn(&halmark_explain::Explanation) -> String = halmark_explain::Explanation::to_json;
const _: fn(&halmark_explain::Explanation) -> String = halmark_explain::Explanation::to_model_explorer;
const _: fn(&halmark_explain::Explanation) -> String = halmark_explain::Explanation::to_netron;
const _: fn(&halmark_explain::Explanation) -> halmark_html::Explanation = halmark_explain::Explanation::to_page;
const _: () = { fn f(it: &halmark_explain::Level) { match it { halmark_explain::Level { name, capacity_bytes, bytes_per_second, .. } => { let _: *const String = name; let _: *const Option<u64> = capacity_bytes; let _: *const f64 = bytes_per_second; } } } };
const _: () = { fn f(it: halmark_explain::Level) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_explain::Level) -> impl serde::Deserialize<'de> { it } };
const _: () = { fn f(it: &halmark_explain::Origin) { match it {
    halmark_explain::Origin::Model => { }
    halmark_explain::Origin::TunedModel => { }
    halmark_explain::Origin::Module(f0) => { let _: *const Option<String> = f0; }
    halmark_explain::Origin::TunableShader(f0) => { let _: *const Vec<String> = f0; }
    halmark_explain::Origin::Shader => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_explain::Origin) -> impl Clone + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_explain::Peaks) { match it { halmark_explain::Peaks { arithmetic, levels, method, disturbed, .. } => { let _: *const std::collections::BTreeMap<String, f64> = arithmetic; let _: *const Vec<halmark_explain::Level> = levels; let _: *const String = method; let _: *const bool = disturbed; } } } };
const _: () = { fn f(it: halmark_explain::Peaks) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_explain::Peaks) -> impl serde::Deserialize<'de> { it } };
const _: fn(&halmark_hal::Device, Option<&std::path::Path>, &std::sync::atomic::AtomicBool, &dyn Fn(&str)) -> halmark_hal::Result<halmark_explain::Peaks> = halmark_explain::Peaks::measure;
const _: fn(&halmark_hal::Device, Option<&std::path::Path>, &std::sync::atomic::AtomicBool, &dyn Fn(&str)) -> halmark_hal::Result<halmark_explain::Peaks> = halmark_explain::Peaks::of;
const _: () = { fn f(it: &halmark_explain::Point) { match it { halmark_explain::Point { run, kernels, layers, operators, advice, .. } => { let _: *const halmark_explain::Run = run; let _: *const Vec<halmark_explain::Cost> = kernels; let _: *const Vec<halmark_explain::Cost> = layers; let _: *const Vec<halmark_explain::Cost> = operators; let _: *const Vec<halmark_explain::Advice> = advice; } } } };
const _: () = { fn f(it: halmark_explain::Point) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_explain::Run) { match it { halmark_explain::Run { subject, time_ns, calls, outside_ns, is_disturbed, launches, layers, notes, .. } => { let _: *const halmark_explain::Subject = subject; let _: *const f64 = time_ns; let _: *const u64 = calls; let _: *const Option<f64> = outside_ns; let _: *const bool = is_disturbed; let _: *const Vec<halmark_explain::Timed> = launches; let _: *const Vec<halmark_compile::Layer> = layers; let _: *const Vec<String> = notes; } } } };
const _: () = { fn f(it: halmark_explain::Run) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_explain::Subject) { match it { halmark_explain::Subject { modules, origin, flags, dims, open_dims, device, workers, unused_feature, .. } => { let _: *const Vec<String> = modules; let _: *const halmark_explain::Origin = origin; let _: *const Vec<(String, String)> = flags; let _: *const Vec<(String, u64)> = dims; let _: *const Vec<(String, u64)> = open_dims; let _: *const String = device; let _: *const Option<usize> = workers; let _: *const Option<String> = unused_feature; } } } };
const _: () = { fn f(it: halmark_explain::Subject) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_explain::Timed) { match it { halmark_explain::Timed { kernel, count, time_ns, busy_ns, flops, bytes, .. } => { let _: *const String = kernel; let _: *const f64 = count; let _: *const Option<f64> = time_ns; let _: *const Option<f64> = busy_ns; let _: *const Option<f64> = flops; let _: *const Option<f64> = bytes; } } } };
const _: () = { fn f(it: halmark_explain::Timed) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: Into<String>>() -> fn(I0, f64, Option<f64>) -> halmark_explain::Timed { halmark_explain::Timed::new } };
const _: fn(halmark_explain::Timed, halmark_compile::Launch) -> halmark_explain::Timed = halmark_explain::Timed::with_launch;
const _: fn(&str, &[usize]) -> Option<halmark_compile::Work> = halmark_explain::work_in_name;
use halmark_file as _;
const _: () = { fn f(it: &halmark_file::Draft) { match it { halmark_file::Draft { .. } => { } } } };
const _: () = { fn f(it: halmark_file::Draft) -> impl Send + Sync + Unpin + std::fmt::Debug + std::io::Seek + std::io::Write + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: AsRef<std::path::Path>>() -> fn(I0) -> std::io::Result<halmark_file::Draft> { halmark_file::Draft::append } };
const _: fn(halmark_file::Draft) -> std::io::Result<()> = halmark_file::Draft::commit;
const _: () = { fn f<I0: AsRef<std::path::Path>>() -> fn(I0) -> std::io::Result<halmark_file::Draft> { halmark_file::Draft::create } };
const _: () = { fn f(it: &halmark_file::OutputFile) { match it { halmark_file::OutputFile { .. } => { } } } };
const _: () = { fn f(it: halmark_file::OutputFile) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: AsRef<std::path::Path>>() -> fn(I0) -> std::io::Result<halmark_file::OutputFile> { halmark_file::OutputFile::open } };
const _: () = { fn f<I0: FnOnce(&mut dyn std::io::Write) -> std::io::Result<()>>() -> fn(halmark_file::OutputFile, I0) -> std::io::Result<()> { halmark_file::OutputFile::write } };
const _: () = { fn f<I0: AsRef<std::path::Path>>() -> fn(I0) -> std::io::Result<std::path::PathBuf> { halmark_file::real_path } };
use halmark_flatbuffer as _;
const _: () = { fn f<'a, This: ?Sized + halmark_flatbuffer::Element<'a>>() {  } };
const _: () = { fn f(it: &halmark_flatbuffer::Error) { match it {
    halmark_flatbuffer::Error::OutOfBounds { position, .. } => { let _: *const usize = position; }
    halmark_flatbuffer::Error::NotUtf8 { position, .. } => { let _: *const usize = position; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_flatbuffer::Error) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<T, E>(it: halmark_flatbuffer::Result<T, E>) -> Result<T, E> { it } };
const _: () = { fn f<T, E>(it: halmark_flatbuffer::Result<T>) -> halmark_flatbuffer::Result<T, halmark_flatbuffer::Error> { it } };
const _: () = { fn f<'a>(it: &halmark_flatbuffer::Struct<'a>) { match it { halmark_flatbuffer::Struct { .. } => { } } } };
const _: () = { fn f<'a, T: halmark_flatbuffer::Element<'a>>() -> fn(&halmark_flatbuffer::Struct<'a>, usize) -> halmark_flatbuffer::Result<T, halmark_flatbuffer::Error> { halmark_flatbuffer::Struct::<'a>::get::<T> } };
const _: () = { fn f<'a>(it: halmark_flatbuffer::Struct<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'a>(it: &halmark_flatbuffer::Table<'a>) { match it { halmark_flatbuffer::Table { .. } => { } } } };
const _: () = { fn f<'a, T: halmark_flatbuffer::Element<'a>>() -> fn(&halmark_flatbuffer::Table<'a>, u16) -> halmark_flatbuffer::Result<Option<T>, halmark_flatbuffer::Error> { halmark_flatbuffer::Table::<'a>::get::<T> } };
const _: () = { fn f<'a>() -> fn(&'a [u8]) -> halmark_flatbuffer::Result<halmark_flatbuffer::Table<'a>, halmark_flatbuffer::Error> { halmark_flatbuffer::Table::<'a>::root } };
const _: () = { fn f<'a>() -> fn(&halmark_flatbuffer::Table<'a>, u16, usize) -> halmark_flatbuffer::Result<Option<halmark_flatbuffer::Struct<'a>>, halmark_flatbuffer::Error> { halmark_flatbuffer::Table::<'a>::structure } };
const _: () = { fn f<'a>(a0: &halmark_flatbuffer::Table<'a>, a1: u16, a2: usize) -> halmark_flatbuffer::Result<impl ExactSizeIterator<Item = halmark_flatbuffer::Struct<'a>> + use<'a>, halmark_flatbuffer::Error> { halmark_flatbuffer::Table::<'a>::structures(a0, a1, a2) } };
const _: () = { fn f<'a>() -> fn(&halmark_flatbuffer::Table<'a>, u16) -> halmark_flatbuffer::Result<Option<(u8, halmark_flatbuffer::Table<'a>)>, halmark_flatbuffer::Error> { halmark_flatbuffer::Table::<'a>::union } };
const _: () = { fn f<'a, T: halmark_flatbuffer::Element<'a>>() -> fn(&halmark_flatbuffer::Table<'a>, u16) -> halmark_flatbuffer::Result<halmark_flatbuffer::Vector<'a, T>, halmark_flatbuffer::Error> { halmark_flatbuffer::Table::<'a>::vector::<T> } };
const _: () = { fn f<'a>(it: halmark_flatbuffer::Table<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'this>(it: halmark_flatbuffer::Table<'this>) -> impl std::fmt::Debug { it } };
const _: () = { fn f<'a, T>(it: &halmark_flatbuffer::Vector<'a, T>) { match it { halmark_flatbuffer::Vector { .. } => { } } } };
const _: () = { fn f<'a, T: halmark_flatbuffer::Element<'a>>() -> fn(&halmark_flatbuffer::Vector<'a, T>) -> std::ops::Range<usize> { halmark_flatbuffer::Vector::<'a, T>::byte_range } };
const _: () = { fn f<'a, T: halmark_flatbuffer::Element<'a>>() -> fn(&halmark_flatbuffer::Vector<'a, T>) -> &'a [u8] { halmark_flatbuffer::Vector::<'a, T>::bytes } };
const _: () = { fn f<'a, T: halmark_flatbuffer::Element<'a>>() -> fn(&halmark_flatbuffer::Vector<'a, T>, usize) -> halmark_flatbuffer::Result<Option<T>, halmark_flatbuffer::Error> { halmark_flatbuffer::Vector::<'a, T>::get } };
const _: () = { fn f<'a, T: halmark_flatbuffer::Element<'a>>() -> fn(&halmark_flatbuffer::Vector<'a, T>) -> bool { halmark_flatbuffer::Vector::<'a, T>::is_empty } };
const _: () = { fn f<'a, T: halmark_flatbuffer::Element<'a>>(a0: &halmark_flatbuffer::Vector<'a, T>) -> impl ExactSizeIterator<Item = halmark_flatbuffer::Result<T, halmark_flatbuffer::Error>> + use<'a, T> { halmark_flatbuffer::Vector::<'a, T>::iter(a0) } };
const _: () = { fn f<'a, T: halmark_flatbuffer::Element<'a>>() -> fn(&halmark_flatbuffer::Vector<'a, T>) -> usize { halmark_flatbuffer::Vector::<'a, T>::len } };
const _: () = { fn f<'a, T: Clone>(it: halmark_flatbuffer::Vector<'a, T>) -> impl Clone { it } };
const _: () = { fn f<'a, T: Copy>(it: halmark_flatbuffer::Vector<'a, T>) -> impl Copy { it } };
const _: () = { fn f<'a, T>(it: halmark_flatbuffer::Vector<'a, T>) -> impl Send where T: Send { it } };
const _: () = { fn f<'a, T>(it: halmark_flatbuffer::Vector<'a, T>) -> impl Sync where T: Sync { it } };
const _: () = { fn f<'a, T>(it: halmark_flatbuffer::Vector<'a, T>) -> impl Unpin where T: Unpin { it } };
const _: () = { fn f<'a, T>(it: halmark_flatbuffer::Vector<'a, T>) -> impl std::panic::RefUnwindSafe where T: std::panic::RefUnwindSafe { it } };
const _: () = { fn f<'a, T>(it: halmark_flatbuffer::Vector<'a, T>) -> impl std::panic::UnwindSafe where T: std::panic::UnwindSafe { it } };
const _: () = { fn f<'this, T>(it: halmark_flatbuffer::Vector<'this, T>) -> impl std::fmt::Debug { it } };
const _: fn(&[u8]) -> Option<&[u8; 4]> = halmark_flatbuffer::identifier;
use halmark_graph as _;
const _: () = { fn f(it: halmark_graph::Access) -> halmark_tensor::Access { it } };
const _: () = { fn f(it: halmark_graph::Action) -> halmark_launch::Action { it } };
const _: () = { fn f(it: halmark_graph::Argument) -> halmark_launch::Argument { it } };
const _: () = { fn f(it: halmark_graph::BufferId) -> halmark_launch::BufferId { it } };
const _: () = { fn f(it: halmark_graph::BufferSpec) -> halmark_launch::BufferSpec { it } };
const _: () = { fn f(it: halmark_graph::Edge) -> halmark_launch::Edge { it } };
const _: () = { fn f(it: halmark_graph::Error) -> halmark_launch::Error { it } };
const _: () = { fn f(it: halmark_graph::FunctionSpec) -> halmark_launch::FunctionSpec { it } };
const _: () = { fn f(it: halmark_graph::Graph) -> halmark_launch::Graph { it } };
const _: () = { fn f(it: halmark_graph::GraphBuilder) -> halmark_launch::GraphBuilder { it } };
const _: () = { fn f<'a>(it: halmark_graph::GraphCall<'a>) -> halmark_launch::GraphCall<'a> { it } };
const _: () = { fn f(it: halmark_graph::GraphProgram) -> halmark_launch::GraphProgram { it } };
const _: () = { fn f(it: halmark_graph::Hazard) -> halmark_launch::Hazard { it } };
const _: () = { fn f(it: halmark_graph::Kernel) -> halmark_launch::Kernel { it } };
const _: () = { fn f(it: halmark_graph::KernelId) -> halmark_launch::KernelId { it } };
const _: () = { fn f(it: halmark_graph::KernelWork) -> halmark_launch::KernelWork { it } };
const _: () = { fn f(it: halmark_graph::Launch) -> halmark_launch::Launch { it } };
const _: () = { fn f(it: halmark_graph::Loop) -> halmark_launch::Loop { it } };
const _: () = { const fn f() -> usize { halmark_graph::MAX_LOOP_DEPTH } };
const _: () = { const fn f() -> u64 { halmark_graph::MAX_STEPS } };
const _: () = { fn f(it: halmark_graph::Plan) -> halmark_launch::Plan { it } };
const _: () = { fn f(it: halmark_graph::PlannedStep) -> halmark_launch::PlannedStep { it } };
const _: () = { fn f(it: halmark_graph::Problem) -> halmark_launch::Problem { it } };
const _: () = { fn f(it: halmark_graph::ProblemKind) -> halmark_launch::ProblemKind { it } };
const _: () = { fn f<T, E>(it: halmark_graph::Result<T, E>) -> Result<T, E> { it } };
const _: () = { fn f<T, E>(it: halmark_graph::Result<T>) -> halmark_graph::Result<T, halmark_launch::Error> { it } };
const _: () = { fn f(it: halmark_graph::Step) -> halmark_launch::Step { it } };
const _: () = { fn f(it: halmark_graph::Warning) -> halmark_launch::Warning { it } };
use halmark_graph::manifest as _;
const _: () = { fn f(it: halmark_graph::manifest::Binding) -> halmark_shader::Binding { it } };
const _: () = { fn f(it: halmark_graph::manifest::EntryPoint) -> halmark_shader::EntryPoint { it } };
const _: () = { fn f(it: halmark_graph::manifest::Error) -> halmark_shader::Error { it } };
const _: () = { const fn f() -> i64 { halmark_graph::manifest::FORMAT } };
const _: () = { fn f<'a>(it: halmark_graph::manifest::KernelInfo<'a>) -> halmark_manifest::KernelInfo<'a> { it } };
const _: () = { fn f(it: halmark_graph::manifest::Manifest) -> halmark_manifest::Manifest { it } };
const _: () = { fn f(it: halmark_graph::manifest::Number) -> halmark_shader::Number { it } };
const _: () = { fn f(it: halmark_graph::manifest::Parameter) -> halmark_shader::Parameter { it } };
const _: () = { fn f(it: halmark_graph::manifest::ParameterKind) -> halmark_shader::ParameterKind { it } };
const _: () = { fn f(it: halmark_graph::manifest::Preprocessing) -> halmark_shader::Preprocessing { it } };
const _: () = { fn f(it: halmark_graph::manifest::Problem) -> halmark_shader::Problem { it } };
const _: () = { const fn f() -> &'static str { halmark_graph::manifest::SHARED } };
const _: () = { fn f(it: halmark_graph::manifest::Settings) -> halmark_manifest::Settings { it } };
const _: () = { fn f(it: halmark_graph::manifest::Shader) -> halmark_shader::Shader { it } };
const _: () = { fn f(it: halmark_graph::manifest::ShaderOptions) -> halmark_manifest::ShaderOptions { it } };
const _: () = { fn f(it: halmark_graph::manifest::SourceFile) -> halmark_shader::SourceFile { it } };
use halmark_hal as _;
const _: () = { fn f(_: &dyn halmark_hal::Backend) {  } };
const _: () = { fn f<'s, This: ?Sized + halmark_hal::Backend>() -> fn(&'s This) -> &'s halmark_hal::DeviceInfo { <This as halmark_hal::Backend>::info } };
const _: () = { fn f<This: ?Sized + halmark_hal::Backend>() -> fn(&This) -> Option<u64> { <This as halmark_hal::Backend>::host_time_ns } };
const _: () = { fn f<This: ?Sized + halmark_hal::Backend>() -> fn(&This) -> halmark_hal::Result<()> { <This as halmark_hal::Backend>::evict_caches } };
const _: () = { fn f<This: ?Sized + halmark_hal::Backend>() -> fn(&This) -> halmark_hal::Result<()> { <This as halmark_hal::Backend>::stop_timing } };
const _: () = { fn f<This: ?Sized + halmark_hal::Backend>() -> fn(&This) -> halmark_hal::Result<()> { <This as halmark_hal::Backend>::wait_idle } };
const _: () = { fn f<This: ?Sized + halmark_hal::Backend>() -> fn(&This, &[halmark_hal::Command]) -> halmark_hal::Result<halmark_hal::Payload> { <This as halmark_hal::Backend>::prepare_commands } };
const _: () = { fn f<This: ?Sized + halmark_hal::Backend>() -> fn(&This, &halmark_hal::Buffer, u64, &[u8]) -> halmark_hal::Result<()> { <This as halmark_hal::Backend>::write } };
const _: () = { fn f<This: ?Sized + halmark_hal::Backend>() -> fn(&This, &halmark_hal::Buffer, u64, &mut [u8]) -> halmark_hal::Result<()> { <This as halmark_hal::Backend>::read } };
const _: () = { fn f<This: ?Sized + halmark_hal::Backend>() -> fn(&This, &halmark_hal::ExecutableSource<'_>) -> halmark_hal::Result<halmark_hal::Executable> { <This as halmark_hal::Backend>::load_executable } };
const _: () = { fn f<This: ?Sized + halmark_hal::Backend>() -> fn(&This, halmark_hal::HostBytes) -> halmark_hal::Result<halmark_hal::Buffer> { <This as halmark_hal::Backend>::import } };
const _: () = { fn f<This: ?Sized + halmark_hal::Backend>() -> fn(&This, halmark_hal::Submission<'_>) -> halmark_hal::Result<()> { <This as halmark_hal::Backend>::submit } };
const _: () = { fn f<This: ?Sized + halmark_hal::Backend>() -> fn(&This, std::sync::Arc<dyn halmark_hal::TimingSink>) -> halmark_hal::Result<halmark_hal::TimingMethod> { <This as halmark_hal::Backend>::start_timing } };
const _: () = { fn f<This: ?Sized + halmark_hal::Backend>() -> fn(&This, u64) -> halmark_hal::Result<halmark_hal::Buffer> { <This as halmark_hal::Backend>::allocate } };
const _: () = { fn f<This: ?Sized + halmark_hal::Backend>() -> fn(&This, usize) { <This as halmark_hal::Backend>::expect_streams } };
const _: () = { fn f<This: ?Sized + halmark_hal::Backend>(it: Box<This>) -> Box<impl ?Sized + Send + Sync> { it } };
const _: () = { struct Outside<Any>(Any); impl<Any> halmark_hal::Backend for Outside<Any> where Self: Send + Sync {
    fn info(self: &Self) -> &halmark_hal::DeviceInfo { loop {} }
    fn allocate(self: &Self, _: u64) -> halmark_hal::Result<halmark_hal::Buffer> { loop {} }
    fn import(self: &Self, _: halmark_hal::HostBytes) -> halmark_hal::Result<halmark_hal::Buffer> { loop {} }
    fn write(self: &Self, _: &halmark_hal::Buffer, _: u64, _: &[u8]) -> halmark_hal::Result<()> { loop {} }
    fn read(self: &Self, _: &halmark_hal::Buffer, _: u64, _: &mut [u8]) -> halmark_hal::Result<()> { loop {} }
    fn load_executable(self: &Self, _: &halmark_hal::ExecutableSource<'_>) -> halmark_hal::Result<halmark_hal::Executable> { loop {} }
    fn prepare_commands(self: &Self, _: &[halmark_hal::Command]) -> halmark_hal::Result<halmark_hal::Payload> { loop {} }
    fn submit(self: &Self, _: halmark_hal::Submission<'_>) -> halmark_hal::Result<()> { loop {} }
    fn wait_idle(self: &Self) -> halmark_hal::Result<()> { loop {} }
    fn start_timing(self: &Self, _: std::sync::Arc<dyn halmark_hal::TimingSink>) -> halmark_hal::Result<halmark_hal::TimingMethod> { loop {} }
    fn stop_timing(self: &Self) -> halmark_hal::Result<()> { loop {} }
    fn expect_streams(self: &Self, _: usize) { loop {} }
    fn evict_caches(self: &Self) -> halmark_hal::Result<()> { loop {} }
    fn host_time_ns(self: &Self) -> Option<u64> { loop {} }
} };
const _: () = { struct Outside<Any>(Any); impl<Any> halmark_hal::Backend for Outside<Any> where Self: Send + Sync {
    fn info(self: &Self) -> &halmark_hal::DeviceInfo { loop {} }
    fn allocate(self: &Self, _: u64) -> halmark_hal::Result<halmark_hal::Buffer> { loop {} }
    fn import(self: &Self, _: halmark_hal::HostBytes) -> halmark_hal::Result<halmark_hal::Buffer> { loop {} }
    fn write(self: &Self, _: &halmark_hal::Buffer, _: u64, _: &[u8]) -> halmark_hal::Result<()> { loop {} }
    fn read(self: &Self, _: &halmark_hal::Buffer, _: u64, _: &mut [u8]) -> halmark_hal::Result<()> { loop {} }
    fn load_executable(self: &Self, _: &halmark_hal::ExecutableSource<'_>) -> halmark_hal::Result<halmark_hal::Executable> { loop {} }
    fn prepare_commands(self: &Self, _: &[halmark_hal::Command]) -> halmark_hal::Result<halmark_hal::Payload> { loop {} }
    fn submit(self: &Self, _: halmark_hal::Submission<'_>) -> halmark_hal::Result<()> { loop {} }
    fn wait_idle(self: &Self) -> halmark_hal::Result<()> { loop {} }
    fn start_timing(self: &Self, _: std::sync::Arc<dyn halmark_hal::TimingSink>) -> halmark_hal::Result<halmark_hal::TimingMethod> { loop {} }
    fn stop_timing(self: &Self) -> halmark_hal::Result<()> { loop {} }
} };
const _: () = { fn f(it: &halmark_hal::Binding) { match it {
    halmark_hal::Binding::Direct(f0) => { let _: *const halmark_hal::BufferRange = f0; }
    halmark_hal::Binding::Slot { slot, offset, length } => { let _: *const usize = slot; let _: *const u64 = offset; let _: *const Option<u64> = length; }
} } };
const _: () = { fn f(it: halmark_hal::Binding) -> impl Clone + From<halmark_hal::BufferRange> + Send + Sync + Unpin + std::fmt::Debug { it } };
const _: fn(&halmark_hal::Binding) -> Option<u64> = halmark_hal::Binding::length;
const _: () = { fn f<'a>() -> fn(&'a halmark_hal::Binding, &'a [Option<halmark_hal::BufferRange>]) -> (&'a halmark_hal::Buffer, u64, u64) { halmark_hal::Binding::resolve } };
const _: () = { fn f(it: &halmark_hal::Buffer) { match it { halmark_hal::Buffer { .. } => { } } } };
const _: () = { fn f(it: halmark_hal::Buffer) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { it } };
const _: fn(&halmark_hal::Buffer) -> u64 = halmark_hal::Buffer::id;
const _: fn(&halmark_hal::Buffer) -> bool = halmark_hal::Buffer::is_writable;
const _: fn(u64, halmark_hal::Payload) -> halmark_hal::Buffer = halmark_hal::Buffer::new;
const _: fn(&halmark_hal::Buffer, u64, u64) -> halmark_hal::Result<halmark_hal::BufferRange> = halmark_hal::Buffer::range;
const _: fn(u64, halmark_hal::Payload) -> halmark_hal::Buffer = halmark_hal::Buffer::read_only;
const _: fn(&halmark_hal::Buffer) -> u64 = halmark_hal::Buffer::size;
const _: () = { fn f<'s, T: 'static>() -> fn(&'s halmark_hal::Buffer) -> halmark_hal::Result<&'s T> { halmark_hal::Buffer::storage::<T> } };
const _: fn(&halmark_hal::Buffer) -> halmark_hal::BufferRange = halmark_hal::Buffer::whole;
const _: () = { fn f(it: &halmark_hal::BufferRange) { match it { halmark_hal::BufferRange { .. } => { } } } };
const _: () = { fn f(it: halmark_hal::BufferRange) -> impl Clone + From<halmark_hal::Buffer> + Send + Sync + Unpin + std::fmt::Debug { it } };
const _: for<'s> fn(&'s halmark_hal::BufferRange) -> &'s halmark_hal::Buffer = halmark_hal::BufferRange::buffer;
const _: fn(&halmark_hal::BufferRange) -> u64 = halmark_hal::BufferRange::length;
const _: fn(&halmark_hal::BufferRange) -> u64 = halmark_hal::BufferRange::offset;
const _: fn(&halmark_hal::BufferRange, u64, Option<u64>) -> halmark_hal::Result<halmark_hal::BufferRange> = halmark_hal::BufferRange::slice;
const _: () = { fn f(it: &halmark_hal::Command) { match it {
    halmark_hal::Command::Barrier => { }
    halmark_hal::Command::Fill { target, pattern, .. } => { let _: *const halmark_hal::Binding = target; let _: *const Vec<u8> = pattern; }
    halmark_hal::Command::Update { source, target, .. } => { let _: *const halmark_hal::HostBytes = source; let _: *const halmark_hal::Binding = target; }
    halmark_hal::Command::Copy { source, target, .. } => { let _: *const halmark_hal::Binding = source; let _: *const halmark_hal::Binding = target; }
    halmark_hal::Command::Dispatch(f0) => { let _: *const halmark_hal::Dispatch = f0; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_hal::Command) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { it } };
const _: () = { fn f(it: &halmark_hal::CommandBuffer) { match it { halmark_hal::CommandBuffer { .. } => { } } } };
const _: () = { fn f(it: halmark_hal::CommandBuffer) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { it } };
const _: for<'s> fn(&'s halmark_hal::CommandBuffer) -> &'s [halmark_hal::Command] = halmark_hal::CommandBuffer::commands;
const _: fn(&halmark_hal::CommandBuffer) -> u64 = halmark_hal::CommandBuffer::id;
const _: () = { fn f<'s, T: 'static>() -> fn(&'s halmark_hal::CommandBuffer) -> halmark_hal::Result<&'s T> { halmark_hal::CommandBuffer::prepared::<T> } };
const _: () = { fn f(it: &halmark_hal::CommandRecorder) { match it { halmark_hal::CommandRecorder { .. } => { } } } };
const _: () = { fn f(it: halmark_hal::CommandRecorder) -> impl Default + Send + Sync + Unpin + std::fmt::Debug { it } };
const _: fn(&mut halmark_hal::CommandRecorder) = halmark_hal::CommandRecorder::barrier;
const _: fn(&mut halmark_hal::CommandRecorder, halmark_hal::Binding, halmark_hal::Binding) -> halmark_hal::Result<()> = halmark_hal::CommandRecorder::copy;
const _: fn(&mut halmark_hal::CommandRecorder, halmark_hal::Dispatch) -> halmark_hal::Result<()> = halmark_hal::CommandRecorder::dispatch;
const _: fn(&mut halmark_hal::CommandRecorder, halmark_hal::Binding, &[u8]) -> halmark_hal::Result<()> = halmark_hal::CommandRecorder::fill;
const _: fn() -> halmark_hal::CommandRecorder = halmark_hal::CommandRecorder::new;
const _: fn(&mut halmark_hal::CommandRecorder, halmark_hal::HostBytes, halmark_hal::Binding) -> halmark_hal::Result<()> = halmark_hal::CommandRecorder::update;
const _: () = { fn f(it: &halmark_hal::Device) { match it { halmark_hal::Device { .. } => { } } } };
const _: () = { fn f(it: halmark_hal::Device) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { it } };
const _: fn(&halmark_hal::Device, u64) -> halmark_hal::Result<halmark_hal::Buffer> = halmark_hal::Device::allocate;
const _: fn(&halmark_hal::Device, u64) -> halmark_hal::Result<halmark_hal::Buffer> = halmark_hal::Device::allocate_transient;
const _: for<'s> fn(&'s halmark_hal::Device) -> &'s std::sync::Arc<dyn halmark_hal::Backend> = halmark_hal::Device::backend;
const _: fn(&halmark_hal::Device, halmark_hal::CommandRecorder) -> halmark_hal::Result<halmark_hal::CommandBuffer> = halmark_hal::Device::create_command_buffer;
const _: fn(&[halmark_hal::Device]) -> Vec<&halmark_hal::Device> = halmark_hal::Device::distinct;
const _: fn(&halmark_hal::Device) -> halmark_hal::Result<()> = halmark_hal::Device::evict_caches;
const _: fn(&halmark_hal::Device, usize) = halmark_hal::Device::expect_streams;
const _: fn(&halmark_hal::Device, halmark_hal::HostBytes) -> halmark_hal::Result<halmark_hal::Buffer> = halmark_hal::Device::import;
const _: for<'s> fn(&'s halmark_hal::Device) -> &'s halmark_hal::DeviceInfo = halmark_hal::Device::info;
const _: fn(&halmark_hal::Device, &halmark_hal::ExecutableSource<'_>) -> halmark_hal::Result<halmark_hal::Executable> = halmark_hal::Device::load_executable;
const _: fn(&halmark_hal::Device) -> halmark_hal::MemoryStatistics = halmark_hal::Device::memory_statistics;
const _: fn(std::sync::Arc<dyn halmark_hal::Backend>) -> halmark_hal::Device = halmark_hal::Device::new;
const _: fn(&halmark_hal::Device, &halmark_hal::Buffer, u64, &mut [u8]) -> halmark_hal::Result<()> = halmark_hal::Device::read;
const _: fn(&halmark_hal::Device, std::sync::Arc<dyn halmark_hal::TimingSink>) -> halmark_hal::Result<halmark_hal::TimingMethod> = halmark_hal::Device::start_timing;
const _: fn(&halmark_hal::Device) -> halmark_hal::Result<()> = halmark_hal::Device::stop_timing;
const _: fn(&halmark_hal::Device, halmark_hal::Submission<'_>) -> halmark_hal::Result<()> = halmark_hal::Device::submit;
const _: fn(&halmark_hal::Device, &[u8]) -> halmark_hal::Result<halmark_hal::Buffer> = halmark_hal::Device::upload;
const _: fn(&halmark_hal::Device) -> halmark_hal::Result<()> = halmark_hal::Device::wait_idle;
const _: fn(&halmark_hal::Device, &halmark_hal::Buffer, u64, &[u8]) -> halmark_hal::Result<()> = halmark_hal::Device::write;
const _: () = { fn f(it: &halmark_hal::DeviceInfo) { match it { halmark_hal::DeviceInfo { name, lasting_name, kind, description, driver, executable_formats, features, limits, workers, timing, settings, .. } => { let _: *const String = name; let _: *const Option<String> = lasting_name; let _: *const halmark_hal::DeviceKind = kind; let _: *const String = description; let _: *const Option<String> = driver; let _: *const Vec<String> = executable_formats; let _: *const Vec<String> = features; let _: *const Vec<(String, u64)> = limits; let _: *const Option<usize> = workers; let _: *const halmark_hal::TimingMethod = timing; let _: *const Vec<(String, String)> = settings; } } } };
const _: () = { fn f(it: halmark_hal::DeviceInfo) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_hal::DeviceInfo, &str) -> bool = halmark_hal::DeviceInfo::loads;
const _: () = { fn f<I0: Into<String>>() -> fn(I0, halmark_hal::DeviceKind, halmark_hal::TimingMethod) -> halmark_hal::DeviceInfo { halmark_hal::DeviceInfo::new } };
const _: () = { fn f(it: &halmark_hal::DeviceKind) { match it {
    halmark_hal::DeviceKind::Cpu => { }
    halmark_hal::DeviceKind::Gpu => { }
    halmark_hal::DeviceKind::SoftwareGpu => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_hal::DeviceKind) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_hal::Dispatch) { match it { halmark_hal::Dispatch { .. } => { } } } };
const _: () = { fn f(it: halmark_hal::Dispatch) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { it } };
const _: for<'s> fn(&'s halmark_hal::Dispatch) -> &'s [halmark_hal::Binding] = halmark_hal::Dispatch::bindings;
const _: for<'s> fn(&'s halmark_hal::Dispatch) -> &'s [u32] = halmark_hal::Dispatch::constants;
const _: for<'s> fn(&'s halmark_hal::Dispatch) -> &'s halmark_hal::Executable = halmark_hal::Dispatch::executable;
const _: for<'s> fn(&'s halmark_hal::Dispatch) -> &'s halmark_hal::FunctionInfo = halmark_hal::Dispatch::function;
const _: fn(&halmark_hal::Dispatch) -> usize = halmark_hal::Dispatch::function_index;
const _: fn(halmark_hal::Executable, usize, halmark_hal::Workgroups, Vec<u32>, Vec<halmark_hal::Binding>) -> halmark_hal::Result<halmark_hal::Dispatch> = halmark_hal::Dispatch::new;
const _: fn(&halmark_hal::Dispatch) -> Option<usize> = halmark_hal::Dispatch::step;
const _: fn(halmark_hal::Dispatch, usize) -> halmark_hal::Dispatch = halmark_hal::Dispatch::with_step;
const _: for<'s> fn(&'s halmark_hal::Dispatch) -> &'s halmark_hal::Workgroups = halmark_hal::Dispatch::workgroups;
const _: () = { fn f(it: &halmark_hal::DispatchSample) { match it { halmark_hal::DispatchSample { command_index, start_ns, duration_ns, busy_ns, fault, was_submitted_alone, .. } => { let _: *const usize = command_index; let _: *const f64 = start_ns; let _: *const f64 = duration_ns; let _: *const f64 = busy_ns; let _: *const Option<halmark_hal::SampleFault> = fault; let _: *const bool = was_submitted_alone; } } } };
const _: () = { fn f(it: halmark_hal::DispatchSample) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(usize, halmark_hal::SampleFault) -> halmark_hal::DispatchSample = halmark_hal::DispatchSample::faulty;
const _: fn(usize, f64, f64) -> halmark_hal::DispatchSample = halmark_hal::DispatchSample::new;
const _: () = { fn f(it: &halmark_hal::Error) { match it { halmark_hal::Error { .. } => { } } } };
const _: () = { fn f(it: halmark_hal::Error) -> impl Clone + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_hal::Error) -> halmark_hal::ErrorKind = halmark_hal::Error::kind;
const _: () = { fn f<I0: Into<String>>() -> fn(halmark_hal::ErrorKind, I0) -> halmark_hal::Error { halmark_hal::Error::new } };
const _: () = { fn f(it: &halmark_hal::ErrorKind) { match it {
    halmark_hal::ErrorKind::InvalidUse => { }
    halmark_hal::ErrorKind::InvalidExecutable => { }
    halmark_hal::ErrorKind::Unsupported => { }
    halmark_hal::ErrorKind::LimitExceeded => { }
    halmark_hal::ErrorKind::OutOfMemory => { }
    halmark_hal::ErrorKind::Failed => { }
    halmark_hal::ErrorKind::TimedOut => { }
    halmark_hal::ErrorKind::DeviceLost => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_hal::ErrorKind) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_hal::Executable) { match it { halmark_hal::Executable { .. } => { } } } };
const _: () = { fn f(it: halmark_hal::Executable) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { it } };
const _: () = { fn f<'s, T: 'static>() -> fn(&'s halmark_hal::Executable) -> halmark_hal::Result<&'s T> { halmark_hal::Executable::code::<T> } };
const _: fn(&halmark_hal::Executable, &str) -> Option<usize> = halmark_hal::Executable::find;
const _: for<'s> fn(&'s halmark_hal::Executable) -> &'s [halmark_hal::FunctionInfo] = halmark_hal::Executable::functions;
const _: fn(&halmark_hal::Executable) -> u64 = halmark_hal::Executable::id;
const _: fn(Vec<halmark_hal::FunctionInfo>, halmark_hal::Payload) -> halmark_hal::Executable = halmark_hal::Executable::new;
const _: () = { fn f<'a>(it: &halmark_hal::ExecutableSource<'a>) { match it { halmark_hal::ExecutableSource { format, data, constants, entry_point, overrides, function_name, location, resources, .. } => { let _: *const &'a str = format; let _: *const &'a [u8] = data; let _: *const &'a [u32] = constants; let _: *const Option<&'a str> = entry_point; let _: *const &'a [(String, f64)] = overrides; let _: *const Option<&'a str> = function_name; let _: *const Option<&'a halmark_hal::SourceLocation> = location; let _: *const &'a [halmark_hal::Resource] = resources; } } } };
const _: () = { fn f<'a>() -> fn(&'a str, &'a [u8]) -> halmark_hal::ExecutableSource<'a> { halmark_hal::ExecutableSource::<'a>::new } };
const _: () = { fn f<'a>(it: halmark_hal::ExecutableSource<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_hal::FunctionInfo) { match it { halmark_hal::FunctionInfo { name, constant_count, binding_count, workgroup_size, source, .. } => { let _: *const String = name; let _: *const usize = constant_count; let _: *const usize = binding_count; let _: *const Option<[u32; 3]> = workgroup_size; let _: *const Option<halmark_hal::SourceLocation> = source; } } } };
const _: () = { fn f(it: halmark_hal::FunctionInfo) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: Into<String>>() -> fn(I0, usize, usize) -> halmark_hal::FunctionInfo { halmark_hal::FunctionInfo::new } };
const _: () = { fn f(it: &halmark_hal::HostBytes) { match it { halmark_hal::HostBytes { .. } => { } } } };
const _: () = { fn f(it: halmark_hal::HostBytes) -> impl Clone + From<Vec<u8>> + Send + Sync + Unpin + std::fmt::Debug + std::ops::Deref<Target = [u8]> { it } };
const _: fn(std::sync::Arc<dyn AsRef<[u8]> + Send + Sync>) -> halmark_hal::HostBytes = halmark_hal::HostBytes::new;
const _: fn(&halmark_hal::HostBytes, u64, u64) -> halmark_hal::Result<halmark_hal::HostBytes> = halmark_hal::HostBytes::slice;
const _: () = { fn f(it: &halmark_hal::MemoryStatistics) { match it { halmark_hal::MemoryStatistics { allocated_bytes, freed_bytes, peak_bytes, .. } => { let _: *const u64 = allocated_bytes; let _: *const u64 = freed_bytes; let _: *const u64 = peak_bytes; } } } };
const _: () = { fn f(it: halmark_hal::MemoryStatistics) -> impl Clone + Copy + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_hal::OwnedSubmission) { match it { halmark_hal::OwnedSubmission { .. } => { } } } };
const _: () = { fn f(it: halmark_hal::OwnedSubmission) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { it } };
const _: for<'s> fn(&'s halmark_hal::OwnedSubmission) -> halmark_hal::Submission<'s> = halmark_hal::OwnedSubmission::get;
const _: () = { fn f(it: halmark_hal::Payload) -> Box<dyn std::any::Any + Send + Sync> { it } };
const _: () = { fn f(_: &dyn halmark_hal::Producer) {  } };
const _: () = { fn f<This: ?Sized + halmark_hal::Producer>() -> fn(&This, &halmark_hal::Timepoint, Option<std::time::Instant>) -> halmark_hal::Result<()> { <This as halmark_hal::Producer>::drive } };
const _: () = { fn f<This: ?Sized + halmark_hal::Producer>(it: Box<This>) -> Box<impl ?Sized + Send + Sync> { it } };
const _: () = { struct Outside<Any>(Any); impl<Any> halmark_hal::Producer for Outside<Any> where Self: Send + Sync {
    fn drive(self: &Self, _: &halmark_hal::Timepoint, _: Option<std::time::Instant>) -> halmark_hal::Result<()> { loop {} }
} };
const _: () = { fn f(it: &halmark_hal::Resource) { match it {
    halmark_hal::Resource::Texture { format, size, levels } => { let _: *const String = format; let _: *const [u32; 3] = size; let _: *const u32 = levels; }
    halmark_hal::Resource::Sampler { filters, addresses, compare } => { let _: *const [String; 3] = filters; let _: *const [String; 3] = addresses; let _: *const Option<String> = compare; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_hal::Resource) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<T, E>(it: halmark_hal::Result<T, E>) -> Result<T, E> { it } };
const _: () = { fn f<T, E>(it: halmark_hal::Result<T>) -> halmark_hal::Result<T, halmark_hal::Error> { it } };
const _: () = { fn f(it: &halmark_hal::SampleFault) { match it {
    halmark_hal::SampleFault::Zero => { }
    halmark_hal::SampleFault::Reversed => { }
    halmark_hal::SampleFault::Overlapping => { }
    halmark_hal::SampleFault::TooLong => { }
    halmark_hal::SampleFault::Late => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_hal::SampleFault) -> impl Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_hal::Semaphore) { match it { halmark_hal::Semaphore { .. } => { } } } };
const _: () = { fn f(it: halmark_hal::Semaphore) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_hal::Semaphore, u64) -> halmark_hal::Timepoint = halmark_hal::Semaphore::at;
const _: fn(&halmark_hal::Semaphore, halmark_hal::Error) = halmark_hal::Semaphore::fail;
const _: fn(&halmark_hal::Semaphore) -> u64 = halmark_hal::Semaphore::id;
const _: fn() -> halmark_hal::Semaphore = halmark_hal::Semaphore::new;
const _: () = { fn f(it: &halmark_hal::SourceLocation) { match it { halmark_hal::SourceLocation { file, line, .. } => { let _: *const String = file; let _: *const u32 = line; } } } };
const _: () = { fn f(it: halmark_hal::SourceLocation) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: Into<String>>() -> fn(I0, u32) -> Option<halmark_hal::SourceLocation> { halmark_hal::SourceLocation::new } };
const _: () = { fn f<'a>(it: &halmark_hal::Submission<'a>) { match it { halmark_hal::Submission { .. } => { } } } };
const _: () = { fn f<'a>() -> fn(halmark_hal::Submission<'a>, &'a [halmark_hal::Timepoint]) -> halmark_hal::Submission<'a> { halmark_hal::Submission::<'a>::after } };
const _: () = { fn f<'a>() -> fn() -> halmark_hal::Submission<'a> { halmark_hal::Submission::<'a>::barrier } };
const _: () = { fn f<'a>() -> fn(halmark_hal::Submission<'a>, &'a [Option<halmark_hal::BufferRange>]) -> halmark_hal::Submission<'a> { halmark_hal::Submission::<'a>::bind } };
const _: () = { fn f<'a>() -> fn(&halmark_hal::Submission<'a>) -> Option<&'a halmark_hal::CommandBuffer> { halmark_hal::Submission::<'a>::commands } };
const _: () = { fn f<'a>() -> fn(&halmark_hal::Submission<'a>) { halmark_hal::Submission::<'a>::complete } };
const _: () = { fn f<'a>() -> fn(&halmark_hal::Submission<'a>, &halmark_hal::Error) { halmark_hal::Submission::<'a>::fail } };
const _: () = { fn f<'a>() -> fn(&'a halmark_hal::CommandBuffer) -> halmark_hal::Submission<'a> { halmark_hal::Submission::<'a>::new } };
const _: () = { fn f<'a>() -> fn(&halmark_hal::Submission<'a>) -> halmark_hal::OwnedSubmission { halmark_hal::Submission::<'a>::retain } };
const _: () = { fn f<'a>() -> fn(halmark_hal::Submission<'a>, &'a [halmark_hal::Timepoint]) -> halmark_hal::Submission<'a> { halmark_hal::Submission::<'a>::signal } };
const _: () = { fn f<'a>() -> fn(&halmark_hal::Submission<'a>) -> &'a [halmark_hal::Timepoint] { halmark_hal::Submission::<'a>::signals } };
const _: () = { fn f<'a>() -> fn(&halmark_hal::Submission<'a>) -> &'a [Option<halmark_hal::BufferRange>] { halmark_hal::Submission::<'a>::table } };
const _: () = { fn f<'a>() -> fn(&halmark_hal::Submission<'a>) -> &'a [halmark_hal::Timepoint] { halmark_hal::Submission::<'a>::waits } };
const _: () = { fn f<'a>(it: halmark_hal::Submission<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug { it } };
const _: () = { fn f(it: &halmark_hal::Timepoint) { match it { halmark_hal::Timepoint { .. } => { } } } };
const _: () = { fn f(it: halmark_hal::Timepoint) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_hal::Timepoint) -> Option<halmark_hal::Error> = halmark_hal::Timepoint::failure;
const _: fn(&halmark_hal::Timepoint, &dyn halmark_hal::Producer) -> bool = halmark_hal::Timepoint::is_promised_by;
const _: fn(&halmark_hal::Timepoint) -> bool = halmark_hal::Timepoint::is_reached;
const _: fn(&halmark_hal::Timepoint, std::sync::Arc<dyn halmark_hal::Producer>) = halmark_hal::Timepoint::promise;
const _: for<'s> fn(&'s halmark_hal::Timepoint) -> &'s halmark_hal::Semaphore = halmark_hal::Timepoint::semaphore;
const _: fn(&halmark_hal::Timepoint) = halmark_hal::Timepoint::signal;
const _: fn(&halmark_hal::Timepoint) -> u64 = halmark_hal::Timepoint::value;
const _: fn(&halmark_hal::Timepoint, Option<std::time::Duration>) -> halmark_hal::Result<()> = halmark_hal::Timepoint::wait;
const _: () = { fn f<I0: FnOnce() + Send + 'static>() -> fn(&halmark_hal::Timepoint, I0) { halmark_hal::Timepoint::when_settled } };
const _: () = { fn f(it: &halmark_hal::TimingMethod) { match it {
    halmark_hal::TimingMethod::HostClock => { }
    halmark_hal::TimingMethod::DeviceTimestamps => { }
    halmark_hal::TimingMethod::HostRoundTrip => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_hal::TimingMethod) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(_: &dyn halmark_hal::TimingSink) {  } };
const _: () = { fn f<This: ?Sized + halmark_hal::TimingSink>() -> fn(&This) -> bool { <This as halmark_hal::TimingSink>::brackets_dispatches } };
const _: () = { fn f<This: ?Sized + halmark_hal::TimingSink>() -> fn(&This) -> bool { <This as halmark_hal::TimingSink>::wants_worker_spans } };
const _: () = { fn f<This: ?Sized + halmark_hal::TimingSink>() -> fn(&This) { <This as halmark_hal::TimingSink>::before_dispatch } };
const _: () = { fn f<This: ?Sized + halmark_hal::TimingSink>() -> fn(&This, &halmark_hal::CommandBuffer, &[halmark_hal::DispatchSample]) { <This as halmark_hal::TimingSink>::record } };
const _: () = { fn f<This: ?Sized + halmark_hal::TimingSink>() -> fn(&This, &halmark_hal::CommandBuffer, &[halmark_hal::DispatchSample], &[halmark_hal::WorkerSpan]) { <This as halmark_hal::TimingSink>::record_with_workers } };
const _: () = { fn f<This: ?Sized + halmark_hal::TimingSink>() -> fn(&This, &halmark_hal::Dispatch) { <This as halmark_hal::TimingSink>::after_dispatch } };
const _: () = { fn f<This: ?Sized + halmark_hal::TimingSink>(it: Box<This>) -> Box<impl ?Sized + Send + Sync> { it } };
const _: () = { struct Outside<Any>(Any); impl<Any> halmark_hal::TimingSink for Outside<Any> where Self: Send + Sync {
    fn record(self: &Self, _: &halmark_hal::CommandBuffer, _: &[halmark_hal::DispatchSample]) { loop {} }
    fn wants_worker_spans(self: &Self) -> bool { loop {} }
    fn record_with_workers(self: &Self, _: &halmark_hal::CommandBuffer, _: &[halmark_hal::DispatchSample], _: &[halmark_hal::WorkerSpan]) { loop {} }
    fn brackets_dispatches(self: &Self) -> bool { loop {} }
    fn before_dispatch(self: &Self) { loop {} }
    fn after_dispatch(self: &Self, _: &halmark_hal::Dispatch) { loop {} }
} };
const _: () = { struct Outside<Any>(Any); impl<Any> halmark_hal::TimingSink for Outside<Any> where Self: Send + Sync {
    fn record(self: &Self, _: &halmark_hal::CommandBuffer, _: &[halmark_hal::DispatchSample]) { loop {} }
} };
const _: () = { fn f(it: &halmark_hal::WorkerSpan) { match it { halmark_hal::WorkerSpan { command_index, worker, start_ns, duration_ns, .. } => { let _: *const usize = command_index; let _: *const usize = worker; let _: *const f64 = start_ns; let _: *const f64 = duration_ns; } } } };
const _: () = { fn f(it: halmark_hal::WorkerSpan) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(usize, usize, f64, f64) -> halmark_hal::WorkerSpan = halmark_hal::WorkerSpan::new;
const _: () = { fn f(it: &halmark_hal::Workgroups) { match it {
    halmark_hal::Workgroups::Count(f0) => { let _: *const [u32; 3] = f0; }
    halmark_hal::Workgroups::Indirect(f0) => { let _: *const halmark_hal::Binding = f0; }
} } };
const _: () = { fn f(it: halmark_hal::Workgroups) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { it } };
const _: () = { fn f(it: &halmark_hal::WrappedDevices) { match it { halmark_hal::WrappedDevices { .. } => { } } } };
const _: () = { fn f(it: halmark_hal::WrappedDevices) -> impl Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<W: halmark_hal::Backend + 'static, I1: FnMut(std::sync::Arc<dyn halmark_hal::Backend>) -> W>() -> fn(&halmark_hal::WrappedDevices, &[halmark_hal::Device], I1) -> Vec<halmark_hal::Device> { halmark_hal::WrappedDevices::wrap::<W> } };
const _: () = { fn f(_: &dyn halmark_hal::Wrapper) {  } };
const _: () = { fn f<'s, This: ?Sized + halmark_hal::Wrapper>() -> fn(&'s This) -> &'s dyn halmark_hal::Backend { <This as halmark_hal::Wrapper>::inner } };
const _: () = { fn f<'s, This: ?Sized + halmark_hal::Wrapper>() -> fn(&'s This) -> &'s halmark_hal::DeviceInfo { <This as halmark_hal::Wrapper>::info } };
const _: () = { fn f<This: ?Sized + halmark_hal::Wrapper>() -> fn(&This) -> Option<u64> { <This as halmark_hal::Wrapper>::host_time_ns } };
const _: () = { fn f<This: ?Sized + halmark_hal::Wrapper>() -> fn(&This) -> halmark_hal::Result<()> { <This as halmark_hal::Wrapper>::evict_caches } };
const _: () = { fn f<This: ?Sized + halmark_hal::Wrapper>() -> fn(&This) -> halmark_hal::Result<()> { <This as halmark_hal::Wrapper>::stop_timing } };
const _: () = { fn f<This: ?Sized + halmark_hal::Wrapper>() -> fn(&This) -> halmark_hal::Result<()> { <This as halmark_hal::Wrapper>::wait_idle } };
const _: () = { fn f<This: ?Sized + halmark_hal::Wrapper>() -> fn(&This, &[halmark_hal::Command]) -> halmark_hal::Result<halmark_hal::Payload> { <This as halmark_hal::Wrapper>::prepare_commands } };
const _: () = { fn f<This: ?Sized + halmark_hal::Wrapper>() -> fn(&This, &halmark_hal::Buffer, u64, &[u8]) -> halmark_hal::Result<()> { <This as halmark_hal::Wrapper>::write } };
const _: () = { fn f<This: ?Sized + halmark_hal::Wrapper>() -> fn(&This, &halmark_hal::Buffer, u64, &mut [u8]) -> halmark_hal::Result<()> { <This as halmark_hal::Wrapper>::read } };
const _: () = { fn f<This: ?Sized + halmark_hal::Wrapper>() -> fn(&This, &halmark_hal::ExecutableSource<'_>) -> halmark_hal::Result<halmark_hal::Executable> { <This as halmark_hal::Wrapper>::load_executable } };
const _: () = { fn f<This: ?Sized + halmark_hal::Wrapper>() -> fn(&This, halmark_hal::HostBytes) -> halmark_hal::Result<halmark_hal::Buffer> { <This as halmark_hal::Wrapper>::import } };
const _: () = { fn f<This: ?Sized + halmark_hal::Wrapper>() -> fn(&This, halmark_hal::Submission<'_>) -> halmark_hal::Result<()> { <This as halmark_hal::Wrapper>::submit } };
const _: () = { fn f<This: ?Sized + halmark_hal::Wrapper>() -> fn(&This, std::sync::Arc<dyn halmark_hal::TimingSink>) -> halmark_hal::Result<halmark_hal::TimingMethod> { <This as halmark_hal::Wrapper>::start_timing } };
const _: () = { fn f<This: ?Sized + halmark_hal::Wrapper>() -> fn(&This, u64) -> halmark_hal::Result<halmark_hal::Buffer> { <This as halmark_hal::Wrapper>::allocate } };
const _: () = { fn f<This: ?Sized + halmark_hal::Wrapper>() -> fn(&This, usize) { <This as halmark_hal::Wrapper>::expect_streams } };
const _: () = { fn f<This: ?Sized + halmark_hal::Wrapper>(it: Box<This>) -> Box<impl ?Sized + Send + Sync> { it } };
const _: () = { struct Outside<Any>(Any); impl<Any> halmark_hal::Wrapper for Outside<Any> where Self: Send + Sync {
    fn inner(self: &Self) -> &dyn halmark_hal::Backend { loop {} }
    fn info(self: &Self) -> &halmark_hal::DeviceInfo { loop {} }
    fn allocate(self: &Self, _: u64) -> halmark_hal::Result<halmark_hal::Buffer> { loop {} }
    fn import(self: &Self, _: halmark_hal::HostBytes) -> halmark_hal::Result<halmark_hal::Buffer> { loop {} }
    fn write(self: &Self, _: &halmark_hal::Buffer, _: u64, _: &[u8]) -> halmark_hal::Result<()> { loop {} }
    fn read(self: &Self, _: &halmark_hal::Buffer, _: u64, _: &mut [u8]) -> halmark_hal::Result<()> { loop {} }
    fn load_executable(self: &Self, _: &halmark_hal::ExecutableSource<'_>) -> halmark_hal::Result<halmark_hal::Executable> { loop {} }
    fn prepare_commands(self: &Self, _: &[halmark_hal::Command]) -> halmark_hal::Result<halmark_hal::Payload> { loop {} }
    fn submit(self: &Self, _: halmark_hal::Submission<'_>) -> halmark_hal::Result<()> { loop {} }
    fn wait_idle(self: &Self) -> halmark_hal::Result<()> { loop {} }
    fn start_timing(self: &Self, _: std::sync::Arc<dyn halmark_hal::TimingSink>) -> halmark_hal::Result<halmark_hal::TimingMethod> { loop {} }
    fn stop_timing(self: &Self) -> halmark_hal::Result<()> { loop {} }
    fn expect_streams(self: &Self, _: usize) { loop {} }
    fn evict_caches(self: &Self) -> halmark_hal::Result<()> { loop {} }
    fn host_time_ns(self: &Self) -> Option<u64> { loop {} }
} };
const _: () = { struct Outside<Any>(Any); impl<Any> halmark_hal::Wrapper for Outside<Any> where Self: Send + Sync {
    fn inner(self: &Self) -> &dyn halmark_hal::Backend { loop {} }
} };
const _: fn() -> std::time::Instant = halmark_hal::clock_origin;
use halmark_hal::conformance as _;
const _: () = { fn f<I0: Fn() -> (halmark_hal::Device, Option<halmark_hal::Executable>) + Sync>() -> fn(I0) { halmark_hal::conformance::check } };
use halmark_hal::mock as _;
const _: () = { fn f<'a>(it: &halmark_hal::mock::Launch<'a>) { match it { halmark_hal::mock::Launch { dispatch, workgroups, bindings, sample, .. } => { let _: *const &'a halmark_hal::Dispatch = dispatch; let _: *const [u32; 3] = workgroups; let _: *const Vec<Vec<u8>> = bindings; let _: *const Option<halmark_hal::DispatchSample> = sample; } } } };
const _: () = { fn f<'a>(it: halmark_hal::mock::Launch<'a>) -> impl Send + Sync + Unpin + std::fmt::Debug { it } };
const _: () = { fn f(it: &halmark_hal::mock::MockBackend) { match it { halmark_hal::mock::MockBackend { .. } => { } } } };
const _: () = { fn f(it: halmark_hal::mock::MockBackend) -> impl Default + Send + Sync + Unpin + halmark_hal::Backend + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn() -> halmark_hal::mock::MockBackend = halmark_hal::mock::MockBackend::counting;
const _: fn(&halmark_hal::mock::MockBackend) -> Vec<halmark_hal::OwnedSubmission> = halmark_hal::mock::MockBackend::submissions;
const _: () = { fn f<I0: Fn(&mut halmark_hal::mock::Launch<'_>) -> halmark_hal::Result<()> + Send + Sync + 'static>() -> fn(I0) -> halmark_hal::mock::MockBackend { halmark_hal::mock::MockBackend::with_kernel } };
use halmark_host as _;
const _: () = { fn f(_: &dyn halmark_host::Driver) {  } };
const _: () = { fn f<'s, This: ?Sized + halmark_host::Driver>() -> fn(&'s This) -> &'s str { <This as halmark_host::Driver>::description } };
const _: () = { fn f<'s, This: ?Sized + halmark_host::Driver>() -> fn(&'s This) -> &'s str { <This as halmark_host::Driver>::name } };
const _: () = { fn f<This: ?Sized + halmark_host::Driver>() -> fn(&This) -> Vec<halmark_hal::DeviceInfo> { <This as halmark_host::Driver>::devices } };
const _: () = { fn f<This: ?Sized + halmark_host::Driver>() -> fn(&This, &str) -> bool { <This as halmark_host::Driver>::is_default_for } };
const _: () = { fn f<This: ?Sized + halmark_host::Driver>() -> fn(&This, &str) -> halmark_hal::Result<halmark_hal::Device> { <This as halmark_host::Driver>::open } };
const _: () = { fn f<This: ?Sized + halmark_host::Driver>() -> fn(&This, &str) -> halmark_hal::Result<halmark_hal::Device> { <This as halmark_host::Driver>::open_for_modules } };
const _: () = { fn f<This: ?Sized + halmark_host::Driver>(it: Box<This>) -> Box<impl ?Sized + Send + Sync> { it } };
const _: () = { struct Outside<Any>(Any); impl<Any> halmark_host::Driver for Outside<Any> where Self: Send + Sync {
    fn name(self: &Self) -> &str { loop {} }
    fn description(self: &Self) -> &str { loop {} }
    fn devices(self: &Self) -> Vec<halmark_hal::DeviceInfo> { loop {} }
    fn open(self: &Self, _: &str) -> halmark_hal::Result<halmark_hal::Device> { loop {} }
} };
const _: () = { struct Outside<Any>(Any); impl<Any> halmark_host::Driver for Outside<Any> where Self: Send + Sync {
    fn name(self: &Self) -> &str { loop {} }
    fn description(self: &Self) -> &str { loop {} }
    fn is_default_for(self: &Self, _: &str) -> bool { loop {} }
    fn devices(self: &Self) -> Vec<halmark_hal::DeviceInfo> { loop {} }
    fn open(self: &Self, _: &str) -> halmark_hal::Result<halmark_hal::Device> { loop {} }
    fn open_for_modules(self: &Self, _: &str) -> halmark_hal::Result<halmark_hal::Device> { loop {} }
} };
const _: () = { fn f(it: &halmark_host::Error) { match it { halmark_host::Error { .. } => { } } } };
const _: () = { fn f(it: halmark_host::Error) -> impl From<halmark_compile::Error> + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_host::Error) -> Option<halmark_hal::ErrorKind> = halmark_host::Error::device_fault;
const _: for<'s> fn(&'s halmark_host::Error) -> &'s [std::path::PathBuf] = halmark_host::Error::files;
const _: fn(&halmark_host::Error) -> halmark_host::ErrorKind = halmark_host::Error::kind;
const _: () = { fn f(it: &halmark_host::ErrorKind) { match it {
    halmark_host::ErrorKind::Device => { }
    halmark_host::ErrorKind::Module => { }
    halmark_host::ErrorKind::Request => { }
    halmark_host::ErrorKind::Cancelled => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_host::ErrorKind) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_host::Host) { match it { halmark_host::Host { .. } => { } } } };
const _: () = { fn f(it: halmark_host::Host) -> impl Send + Sync + Unpin + std::fmt::Debug { it } };
const _: () = { fn f<I0: AsRef<str>>() -> fn(&halmark_host::Host, &[I0]) -> String { halmark_host::Host::default_device } };
const _: fn(&halmark_host::Host, &halmark_host::Source) -> Vec<String> = halmark_host::Host::default_devices;
const _: for<'s> fn(&'s halmark_host::Host) -> &'s [std::sync::Arc<dyn halmark_host::Driver>] = halmark_host::Host::drivers;
const _: fn(&mut halmark_host::Host) -> Vec<halmark_hal::DeviceInfo> = halmark_host::Host::list;
const _: fn(halmark_host::Options) -> halmark_host::Host = halmark_host::Host::new;
const _: fn(&mut halmark_host::Host, &str) -> halmark_host::Result<halmark_hal::Device> = halmark_host::Host::open;
const _: () = { fn f<I0: AsRef<str>>() -> fn(&mut halmark_host::Host, &halmark_host::Source, &[I0]) -> halmark_host::Result<Vec<halmark_hal::Device>> { halmark_host::Host::open_for } };
const _: fn(&mut halmark_host::Host, &str) -> halmark_host::Result<halmark_hal::Device> = halmark_host::Host::open_for_modules;
const _: fn(&mut halmark_host::Host, std::sync::Arc<dyn halmark_host::Driver>) = halmark_host::Host::register;
const _: unsafe fn(halmark_host::Options) -> halmark_host::Host = halmark_host::Host::trusting;
const _: () = { fn f(it: &halmark_host::LoadOptions) { match it { halmark_host::LoadOptions { trace, parameters, .. } => { let _: *const Option<fn(&str)> = trace; let _: *const halmark_iree::Parameters = parameters; } } } };
const _: () = { fn f(it: halmark_host::LoadOptions) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug { it } };
const _: () = { fn f(it: &halmark_host::Options) { match it { halmark_host::Options { workers, max_workers, cpu_ids, placement, plugins, gpu, cuda_index, hip_index, .. } => { let _: *const Option<usize> = workers; let _: *const Option<usize> = max_workers; let _: *const Vec<usize> = cpu_ids; let _: *const Option<halmark_cpu::Placement> = placement; let _: *const Vec<String> = plugins; let _: *const halmark_native::Options = gpu; let _: *const usize = cuda_index; let _: *const usize = hip_index; } } } };
const _: () = { fn f(it: halmark_host::Options) -> impl Clone + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'a>(it: &halmark_host::Outline<'a>) { match it { halmark_host::Outline { name, shader, entry_point, workgroup_size, start, .. } => { let _: *const &'a str = name; let _: *const halmark_shader::Shader = shader; let _: *const &'a halmark_shader::EntryPoint = entry_point; let _: *const Option<[u32; 3]> = workgroup_size; let _: *const halmark_host::Result<halmark_host::Request> = start; } } } };
const _: () = { fn f<'a>(it: halmark_host::Outline<'a>) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: halmark_host::Preprocessing) -> halmark_shader::Preprocessing { it } };
const _: () = { fn f(it: &halmark_host::Request) { match it { halmark_host::Request { function, inputs, other_inputs, seed, dims, overrides, binds, preprocessing, workgroups, flops, bytes, .. } => { let _: *const Option<String> = function; let _: *const Vec<String> = inputs; let _: *const Vec<String> = other_inputs; let _: *const u64 = seed; let _: *const Vec<String> = dims; let _: *const Vec<String> = overrides; let _: *const Vec<String> = binds; let _: *const halmark_shader::Preprocessing = preprocessing; let _: *const Option<String> = workgroups; let _: *const Option<String> = flops; let _: *const Option<String> = bytes; } } } };
const _: () = { fn f(it: halmark_host::Request) -> impl Clone + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<T, E>(it: halmark_host::Result<T, E>) -> Result<T, E> { it } };
const _: () = { fn f<T, E>(it: halmark_host::Result<T>) -> halmark_host::Result<T, halmark_host::Error> { it } };
const _: () = { fn f(it: &halmark_host::Source) { match it { halmark_host::Source { .. } => { } } } };
const _: () = { fn f(it: halmark_host::Source) -> impl Send + Sync + Unpin + std::fmt::Debug { it } };
const _: fn(&halmark_host::Source, &halmark_host::Request, halmark_tune::cache::Cache, &halmark_tune::cache::CacheFile, &halmark_hal::Device) -> halmark_host::Result<Vec<halmark_host::Workload>> = halmark_host::Source::checked_workloads;
const _: () = { fn f<I0: AsRef<std::path::Path>, I1: FnMut(&[(String, u64)]) -> halmark_compile::Result<halmark_compile::Compiled>>() -> unsafe fn(&[I0], halmark_compile::Model, &halmark_host::Request, I1) -> halmark_host::Result<halmark_host::Source> { halmark_host::Source::compile } };
const _: fn(&halmark_host::Source) -> Vec<String> = halmark_host::Source::default_devices;
const _: fn(&halmark_host::Source) -> Vec<halmark_report::Module> = halmark_host::Source::files;
const _: fn(&str, &[u8]) -> halmark_host::Result<halmark_host::Source> = halmark_host::Source::from_vmfb;
const _: fn(&halmark_host::Source) -> halmark_host::Result<Vec<halmark_program::Function>> = halmark_host::Source::functions;
const _: fn(&halmark_host::Source) -> Vec<halmark_report::Module> = halmark_host::Source::hashed_files;
const _: fn(&halmark_host::Source) -> bool = halmark_host::Source::is_wgsl;
const _: fn(&halmark_host::Source) -> Vec<String> = halmark_host::Source::kernels;
const _: () = { fn f<I0: AsRef<std::path::Path>>() -> unsafe fn(&[I0]) -> halmark_host::Result<halmark_host::Source> { halmark_host::Source::map } };
const _: () = { fn f<I0: AsRef<std::path::Path>>() -> unsafe fn(&[I0], &halmark_shader::Preprocessing) -> halmark_host::Result<halmark_host::Source> { halmark_host::Source::map_with } };
const _: for<'s> fn(&'s halmark_host::Source) -> Option<&'s halmark_compile::Compiled> = halmark_host::Source::model;
const _: for<'s> fn(&'s halmark_host::Source) -> &'s [halmark_iree::Module] = halmark_host::Source::modules;
const _: () = { fn f<I0: AsRef<std::path::Path>>() -> fn(&[I0]) -> halmark_host::Result<halmark_host::Source> { halmark_host::Source::open } };
const _: for<'s> fn(&'s halmark_host::Source, &halmark_host::Request) -> Vec<halmark_host::Outline<'s>> = halmark_host::Source::outlines;
const _: () = { fn f<I0: AsRef<std::path::Path>>() -> fn(I0) -> halmark_host::Result<halmark_host::Source> { halmark_host::Source::read_wgsl } };
const _: for<'s> fn(&'s halmark_host::Source) -> Vec<&'s str> = halmark_host::Source::switches;
const _: fn(&halmark_host::Source) -> Vec<halmark_iree::DeviceTarget> = halmark_host::Source::targets;
const _: fn(&halmark_host::Source, &halmark_host::Request, &halmark_tune::cache::Cache, &halmark_hal::DeviceInfo) -> halmark_host::Result<Vec<halmark_host::Workload>> = halmark_host::Source::tuned_workloads;
const _: fn(&halmark_host::Source, &halmark_host::Request, &[String]) -> halmark_host::Result<Vec<halmark_host::TuningTarget>> = halmark_host::Source::tuning_targets;
const _: fn(&halmark_host::Source) -> bool = halmark_host::Source::uses_devices;
const _: for<'s> fn(&'s halmark_host::Source) -> Vec<&'s halmark_shader::SourceFile> = halmark_host::Source::wgsl_files;
const _: fn(&halmark_host::Source, &halmark_host::Request) -> halmark_host::Result<Vec<halmark_host::Workload>> = halmark_host::Source::workloads;
const _: () = { fn f(it: &halmark_host::TuningTarget) { match it { halmark_host::TuningTarget { manifest, settings, shader_inputs, .. } => { let _: *const halmark_manifest::Manifest = manifest; let _: *const halmark_manifest::Settings = settings; let _: *const Option<Vec<halmark_program::Value>> = shader_inputs; } } } };
const _: () = { fn f(it: halmark_host::TuningTarget) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_host::TuningTarget, &halmark_program::Function, &halmark_host::Request) -> halmark_host::Result<Option<Vec<halmark_program::Value>>> = halmark_host::TuningTarget::inputs;
const _: () = { fn f(it: &halmark_host::Workload) { match it { halmark_host::Workload { .. } => { } } } };
const _: () = { fn f(it: halmark_host::Workload) -> impl Send + Sync + Unpin + std::fmt::Debug { it } };
const _: for<'s> fn(&'s halmark_host::Workload) -> &'s [halmark_runner::Benchmark] = halmark_host::Workload::benchmarks;
const _: for<'s> fn(&'s halmark_host::Workload) -> &'s str = halmark_host::Workload::dims;
const _: () = { fn f<'s>(a0: &'s halmark_host::Workload) -> impl Iterator<Item = &'s String> { halmark_host::Workload::doubts(a0) } };
const _: for<'s> fn(&'s halmark_host::Workload) -> Option<&'s halmark_launch::Graph> = halmark_host::Workload::graph;
const _: fn(&halmark_host::Workload, &halmark_program::Function) -> halmark_host::Result<Vec<String>> = halmark_host::Workload::input_texts;
const _: fn(&halmark_host::Workload, &halmark_program::Function) -> halmark_host::Result<Vec<halmark_program::Value>> = halmark_host::Workload::inputs;
const _: fn(&halmark_host::Workload, &[halmark_hal::Device], &halmark_host::LoadOptions) -> halmark_host::Result<Box<dyn halmark_program::Program>> = halmark_host::Workload::load;
const _: for<'s> fn(&'s halmark_host::Workload) -> Option<&'s halmark_compile::Compiled> = halmark_host::Workload::model;
const _: for<'s> fn(&'s halmark_host::Workload) -> &'s [(String, halmark_tune::cache::Lookup)] = halmark_host::Workload::tuning;
const _: fn(&halmark_host::Workload, &halmark_program::Function) -> Vec<String> = halmark_host::Workload::warnings;
const _: fn(&halmark_hal::DeviceInfo) -> halmark_report::Device = halmark_host::describe_device;
const _: fn(&[halmark_hal::Device]) -> halmark_host::Result<&halmark_hal::Device> = halmark_host::wgsl_device;
use halmark_html as _;
const _: () = { fn f(it: &halmark_html::BenchmarkSection) { match it { halmark_html::BenchmarkSection { name, rows, notes, call_times_ns, calls_measured, timeline, .. } => { let _: *const String = name; let _: *const Vec<halmark_report::Row> = rows; let _: *const Vec<String> = notes; let _: *const Vec<f64> = call_times_ns; let _: *const u64 = calls_measured; let _: *const Option<halmark_html::Timeline> = timeline; } } } };
const _: () = { fn f(it: halmark_html::BenchmarkSection) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: Into<String>>() -> fn(I0, Vec<halmark_report::Row>) -> halmark_html::BenchmarkSection { halmark_html::BenchmarkSection::new } };
const _: () = { fn f(it: &halmark_html::Candidate) { match it { halmark_html::Candidate { values, median_ns, samples, is_default, is_selected, is_tied, is_ranked, is_disturbed, spread_ns, .. } => { let _: *const String = values; let _: *const f64 = median_ns; let _: *const u64 = samples; let _: *const bool = is_default; let _: *const bool = is_selected; let _: *const bool = is_tied; let _: *const bool = is_ranked; let _: *const bool = is_disturbed; let _: *const Option<f64> = spread_ns; } } } };
const _: () = { fn f(it: halmark_html::Candidate) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: Into<String>>() -> fn(I0, f64, u64) -> halmark_html::Candidate { halmark_html::Candidate::new } };
const _: () = { fn f(it: &halmark_html::ComparedRow) { match it { halmark_html::ComparedRow { name, verdict, baseline_ns, candidate_ns, ratio, interval, .. } => { let _: *const String = name; let _: *const String = verdict; let _: *const Option<f64> = baseline_ns; let _: *const Option<f64> = candidate_ns; let _: *const Option<f64> = ratio; let _: *const Option<[f64; 2]> = interval; } } } };
const _: () = { fn f(it: halmark_html::ComparedRow) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: Into<String>, I1: Into<String>>() -> fn(I0, I1) -> halmark_html::ComparedRow { halmark_html::ComparedRow::new } };
const _: () = { fn f(it: &halmark_html::Comparison) { match it { halmark_html::Comparison { baseline, candidate, threshold, summary, rows, context, .. } => { let _: *const String = baseline; let _: *const String = candidate; let _: *const f64 = threshold; let _: *const Vec<String> = summary; let _: *const Vec<halmark_html::ComparedRow> = rows; let _: *const Option<halmark_report::Context> = context; } } } };
const _: () = { fn f(it: halmark_html::Comparison) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: Into<String>, I1: Into<String>>() -> fn(I0, I1, f64) -> halmark_html::Comparison { halmark_html::Comparison::new } };
const _: () = { fn f(it: &halmark_html::Explanation) { match it { halmark_html::Explanation { summary, notes, advice, time_ns, arithmetic, bandwidths, kernels, layers, operators, sweep, .. } => { let _: *const Vec<String> = summary; let _: *const Vec<String> = notes; let _: *const Vec<(String, String)> = advice; let _: *const f64 = time_ns; let _: *const Vec<(String, f64)> = arithmetic; let _: *const Vec<(String, f64)> = bandwidths; let _: *const Vec<halmark_html::Part> = kernels; let _: *const Vec<halmark_html::Part> = layers; let _: *const Vec<halmark_html::Part> = operators; let _: *const Vec<(Vec<(String, u64)>, f64, bool)> = sweep; } } } };
const _: () = { fn f(it: halmark_html::Explanation) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_html::Part) { match it { halmark_html::Part { name, detail, time_ns, roof_ns, bound, flops, bytes, .. } => { let _: *const String = name; let _: *const String = detail; let _: *const Option<f64> = time_ns; let _: *const Option<f64> = roof_ns; let _: *const Option<String> = bound; let _: *const Option<f64> = flops; let _: *const Option<f64> = bytes; } } } };
const _: () = { fn f(it: halmark_html::Part) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_html::Span) { match it { halmark_html::Span { name, device, start_ns, duration_ns, .. } => { let _: *const String = name; let _: *const String = device; let _: *const f64 = start_ns; let _: *const f64 = duration_ns; } } } };
const _: () = { fn f(it: halmark_html::Span) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: Into<String>, I1: Into<String>>() -> fn(I0, I1, f64, f64) -> halmark_html::Span { halmark_html::Span::new } };
const _: () = { fn f(it: &halmark_html::Timeline) { match it { halmark_html::Timeline { duration_ns, spans, .. } => { let _: *const f64 = duration_ns; let _: *const Vec<halmark_html::Span> = spans; } } } };
const _: () = { fn f(it: halmark_html::Timeline) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(f64, Vec<halmark_html::Span>) -> halmark_html::Timeline = halmark_html::Timeline::new;
const _: () = { fn f(it: &halmark_html::TunedKernel) { match it { halmark_html::TunedKernel { name, summary, notes, candidates, rejections, .. } => { let _: *const String = name; let _: *const Vec<String> = summary; let _: *const Vec<String> = notes; let _: *const Vec<halmark_html::Candidate> = candidates; let _: *const Vec<(String, String)> = rejections; } } } };
const _: () = { fn f(it: halmark_html::TunedKernel) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: Into<String>>() -> fn(I0, Vec<halmark_html::Candidate>) -> halmark_html::TunedKernel { halmark_html::TunedKernel::new } };
const _: fn(&mut dyn std::io::Write, &halmark_report::Context, &[halmark_html::BenchmarkSection]) -> std::io::Result<()> = halmark_html::write_benchmark;
const _: fn(&mut dyn std::io::Write, &halmark_html::Comparison) -> std::io::Result<()> = halmark_html::write_comparison;
const _: fn(&mut dyn std::io::Write, &halmark_report::Context, &halmark_html::Explanation) -> std::io::Result<()> = halmark_html::write_explanation;
const _: fn(&mut dyn std::io::Write, &halmark_report::Context, &[halmark_html::TunedKernel]) -> std::io::Result<()> = halmark_html::write_tuning;
use halmark_iree as _;
const _: () = { fn f(it: &halmark_iree::DeviceTarget) { match it { halmark_iree::DeviceTarget { symbol, kinds, executables, .. } => { let _: *const String = symbol; let _: *const Vec<String> = kinds; let _: *const Vec<halmark_iree::ExecutableTarget> = executables; } } } };
const _: () = { fn f(it: halmark_iree::DeviceTarget) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'a>(it: &halmark_iree::DispatchName<'a>) { match it { halmark_iree::DispatchName { operation, loop_ranges, element_types, suffix, .. } => { let _: *const &'a str = operation; let _: *const Vec<Option<u64>> = loop_ranges; let _: *const Vec<&'a str> = element_types; let _: *const &'a str = suffix; } } } };
const _: () = { fn f<'a>() -> fn(&'a str) -> Option<halmark_iree::DispatchName<'a>> { halmark_iree::DispatchName::<'a>::parse } };
const _: () = { fn f<'a>(it: halmark_iree::DispatchName<'a>) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_iree::DispatchWork) { match it { halmark_iree::DispatchWork { flops, bytes, .. } => { let _: *const Option<u64> = flops; let _: *const Option<u64> = bytes; } } } };
const _: () = { fn f(it: halmark_iree::DispatchWork) -> impl Clone + Copy + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&str) -> halmark_iree::DispatchWork = halmark_iree::DispatchWork::from_name;
const _: () = { fn f(it: &halmark_iree::Error) { match it { halmark_iree::Error { .. } => { } } } };
const _: () = { fn f(it: halmark_iree::Error) -> impl From<std::io::Error> + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_iree::Error) -> Option<halmark_hal::ErrorKind> = halmark_iree::Error::device_fault;
const _: fn(&halmark_iree::Error) -> halmark_iree::ErrorKind = halmark_iree::Error::kind;
const _: () = { fn f(it: &halmark_iree::ErrorKind) { match it {
    halmark_iree::ErrorKind::Io => { }
    halmark_iree::ErrorKind::Malformed => { }
    halmark_iree::ErrorKind::Unsupported => { }
    halmark_iree::ErrorKind::WrongDevice => { }
    halmark_iree::ErrorKind::Parameter => { }
    halmark_iree::ErrorKind::Failed => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_iree::ErrorKind) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_iree::ExecutableTarget) { match it { halmark_iree::ExecutableTarget { format, processor, cpu_features, .. } => { let _: *const String = format; let _: *const Option<String> = processor; let _: *const Vec<String> = cpu_features; } } } };
const _: () = { fn f(it: halmark_iree::ExecutableTarget) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_iree::IreeProgram) { match it { halmark_iree::IreeProgram { .. } => { } } } };
const _: () = { fn f(it: halmark_iree::IreeProgram) -> impl Unpin + halmark_program::Program + std::fmt::Debug { it } };
const _: fn(&[halmark_iree::Module], &[halmark_hal::Device], halmark_iree::LoadOptions) -> halmark_iree::Result<halmark_iree::IreeProgram> = halmark_iree::IreeProgram::load;
const _: () = { fn f(it: &halmark_iree::LoadOptions) { match it { halmark_iree::LoadOptions { .. } => { } } } };
const _: () = { fn f(it: halmark_iree::LoadOptions) -> impl Default + Unpin + std::fmt::Debug { it } };
const _: fn(halmark_iree::LoadOptions, halmark_iree::Parameters) -> halmark_iree::LoadOptions = halmark_iree::LoadOptions::with_parameters;
const _: () = { fn f<I0: FnMut(&str) + 'static>() -> fn(halmark_iree::LoadOptions, I0) -> halmark_iree::LoadOptions { halmark_iree::LoadOptions::with_trace } };
const _: () = { fn f(it: &halmark_iree::Module) { match it { halmark_iree::Module { .. } => { } } } };
const _: () = { fn f(it: halmark_iree::Module) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { it } };
const _: for<'s> fn(&'s halmark_iree::Module) -> &'s [u8] = halmark_iree::Module::bytes;
const _: fn(&[u8]) -> halmark_iree::Result<halmark_iree::Module> = halmark_iree::Module::from_bytes;
const _: for<'s> fn(&'s halmark_iree::Module) -> &'s [halmark_program::Function] = halmark_iree::Module::functions;
const _: fn(&halmark_iree::Module) -> bool = halmark_iree::Module::is_inline;
const _: for<'s> fn(&'s halmark_iree::Module) -> Vec<&'s str> = halmark_iree::Module::kernels;
const _: () = { fn f<I0: AsRef<std::path::Path>>() -> unsafe fn(I0) -> halmark_iree::Result<halmark_iree::Module> { halmark_iree::Module::map } };
const _: for<'s> fn(&'s halmark_iree::Module) -> &'s str = halmark_iree::Module::name;
const _: () = { fn f<I0: AsRef<std::path::Path>>() -> fn(I0) -> halmark_iree::Result<halmark_iree::Module> { halmark_iree::Module::open } };
const _: fn(&halmark_iree::Module) -> Vec<halmark_iree::ParameterUse> = halmark_iree::Module::parameters;
const _: () = { fn f<I0: std::io::Read>() -> fn(I0) -> halmark_iree::Result<halmark_iree::Module> { halmark_iree::Module::read } };
const _: fn(&halmark_iree::Module) -> Vec<halmark_iree::DeviceTarget> = halmark_iree::Module::targets;
const _: fn(&halmark_iree::Module) -> bool = halmark_iree::Module::uses_devices;
const _: fn(&halmark_iree::Module) -> bool = halmark_iree::Module::uses_parameters;
const _: fn(&halmark_iree::Module, &halmark_program::Function) -> Option<&'static str> = halmark_iree::Module::why_unknown;
const _: () = { fn f(it: &halmark_iree::ParameterUse) { match it { halmark_iree::ParameterUse { scope, key, bytes, .. } => { let _: *const String = scope; let _: *const String = key; let _: *const Option<u64> = bytes; } } } };
const _: () = { fn f(it: halmark_iree::ParameterUse) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_iree::Parameters) { match it { halmark_iree::Parameters { .. } => { } } } };
const _: () = { fn f(it: halmark_iree::Parameters) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug { it } };
const _: () = { fn f<I0: AsRef<str>>() -> unsafe fn(&[I0]) -> halmark_iree::Result<halmark_iree::Parameters> { halmark_iree::Parameters::map } };
const _: () = { fn f<I0: AsRef<str>>() -> fn(&[I0]) -> halmark_iree::Result<halmark_iree::Parameters> { halmark_iree::Parameters::open } };
const _: for<'s> fn(&'s halmark_iree::Parameters) -> &'s [std::path::PathBuf] = halmark_iree::Parameters::paths;
const _: () = { fn f<T, E>(it: halmark_iree::Result<T, E>) -> Result<T, E> { it } };
const _: () = { fn f<T, E>(it: halmark_iree::Result<T>) -> halmark_iree::Result<T, halmark_iree::Error> { it } };
use halmark_isolate as _;
const _: () = { fn f(it: &halmark_isolate::Error) { match it { halmark_isolate::Error { .. } => { } } } };
const _: () = { fn f(it: halmark_isolate::Error) -> impl Clone + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: for<'s> fn(&'s halmark_isolate::Error) -> &'s halmark_hal::Error = halmark_isolate::Error::device_error;
const _: () = { fn f(it: &halmark_isolate::IsolatedFunction) { match it { halmark_isolate::IsolatedFunction { name, calls, mean_ns, interference, .. } => { let _: *const String = name; let _: *const u64 = calls; let _: *const f64 = mean_ns; let _: *const Option<halmark_machine::Interference> = interference; } } } };
const _: () = { fn f(it: halmark_isolate::IsolatedFunction) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_isolate::Isolator) { match it { halmark_isolate::Isolator { .. } => { } } } };
const _: () = { fn f(it: halmark_isolate::Isolator) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_isolate::Isolator) = halmark_isolate::Isolator::begin;
const _: () = { fn f<I0: Fn(&halmark_hal::Dispatch) -> Option<String> + Send + 'static>() -> fn(&halmark_isolate::Isolator, I0) { halmark_isolate::Isolator::begin_with_names } };
const _: fn(&halmark_isolate::Isolator) -> halmark_isolate::Result<Vec<halmark_isolate::IsolatedFunction>> = halmark_isolate::Isolator::end;
const _: fn() -> halmark_isolate::Isolator = halmark_isolate::Isolator::new;
const _: fn(&halmark_isolate::Isolator, &[halmark_hal::Device]) -> Vec<halmark_hal::Device> = halmark_isolate::Isolator::wrap;
const _: () = { fn f<T, E>(it: halmark_isolate::Result<T, E>) -> Result<T, E> { it } };
const _: () = { fn f<T, E>(it: halmark_isolate::Result<T>) -> halmark_isolate::Result<T, halmark_isolate::Error> { it } };
use halmark_job as _;
const _: () = { fn f(it: &halmark_job::BenchmarkJob) { match it { halmark_job::BenchmarkJob { module, call, devices, dispatch_statistics, same_call_statistics, measure, reporting, diagnostics, enable_output_processing, results, watch, without_hashes, .. } => { let _: *const Vec<std::path::PathBuf> = module; let _: *const halmark_job::Call = call; let _: *const halmark_job::Devices = devices; let _: *const bool = dispatch_statistics; let _: *const bool = same_call_statistics; let _: *const halmark_job::Measure = measure; let _: *const halmark_job::Reporting = reporting; let _: *const halmark_job::Diagnostics = diagnostics; let _: *const bool = enable_output_processing; let _: *const halmark_job::Results = results; let _: *const bool = watch; let _: *const bool = without_hashes; } } } };
const _: () = { fn f(it: halmark_job::BenchmarkJob) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_job::BenchmarkJob) -> impl serde::Deserialize<'de> where halmark_job::BenchmarkJob: Default { it } };
const _: fn(&halmark_job::BenchmarkJob) -> halmark_job::Result<()> = halmark_job::BenchmarkJob::check_conflicts;
const _: () = { fn f<I0: Into<std::path::PathBuf>>() -> fn(I0) -> halmark_job::BenchmarkJob { halmark_job::BenchmarkJob::of } };
const _: () = { fn f(it: &halmark_job::Benchmarked) { match it { halmark_job::Benchmarked { context, rows, outputs, listed, .. } => { let _: *const halmark_report::Context = context; let _: *const Vec<halmark_report::Row> = rows; let _: *const Option<halmark_job::Outputs> = outputs; let _: *const Option<Vec<String>> = listed; } } } };
const _: () = { fn f(it: halmark_job::Benchmarked) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_job::Call) { match it { halmark_job::Call { function, input, setup, setup_input, seed, parameters, dim, overrides, bind, define, include_path, prelude, workgroups, tuning, tuning_cache, compile_flag, iree_compile, module_cache, module_cache_limit, .. } => { let _: *const Option<String> = function; let _: *const Vec<String> = input; let _: *const Option<String> = setup; let _: *const Vec<String> = setup_input; let _: *const u64 = seed; let _: *const Vec<String> = parameters; let _: *const Vec<String> = dim; let _: *const Vec<String> = overrides; let _: *const Vec<String> = bind; let _: *const Vec<String> = define; let _: *const Vec<std::path::PathBuf> = include_path; let _: *const Vec<std::path::PathBuf> = prelude; let _: *const Option<String> = workgroups; let _: *const Option<bool> = tuning; let _: *const Option<std::path::PathBuf> = tuning_cache; let _: *const Vec<String> = compile_flag; let _: *const Option<std::path::PathBuf> = iree_compile; let _: *const Option<std::path::PathBuf> = module_cache; let _: *const Option<String> = module_cache_limit; } } } };
const _: () = { fn f(it: halmark_job::Call) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_job::Call) -> impl serde::Deserialize<'de> where halmark_job::Call: Default { it } };
const _: fn(&halmark_job::Call) -> halmark_job::Result<halmark_tune::cache::CacheFile> = halmark_job::Call::cache_file;
const _: fn(&halmark_job::Call) -> halmark_job::Result<halmark_compile::ModuleCache> = halmark_job::Call::compiled_modules;
const _: fn(&halmark_job::Call) -> halmark_host::Request = halmark_job::Call::request;
const _: fn(&halmark_job::Call) -> halmark_job::Result<std::path::PathBuf> = halmark_job::Call::tuned_models_file;
const _: () = { fn f(it: &halmark_job::CompareJob) { match it { halmark_job::CompareJob { baseline, candidate, call, devices, threshold, budget, batch_size, batch_concurrency, sample_calls, tolerance, report, fail_on, baseline_side, candidate_side, .. } => { let _: *const std::path::PathBuf = baseline; let _: *const std::path::PathBuf = candidate; let _: *const halmark_job::Call = call; let _: *const halmark_job::Devices = devices; let _: *const Option<String> = threshold; let _: *const Option<String> = budget; let _: *const Option<u32> = batch_size; let _: *const Option<u32> = batch_concurrency; let _: *const Option<std::num::NonZeroU32> = sample_calls; let _: *const halmark_job::Tolerances = tolerance; let _: *const Option<std::path::PathBuf> = report; let _: *const Vec<halmark_job::FailOn> = fail_on; let _: *const Option<halmark_job::Side> = baseline_side; let _: *const Option<halmark_job::Side> = candidate_side; } } } };
const _: () = { fn f(it: halmark_job::CompareJob) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_job::CompareJob) -> impl serde::Deserialize<'de> where halmark_job::CompareJob: Default { it } };
const _: fn(&halmark_job::CompareJob, &halmark_compare::Comparison) -> bool = halmark_job::CompareJob::fails;
const _: () = { fn f(it: halmark_job::Comparison) -> halmark_compare::Comparison { it } };
const _: () = { fn f(it: halmark_job::Counter) -> halmark_report::Counter { it } };
const _: () = { fn f(it: &halmark_job::Devices) { match it { halmark_job::Devices { device, task_topology_group_count, task_topology_max_group_count, task_topology_cpu_ids, task_topology_mode, task_topology_nodes, task_topology_performance_level, task_topology_distribution, task_topology_favor, executable_plugin, shader_checks, gpu_timing, gpu_timeout, vulkan_robust_buffer_access, cuda_default_index, hip_default_index, via, via_halmark, .. } => { let _: *const Vec<String> = device; let _: *const Option<usize> = task_topology_group_count; let _: *const Option<usize> = task_topology_max_group_count; let _: *const Vec<String> = task_topology_cpu_ids; let _: *const Option<String> = task_topology_mode; let _: *const Option<String> = task_topology_nodes; let _: *const Option<String> = task_topology_performance_level; let _: *const Option<String> = task_topology_distribution; let _: *const Option<String> = task_topology_favor; let _: *const Vec<String> = executable_plugin; let _: *const Option<bool> = shader_checks; let _: *const halmark_job::GpuTiming = gpu_timing; let _: *const Option<String> = gpu_timeout; let _: *const bool = vulkan_robust_buffer_access; let _: *const usize = cuda_default_index; let _: *const usize = hip_default_index; let _: *const Option<String> = via; let _: *const Option<String> = via_halmark; } } } };
const _: () = { fn f(it: halmark_job::Devices) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_job::Devices) -> impl serde::Deserialize<'de> where halmark_job::Devices: Default { it } };
const _: () = { fn f(it: &halmark_job::Diagnostics) { match it { halmark_job::Diagnostics { isolate, trace, report, device_replay_output, print_statistics, print_device_statistics, .. } => { let _: *const bool = isolate; let _: *const Option<std::path::PathBuf> = trace; let _: *const Option<std::path::PathBuf> = report; let _: *const Option<std::path::PathBuf> = device_replay_output; let _: *const bool = print_statistics; let _: *const bool = print_device_statistics; } } } };
const _: () = { fn f(it: halmark_job::Diagnostics) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_job::Diagnostics) -> impl serde::Deserialize<'de> where halmark_job::Diagnostics: Default { it } };
const _: () = { fn f(_: &dyn halmark_job::Driver) {  } };
const _: () = { fn f<'s, This: ?Sized + halmark_job::Driver>() -> fn(&'s This) -> &'s str { <This as halmark_job::Driver>::description } };
const _: () = { fn f<'s, This: ?Sized + halmark_job::Driver>() -> fn(&'s This) -> &'s str { <This as halmark_job::Driver>::name } };
const _: () = { fn f<This: ?Sized + halmark_job::Driver>() -> fn(&This) -> Vec<halmark_hal::DeviceInfo> { <This as halmark_job::Driver>::devices } };
const _: () = { fn f<This: ?Sized + halmark_job::Driver>() -> fn(&This, &str) -> bool { <This as halmark_job::Driver>::is_default_for } };
const _: () = { fn f<This: ?Sized + halmark_job::Driver>() -> fn(&This, &str) -> halmark_hal::Result<halmark_hal::Device> { <This as halmark_job::Driver>::open } };
const _: () = { fn f<This: ?Sized + halmark_job::Driver>() -> fn(&This, &str) -> halmark_hal::Result<halmark_hal::Device> { <This as halmark_job::Driver>::open_for_modules } };
const _: () = { fn f<This: ?Sized + halmark_job::Driver>(it: Box<This>) -> Box<impl ?Sized + Send + Sync> { it } };
const _: () = { struct Outside<Any>(Any); impl<Any> halmark_job::Driver for Outside<Any> where Self: Send + Sync {
    fn name(self: &Self) -> &str { loop {} }
    fn description(self: &Self) -> &str { loop {} }
    fn devices(self: &Self) -> Vec<halmark_hal::DeviceInfo> { loop {} }
    fn open(self: &Self, _: &str) -> halmark_hal::Result<halmark_hal::Device> { loop {} }
} };
const _: () = { struct Outside<Any>(Any); impl<Any> halmark_job::Driver for Outside<Any> where Self: Send + Sync {
    fn name(self: &Self) -> &str { loop {} }
    fn description(self: &Self) -> &str { loop {} }
    fn is_default_for(self: &Self, _: &str) -> bool { loop {} }
    fn devices(self: &Self) -> Vec<halmark_hal::DeviceInfo> { loop {} }
    fn open(self: &Self, _: &str) -> halmark_hal::Result<halmark_hal::Device> { loop {} }
    fn open_for_modules(self: &Self, _: &str) -> halmark_hal::Result<halmark_hal::Device> { loop {} }
} };
const _: () = { fn f<'a>(it: &halmark_job::Engine<'a>) { match it { halmark_job::Engine { .. } => { } } } };
const _: () = { fn f<'a>() -> fn(&halmark_job::Engine<'a>, &halmark_job::Devices) -> halmark_job::Result<halmark_host::Host> { halmark_job::Engine::<'a>::host } };
const _: () = { fn f<'a>() -> unsafe fn() -> halmark_job::Engine<'a> { halmark_job::Engine::<'a>::trusting } };
const _: () = { fn f<'a>() -> fn(halmark_job::Engine<'a>, &'a std::sync::atomic::AtomicBool) -> halmark_job::Engine<'a> { halmark_job::Engine::<'a>::with_cancellation } };
const _: () = { fn f<'a, I1: Into<std::path::PathBuf>>() -> fn(halmark_job::Engine<'a>, I1) -> halmark_job::Engine<'a> { halmark_job::Engine::<'a>::with_command } };
const _: () = { fn f<'a>() -> fn(halmark_job::Engine<'a>, std::sync::Arc<dyn halmark_host::Driver>) -> halmark_job::Engine<'a> { halmark_job::Engine::<'a>::with_driver } };
const _: () = { fn f<'a>() -> fn(halmark_job::Engine<'a>, fn(&str)) -> halmark_job::Engine<'a> { halmark_job::Engine::<'a>::with_program_prints } };
const _: () = { fn f<'a>() -> fn(halmark_job::Engine<'a>, halmark_job::Rescue) -> halmark_job::Engine<'a> { halmark_job::Engine::<'a>::with_rescue } };
const _: () = { fn f<'a, I1: Into<std::path::PathBuf>>() -> fn(halmark_job::Engine<'a>, I1, halmark_host::Source) -> halmark_job::Engine<'a> { halmark_job::Engine::<'a>::with_source } };
const _: () = { fn f<'a, I1: FnMut(halmark_job::Event<'_>) + 'a>() -> fn(halmark_job::Engine<'a>, I1) -> halmark_job::Engine<'a> { halmark_job::Engine::<'a>::with_watcher } };
const _: () = { fn f<'this>() -> fn(&halmark_job::Engine<'this>, &halmark_job::BenchmarkJob) -> halmark_job::Result<halmark_job::Benchmarked> { halmark_job::Engine::<'this>::benchmark } };
const _: () = { fn f<'this>() -> fn(&halmark_job::Engine<'this>, &halmark_job::CompareJob) -> halmark_job::Result<halmark_compare::Comparison> { halmark_job::Engine::<'this>::compare } };
const _: () = { fn f<'this>() -> fn(&halmark_job::Engine<'this>, &halmark_job::Job) -> halmark_job::Result<halmark_job::Output> { halmark_job::Engine::<'this>::execute } };
const _: () = { fn f<'this>() -> fn(&halmark_job::Engine<'this>, &halmark_job::Job) -> halmark_job::Result<String> { halmark_job::Engine::<'this>::execute_to_json } };
const _: () = { fn f<'this>() -> fn(&halmark_job::Engine<'this>, &halmark_job::ExplainJob) -> halmark_job::Result<halmark_explain::Explanation> { halmark_job::Engine::<'this>::explain } };
const _: () = { fn f<'this>() -> fn(&halmark_job::Engine<'this>, &halmark_job::RecordJob) -> halmark_job::Result<halmark_db::Report> { halmark_job::Engine::<'this>::record } };
const _: () = { fn f<'this>() -> fn(&halmark_job::Engine<'this>, &halmark_job::RunJob) -> halmark_job::Result<halmark_job::Outputs> { halmark_job::Engine::<'this>::run } };
const _: () = { fn f<'this>() -> fn(&halmark_job::Engine<'this>, &[std::path::PathBuf], &halmark_job::Call, &halmark_job::Devices) -> halmark_job::Result<std::rc::Rc<halmark_host::Source>> { halmark_job::Engine::<'this>::source } };
const _: () = { fn f<'this>() -> fn(&halmark_job::Engine<'this>, &halmark_job::TuneJob) -> halmark_job::Result<Vec<halmark_job::TunedKernel>> { halmark_job::Engine::<'this>::tune } };
const _: () = { fn f<'this>() -> fn(&halmark_job::Engine<'this>, &halmark_job::TuneJob) -> halmark_job::Result<halmark_job::TunedModel> { halmark_job::Engine::<'this>::tune_model } };
const _: () = { fn f<'a>(it: halmark_job::Engine<'a>) -> impl Unpin { it } };
const _: () = { fn f<'this>(it: halmark_job::Engine<'this>) -> impl std::fmt::Debug { it } };
const _: () = { fn f(it: &halmark_job::Error) { match it { halmark_job::Error { .. } => { } } } };
const _: () = { fn f(it: halmark_job::Error) -> impl From<halmark_compare::Error> + From<halmark_compile::Error> + From<halmark_db::Error> + From<halmark_host::Error> + From<halmark_iree::Error> + From<halmark_isolate::Error> + From<halmark_optimize::Error> + From<halmark_profile::Error> + From<halmark_program::Error> + From<halmark_record::Error> + From<halmark_replay::Error> + From<halmark_runner::Error> + From<halmark_shader::Error> + From<halmark_tune::Error> + From<halmark_tune::cache::Error> + From<std::io::Error> + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_job::Error) -> halmark_job::ErrorKind = halmark_job::Error::kind;
const _: for<'s> fn(&'s halmark_job::Error) -> Option<&'s halmark_job::Output> = halmark_job::Error::partial;
const _: () = { fn f(it: &halmark_job::ErrorKind) { match it {
    halmark_job::ErrorKind::InvalidJob => { }
    halmark_job::ErrorKind::Module => { }
    halmark_job::ErrorKind::Request => { }
    halmark_job::ErrorKind::Device => { }
    halmark_job::ErrorKind::DeviceLost => { }
    halmark_job::ErrorKind::OutOfMemory => { }
    halmark_job::ErrorKind::Failed => { }
    halmark_job::ErrorKind::WrongResult => { }
    halmark_job::ErrorKind::File => { }
    halmark_job::ErrorKind::Cancelled => { }
    halmark_job::ErrorKind::Connection => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_job::ErrorKind) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_job::ErrorKind) -> impl serde::Deserialize<'de> { it } };
const _: () = { fn f<'a>(it: &halmark_job::Event<'a>) { match it {
    halmark_job::Event::Started => { }
    halmark_job::Event::Progress { text, .. } => { let _: *const &'a str = text; }
    halmark_job::Event::Note(f0) => { let _: *const &'a str = f0; }
    halmark_job::Event::Warning(f0) => { let _: *const &'a str = f0; }
    halmark_job::Event::Error(f0) => { let _: *const &'a halmark_job::Error = f0; }
    halmark_job::Event::Context { context, name_width, .. } => { let _: *const &'a halmark_report::Context = context; let _: *const usize = name_width; }
    halmark_job::Event::Rows(f0) => { let _: *const &'a [halmark_report::Row] = f0; }
    halmark_job::Event::Statistics(f0) => { let _: *const &'a str = f0; }
    halmark_job::Event::Tuned(f0) => { let _: *const &'a halmark_job::TunedKernel = f0; }
    halmark_job::Event::Compared(f0) => { let _: *const &'a halmark_compare::Comparison = f0; }
    _ => {}
} } };
const _: () = { fn f<'a>(it: halmark_job::Event<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_job::ExplainJob) { match it { halmark_job::ExplainJob { module, call, devices, benchmark_min_time, flops, bytes, measure_peaks, report, overlay, .. } => { let _: *const Vec<std::path::PathBuf> = module; let _: *const halmark_job::Call = call; let _: *const halmark_job::Devices = devices; let _: *const Option<String> = benchmark_min_time; let _: *const Option<String> = flops; let _: *const Option<String> = bytes; let _: *const bool = measure_peaks; let _: *const Option<std::path::PathBuf> = report; let _: *const Option<std::path::PathBuf> = overlay; } } } };
const _: () = { fn f(it: halmark_job::ExplainJob) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_job::ExplainJob) -> impl serde::Deserialize<'de> where halmark_job::ExplainJob: Default { it } };
const _: () = { fn f(it: halmark_job::Explanation) -> halmark_explain::Explanation { it } };
const _: () = { fn f(it: &halmark_job::FailOn) { match it {
    halmark_job::FailOn::Slower => { }
    halmark_job::FailOn::Unclear => { }
    halmark_job::FailOn::Outputs => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_job::FailOn) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_job::FailOn) -> impl serde::Deserialize<'de> { it } };
const _: () = { fn f(it: &halmark_job::GpuTiming) { match it {
    halmark_job::GpuTiming::Auto => { }
    halmark_job::GpuTiming::Isolated => { }
    halmark_job::GpuTiming::Host => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_job::GpuTiming) -> impl Clone + Copy + Default + Eq + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_job::GpuTiming) -> impl serde::Deserialize<'de> { it } };
const _: () = { fn f(it: &halmark_job::Job) { match it {
    halmark_job::Job::Benchmark(f0) => { let _: *const halmark_job::BenchmarkJob = f0; }
    halmark_job::Job::Run(f0) => { let _: *const halmark_job::RunJob = f0; }
    halmark_job::Job::Compare(f0) => { let _: *const halmark_job::CompareJob = f0; }
    halmark_job::Job::Tune(f0) => { let _: *const halmark_job::TuneJob = f0; }
    halmark_job::Job::Record(f0) => { let _: *const halmark_job::RecordJob = f0; }
    halmark_job::Job::Explain(f0) => { let _: *const halmark_job::ExplainJob = f0; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_job::Job) -> impl Clone + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_job::Job) -> impl serde::Deserialize<'de> { it } };
const _: fn(&halmark_job::Job) -> Option<(std::time::Duration, &'static str)> = halmark_job::Job::call_limit;
const _: fn(&halmark_job::Job) -> halmark_job::Result<()> = halmark_job::Job::check;
const _: for<'s> fn(&'s halmark_job::Job) -> &'s halmark_job::Devices = halmark_job::Job::devices;
const _: () = { fn f<I0: std::io::Read>() -> fn(I0) -> halmark_job::Result<halmark_job::Job> { halmark_job::Job::read } };
const _: fn(&mut halmark_job::Job, Option<String>, Option<String>) = halmark_job::Job::set_via;
const _: fn(&halmark_job::Job) -> halmark_job::Result<String> = halmark_job::Job::to_json;
const _: () = { fn f(it: &halmark_job::Measure) { match it { halmark_job::Measure { batch_size, batch_concurrency, benchmark_min_time, precision, benchmark_max_time, cold_cache, benchmark_min_warmup_time, benchmark_repetitions, benchmark_dry_run, benchmark_enable_random_interleaving, benchmark_filter, benchmark_perf_counters, benchmark_list_tests, .. } => { let _: *const Option<u32> = batch_size; let _: *const Option<u32> = batch_concurrency; let _: *const Option<String> = benchmark_min_time; let _: *const Option<String> = precision; let _: *const Option<String> = benchmark_max_time; let _: *const bool = cold_cache; let _: *const Option<String> = benchmark_min_warmup_time; let _: *const Option<usize> = benchmark_repetitions; let _: *const bool = benchmark_dry_run; let _: *const bool = benchmark_enable_random_interleaving; let _: *const Option<String> = benchmark_filter; let _: *const Vec<String> = benchmark_perf_counters; let _: *const bool = benchmark_list_tests; } } } };
const _: () = { fn f(it: halmark_job::Measure) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_job::Measure) -> impl serde::Deserialize<'de> where halmark_job::Measure: Default { it } };
const _: () = { fn f(it: &halmark_job::Output) { match it {
    halmark_job::Output::Benchmark(f0) => { let _: *const halmark_job::Benchmarked = f0; }
    halmark_job::Output::Run(f0) => { let _: *const halmark_job::Outputs = f0; }
    halmark_job::Output::Compare(f0) => { let _: *const halmark_compare::Comparison = f0; }
    halmark_job::Output::Tune(f0) => { let _: *const Vec<halmark_job::TunedKernel> = f0; }
    halmark_job::Output::TuneModel(f0) => { let _: *const halmark_job::TunedModel = f0; }
    halmark_job::Output::Record(f0) => { let _: *const halmark_db::Report = f0; }
    halmark_job::Output::Explain(f0) => { let _: *const halmark_explain::Explanation = f0; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_job::Output) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_job::Output) -> String = halmark_job::Output::to_json;
const _: () = { fn f(it: &halmark_job::Outputs) { match it { halmark_job::Outputs { function, values, text, .. } => { let _: *const String = function; let _: *const Vec<halmark_program::Value> = values; let _: *const String = text; } } } };
const _: () = { fn f(it: halmark_job::Outputs) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_job::RecordJob) { match it { halmark_job::RecordJob { module, call, devices, database_path, op, missing_only, dry_run, loop_ranges, benchmark_min_time, benchmark_min_warmup_time, benchmark_repetitions, shard, .. } => { let _: *const Vec<std::path::PathBuf> = module; let _: *const halmark_job::Call = call; let _: *const halmark_job::Devices = devices; let _: *const std::path::PathBuf = database_path; let _: *const Vec<String> = op; let _: *const bool = missing_only; let _: *const bool = dry_run; let _: *const std::collections::BTreeMap<String, Vec<u64>> = loop_ranges; let _: *const Option<String> = benchmark_min_time; let _: *const Option<String> = benchmark_min_warmup_time; let _: *const Option<usize> = benchmark_repetitions; let _: *const Option<String> = shard; } } } };
const _: () = { fn f(it: halmark_job::RecordJob) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_job::RecordJob) -> impl serde::Deserialize<'de> where halmark_job::RecordJob: Default { it } };
const _: () = { fn f(it: &halmark_job::Reporting) { match it { halmark_job::Reporting { time_unit, benchmark_context, benchmark_report_aggregates_only, benchmark_out, benchmark_out_format, benchmark_counters_tabular, .. } => { let _: *const Option<String> = time_unit; let _: *const Vec<String> = benchmark_context; let _: *const bool = benchmark_report_aggregates_only; let _: *const Option<std::path::PathBuf> = benchmark_out; let _: *const Option<String> = benchmark_out_format; let _: *const bool = benchmark_counters_tabular; } } } };
const _: () = { fn f(it: halmark_job::Reporting) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_job::Reporting) -> impl serde::Deserialize<'de> where halmark_job::Reporting: Default { it } };
const _: () = { fn f(it: &halmark_job::Rescue) { match it { halmark_job::Rescue { .. } => { } } } };
const _: () = { fn f(it: halmark_job::Rescue) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_job::Rescue, halmark_job::ErrorKind, &str) -> halmark_job::Error = halmark_job::Rescue::save;
const _: () = { fn f<T, E>(it: halmark_job::Result<T, E>) -> Result<T, E> { it } };
const _: () = { fn f<T, E>(it: halmark_job::Result<T>) -> halmark_job::Result<T, halmark_job::Error> { it } };
const _: () = { fn f(it: &halmark_job::Results) { match it { halmark_job::Results { output, output_max_element_count, expected_output, tolerance, .. } => { let _: *const Vec<String> = output; let _: *const Option<usize> = output_max_element_count; let _: *const Vec<String> = expected_output; let _: *const halmark_job::Tolerances = tolerance; } } } };
const _: () = { fn f(it: halmark_job::Results) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_job::Results) -> impl serde::Deserialize<'de> where halmark_job::Results: Default { it } };
const _: () = { fn f(it: halmark_job::Row) -> halmark_report::Row { it } };
const _: () = { fn f(it: &halmark_job::RunJob) { match it { halmark_job::RunJob { module, call, devices, results, .. } => { let _: *const Vec<std::path::PathBuf> = module; let _: *const halmark_job::Call = call; let _: *const halmark_job::Devices = devices; let _: *const halmark_job::Results = results; } } } };
const _: () = { fn f(it: halmark_job::RunJob) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_job::RunJob) -> impl serde::Deserialize<'de> where halmark_job::RunJob: Default { it } };
const _: () = { fn f(it: &halmark_job::Side) { match it { halmark_job::Side { call, devices, .. } => { let _: *const halmark_job::Call = call; let _: *const halmark_job::Devices = devices; } } } };
const _: () = { fn f(it: halmark_job::Side) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_job::Side) -> impl serde::Deserialize<'de> where halmark_job::Side: Default { it } };
const _: () = { fn f(it: &halmark_job::Tolerances) { match it { halmark_job::Tolerances { exact, expected_f16_threshold, expected_bf16_threshold, expected_f32_threshold, expected_f64_threshold, expected_rtol, .. } => { let _: *const bool = exact; let _: *const Option<f64> = expected_f16_threshold; let _: *const Option<f64> = expected_bf16_threshold; let _: *const Option<f64> = expected_f32_threshold; let _: *const Option<f64> = expected_f64_threshold; let _: *const Option<f64> = expected_rtol; } } } };
const _: () = { fn f(it: halmark_job::Tolerances) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_job::Tolerances) -> impl serde::Deserialize<'de> where halmark_job::Tolerances: Default { it } };
const _: () = { fn f(it: &halmark_job::TuneJob) { match it { halmark_job::TuneJob { module, call, devices, tune, budget, samples, expected_output, tolerance, report, output_module, output_defines, across_dims, max_error, shard, .. } => { let _: *const Vec<std::path::PathBuf> = module; let _: *const halmark_job::Call = call; let _: *const halmark_job::Devices = devices; let _: *const Vec<String> = tune; let _: *const Option<String> = budget; let _: *const Option<u32> = samples; let _: *const Vec<String> = expected_output; let _: *const halmark_job::Tolerances = tolerance; let _: *const Option<std::path::PathBuf> = report; let _: *const Option<std::path::PathBuf> = output_module; let _: *const Option<std::path::PathBuf> = output_defines; let _: *const bool = across_dims; let _: *const Option<String> = max_error; let _: *const Option<String> = shard; } } } };
const _: () = { fn f(it: halmark_job::TuneJob) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_job::TuneJob) -> impl serde::Deserialize<'de> where halmark_job::TuneJob: Default { it } };
const _: fn(&halmark_job::TuneJob) -> bool = halmark_job::TuneJob::is_for_model;
const _: () = { fn f(it: &halmark_job::TunedKernel) { match it { halmark_job::TunedKernel { report, settings, is_across, .. } => { let _: *const halmark_tune::KernelReport = report; let _: *const halmark_manifest::Settings = settings; let _: *const bool = is_across; } } } };
const _: () = { fn f(it: halmark_job::TunedKernel) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_job::TunedKernel, halmark_text::Width) -> String = halmark_job::TunedKernel::to_console;
const _: () = { fn f(it: &halmark_job::TunedModel) { match it { halmark_job::TunedModel { optimized, .. } => { let _: *const halmark_optimize::Optimized = optimized; } } } };
const _: () = { fn f(it: halmark_job::TunedModel) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_job::TunedModel, halmark_text::Width) -> String = halmark_job::TunedModel::to_console;
const _: () = { fn f(it: halmark_job::Width) -> halmark_text::Width { it } };
use halmark_launch as _;
const _: () = { fn f(it: halmark_launch::Access) -> halmark_tensor::Access { it } };
const _: () = { fn f(it: &halmark_launch::Action) { match it {
    halmark_launch::Action::Launch(f0) => { let _: *const halmark_launch::Launch = f0; }
    halmark_launch::Action::Clear(f0) => { let _: *const halmark_launch::BufferId = f0; }
    halmark_launch::Action::Copy { from, to, .. } => { let _: *const halmark_launch::BufferId = from; let _: *const halmark_launch::BufferId = to; }
    halmark_launch::Action::Loop(f0) => { let _: *const halmark_launch::Loop = f0; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_launch::Action) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_launch::Argument) { match it {
    halmark_launch::Argument::Buffer(f0, f1) => { let _: *const halmark_launch::BufferId = f0; let _: *const halmark_tensor::Access = f1; }
    halmark_launch::Argument::Constant(f0) => { let _: *const std::sync::Arc<[u8]> = f0; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_launch::Argument) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_launch::BufferId) { match it { halmark_launch::BufferId { .. } => { } } } };
const _: () = { fn f(it: halmark_launch::BufferId) -> impl Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(halmark_launch::BufferId) -> usize = halmark_launch::BufferId::index;
const _: () = { fn f(it: &halmark_launch::BufferSpec) { match it { halmark_launch::BufferSpec { .. } => { } } } };
const _: () = { fn f(it: halmark_launch::BufferSpec) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_launch::BufferSpec) -> Option<u64> = halmark_launch::BufferSpec::byte_length;
const _: fn(&halmark_launch::BufferSpec) -> halmark_tensor::ElementType = halmark_launch::BufferSpec::element_type;
const _: for<'s> fn(&'s halmark_launch::BufferSpec) -> Option<&'s [u8]> = halmark_launch::BufferSpec::initial;
const _: for<'s> fn(&'s halmark_launch::BufferSpec) -> &'s str = halmark_launch::BufferSpec::name;
const _: () = { fn f<I0: Into<String>>() -> fn(I0, halmark_tensor::ElementType, Vec<usize>) -> halmark_launch::BufferSpec { halmark_launch::BufferSpec::new } };
const _: fn(&halmark_launch::BufferSpec) -> bool = halmark_launch::BufferSpec::resets;
const _: for<'s> fn(&'s halmark_launch::BufferSpec) -> &'s [usize] = halmark_launch::BufferSpec::shape;
const _: fn(&halmark_launch::BufferSpec) -> halmark_tensor::TensorType = halmark_launch::BufferSpec::tensor_type;
const _: fn(halmark_launch::BufferSpec, Option<std::sync::Arc<[u8]>>) -> halmark_launch::BufferSpec = halmark_launch::BufferSpec::with_initial;
const _: fn(halmark_launch::BufferSpec, bool) -> halmark_launch::BufferSpec = halmark_launch::BufferSpec::with_reset;
const _: fn(halmark_launch::BufferSpec, Option<halmark_tensor::Structure>) -> halmark_launch::BufferSpec = halmark_launch::BufferSpec::with_structure;
const _: () = { fn f(it: &halmark_launch::Edge) { match it { halmark_launch::Edge { producer, consumer, buffer, hazard, .. } => { let _: *const usize = producer; let _: *const usize = consumer; let _: *const halmark_launch::BufferId = buffer; let _: *const halmark_launch::Hazard = hazard; } } } };
const _: () = { fn f(it: halmark_launch::Edge) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(usize, usize, halmark_launch::BufferId, halmark_launch::Hazard) -> halmark_launch::Edge = halmark_launch::Edge::new;
const _: () = { fn f(it: &halmark_launch::Error) { match it { halmark_launch::Error { .. } => { } } } };
const _: () = { fn f(it: halmark_launch::Error) -> impl Clone + From<halmark_launch::Problem> + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: for<'s> fn(&'s halmark_launch::Error) -> &'s [halmark_launch::Problem] = halmark_launch::Error::problems;
const _: () = { fn f(it: &halmark_launch::FunctionSpec) { match it { halmark_launch::FunctionSpec { .. } => { } } } };
const _: () = { fn f(it: halmark_launch::FunctionSpec) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: for<'s> fn(&'s halmark_launch::FunctionSpec) -> &'s [halmark_launch::BufferId] = halmark_launch::FunctionSpec::inputs;
const _: for<'s> fn(&'s halmark_launch::FunctionSpec) -> &'s str = halmark_launch::FunctionSpec::name;
const _: () = { fn f<I0: Into<String>>() -> fn(I0, Vec<halmark_launch::Step>) -> halmark_launch::FunctionSpec { halmark_launch::FunctionSpec::new } };
const _: for<'s> fn(&'s halmark_launch::FunctionSpec) -> &'s [halmark_launch::BufferId] = halmark_launch::FunctionSpec::outputs;
const _: for<'s> fn(&'s halmark_launch::FunctionSpec) -> &'s [halmark_launch::Step] = halmark_launch::FunctionSpec::steps;
const _: () = { fn f<I0: IntoIterator<Item = halmark_launch::BufferId>>() -> fn(halmark_launch::FunctionSpec, I0) -> halmark_launch::FunctionSpec { halmark_launch::FunctionSpec::with_inputs } };
const _: () = { fn f<I0: IntoIterator<Item = halmark_launch::BufferId>>() -> fn(halmark_launch::FunctionSpec, I0) -> halmark_launch::FunctionSpec { halmark_launch::FunctionSpec::with_outputs } };
const _: () = { fn f(it: &halmark_launch::Graph) { match it { halmark_launch::Graph { .. } => { } } } };
const _: () = { fn f(it: halmark_launch::Graph) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: for<'s> fn(&'s halmark_launch::Graph) -> &'s [halmark_launch::BufferSpec] = halmark_launch::Graph::buffers;
const _: fn(&halmark_launch::Graph, &str, &halmark_launch::Plan) -> halmark_launch::Result<()> = halmark_launch::Graph::check_plan;
const _: for<'s> fn(&'s halmark_launch::Graph) -> &'s [String] = halmark_launch::Graph::doubts;
const _: for<'s> fn(&'s halmark_launch::Graph) -> &'s [halmark_launch::FunctionSpec] = halmark_launch::Graph::functions;
const _: for<'s> fn(&'s halmark_launch::Graph) -> &'s [halmark_launch::Kernel] = halmark_launch::Graph::kernels;
const _: for<'s> fn(&'s halmark_launch::Graph, &str) -> halmark_launch::Result<&'s halmark_launch::Plan> = halmark_launch::Graph::plan;
const _: fn(&mut halmark_launch::Graph, &str, halmark_launch::Plan) -> halmark_launch::Result<()> = halmark_launch::Graph::set_plan;
const _: () = { fn f<'s>(a0: &'s halmark_launch::Graph, a1: &str) -> halmark_launch::Result<impl ExactSizeIterator<Item = &'s halmark_launch::Step> + use<'s>> { halmark_launch::Graph::unrolled_steps(a0, a1) } };
const _: for<'s> fn(&'s halmark_launch::Graph) -> &'s [halmark_launch::Warning] = halmark_launch::Graph::warnings;
const _: fn(&halmark_launch::Graph, &str) -> halmark_launch::Result<Vec<halmark_launch::KernelWork>> = halmark_launch::Graph::work;
const _: () = { fn f(it: &halmark_launch::GraphBuilder) { match it { halmark_launch::GraphBuilder { .. } => { } } } };
const _: () = { fn f(it: halmark_launch::GraphBuilder) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&mut halmark_launch::GraphBuilder, halmark_launch::BufferSpec) -> halmark_launch::BufferId = halmark_launch::GraphBuilder::buffer;
const _: fn(halmark_launch::GraphBuilder) -> halmark_launch::Result<halmark_launch::Graph> = halmark_launch::GraphBuilder::build;
const _: fn(&mut halmark_launch::GraphBuilder, String) = halmark_launch::GraphBuilder::doubt;
const _: fn(&mut halmark_launch::GraphBuilder, halmark_launch::FunctionSpec) = halmark_launch::GraphBuilder::function;
const _: fn(&mut halmark_launch::GraphBuilder, halmark_launch::Kernel) -> halmark_launch::KernelId = halmark_launch::GraphBuilder::kernel;
const _: fn() -> halmark_launch::GraphBuilder = halmark_launch::GraphBuilder::new;
const _: () = { fn f<'a>(it: &halmark_launch::GraphCall<'a>) { match it { halmark_launch::GraphCall { .. } => { } } } };
const _: () = { fn f<'a>() -> fn(&halmark_launch::GraphCall<'a>, &str) -> Option<halmark_hal::Timepoint> { halmark_launch::GraphCall::<'a>::event } };
const _: () = { fn f<'a>() -> fn(&mut halmark_launch::GraphCall<'a>, &str, &[u8]) -> halmark_program::Result<()> { halmark_launch::GraphCall::<'a>::write_buffer } };
const _: () = { fn f<'a>(it: halmark_launch::GraphCall<'a>) -> impl Send + Sync + Unpin + std::fmt::Debug { it } };
const _: () = { fn f<'this>(it: halmark_launch::GraphCall<'this>) -> impl halmark_program::Call { it } };
const _: () = { fn f(it: &halmark_launch::GraphProgram) { match it { halmark_launch::GraphProgram { .. } => { } } } };
const _: () = { fn f(it: halmark_launch::GraphProgram) -> impl Send + Sync + Unpin + halmark_program::Program + std::fmt::Debug { it } };
const _: for<'s> fn(&'s mut halmark_launch::GraphProgram, &str, &[halmark_program::Value]) -> halmark_program::Result<halmark_launch::GraphCall<'s>> = halmark_launch::GraphProgram::bind_call;
const _: for<'s> fn(&'s halmark_launch::GraphProgram) -> &'s halmark_launch::Graph = halmark_launch::GraphProgram::graph;
const _: fn(&halmark_hal::Device, &halmark_launch::Graph) -> halmark_program::Result<halmark_launch::GraphProgram> = halmark_launch::GraphProgram::load;
const _: fn(&halmark_launch::GraphProgram, &halmark_launch::Graph) -> halmark_program::Result<halmark_launch::GraphProgram> = halmark_launch::GraphProgram::load_variant;
const _: fn(&mut halmark_launch::GraphProgram) -> halmark_program::Result<()> = halmark_launch::GraphProgram::restore;
const _: () = { fn f(it: &halmark_launch::Hazard) { match it {
    halmark_launch::Hazard::ReadAfterWrite => { }
    halmark_launch::Hazard::WriteAfterRead => { }
    halmark_launch::Hazard::WriteAfterWrite => { }
} } };
const _: () = { fn f(it: halmark_launch::Hazard) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_launch::Kernel) { match it { halmark_launch::Kernel { .. } => { } } } };
const _: () = { fn f(it: halmark_launch::Kernel) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: for<'s> fn(&'s halmark_launch::Kernel) -> &'s str = halmark_launch::Kernel::name;
const _: () = { fn f<I0: Into<String>, I1: Into<String>, I2: Into<std::sync::Arc<[u8]>>>() -> fn(I0, I1, I2) -> halmark_launch::Kernel { halmark_launch::Kernel::new } };
const _: for<'s> fn(&'s halmark_launch::Kernel) -> halmark_hal::ExecutableSource<'s> = halmark_launch::Kernel::source;
const _: () = { fn f<I0: Into<String>>() -> fn(halmark_launch::Kernel, I0) -> halmark_launch::Kernel { halmark_launch::Kernel::with_entry_point } };
const _: fn(halmark_launch::Kernel, Option<halmark_hal::SourceLocation>) -> halmark_launch::Kernel = halmark_launch::Kernel::with_location;
const _: fn(halmark_launch::Kernel, Vec<(String, f64)>) -> halmark_launch::Kernel = halmark_launch::Kernel::with_overrides;
const _: fn(halmark_launch::Kernel, Vec<halmark_hal::Resource>) -> halmark_launch::Kernel = halmark_launch::Kernel::with_resources;
const _: () = { fn f(it: &halmark_launch::KernelId) { match it { halmark_launch::KernelId { .. } => { } } } };
const _: () = { fn f(it: halmark_launch::KernelId) -> impl Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(halmark_launch::KernelId) -> usize = halmark_launch::KernelId::index;
const _: () = { fn f(it: &halmark_launch::KernelWork) { match it { halmark_launch::KernelWork { name, launches, flops, bytes, .. } => { let _: *const String = name; let _: *const u64 = launches; let _: *const Option<u128> = flops; let _: *const Option<u128> = bytes; } } } };
const _: () = { fn f(it: halmark_launch::KernelWork) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_launch::Launch) { match it { halmark_launch::Launch { .. } => { } } } };
const _: () = { fn f(it: halmark_launch::Launch) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: for<'s> fn(&'s halmark_launch::Launch) -> &'s [halmark_launch::Argument] = halmark_launch::Launch::arguments;
const _: fn(halmark_launch::Launch, halmark_launch::BufferId, halmark_tensor::Access) -> halmark_launch::Launch = halmark_launch::Launch::bind;
const _: () = { fn f<I0: Into<std::sync::Arc<[u8]>>>() -> fn(halmark_launch::Launch, I0) -> halmark_launch::Launch { halmark_launch::Launch::bind_constant } };
const _: fn(halmark_launch::Launch, halmark_launch::BufferId) -> halmark_launch::Launch = halmark_launch::Launch::bind_uniform;
const _: () = { fn f(a0: &halmark_launch::Launch) -> impl Iterator<Item = (halmark_launch::BufferId, halmark_tensor::Access)> { halmark_launch::Launch::buffers(a0) } };
const _: fn(&halmark_launch::Launch) -> Option<u64> = halmark_launch::Launch::bytes;
const _: fn(&halmark_launch::Launch) -> Option<u64> = halmark_launch::Launch::flops;
const _: for<'s> fn(&'s halmark_launch::Launch) -> &'s [u32] = halmark_launch::Launch::immediates;
const _: fn(&halmark_launch::Launch) -> Option<(halmark_launch::BufferId, u64)> = halmark_launch::Launch::indirect;
const _: fn(&halmark_launch::Launch) -> halmark_launch::KernelId = halmark_launch::Launch::kernel;
const _: fn(halmark_launch::KernelId, [u32; 3]) -> halmark_launch::Launch = halmark_launch::Launch::new;
const _: for<'s> fn(&'s halmark_launch::Launch) -> &'s [halmark_launch::BufferId] = halmark_launch::Launch::uniforms;
const _: fn(halmark_launch::Launch, u64) -> halmark_launch::Launch = halmark_launch::Launch::with_bytes;
const _: fn(halmark_launch::Launch, u64) -> halmark_launch::Launch = halmark_launch::Launch::with_flops;
const _: fn(halmark_launch::Launch, Vec<u32>) -> halmark_launch::Launch = halmark_launch::Launch::with_immediates;
const _: fn(halmark_launch::Launch, halmark_launch::BufferId, u64) -> halmark_launch::Launch = halmark_launch::Launch::with_indirect;
const _: fn(halmark_launch::Launch, halmark_launch::BufferId, halmark_tensor::Structure) -> halmark_launch::Launch = halmark_launch::Launch::with_structure;
const _: fn(&halmark_launch::Launch) -> [u32; 3] = halmark_launch::Launch::workgroups;
const _: () = { fn f(it: &halmark_launch::Loop) { match it { halmark_launch::Loop { .. } => { } } } };
const _: () = { fn f(it: halmark_launch::Loop) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: for<'s> fn(&'s halmark_launch::Loop) -> &'s [Vec<halmark_launch::Step>] = halmark_launch::Loop::bodies;
const _: for<'s> fn(&'s halmark_launch::Loop) -> &'s [(halmark_launch::BufferId, halmark_launch::BufferId)] = halmark_launch::Loop::carries;
const _: fn(halmark_launch::Loop, halmark_launch::BufferId, halmark_launch::BufferId) -> halmark_launch::Loop = halmark_launch::Loop::carry;
const _: fn(Vec<Vec<halmark_launch::Step>>) -> halmark_launch::Loop = halmark_launch::Loop::per_trip;
const _: fn(u64, Vec<halmark_launch::Step>) -> halmark_launch::Loop = halmark_launch::Loop::repeat;
const _: fn(&halmark_launch::Loop) -> u64 = halmark_launch::Loop::trips;
const _: () = { const fn f() -> usize { halmark_launch::MAX_LOOP_DEPTH } };
const _: () = { const fn f() -> u64 { halmark_launch::MAX_STEPS } };
const _: () = { fn f(it: &halmark_launch::Plan) { match it { halmark_launch::Plan { steps, edges, demand_events, .. } => { let _: *const Vec<halmark_launch::PlannedStep> = steps; let _: *const Vec<halmark_launch::Edge> = edges; let _: *const bool = demand_events; } } } };
const _: () = { fn f(it: halmark_launch::Plan) -> impl Clone + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_launch::PlannedStep) { match it { halmark_launch::PlannedStep { step, stream, .. } => { let _: *const usize = step; let _: *const Option<String> = stream; } } } };
const _: () = { fn f(it: halmark_launch::PlannedStep) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(usize, Option<String>) -> halmark_launch::PlannedStep = halmark_launch::PlannedStep::new;
const _: () = { fn f(it: &halmark_launch::Problem) { match it { halmark_launch::Problem { .. } => { } } } };
const _: () = { fn f(it: halmark_launch::Problem) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_launch::Problem) -> Option<halmark_launch::BufferId> = halmark_launch::Problem::buffer;
const _: for<'s> fn(&'s halmark_launch::Problem) -> Option<&'s str> = halmark_launch::Problem::function;
const _: fn(&halmark_launch::Problem) -> halmark_launch::ProblemKind = halmark_launch::Problem::kind;
const _: for<'s> fn(&'s halmark_launch::Problem) -> &'s str = halmark_launch::Problem::message;
const _: for<'s> fn(&'s halmark_launch::Problem) -> &'s [usize] = halmark_launch::Problem::step_path;
const _: () = { fn f(it: &halmark_launch::ProblemKind) { match it {
    halmark_launch::ProblemKind::Duplicate => { }
    halmark_launch::ProblemKind::Unknown => { }
    halmark_launch::ProblemKind::Empty => { }
    halmark_launch::ProblemKind::LimitExceeded => { }
    halmark_launch::ProblemKind::InvalidStep => { }
    halmark_launch::ProblemKind::UnsignalledEvent => { }
    halmark_launch::ProblemKind::Deadlock => { }
    halmark_launch::ProblemKind::MissingStep => { }
    halmark_launch::ProblemKind::DoubledStep => { }
    halmark_launch::ProblemKind::OutOfRange => { }
    halmark_launch::ProblemKind::WrongBuffer => { }
    halmark_launch::ProblemKind::WrongOrder => { }
    halmark_launch::ProblemKind::MissingEdge => { }
    halmark_launch::ProblemKind::MissingStream => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_launch::ProblemKind) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<T, E>(it: halmark_launch::Result<T, E>) -> Result<T, E> { it } };
const _: () = { fn f<T, E>(it: halmark_launch::Result<T>) -> halmark_launch::Result<T, halmark_launch::Error> { it } };
const _: () = { fn f(it: &halmark_launch::Step) { match it { halmark_launch::Step { .. } => { } } } };
const _: () = { fn f(it: halmark_launch::Step) -> impl Clone + From<halmark_launch::Launch> + From<halmark_launch::Loop> + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: for<'s> fn(&'s halmark_launch::Step) -> &'s halmark_launch::Action = halmark_launch::Step::action;
const _: fn(halmark_launch::BufferId) -> halmark_launch::Step = halmark_launch::Step::clear;
const _: fn(halmark_launch::BufferId, halmark_launch::BufferId) -> halmark_launch::Step = halmark_launch::Step::copy;
const _: () = { fn f<I0: Into<String>>() -> fn(halmark_launch::Step, I0) -> halmark_launch::Step { halmark_launch::Step::on_stream } };
const _: () = { fn f<I0: Into<String>>() -> fn(halmark_launch::Step, I0) -> halmark_launch::Step { halmark_launch::Step::signal } };
const _: for<'s> fn(&'s halmark_launch::Step) -> &'s [String] = halmark_launch::Step::signals;
const _: for<'s> fn(&'s halmark_launch::Step) -> Option<&'s str> = halmark_launch::Step::stream;
const _: () = { fn f<I0: Into<String>>() -> fn(halmark_launch::Step, I0) -> halmark_launch::Step { halmark_launch::Step::wait_for } };
const _: for<'s> fn(&'s halmark_launch::Step) -> &'s [String] = halmark_launch::Step::waits;
const _: () = { fn f(it: &halmark_launch::Warning) { match it { halmark_launch::Warning { .. } => { } } } };
const _: () = { fn f(it: halmark_launch::Warning) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_launch::Warning) -> halmark_launch::BufferId = halmark_launch::Warning::buffer;
const _: for<'s> fn(&'s halmark_launch::Warning) -> &'s str = halmark_launch::Warning::function;
use halmark_machine as _;
const _: () = { fn f(it: &halmark_machine::EventCounters) { match it { halmark_machine::EventCounters { .. } => { } } } };
const _: () = { fn f(it: halmark_machine::EventCounters) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'s>(a0: &'s halmark_machine::EventCounters) -> impl Iterator<Item = &'s str> { halmark_machine::EventCounters::names(a0) } };
const _: () = { fn f<I0: AsRef<str>>() -> fn(&[I0]) -> std::io::Result<halmark_machine::EventCounters> { halmark_machine::EventCounters::open } };
const _: fn(&mut halmark_machine::EventCounters) -> std::io::Result<Vec<u64>> = halmark_machine::EventCounters::read;
const _: () = { fn f(it: &halmark_machine::Interference) { match it { halmark_machine::Interference { wall, lost, counted, throttled, .. } => { let _: *const std::time::Duration = wall; let _: *const std::time::Duration = lost; let _: *const std::time::Duration = counted; let _: *const std::time::Duration = throttled; } } } };
const _: () = { fn f(it: halmark_machine::Interference) -> impl Clone + Copy + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::ops::Add<Output = halmark_machine::Interference> + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(halmark_machine::Interference) -> bool = halmark_machine::Interference::is_disturbed;
const _: fn(std::time::Duration, std::time::Duration) -> halmark_machine::Interference = halmark_machine::Interference::new;
const _: fn(halmark_machine::Interference) -> f64 = halmark_machine::Interference::share;
const _: () = { fn f(it: &halmark_machine::Reservation) { match it { halmark_machine::Reservation { .. } => { } } } };
const _: () = { fn f(it: halmark_machine::Reservation) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: FnMut() -> bool>() -> fn(I0) -> std::io::Result<Option<halmark_machine::Reservation>> { halmark_machine::Reservation::take } };
const _: () = { fn f(it: &halmark_machine::Throttle) { match it { halmark_machine::Throttle { .. } => { } } } };
const _: () = { fn f(it: halmark_machine::Throttle) -> impl Send + Sync + Unpin { it } };
const _: fn() -> Option<String> = halmark_machine::Throttle::take_worst;
const _: () = { fn f<I0: Fn() -> Option<(f64, &'static str)> + Send + Sync + 'static>() -> fn(&str, I0) -> std::sync::Arc<halmark_machine::Throttle> { halmark_machine::Throttle::watch } };
const _: () = { fn f(it: &halmark_machine::Watch) { match it { halmark_machine::Watch { .. } => { } } } };
const _: () = { fn f(it: halmark_machine::Watch) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn() -> halmark_machine::Watch = halmark_machine::Watch::start;
const _: fn(halmark_machine::Watch) -> Option<halmark_machine::Interference> = halmark_machine::Watch::stop;
use halmark_manifest as _;
const _: () = { fn f(it: halmark_manifest::Binding) -> halmark_shader::Binding { it } };
const _: () = { fn f(it: halmark_manifest::EntryPoint) -> halmark_shader::EntryPoint { it } };
const _: () = { fn f(it: halmark_manifest::Error) -> halmark_shader::Error { it } };
const _: () = { const fn f() -> i64 { halmark_manifest::FORMAT } };
const _: () = { fn f<'a>(it: &halmark_manifest::KernelInfo<'a>) { match it { halmark_manifest::KernelInfo { .. } => { } } } };
const _: () = { fn f<'a>() -> fn(&halmark_manifest::KernelInfo<'a>, &halmark_manifest::Settings) -> Result<Option<halmark_shader::Problem>, halmark_shader::Error> { halmark_manifest::KernelInfo::<'a>::broken_restriction } };
const _: () = { fn f<'a>() -> fn(&halmark_manifest::KernelInfo<'a>) -> &'a halmark_shader::EntryPoint { halmark_manifest::KernelInfo::<'a>::entry_point } };
const _: () = { fn f<'a>() -> fn(&halmark_manifest::KernelInfo<'a>, &str) -> bool { halmark_manifest::KernelInfo::<'a>::has_value } };
const _: () = { fn f<'a>() -> fn(&halmark_manifest::KernelInfo<'a>) -> &'a str { halmark_manifest::KernelInfo::<'a>::name } };
const _: () = { fn f<'a>() -> fn(&halmark_manifest::KernelInfo<'a>) -> &'a halmark_shader::Shader { halmark_manifest::KernelInfo::<'a>::shader } };
const _: () = { fn f<'a>() -> fn(&halmark_manifest::KernelInfo<'a>, &halmark_manifest::Settings) -> Result<String, halmark_shader::Error> { halmark_manifest::KernelInfo::<'a>::to_wgsl } };
const _: () = { fn f<'a>() -> fn(&halmark_manifest::KernelInfo<'a>) -> &'a [(String, Vec<halmark_shader::Number>)] { halmark_manifest::KernelInfo::<'a>::tune } };
const _: () = { fn f<'a>() -> fn(&halmark_manifest::KernelInfo<'a>, &halmark_manifest::Settings) -> Result<Vec<(String, halmark_shader::Number)>, halmark_shader::Error> { halmark_manifest::KernelInfo::<'a>::values } };
const _: () = { fn f<'a>(it: halmark_manifest::KernelInfo<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_manifest::Manifest) { match it { halmark_manifest::Manifest { .. } => { } } } };
const _: () = { fn f(it: halmark_manifest::Manifest) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: for<'s> fn(&'s halmark_manifest::Manifest) -> Option<halmark_manifest::KernelInfo<'s>> = halmark_manifest::Manifest::common;
const _: fn(&halmark_manifest::Manifest, &halmark_manifest::Settings) -> Result<Vec<(String, i64)>, halmark_shader::Error> = halmark_manifest::Manifest::dims;
const _: for<'s> fn(&'s halmark_manifest::Manifest) -> Vec<&'s halmark_shader::SourceFile> = halmark_manifest::Manifest::files;
const _: fn(&halmark_shader::Shader, &halmark_manifest::ShaderOptions) -> Result<halmark_manifest::Manifest, halmark_shader::Error> = halmark_manifest::Manifest::from_shader;
const _: fn(&halmark_manifest::Manifest, &halmark_manifest::Settings) -> Result<Vec<halmark_program::Function>, halmark_shader::Error> = halmark_manifest::Manifest::functions;
const _: for<'s> fn(&'s halmark_manifest::Manifest, &str) -> Vec<&'s str> = halmark_manifest::Manifest::input_names;
const _: fn(&halmark_manifest::Manifest, &halmark_manifest::Settings) -> Result<halmark_launch::Graph, halmark_shader::Error> = halmark_manifest::Manifest::instantiate;
const _: fn(&halmark_manifest::Manifest) -> bool = halmark_manifest::Manifest::is_bare;
const _: () = { fn f<'s>(a0: &'s halmark_manifest::Manifest) -> impl Iterator<Item = halmark_manifest::KernelInfo<'s>> { halmark_manifest::Manifest::kernels(a0) } };
const _: () = { fn f<I0: AsRef<std::path::Path>>() -> fn(I0) -> Result<halmark_manifest::Manifest, halmark_shader::Error> { halmark_manifest::Manifest::open } };
const _: () = { fn f<I0: AsRef<std::path::Path>>() -> fn(I0, &halmark_shader::Preprocessing) -> Result<halmark_manifest::Manifest, halmark_shader::Error> { halmark_manifest::Manifest::open_with } };
const _: () = { fn f<'s>(a0: &'s halmark_manifest::Manifest) -> impl Iterator<Item = halmark_manifest::KernelInfo<'s>> { halmark_manifest::Manifest::tunables(a0) } };
const _: fn(&halmark_manifest::Manifest, &str, &str, &halmark_manifest::Settings) -> Result<halmark_tensor::Tensor, halmark_shader::Error> = halmark_manifest::Manifest::value_of;
const _: () = { fn f(it: halmark_manifest::Number) -> halmark_shader::Number { it } };
const _: () = { fn f(it: halmark_manifest::Parameter) -> halmark_shader::Parameter { it } };
const _: () = { fn f(it: halmark_manifest::ParameterKind) -> halmark_shader::ParameterKind { it } };
const _: () = { fn f(it: halmark_manifest::Preprocessing) -> halmark_shader::Preprocessing { it } };
const _: () = { fn f(it: halmark_manifest::Problem) -> halmark_shader::Problem { it } };
const _: () = { const fn f() -> &'static str { halmark_manifest::SHARED } };
const _: () = { fn f(it: &halmark_manifest::Settings) { match it { halmark_manifest::Settings { .. } => { } } } };
const _: () = { fn f(it: halmark_manifest::Settings) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: for<'s> fn(&'s halmark_manifest::Settings) -> &'s [(String, i64)] = halmark_manifest::Settings::dims;
const _: fn(&halmark_manifest::Settings, &str, &str) -> bool = halmark_manifest::Settings::fixes;
const _: fn(&halmark_manifest::Settings) -> String = halmark_manifest::Settings::label;
const _: fn() -> halmark_manifest::Settings = halmark_manifest::Settings::new;
const _: () = { fn f<I0: AsRef<str>>() -> fn(&halmark_manifest::Settings, &[I0]) -> Result<Vec<halmark_manifest::Settings>, halmark_shader::Error> { halmark_manifest::Settings::sweep } };
const _: fn(halmark_manifest::Settings, &str, i64) -> halmark_manifest::Settings = halmark_manifest::Settings::with_dim;
const _: fn(halmark_manifest::Settings, &str) -> halmark_manifest::Settings = halmark_manifest::Settings::with_fixed_define;
const _: fn(halmark_manifest::Settings, &str) -> Result<halmark_manifest::Settings, halmark_shader::Error> = halmark_manifest::Settings::with_override;
const _: fn(halmark_manifest::Settings, &str, &str, halmark_shader::Number) -> halmark_manifest::Settings = halmark_manifest::Settings::with_tuned;
const _: () = { fn f(it: halmark_manifest::Shader) -> halmark_shader::Shader { it } };
const _: () = { fn f(it: &halmark_manifest::ShaderOptions) { match it { halmark_manifest::ShaderOptions { .. } => { } } } };
const _: () = { fn f(it: halmark_manifest::ShaderOptions) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn() -> halmark_manifest::ShaderOptions = halmark_manifest::ShaderOptions::new;
const _: fn(halmark_manifest::ShaderOptions, &str, i64) -> halmark_manifest::ShaderOptions = halmark_manifest::ShaderOptions::with_dim;
const _: () = { fn f<I0: Into<String>>() -> fn(halmark_manifest::ShaderOptions, I0) -> halmark_manifest::ShaderOptions { halmark_manifest::ShaderOptions::with_entry_point } };
const _: fn(halmark_manifest::ShaderOptions, &[u8]) -> halmark_manifest::ShaderOptions = halmark_manifest::ShaderOptions::with_immediate;
const _: () = { fn f<I0: IntoIterator<Item = halmark_tensor::TensorType>>() -> fn(halmark_manifest::ShaderOptions, I0) -> halmark_manifest::ShaderOptions { halmark_manifest::ShaderOptions::with_inputs } };
const _: fn(halmark_manifest::ShaderOptions, &str, halmark_tensor::TensorType) -> halmark_manifest::ShaderOptions = halmark_manifest::ShaderOptions::with_level;
const _: () = { fn f<I0: Into<String>>() -> fn(halmark_manifest::ShaderOptions, I0) -> halmark_manifest::ShaderOptions { halmark_manifest::ShaderOptions::with_override } };
const _: fn(halmark_manifest::ShaderOptions, &str, &str) -> halmark_manifest::ShaderOptions = halmark_manifest::ShaderOptions::with_table;
const _: () = { fn f<I0: Into<String>>() -> fn(halmark_manifest::ShaderOptions, I0) -> halmark_manifest::ShaderOptions { halmark_manifest::ShaderOptions::with_tune } };
const _: fn(halmark_manifest::ShaderOptions, Option<String>, Option<String>) -> halmark_manifest::ShaderOptions = halmark_manifest::ShaderOptions::with_work;
const _: () = { fn f<I0: Into<String>>() -> fn(halmark_manifest::ShaderOptions, I0) -> halmark_manifest::ShaderOptions { halmark_manifest::ShaderOptions::with_workgroups } };
const _: () = { fn f(it: halmark_manifest::SourceFile) -> halmark_shader::SourceFile { it } };
use halmark_native as _;
const _: () = { fn f(it: &halmark_native::Options) { match it { halmark_native::Options { shader_checks, timing, timeout, robust_buffer_access, .. } => { let _: *const bool = shader_checks; let _: *const halmark_native::Timing = timing; let _: *const std::time::Duration = timeout; let _: *const bool = robust_buffer_access; } } } };
const _: () = { fn f(it: halmark_native::Options) -> impl Clone + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_native::SpirvBinding) { match it { halmark_native::SpirvBinding { set, number, is_uniform, .. } => { let _: *const u32 = set; let _: *const u32 = number; let _: *const bool = is_uniform; } } } };
const _: () = { fn f(it: halmark_native::SpirvBinding) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_native::SpirvKernel) { match it { halmark_native::SpirvKernel { function, words, capabilities, workgroup_bytes, subgroup_sizes, bindings, .. } => { let _: *const halmark_hal::FunctionInfo = function; let _: *const Vec<u32> = words; let _: *const Vec<u32> = capabilities; let _: *const u64 = workgroup_bytes; let _: *const Option<Vec<u32>> = subgroup_sizes; let _: *const Vec<halmark_native::SpirvBinding> = bindings; } } } };
const _: () = { fn f(it: halmark_native::SpirvKernel) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'a>(a0: &'a [u8], a1: &'a [u32]) -> halmark_hal::Result<impl Iterator<Item = halmark_hal::Result<halmark_native::SpirvKernel>> + 'a> { halmark_native::SpirvKernel::read(a0, a1) } };
const _: () = { fn f(it: &halmark_native::Timing) { match it {
    halmark_native::Timing::Auto => { }
    halmark_native::Timing::Isolated => { }
    halmark_native::Timing::HostRoundTrip => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_native::Timing) -> impl Clone + Copy + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { const fn f() -> &'static str { halmark_native::VULKAN_FORMAT } };
const _: () = { fn f(it: &halmark_native::Vendor) { match it {
    halmark_native::Vendor::Cuda => { }
    halmark_native::Vendor::Hip => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_native::Vendor) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_hal::DeviceInfo) -> Option<Vec<String>> = halmark_native::Vendor::compile_flags;
const _: fn(halmark_native::Vendor) -> Vec<halmark_hal::DeviceInfo> = halmark_native::Vendor::devices;
const _: fn(halmark_native::Vendor) -> &'static str = halmark_native::Vendor::name;
const _: unsafe fn(halmark_native::Vendor, &str, &halmark_native::Options) -> halmark_hal::Result<halmark_hal::Device> = halmark_native::Vendor::open_trusting;
const _: unsafe fn(&halmark_hal::DeviceInfo, &halmark_native::Options) -> halmark_hal::Result<Option<halmark_hal::Device>> = halmark_native::open_vulkan_trusting;
use halmark_optimize as _;
const _: () = { fn f(it: &halmark_optimize::Budget) { match it {
    halmark_optimize::Budget::Candidates(f0) => { let _: *const usize = f0; }
    halmark_optimize::Budget::Time(f0) => { let _: *const std::time::Duration = f0; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_optimize::Budget) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_optimize::Error) { match it {
    halmark_optimize::Error::Compile(f0) => { let _: *const halmark_compile::Error = f0; }
    halmark_optimize::Error::Plain(f0) => { let _: *const String = f0; }
    halmark_optimize::Error::File(f0) => { let _: *const String = f0; }
    halmark_optimize::Error::Cancelled => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_optimize::Error) -> impl From<halmark_compile::Error> + From<std::io::Error> + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_optimize::KernelCost) { match it { halmark_optimize::KernelCost { time_ns, roof_ns, .. } => { let _: *const f64 = time_ns; let _: *const f64 = roof_ns; } } } };
const _: () = { fn f(it: halmark_optimize::KernelCost) -> impl Clone + Copy + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(f64, f64) -> halmark_optimize::KernelCost = halmark_optimize::KernelCost::new;
const _: () = { fn f(_: &dyn halmark_optimize::Lab) {  } };
const _: () = { fn f<This: ?Sized + halmark_optimize::Lab>() -> fn(&This) -> bool { <This as halmark_optimize::Lab>::is_lost } };
const _: () = { fn f<This: ?Sized + halmark_optimize::Lab>() -> fn(&This, &[String]) -> halmark_optimize::Result<std::collections::BTreeMap<String, halmark_optimize::KernelCost>, String> { <This as halmark_optimize::Lab>::costs } };
const _: () = { fn f<This: ?Sized + halmark_optimize::Lab>() -> fn(&This, &halmark_optimize::Trial, &std::path::Path, std::time::Duration, halmark_compile::Watch<'_>) -> halmark_optimize::Result<halmark_optimize::Report, halmark_optimize::Lost> { <This as halmark_optimize::Lab>::run } };
const _: () = { fn f<This: ?Sized + halmark_optimize::Lab>() -> fn(&This, &str) { <This as halmark_optimize::Lab>::note } };
const _: () = { fn f<This: ?Sized + halmark_optimize::Lab>() -> fn(&This, &str) { <This as halmark_optimize::Lab>::progress } };
const _: () = { fn f<This: ?Sized + halmark_optimize::Lab>() {  } };
const _: () = { struct Outside<Any>(Any); impl<Any> halmark_optimize::Lab for Outside<Any> {
    fn run(self: &Self, _: &halmark_optimize::Trial, _: &std::path::Path, _: std::time::Duration, _: halmark_compile::Watch<'_>) -> halmark_optimize::Result<halmark_optimize::Report, halmark_optimize::Lost> { loop {} }
    fn costs(self: &Self, _: &[String]) -> halmark_optimize::Result<std::collections::BTreeMap<String, halmark_optimize::KernelCost>, String> { loop {} }
    fn progress(self: &Self, _: &str) { loop {} }
    fn note(self: &Self, _: &str) { loop {} }
    fn is_lost(self: &Self) -> bool { loop {} }
} };
const _: () = { struct Outside<Any>(Any); impl<Any> halmark_optimize::Lab for Outside<Any> {
    fn run(self: &Self, _: &halmark_optimize::Trial, _: &std::path::Path, _: std::time::Duration, _: halmark_compile::Watch<'_>) -> halmark_optimize::Result<halmark_optimize::Report, halmark_optimize::Lost> { loop {} }
    fn costs(self: &Self, _: &[String]) -> halmark_optimize::Result<std::collections::BTreeMap<String, halmark_optimize::KernelCost>, String> { loop {} }
    fn progress(self: &Self, _: &str) { loop {} }
    fn note(self: &Self, _: &str) { loop {} }
} };
const _: () = { fn f(it: &halmark_optimize::Lost) { match it { halmark_optimize::Lost { candidate, reason, .. } => { let _: *const Option<usize> = candidate; let _: *const String = reason; } } } };
const _: () = { fn f(it: halmark_optimize::Lost) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(Option<usize>, String) -> halmark_optimize::Lost = halmark_optimize::Lost::new;
const _: () = { fn f(it: &halmark_optimize::Machine) { match it { halmark_optimize::Machine { workers, l1, l2, .. } => { let _: *const usize = workers; let _: *const usize = l1; let _: *const usize = l2; } } } };
const _: () = { fn f(it: halmark_optimize::Machine) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(usize, usize, usize) -> halmark_optimize::Machine = halmark_optimize::Machine::new;
const _: () = { fn f(it: &halmark_optimize::Optimized) { match it { halmark_optimize::Optimized { baseline_ns, tuned_ns, changes, flags, error, steps, measured, cached, rejected, is_finished, is_disturbed, recipe, .. } => { let _: *const f64 = baseline_ns; let _: *const f64 = tuned_ns; let _: *const Option<String> = changes; let _: *const Vec<String> = flags; let _: *const f64 = error; let _: *const Vec<halmark_optimize::Step> = steps; let _: *const usize = measured; let _: *const usize = cached; let _: *const Vec<(String, String)> = rejected; let _: *const bool = is_finished; let _: *const bool = is_disturbed; let _: *const Option<std::path::PathBuf> = recipe; } } } };
const _: () = { fn f(it: halmark_optimize::Optimized) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_optimize::Options) { match it { halmark_optimize::Options { budget, machine, max_error, output_module, plain_build_time, conditions, shard, .. } => { let _: *const halmark_optimize::Budget = budget; let _: *const Option<halmark_optimize::Machine> = machine; let _: *const Option<f64> = max_error; let _: *const Option<std::path::PathBuf> = output_module; let _: *const std::time::Duration = plain_build_time; let _: *const String = conditions; let _: *const Option<halmark_search::Shard> = shard; } } } };
const _: () = { fn f(it: halmark_optimize::Options) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_optimize::Report) { match it { halmark_optimize::Report { .. } => { } } } };
const _: () = { fn f(it: halmark_optimize::Report) -> impl Clone + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_optimize::Report) -> impl serde::Deserialize<'de> { it } };
const _: () = { fn f<T, E>(it: halmark_optimize::Result<T, E>) -> Result<T, E> { it } };
const _: () = { fn f<T, E>(it: halmark_optimize::Result<T>) -> halmark_optimize::Result<T, halmark_optimize::Error> { it } };
const _: () = { fn f(it: &halmark_optimize::Setting) { match it { halmark_optimize::Setting { .. } => { } } } };
const _: () = { fn f(it: halmark_optimize::Setting) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_optimize::Setting, &halmark_optimize::Store, halmark_compile::Watch<'_>) -> halmark_compile::Result<(halmark_compile::Compiled, Option<String>)> = halmark_optimize::Setting::best;
const _: fn(halmark_compile::Compiler, halmark_compile::Model, &[(String, u64)], halmark_compile::Target, String) -> halmark_optimize::Setting = halmark_optimize::Setting::new;
const _: fn(&halmark_optimize::Setting, halmark_compile::Watch<'_>) -> halmark_compile::Result<halmark_compile::Compiled> = halmark_optimize::Setting::plain;
const _: fn(halmark_optimize::Setting, Option<String>) -> halmark_optimize::Setting = halmark_optimize::Setting::with_function;
const _: () = { fn f(it: &halmark_optimize::Step) { match it { halmark_optimize::Step { name, time_ns, rival_ns, is_kept, .. } => { let _: *const String = name; let _: *const f64 = time_ns; let _: *const f64 = rival_ns; let _: *const bool = is_kept; } } } };
const _: () = { fn f(it: halmark_optimize::Step) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_optimize::Store) { match it { halmark_optimize::Store { .. } => { } } } };
const _: () = { fn f(it: halmark_optimize::Store) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&std::path::Path, halmark_optimize::Store, bool) -> halmark_optimize::Result<()> = halmark_optimize::Store::import;
const _: () = { fn f<'s>(a0: &'s halmark_optimize::Store) -> impl Iterator<Item = &'s halmark_optimize::Tuned> { halmark_optimize::Store::models(a0) } };
const _: () = { fn f<I0: Into<std::path::PathBuf>>() -> fn(I0) -> halmark_optimize::Result<halmark_optimize::Store> { halmark_optimize::Store::read } };
const _: fn(&std::path::Path) -> halmark_optimize::Result<()> = halmark_optimize::Store::reset;
const _: () = { fn f<'a>(it: &halmark_optimize::Subject<'a>) { match it { halmark_optimize::Subject { device, load, function, inputs, tolerance, announce, .. } => { let _: *const &'a halmark_hal::Device = device; let _: *const &'a dyn Fn(&std::path::Path, &halmark_hal::Device) -> Result<Box<dyn halmark_program::Program>, String> = load; let _: *const &'a str = function; let _: *const &'a [halmark_program::Value] = inputs; let _: *const halmark_tensor::Tolerance = tolerance; let _: *const &'a dyn Fn(Option<usize>) = announce; } } } };
const _: () = { fn f<'a>() -> fn(&'a halmark_hal::Device, &'a dyn Fn(&std::path::Path, &halmark_hal::Device) -> Result<Box<dyn halmark_program::Program>, String>, &'a str, &'a [halmark_program::Value]) -> halmark_optimize::Subject<'a> { halmark_optimize::Subject::<'a>::new } };
const _: () = { fn f<'a>(it: halmark_optimize::Subject<'a>) -> impl Unpin { it } };
const _: () = { fn f(it: &halmark_optimize::Trial) { match it { halmark_optimize::Trial { .. } => { } } } };
const _: () = { fn f(it: halmark_optimize::Trial) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_optimize::Trial) -> impl serde::Deserialize<'de> { it } };
const _: for<'s> fn(&'s halmark_optimize::Trial) -> &'s std::path::Path = halmark_optimize::Trial::reference;
const _: fn(&halmark_optimize::Trial, &halmark_optimize::Subject<'_>) -> Result<halmark_optimize::Report, String> = halmark_optimize::Trial::run;
const _: () = { fn f(it: &halmark_optimize::Tuned) { match it { halmark_optimize::Tuned { model, dims, device, baseline_ns, tuned_ns, .. } => { let _: *const String = model; let _: *const Vec<(String, u64)> = dims; let _: *const String = device; let _: *const f64 = baseline_ns; let _: *const f64 = tuned_ns; } } } };
const _: () = { fn f(it: halmark_optimize::Tuned) -> impl Clone + Default + Send + Sync + Unpin + serde::Serialize + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'de>(it: halmark_optimize::Tuned) -> impl serde::Deserialize<'de> { it } };
const _: fn(&halmark_optimize::Tuned) -> Option<String> = halmark_optimize::Tuned::changes;
const _: fn(&halmark_optimize::Setting, halmark_optimize::Store, &halmark_optimize::Options, &dyn halmark_optimize::Lab, &std::sync::atomic::AtomicBool) -> halmark_optimize::Result<halmark_optimize::Optimized> = halmark_optimize::optimize;
use halmark_profile as _;
const _: () = { fn f(it: &halmark_profile::Error) { match it { halmark_profile::Error { .. } => { } } } };
const _: () = { fn f(it: halmark_profile::Error) -> impl Clone + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: for<'s> fn(&'s halmark_profile::Error) -> &'s halmark_hal::Error = halmark_profile::Error::device_error;
const _: () = { fn f(it: &halmark_profile::FunctionProfile) { match it { halmark_profile::FunctionProfile { .. } => { } } } };
const _: () = { fn f(it: halmark_profile::FunctionProfile) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_profile::FunctionProfile) -> u64 = halmark_profile::FunctionProfile::calls;
const _: for<'s> fn(&'s halmark_profile::FunctionProfile) -> &'s halmark_stats::Distribution = halmark_profile::FunctionProfile::durations;
const _: () = { fn f<'s>(a0: &'s halmark_profile::FunctionProfile) -> impl Iterator<Item = (halmark_hal::SampleFault, u64)> + 's { halmark_profile::FunctionProfile::faults(a0) } };
const _: fn(&halmark_profile::FunctionProfile) -> u64 = halmark_profile::FunctionProfile::faulty_samples;
const _: fn(&halmark_profile::FunctionProfile) -> halmark_hal::TimingMethod = halmark_profile::FunctionProfile::method;
const _: for<'s> fn(&'s halmark_profile::FunctionProfile) -> &'s str = halmark_profile::FunctionProfile::name;
const _: for<'s> fn(&'s halmark_profile::FunctionProfile) -> Option<&'s halmark_hal::SourceLocation> = halmark_profile::FunctionProfile::source;
const _: fn(&halmark_profile::FunctionProfile) -> u64 = halmark_profile::FunctionProfile::submitted_alone;
const _: fn(&halmark_profile::FunctionProfile) -> Option<f64> = halmark_profile::FunctionProfile::total_busy_ns;
const _: fn(&halmark_profile::FunctionProfile) -> Option<f64> = halmark_profile::FunctionProfile::total_ns;
const _: () = { fn f(it: &halmark_profile::LaunchProfile) { match it { halmark_profile::LaunchProfile { .. } => { } } } };
const _: () = { fn f(it: halmark_profile::LaunchProfile) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_profile::LaunchProfile) -> u64 = halmark_profile::LaunchProfile::calls;
const _: for<'s> fn(&'s halmark_profile::LaunchProfile) -> &'s [u32] = halmark_profile::LaunchProfile::constants;
const _: for<'s> fn(&'s halmark_profile::LaunchProfile) -> &'s str = halmark_profile::LaunchProfile::name;
const _: fn(&halmark_profile::LaunchProfile) -> Option<usize> = halmark_profile::LaunchProfile::step;
const _: fn(&halmark_profile::LaunchProfile) -> Option<f64> = halmark_profile::LaunchProfile::total_busy_ns;
const _: fn(&halmark_profile::LaunchProfile) -> Option<f64> = halmark_profile::LaunchProfile::total_ns;
const _: fn(&halmark_profile::LaunchProfile) -> Option<u64> = halmark_profile::LaunchProfile::workgroups;
const _: () = { fn f(it: &halmark_profile::Profile) { match it { halmark_profile::Profile { .. } => { } } } };
const _: () = { fn f(it: halmark_profile::Profile) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_profile::Profile) -> u64 = halmark_profile::Profile::dropped_samples;
const _: for<'s> fn(&'s halmark_profile::Profile) -> Vec<&'s halmark_profile::FunctionProfile> = halmark_profile::Profile::functions;
const _: for<'s> fn(&'s halmark_profile::Profile) -> &'s [halmark_profile::LaunchProfile] = halmark_profile::Profile::launches;
const _: fn(&mut halmark_profile::Profile, &halmark_profile::Profile) = halmark_profile::Profile::merge;
const _: fn(&halmark_profile::Profile) -> bool = halmark_profile::Profile::overlapped;
const _: fn(&halmark_profile::Profile) -> f64 = halmark_profile::Profile::total_ns;
const _: () = { fn f<T, E>(it: halmark_profile::Result<T, E>) -> Result<T, E> { it } };
const _: () = { fn f<T, E>(it: halmark_profile::Result<T>) -> halmark_profile::Result<T, halmark_profile::Error> { it } };
const _: () = { fn f(it: &halmark_profile::Session) { match it { halmark_profile::Session { .. } => { } } } };
const _: () = { fn f(it: halmark_profile::Session) -> impl Send + Sync + Unpin + std::fmt::Debug { it } };
const _: fn(halmark_profile::Session) -> Result<halmark_profile::Profile, halmark_profile::Error> = halmark_profile::Session::finish;
const _: fn(&[halmark_hal::Device]) -> Result<halmark_profile::Session, halmark_profile::Error> = halmark_profile::Session::start;
const _: fn(&[halmark_hal::Device]) -> Result<halmark_profile::Session, halmark_profile::Error> = halmark_profile::Session::start_by_launch;
const _: () = { fn f(it: &halmark_profile::Timeline) { match it { halmark_profile::Timeline { duration_ns, dispatches, is_partial, .. } => { let _: *const f64 = duration_ns; let _: *const Vec<halmark_profile::TimelineDispatch> = dispatches; let _: *const bool = is_partial; } } } };
const _: () = { fn f(it: halmark_profile::Timeline) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_profile::TimelineDispatch) { match it { halmark_profile::TimelineDispatch { function, device, start_ns, duration_ns, .. } => { let _: *const String = function; let _: *const String = device; let _: *const f64 = start_ns; let _: *const f64 = duration_ns; } } } };
const _: () = { fn f(it: halmark_profile::TimelineDispatch) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_profile::Trace) { match it { halmark_profile::Trace { .. } => { } } } };
const _: () = { fn f(it: halmark_profile::Trace) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { const fn f() -> usize { halmark_profile::Trace::MAX_BYTES } };
const _: () = { const fn f() -> usize { halmark_profile::Trace::MAX_EVENTS } };
const _: fn(&halmark_profile::Trace, &str) = halmark_profile::Trace::begin_call;
const _: fn(&halmark_profile::Trace) = halmark_profile::Trace::end_call;
const _: () = { fn f<I0: Fn(&halmark_hal::Dispatch) -> Option<String> + Send + 'static>() -> fn(&halmark_profile::Trace, I0) { halmark_profile::Trace::name_layers } };
const _: fn() -> halmark_profile::Trace = halmark_profile::Trace::new;
const _: fn(&halmark_profile::Trace) -> u64 = halmark_profile::Trace::omitted_calls;
const _: fn(&halmark_profile::Trace) -> u64 = halmark_profile::Trace::partial_calls;
const _: fn(&halmark_profile::Trace, &str) -> Option<halmark_profile::Timeline> = halmark_profile::Trace::timeline;
const _: fn(&halmark_profile::Trace, &[halmark_hal::Device]) -> Vec<halmark_hal::Device> = halmark_profile::Trace::wrap;
const _: fn(&halmark_profile::Trace, &mut dyn std::io::Write) -> std::io::Result<()> = halmark_profile::Trace::write_chrome;
use halmark_program as _;
const _: () = { fn f(it: &halmark_program::Activity) { match it { halmark_program::Activity { number, name, usual, is_compiling, .. } => { let _: *const u64 = number; let _: *const String = name; let _: *const Option<std::time::Duration> = usual; let _: *const bool = is_compiling; } } } };
const _: () = { fn f(it: halmark_program::Activity) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&str) = halmark_program::Activity::announce;
const _: () = { fn f<T, I1: FnOnce() -> T>() -> fn(&str, I1) -> T { halmark_program::Activity::compile::<T> } };
const _: fn() -> Option<halmark_program::Activity> = halmark_program::Activity::current;
const _: () = { fn f<T, I1: FnOnce() -> T>() -> fn(I1) -> T { halmark_program::Activity::step::<T> } };
const _: () = { fn f(_: &dyn halmark_program::Call) {  } };
const _: () = { fn f<This: ?Sized + halmark_program::Call>() -> fn(&This) -> bool { <This as halmark_program::Call>::needs_reset } };
const _: () = { fn f<This: ?Sized + halmark_program::Call>() -> fn(&mut This) -> halmark_program::Result<()> { <This as halmark_program::Call>::call } };
const _: () = { fn f<This: ?Sized + halmark_program::Call>() -> fn(&mut This) -> halmark_program::Result<()> { <This as halmark_program::Call>::reset } };
const _: () = { fn f<This: ?Sized + halmark_program::Call>() -> fn(&mut This) -> halmark_program::Result<Vec<halmark_program::Value>> { <This as halmark_program::Call>::outputs } };
const _: () = { fn f<This: ?Sized + halmark_program::Call>() -> fn(&mut This, Option<&halmark_hal::Timepoint>, &halmark_hal::Timepoint) -> halmark_program::Result<()> { <This as halmark_program::Call>::submit } };
const _: () = { fn f<This: ?Sized + halmark_program::Call>() -> fn(&mut This, u32) -> halmark_program::Result<()> { <This as halmark_program::Call>::repeat } };
const _: () = { fn f<This: ?Sized + halmark_program::Call>() {  } };
const _: () = { struct Outside<Any>(Any); impl<Any> halmark_program::Call for Outside<Any> {
    fn call(self: &mut Self) -> halmark_program::Result<()> { loop {} }
    fn submit(self: &mut Self, _: Option<&halmark_hal::Timepoint>, _: &halmark_hal::Timepoint) -> halmark_program::Result<()> { loop {} }
    fn repeat(self: &mut Self, _: u32) -> halmark_program::Result<()> { loop {} }
    fn needs_reset(self: &Self) -> bool { loop {} }
    fn reset(self: &mut Self) -> halmark_program::Result<()> { loop {} }
    fn outputs(self: &mut Self) -> halmark_program::Result<Vec<halmark_program::Value>> { loop {} }
} };
const _: () = { struct Outside<Any>(Any); impl<Any> halmark_program::Call for Outside<Any> {
    fn outputs(self: &mut Self) -> halmark_program::Result<Vec<halmark_program::Value>> { loop {} }
} };
const _: () = { fn f(it: &halmark_program::Error) { match it { halmark_program::Error { .. } => { } } } };
const _: () = { fn f(it: halmark_program::Error) -> impl From<halmark_hal::Error> + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_program::Error) -> Option<halmark_hal::ErrorKind> = halmark_program::Error::device_fault;
const _: fn(&halmark_program::Error) -> halmark_program::ErrorKind = halmark_program::Error::kind;
const _: () = { fn f<I0: Into<String>>() -> fn(halmark_program::ErrorKind, I0) -> halmark_program::Error { halmark_program::Error::new } };
const _: () = { fn f(it: &halmark_program::ErrorKind) { match it {
    halmark_program::ErrorKind::UnknownFunction => { }
    halmark_program::ErrorKind::InvalidInput => { }
    halmark_program::ErrorKind::InvalidOutput => { }
    halmark_program::ErrorKind::Unsupported => { }
    halmark_program::ErrorKind::Failed => { }
    halmark_program::ErrorKind::Device(f0) => { let _: *const halmark_hal::ErrorKind = f0; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_program::ErrorKind) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_program::ExecutionModel) { match it {
    halmark_program::ExecutionModel::Synchronous => { }
    halmark_program::ExecutionModel::Asynchronous => { }
    halmark_program::ExecutionModel::Either => { }
    halmark_program::ExecutionModel::DispatchBenchmark => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_program::ExecutionModel) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_program::Expectation) { match it { halmark_program::Expectation { .. } => { } } } };
const _: () = { fn f(it: halmark_program::Expectation) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_program::Expectation, &[halmark_program::Value]) -> Vec<String> = halmark_program::Expectation::mismatches;
const _: () = { fn f<I0: AsRef<str>>() -> fn(&halmark_program::Function, &[I0], halmark_tensor::Tolerance) -> halmark_program::Result<halmark_program::Expectation> { halmark_program::Expectation::parse } };
const _: fn(&halmark_program::Expectation, &[halmark_program::Value]) -> Vec<String> = halmark_program::Expectation::warnings;
const _: () = { fn f(it: &halmark_program::Function) { match it { halmark_program::Function { name, model, inputs, outputs, auxiliary, .. } => { let _: *const String = name; let _: *const halmark_program::ExecutionModel = model; let _: *const Vec<halmark_program::ValueType> = inputs; let _: *const Vec<halmark_program::ValueType> = outputs; let _: *const bool = auxiliary; } } } };
const _: () = { fn f(it: halmark_program::Function) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_program::Function, usize) -> halmark_program::Result<()> = halmark_program::Function::check_input_count;
const _: () = { fn f<I0: Into<String>>() -> fn(I0, halmark_program::ExecutionModel) -> halmark_program::Function { halmark_program::Function::new } };
const _: () = { fn f(it: &halmark_program::OutputTarget) { match it {
    halmark_program::OutputTarget::Ignore => { }
    halmark_program::OutputTarget::Print => { }
    halmark_program::OutputTarget::Replace(f0) => { let _: *const std::path::PathBuf = f0; }
    halmark_program::OutputTarget::Append(f0) => { let _: *const std::path::PathBuf = f0; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_program::OutputTarget) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe + std::str::FromStr<Err = halmark_program::Error> { it } };
const _: () = { fn f(_: &dyn halmark_program::Program) {  } };
const _: () = { fn f<'s, This: ?Sized + halmark_program::Program>() -> fn(&'s This) -> &'s [halmark_hal::Device] { <This as halmark_program::Program>::devices } };
const _: () = { fn f<'s, This: ?Sized + halmark_program::Program>() -> fn(&'s This) -> &'s [halmark_program::Function] { <This as halmark_program::Program>::functions } };
const _: () = { fn f<'s, This: ?Sized + halmark_program::Program>() -> fn(&'s mut This, &str, &[halmark_program::Value]) -> halmark_program::Result<Box<dyn halmark_program::Call + 's>> { <This as halmark_program::Program>::bind } };
const _: () = { fn f<This: ?Sized + halmark_program::Program>() -> fn(&This) -> Vec<String> { <This as halmark_program::Program>::warnings } };
const _: () = { fn f<This: ?Sized + halmark_program::Program>() -> fn(&mut This, &str, &[halmark_program::Value]) -> halmark_program::Result<Vec<halmark_program::Value>> { <This as halmark_program::Program>::run } };
const _: () = { fn f<This: ?Sized + halmark_program::Program>() {  } };
const _: () = { struct Outside<Any>(Any); impl<Any> halmark_program::Program for Outside<Any> {
    fn functions(self: &Self) -> &[halmark_program::Function] { loop {} }
    fn bind(self: &mut Self, _: &str, _: &[halmark_program::Value]) -> halmark_program::Result<Box<dyn halmark_program::Call + '_>> { loop {} }
} };
const _: () = { struct Outside<Any>(Any); impl<Any> halmark_program::Program for Outside<Any> {
    fn functions(self: &Self) -> &[halmark_program::Function] { loop {} }
    fn devices(self: &Self) -> &[halmark_hal::Device] { loop {} }
    fn warnings(self: &Self) -> Vec<String> { loop {} }
    fn bind(self: &mut Self, _: &str, _: &[halmark_program::Value]) -> halmark_program::Result<Box<dyn halmark_program::Call + '_>> { loop {} }
    fn run(self: &mut Self, _: &str, _: &[halmark_program::Value]) -> halmark_program::Result<Vec<halmark_program::Value>> { loop {} }
} };
const _: () = { fn f<T, E>(it: halmark_program::Result<T, E>) -> Result<T, E> { it } };
const _: () = { fn f<T, E>(it: halmark_program::Result<T>) -> halmark_program::Result<T, halmark_program::Error> { it } };
const _: () = { fn f(it: &halmark_program::Value) { match it {
    halmark_program::Value::Scalar(f0) => { let _: *const halmark_tensor::Scalar = f0; }
    halmark_program::Value::Tensor(f0) => { let _: *const halmark_tensor::Tensor = f0; }
    halmark_program::Value::Buffer(f0) => { let _: *const Vec<u8> = f0; }
    halmark_program::Value::List(f0) => { let _: *const Vec<halmark_program::Value> = f0; }
    halmark_program::Value::Null => { }
    halmark_program::Value::Opaque(f0) => { let _: *const String = f0; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_program::Value) -> impl Clone + From<halmark_tensor::Scalar> + From<halmark_tensor::Tensor> + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_program::ValueType) { match it {
    halmark_program::ValueType::Scalar(f0) => { let _: *const halmark_tensor::ScalarType = f0; }
    halmark_program::ValueType::Tensor(f0) => { let _: *const halmark_tensor::TensorType = f0; }
    halmark_program::ValueType::Buffer => { }
    halmark_program::ValueType::List => { }
    halmark_program::ValueType::Unknown => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_program::ValueType) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_program::Function, &[halmark_program::Value]) -> Option<String> = halmark_program::doubt_about_inputs;
const _: fn(&halmark_program::Function, &[String]) -> halmark_program::Result<Vec<String>> = halmark_program::expand_auto_inputs;
const _: () = { fn f<'a>() -> fn(&'a [halmark_program::Function], &str) -> halmark_program::Result<&'a halmark_program::Function> { halmark_program::find_function } };
const _: () = { fn f<I0: AsRef<str>>() -> fn(&halmark_program::Function, &[I0], halmark_tensor::ValueParser) -> halmark_program::Result<Vec<halmark_program::Value>> { halmark_program::parse_inputs } };
const _: fn(&mut dyn std::io::Write, &[halmark_program::Value], usize) -> std::io::Result<()> = halmark_program::print_outputs;
const _: fn(&mut dyn std::io::Write, &[halmark_program::Value], &[halmark_program::OutputTarget], usize) -> halmark_program::Result<()> = halmark_program::save_outputs;
use halmark_record as _;
const _: () = { fn f(it: &halmark_record::Error) { match it { halmark_record::Error { .. } => { } } } };
const _: () = { fn f(it: halmark_record::Error) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_record::Error) -> Option<halmark_hal::ErrorKind> = halmark_record::Error::device_fault;
const _: fn(&halmark_record::Error) -> halmark_record::ErrorKind = halmark_record::Error::kind;
const _: () = { fn f(it: &halmark_record::ErrorKind) { match it {
    halmark_record::ErrorKind::Unsuitable => { }
    halmark_record::ErrorKind::Failed => { }
    halmark_record::ErrorKind::Database => { }
    halmark_record::ErrorKind::Cancelled => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_record::ErrorKind) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_record::Options) { match it { halmark_record::Options { runner, missing_from, operators, loop_ranges, .. } => { let _: *const halmark_runner::Options = runner; let _: *const Option<halmark_db::Database> = missing_from; let _: *const Vec<String> = operators; let _: *const std::collections::BTreeMap<String, Vec<u64>> = loop_ranges; } } } };
const _: () = { fn f(it: halmark_record::Options) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'a>(it: &halmark_record::Recorder<'a>) { match it { halmark_record::Recorder { .. } => { } } } };
const _: () = { fn f<'a, 's>() -> fn(&'s halmark_record::Recorder<'a>) -> &'s [halmark_hal::Device] { halmark_record::Recorder::<'a>::devices } };
const _: () = { fn f<'a>() -> fn(&halmark_record::Recorder<'a>) -> Option<halmark_machine::Interference> { halmark_record::Recorder::<'a>::interference } };
const _: () = { fn f<'a>() -> fn(&halmark_record::Recorder<'a>) -> Vec<halmark_db::Measurement> { halmark_record::Recorder::<'a>::measurements } };
const _: () = { fn f<'a>() -> fn(&[halmark_hal::Device], halmark_record::Options) -> halmark_record::Result<halmark_record::Recorder<'a>> { halmark_record::Recorder::<'a>::new } };
const _: () = { fn f<'a, 's>() -> fn(&'s halmark_record::Recorder<'a>) -> &'s halmark_db::Origin { halmark_record::Recorder::<'a>::origin } };
const _: () = { fn f<'a>() -> fn(&mut halmark_record::Recorder<'a>, &mut dyn halmark_program::Program, &halmark_runner::Benchmark, Option<&halmark_launch::Graph>) -> halmark_record::Result<()> { halmark_record::Recorder::<'a>::record } };
const _: () = { fn f<'a>() -> fn(&mut halmark_record::Recorder<'a>, &mut dyn halmark_program::Program, &halmark_runner::Benchmark, &halmark_compile::Layers) -> halmark_record::Result<()> { halmark_record::Recorder::<'a>::record_model } };
const _: () = { fn f<'a>() -> fn(&halmark_record::Recorder<'a>) -> Vec<String> { halmark_record::Recorder::<'a>::warnings } };
const _: () = { fn f<'a>() -> fn(halmark_record::Recorder<'a>, &'a std::sync::atomic::AtomicBool) -> halmark_record::Recorder<'a> { halmark_record::Recorder::<'a>::with_cancellation } };
const _: () = { fn f<'a>(it: halmark_record::Recorder<'a>) -> impl Send + Sync + Unpin + std::fmt::Debug { it } };
const _: () = { fn f<T, E>(it: halmark_record::Result<T, E>) -> Result<T, E> { it } };
const _: () = { fn f<T, E>(it: halmark_record::Result<T>) -> halmark_record::Result<T, halmark_record::Error> { it } };
use halmark_replay as _;
const _: () = { fn f(it: &halmark_replay::Capture) { match it { halmark_replay::Capture { .. } => { } } } };
const _: () = { fn f(it: halmark_replay::Capture) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_replay::Capture, &str) = halmark_replay::Capture::begin_scope;
const _: () = { fn f<I0: AsRef<std::path::Path>>() -> fn(I0) -> halmark_replay::Result<halmark_replay::Capture> { halmark_replay::Capture::create } };
const _: fn(&halmark_replay::Capture, &str) = halmark_replay::Capture::end_scope;
const _: fn(halmark_replay::Capture) -> halmark_replay::Result<()> = halmark_replay::Capture::finish;
const _: fn(&halmark_replay::Capture, &[halmark_hal::Device]) -> Vec<halmark_hal::Device> = halmark_replay::Capture::wrap;
const _: () = { fn f(it: &halmark_replay::Entry) { match it { halmark_replay::Entry { number, name, object, related_object, detail, .. } => { let _: *const u64 = number; let _: *const String = name; let _: *const Option<u64> = object; let _: *const Option<u64> = related_object; let _: *const String = detail; } } } };
const _: () = { fn f(it: halmark_replay::Entry) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_replay::Error) { match it { halmark_replay::Error { .. } => { } } } };
const _: () = { fn f(it: halmark_replay::Error) -> impl Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_replay::Error) -> halmark_replay::ErrorKind = halmark_replay::Error::kind;
const _: () = { fn f(it: &halmark_replay::ErrorKind) { match it {
    halmark_replay::ErrorKind::Io => { }
    halmark_replay::ErrorKind::Malformed => { }
    halmark_replay::ErrorKind::Unsupported => { }
    halmark_replay::ErrorKind::InvalidUse => { }
    halmark_replay::ErrorKind::Device => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_replay::ErrorKind) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_replay::Replay) { match it { halmark_replay::Replay { .. } => { } } } };
const _: () = { fn f(it: halmark_replay::Replay) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(a0: &halmark_replay::Replay) -> impl Iterator<Item = halmark_replay::Entry> { halmark_replay::Replay::entries(a0) } };
const _: for<'s> fn(&'s halmark_replay::Replay) -> &'s [Vec<String>] = halmark_replay::Replay::executable_formats;
const _: fn(&halmark_replay::Replay) -> u64 = halmark_replay::Replay::largest_buffer_bytes;
const _: () = { fn f<I0: AsRef<std::path::Path>>() -> fn(I0) -> halmark_replay::Result<halmark_replay::Replay> { halmark_replay::Replay::open } };
const _: fn(&halmark_replay::Replay, &[halmark_hal::Device]) -> halmark_replay::Result<halmark_replay::Summary> = halmark_replay::Replay::run;
const _: () = { fn f<T, E>(it: halmark_replay::Result<T, E>) -> Result<T, E> { it } };
const _: () = { fn f<T, E>(it: halmark_replay::Result<T>) -> halmark_replay::Result<T, halmark_replay::Error> { it } };
const _: () = { fn f(it: &halmark_replay::ScopeSummary) { match it { halmark_replay::ScopeSummary { name, count, dispatches, time, .. } => { let _: *const String = name; let _: *const u64 = count; let _: *const u64 = dispatches; let _: *const std::time::Duration = time; } } } };
const _: () = { fn f(it: halmark_replay::ScopeSummary) -> impl Clone + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_replay::Summary) { match it { halmark_replay::Summary { dispatches, submissions, time, scopes, read_bytes, read_sha256, .. } => { let _: *const u64 = dispatches; let _: *const u64 = submissions; let _: *const std::time::Duration = time; let _: *const Vec<halmark_replay::ScopeSummary> = scopes; let _: *const u64 = read_bytes; let _: *const [u8; 32] = read_sha256; } } } };
const _: () = { fn f(it: halmark_replay::Summary) -> impl Clone + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
use halmark_report as _;
const _: () = { fn f(it: &halmark_report::Aggregate) { match it {
    halmark_report::Aggregate::Mean => { }
    halmark_report::Aggregate::Median => { }
    halmark_report::Aggregate::Stddev => { }
    halmark_report::Aggregate::Cv => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_report::Aggregate) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(halmark_report::Aggregate) -> &'static str = halmark_report::Aggregate::as_str;
const _: () = { fn f(it: &halmark_report::Cache) { match it { halmark_report::Cache { kind, level, size, num_sharing, .. } => { let _: *const String = kind; let _: *const u32 = level; let _: *const u64 = size; let _: *const usize = num_sharing; } } } };
const _: () = { fn f(it: halmark_report::Cache) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: Into<String>>() -> fn(I0, u32, u64, usize) -> halmark_report::Cache { halmark_report::Cache::new } };
const _: () = { fn f(it: &halmark_report::Console) { match it { halmark_report::Console { .. } => { } } } };
const _: () = { fn f(it: halmark_report::Console) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(halmark_report::ConsoleOptions) -> halmark_report::Console = halmark_report::Console::new;
const _: fn(&mut halmark_report::Console, &mut dyn std::io::Write, &[halmark_report::Row]) -> std::io::Result<()> = halmark_report::Console::write_rows;
const _: () = { fn f(it: &halmark_report::ConsoleOptions) { match it { halmark_report::ConsoleOptions { color, tabular_counters, name_width, readable_units, sources, width, .. } => { let _: *const bool = color; let _: *const bool = tabular_counters; let _: *const usize = name_width; let _: *const bool = readable_units; let _: *const bool = sources; let _: *const Option<usize> = width; } } } };
const _: () = { fn f(it: halmark_report::ConsoleOptions) -> impl Clone + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_report::Context) { match it { halmark_report::Context { date, host_name, executable, num_cpus, mhz_per_cpu, cpu_scaling_enabled, aslr_enabled, caches, load_avg, library_version, debug_build, subject, .. } => { let _: *const String = date; let _: *const String = host_name; let _: *const String = executable; let _: *const usize = num_cpus; let _: *const Option<f64> = mhz_per_cpu; let _: *const Option<bool> = cpu_scaling_enabled; let _: *const Option<bool> = aslr_enabled; let _: *const Vec<halmark_report::Cache> = caches; let _: *const Vec<f64> = load_avg; let _: *const String = library_version; let _: *const bool = debug_build; let _: *const halmark_report::Subject = subject; } } } };
const _: () = { fn f(it: halmark_report::Context) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: Into<String>, I1: Into<String>>() -> fn(&mut halmark_report::Context, I0, I1) -> Result<(), halmark_report::Error> { halmark_report::Context::add_pair } };
const _: fn() -> halmark_report::Context = halmark_report::Context::from_host;
const _: for<'s> fn(&'s halmark_report::Context) -> &'s std::collections::BTreeMap<String, String> = halmark_report::Context::pairs;
const _: () = { fn f(it: &halmark_report::Counter) { match it {
    halmark_report::Counter::BytesPerSecond => { }
    halmark_report::Counter::Calls => { }
    halmark_report::Counter::FlopsPerSecond => { }
    halmark_report::Counter::IsolatedRatio => { }
    halmark_report::Counter::ItemsPerSecond => { }
    halmark_report::Counter::Percent => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_report::Counter) -> impl Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(halmark_report::Counter) -> &'static str = halmark_report::Counter::as_str;
const _: () = { fn f(it: &halmark_report::Details) { match it { halmark_report::Details { disturbed, precision, precision_reached, per_call, end_to_end_share, dropped_samples, submitted_alone, timing_method, below_clock_resolution, unexplained, encode_time_ns, source, isolated_ns, rates, events, .. } => { let _: *const Option<bool> = disturbed; let _: *const Option<f64> = precision; let _: *const Option<bool> = precision_reached; let _: *const Option<halmark_report::Spread> = per_call; let _: *const Option<f64> = end_to_end_share; let _: *const std::collections::BTreeMap<String, u64> = dropped_samples; let _: *const Option<u64> = submitted_alone; let _: *const Option<String> = timing_method; let _: *const Option<bool> = below_clock_resolution; let _: *const Option<halmark_report::Unexplained> = unexplained; let _: *const Option<f64> = encode_time_ns; let _: *const Option<halmark_report::SourceLocation> = source; let _: *const Option<f64> = isolated_ns; let _: *const std::collections::BTreeMap<halmark_report::Counter, f64> = rates; let _: *const std::collections::BTreeMap<String, f64> = events; } } } };
const _: () = { fn f(it: halmark_report::Details) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_report::Device) { match it { halmark_report::Device { name, kind, description, driver, workers, timing_method, settings, .. } => { let _: *const String = name; let _: *const halmark_report::DeviceKind = kind; let _: *const String = description; let _: *const Option<String> = driver; let _: *const Option<usize> = workers; let _: *const Option<String> = timing_method; let _: *const std::collections::BTreeMap<String, String> = settings; } } } };
const _: () = { fn f(it: halmark_report::Device) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: Into<String>>() -> fn(I0, halmark_report::DeviceKind) -> halmark_report::Device { halmark_report::Device::new } };
const _: () = { fn f(it: &halmark_report::DeviceKind) { match it {
    halmark_report::DeviceKind::Cpu => { }
    halmark_report::DeviceKind::Gpu => { }
    halmark_report::DeviceKind::SoftwareGpu => { }
    halmark_report::DeviceKind::Other => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_report::DeviceKind) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_report::Error) { match it {
    halmark_report::Error::UnknownTimeUnit(f0) => { let _: *const String = f0; }
    halmark_report::Error::UnknownFormat(f0) => { let _: *const String = f0; }
    halmark_report::Error::DuplicateContextKey(f0) => { let _: *const String = f0; }
    halmark_report::Error::ReservedContextKey(f0) => { let _: *const String = f0; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_report::Error) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_report::Format) { match it {
    halmark_report::Format::Console => { }
    halmark_report::Format::Json => { }
    halmark_report::Format::Csv => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_report::Format) -> impl Clone + Copy + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe + std::str::FromStr<Err = halmark_report::Error> { it } };
const _: () = { fn f(it: &halmark_report::Module) { match it { halmark_report::Module { path, sha256, .. } => { let _: *const String = path; let _: *const Option<String> = sha256; } } } };
const _: () = { fn f(it: halmark_report::Module) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: Into<String>>() -> fn(I0) -> halmark_report::Module { halmark_report::Module::new } };
const _: () = { fn f<T, E>(it: halmark_report::Result<T, E>) -> Result<T, E> { it } };
const _: () = { fn f<T, E>(it: halmark_report::Result<T>) -> halmark_report::Result<T, halmark_report::Error> { it } };
const _: () = { fn f(it: &halmark_report::Row) { match it { halmark_report::Row { name, run_name, family_index, instance_index, repetitions, kind, iterations, real_time_ns, cpu_time_ns, time_unit, counters, details, .. } => { let _: *const String = name; let _: *const String = run_name; let _: *const usize = family_index; let _: *const usize = instance_index; let _: *const usize = repetitions; let _: *const halmark_report::RowKind = kind; let _: *const u64 = iterations; let _: *const f64 = real_time_ns; let _: *const f64 = cpu_time_ns; let _: *const halmark_report::TimeUnit = time_unit; let _: *const std::collections::BTreeMap<halmark_report::Counter, f64> = counters; let _: *const halmark_report::Details = details; } } } };
const _: () = { fn f(it: halmark_report::Row) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: Into<String>>() -> fn(I0, halmark_report::Aggregate, usize) -> halmark_report::Row { halmark_report::Row::aggregate } };
const _: fn(&halmark_report::Row, halmark_report::Counter) -> Option<f64> = halmark_report::Row::counter;
const _: () = { fn f<I0: Into<String>>() -> fn(I0) -> halmark_report::Row { halmark_report::Row::dispatch } };
const _: () = { fn f<I0: Into<String>, I1: Into<String>>() -> fn(I0, usize, usize, I1) -> halmark_report::Row { halmark_report::Row::error } };
const _: for<'s> fn(&'s halmark_report::Row) -> Option<&'s str> = halmark_report::Row::error_message;
const _: () = { fn f<I0: Into<String>>() -> fn(I0, usize, usize) -> halmark_report::Row { halmark_report::Row::repetition } };
const _: fn(halmark_report::Row, halmark_report::Counter, f64) -> halmark_report::Row = halmark_report::Row::with_counter;
const _: fn(halmark_report::Row, usize) -> halmark_report::Row = halmark_report::Row::with_family_index;
const _: fn(halmark_report::Row, u64) -> halmark_report::Row = halmark_report::Row::with_iterations;
const _: fn(halmark_report::Row, halmark_report::TimeUnit) -> halmark_report::Row = halmark_report::Row::with_time_unit;
const _: fn(halmark_report::Row, f64, f64) -> halmark_report::Row = halmark_report::Row::with_times;
const _: () = { fn f(it: &halmark_report::RowKind) { match it {
    halmark_report::RowKind::Repetition { index, .. } => { let _: *const usize = index; }
    halmark_report::RowKind::Aggregate(f0) => { let _: *const halmark_report::Aggregate = f0; }
    halmark_report::RowKind::Dispatch => { }
    halmark_report::RowKind::Error { index, message, .. } => { let _: *const usize = index; let _: *const String = message; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_report::RowKind) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_report::Runtime) { match it { halmark_report::Runtime { name, version, .. } => { let _: *const String = name; let _: *const String = version; } } } };
const _: () = { fn f(it: halmark_report::Runtime) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: Into<String>, I1: Into<String>>() -> fn(I0, I1) -> halmark_report::Runtime { halmark_report::Runtime::new } };
const _: () = { fn f(it: &halmark_report::SourceLocation) { match it { halmark_report::SourceLocation { file, line, .. } => { let _: *const String = file; let _: *const u32 = line; } } } };
const _: () = { fn f(it: halmark_report::SourceLocation) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: Into<String>>() -> fn(I0, u32) -> halmark_report::SourceLocation { halmark_report::SourceLocation::new } };
const _: () = { fn f(it: &halmark_report::Spread) { match it { halmark_report::Spread { min_ns, median_ns, max_ns, .. } => { let _: *const f64 = min_ns; let _: *const f64 = median_ns; let _: *const f64 = max_ns; } } } };
const _: () = { fn f(it: halmark_report::Spread) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(f64, f64, f64) -> halmark_report::Spread = halmark_report::Spread::new;
const _: () = { fn f(it: &halmark_report::Subject) { match it { halmark_report::Subject { runtime, modules, devices, inputs, settings, .. } => { let _: *const Option<halmark_report::Runtime> = runtime; let _: *const Vec<halmark_report::Module> = modules; let _: *const Vec<halmark_report::Device> = devices; let _: *const Vec<String> = inputs; let _: *const std::collections::BTreeMap<String, String> = settings; } } } };
const _: () = { fn f(it: halmark_report::Subject) -> impl Clone + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_report::TimeUnit) { match it {
    halmark_report::TimeUnit::Nanosecond => { }
    halmark_report::TimeUnit::Microsecond => { }
    halmark_report::TimeUnit::Millisecond => { }
    halmark_report::TimeUnit::Second => { }
} } };
const _: () = { fn f(it: halmark_report::TimeUnit) -> impl Clone + Copy + Default + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe + std::str::FromStr<Err = halmark_report::Error> { it } };
const _: fn(halmark_report::TimeUnit) -> &'static str = halmark_report::TimeUnit::as_str;
const _: fn(halmark_report::TimeUnit) -> f64 = halmark_report::TimeUnit::nanoseconds;
const _: () = { fn f(it: &halmark_report::Unexplained) { match it {
    halmark_report::Unexplained::Nanoseconds(f0) => { let _: *const f64 = f0; }
    halmark_report::Unexplained::Unknown => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_report::Unexplained) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&[halmark_report::Row]) -> Vec<halmark_report::Row> = halmark_report::aggregates_only;
const _: fn(&str, usize) -> usize = halmark_report::name_width;
const _: fn(&[halmark_report::Row]) -> halmark_report::TimeUnit = halmark_report::readable_unit;
const _: fn(&mut dyn std::io::Write, &halmark_report::Context) -> std::io::Result<()> = halmark_report::write_context;
const _: fn(&mut dyn std::io::Write, &[halmark_report::Row]) -> std::io::Result<()> = halmark_report::write_csv;
const _: fn(&mut dyn std::io::Write, &halmark_report::Context, &[halmark_report::Row]) -> std::io::Result<()> = halmark_report::write_json;
const _: fn(&mut dyn std::io::Write, halmark_report::Format, &halmark_report::ConsoleOptions, &halmark_report::Context, &[halmark_report::Row]) -> std::io::Result<()> = halmark_report::write_report;
use halmark_runner as _;
const _: () = { fn f(it: &halmark_runner::Benchmark) { match it { halmark_runner::Benchmark { .. } => { } } } };
const _: () = { fn f(it: halmark_runner::Benchmark) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_runner::Benchmark, &str) -> String = halmark_runner::Benchmark::dispatch_row_name;
const _: for<'s> fn(&'s halmark_runner::Benchmark) -> &'s halmark_program::Function = halmark_runner::Benchmark::function;
const _: for<'s> fn(&'s halmark_runner::Benchmark) -> &'s [halmark_program::Value] = halmark_runner::Benchmark::inputs;
const _: fn(&halmark_runner::Benchmark) -> String = halmark_runner::Benchmark::name;
const _: fn(&halmark_program::Function) -> halmark_runner::Benchmark = halmark_runner::Benchmark::new;
const _: fn(&[halmark_program::Function], Option<&str>) -> halmark_runner::Result<Vec<halmark_runner::Benchmark>> = halmark_runner::Benchmark::select;
const _: for<'s> fn(&'s halmark_runner::Benchmark) -> Option<(&'s halmark_program::Function, &'s [halmark_program::Value])> = halmark_runner::Benchmark::setup;
const _: fn(halmark_runner::Benchmark, Vec<halmark_program::Value>) -> halmark_runner::Benchmark = halmark_runner::Benchmark::with_inputs;
const _: fn(halmark_runner::Benchmark, &halmark_program::Function, Vec<halmark_program::Value>) -> halmark_runner::Benchmark = halmark_runner::Benchmark::with_setup;
const _: fn(halmark_runner::Benchmark, &str) -> halmark_runner::Benchmark = halmark_runner::Benchmark::with_suffix;
const _: () = { fn f<I0: Into<String>>() -> fn(halmark_runner::Benchmark, I0, halmark_runner::Work) -> halmark_runner::Benchmark { halmark_runner::Benchmark::with_work } };
const _: fn(halmark_runner::Benchmark, fn(&str) -> halmark_runner::Work) -> halmark_runner::Benchmark = halmark_runner::Benchmark::with_work_per_call;
const _: () = { fn f(_: &dyn halmark_runner::Clock) {  } };
const _: () = { fn f<This: ?Sized + halmark_runner::Clock>() -> fn(&This) -> std::time::Duration { <This as halmark_runner::Clock>::cpu_time } };
const _: () = { fn f<This: ?Sized + halmark_runner::Clock>() -> fn(&This) -> std::time::Duration { <This as halmark_runner::Clock>::real_time } };
const _: () = { fn f<This: ?Sized + halmark_runner::Clock>() -> fn(&This, &mut dyn FnMut()) -> Option<halmark_machine::Interference> { <This as halmark_runner::Clock>::watch } };
const _: () = { fn f<This: ?Sized + halmark_runner::Clock>() {  } };
const _: () = { struct Outside<Any>(Any); impl<Any> halmark_runner::Clock for Outside<Any> {
    fn real_time(self: &Self) -> std::time::Duration { loop {} }
    fn cpu_time(self: &Self) -> std::time::Duration { loop {} }
    fn watch(self: &Self, _: &mut dyn FnMut()) -> Option<halmark_machine::Interference> { loop {} }
} };
const _: () = { struct Outside<Any>(Any); impl<Any> halmark_runner::Clock for Outside<Any> {
    fn real_time(self: &Self) -> std::time::Duration { loop {} }
    fn cpu_time(self: &Self) -> std::time::Duration { loop {} }
} };
const _: () = { fn f(it: &halmark_runner::Error) { match it { halmark_runner::Error { .. } => { } } } };
const _: () = { fn f(it: halmark_runner::Error) -> impl Clone + Eq + From<halmark_hal::Error> + From<halmark_profile::Error> + From<halmark_program::Error> + PartialEq + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_runner::Error) -> Option<halmark_hal::ErrorKind> = halmark_runner::Error::device_fault;
const _: fn(&halmark_runner::Error) -> halmark_runner::ErrorKind = halmark_runner::Error::kind;
const _: () = { fn f(it: &halmark_runner::ErrorKind) { match it {
    halmark_runner::ErrorKind::InvalidOption => { }
    halmark_runner::ErrorKind::Unsuitable => { }
    halmark_runner::ErrorKind::NothingToRun => { }
    halmark_runner::ErrorKind::Program(f0) => { let _: *const halmark_program::ErrorKind = f0; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_runner::ErrorKind) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_runner::Filter) { match it { halmark_runner::Filter { .. } => { } } } };
const _: () = { fn f(it: halmark_runner::Filter) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe + std::str::FromStr<Err = halmark_runner::Error> { it } };
const _: fn(&halmark_runner::Filter, &str) -> bool = halmark_runner::Filter::matches;
const _: () = { fn f(it: &halmark_runner::MinTime) { match it {
    halmark_runner::MinTime::Iterations(f0) => { let _: *const u64 = f0; }
    halmark_runner::MinTime::Duration(f0) => { let _: *const std::time::Duration = f0; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_runner::MinTime) -> impl Clone + Copy + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe + std::str::FromStr<Err = halmark_runner::Error> { it } };
const _: fn(&str) -> bool = halmark_runner::MinTime::lacks_unit;
const _: () = { fn f(_: &dyn halmark_runner::Observer) {  } };
const _: () = { fn f<This: ?Sized + halmark_runner::Observer>() -> fn(&This) -> bool { <This as halmark_runner::Observer>::watches_batches } };
const _: () = { fn f<This: ?Sized + halmark_runner::Observer>() -> fn(&mut This) { <This as halmark_runner::Observer>::after_batch } };
const _: () = { fn f<This: ?Sized + halmark_runner::Observer>() -> fn(&mut This) { <This as halmark_runner::Observer>::after_interval } };
const _: () = { fn f<This: ?Sized + halmark_runner::Observer>() -> fn(&mut This) { <This as halmark_runner::Observer>::before_batch } };
const _: () = { fn f<This: ?Sized + halmark_runner::Observer>() -> fn(&mut This) { <This as halmark_runner::Observer>::before_interval } };
const _: () = { fn f<This: ?Sized + halmark_runner::Observer>() -> fn(&mut This, &halmark_report::Row) { <This as halmark_runner::Observer>::repeated } };
const _: () = { fn f<This: ?Sized + halmark_runner::Observer>() -> fn(&mut This, &halmark_runner::Outcome) { <This as halmark_runner::Observer>::finished } };
const _: () = { fn f<This: ?Sized + halmark_runner::Observer>() -> fn(&mut This, &halmark_runner::Progress<'_>) { <This as halmark_runner::Observer>::progress } };
const _: () = { fn f<This: ?Sized + halmark_runner::Observer>() {  } };
const _: () = { struct Outside<Any>(Any); impl<Any> halmark_runner::Observer for Outside<Any> {
    fn progress(self: &mut Self, _: &halmark_runner::Progress<'_>) { loop {} }
    fn repeated(self: &mut Self, _: &halmark_report::Row) { loop {} }
    fn finished(self: &mut Self, _: &halmark_runner::Outcome) { loop {} }
    fn before_interval(self: &mut Self) { loop {} }
    fn after_interval(self: &mut Self) { loop {} }
    fn watches_batches(self: &Self) -> bool { loop {} }
    fn before_batch(self: &mut Self) { loop {} }
    fn after_batch(self: &mut Self) { loop {} }
} };
const _: () = { struct Outside<Any>(Any); impl<Any> halmark_runner::Observer for Outside<Any> {
} };
const _: () = { fn f(it: &halmark_runner::Options) { match it { halmark_runner::Options { batch_size, batch_concurrency, min_time, warmup_time, repetitions, dry_run, interleaving_seed, dispatch_statistics, same_call_statistics, by_launch, precision, max_time, cold_cache, keep_outputs, time_unit, .. } => { let _: *const u32 = batch_size; let _: *const u32 = batch_concurrency; let _: *const halmark_runner::MinTime = min_time; let _: *const std::time::Duration = warmup_time; let _: *const usize = repetitions; let _: *const bool = dry_run; let _: *const Option<u64> = interleaving_seed; let _: *const bool = dispatch_statistics; let _: *const bool = same_call_statistics; let _: *const bool = by_launch; let _: *const Option<f64> = precision; let _: *const std::time::Duration = max_time; let _: *const bool = cold_cache; let _: *const bool = keep_outputs; let _: *const Option<halmark_report::TimeUnit> = time_unit; } } } };
const _: () = { fn f(it: halmark_runner::Options) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_runner::Outcome) { match it { halmark_runner::Outcome { name, rows, outputs, warnings, error, cancelled, interference, profiled_interference, profile, profiled_iterations, .. } => { let _: *const String = name; let _: *const Vec<halmark_report::Row> = rows; let _: *const Option<Vec<halmark_program::Value>> = outputs; let _: *const Vec<halmark_runner::Warning> = warnings; let _: *const Option<halmark_runner::Error> = error; let _: *const bool = cancelled; let _: *const Option<halmark_machine::Interference> = interference; let _: *const Option<halmark_machine::Interference> = profiled_interference; let _: *const halmark_profile::Profile = profile; let _: *const u64 = profiled_iterations; } } } };
const _: () = { fn f(it: halmark_runner::Outcome) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_runner::Phase) { match it {
    halmark_runner::Phase::Warmup => { }
    halmark_runner::Phase::Search => { }
    halmark_runner::Phase::Measurement => { }
    halmark_runner::Phase::Profiling => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_runner::Phase) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'a>(it: &halmark_runner::Progress<'a>) { match it { halmark_runner::Progress { benchmark, phase, repetition, repetitions, iterations, .. } => { let _: *const &'a str = benchmark; let _: *const halmark_runner::Phase = phase; let _: *const usize = repetition; let _: *const usize = repetitions; let _: *const u64 = iterations; } } } };
const _: () = { fn f<'a>(it: halmark_runner::Progress<'a>) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<T, E>(it: halmark_runner::Result<T, E>) -> Result<T, E> { it } };
const _: () = { fn f<T, E>(it: halmark_runner::Result<T>) -> halmark_runner::Result<T, halmark_runner::Error> { it } };
const _: () = { fn f<'a>(it: &halmark_runner::Runner<'a>) { match it { halmark_runner::Runner { .. } => { } } } };
const _: () = { fn f<'a>() -> fn(halmark_runner::Options) -> halmark_runner::Result<halmark_runner::Runner<'a>> { halmark_runner::Runner::<'a>::new } };
const _: () = { fn f<'a>() -> fn(&mut halmark_runner::Runner<'a>, &mut dyn halmark_program::Program, &[halmark_runner::Benchmark]) -> halmark_runner::Result<Vec<halmark_runner::Outcome>> { halmark_runner::Runner::<'a>::run } };
const _: () = { fn f<'a>() -> fn(halmark_runner::Runner<'a>, &'a std::sync::atomic::AtomicBool) -> halmark_runner::Runner<'a> { halmark_runner::Runner::<'a>::with_cancellation } };
const _: () = { fn f<'a>() -> fn(halmark_runner::Runner<'a>, &'a dyn halmark_runner::Clock) -> halmark_runner::Runner<'a> { halmark_runner::Runner::<'a>::with_clock } };
const _: () = { fn f<'a>() -> fn(halmark_runner::Runner<'a>, &'a mut dyn halmark_runner::Observer) -> halmark_runner::Runner<'a> { halmark_runner::Runner::<'a>::with_observer } };
const _: () = { fn f<'a>(it: halmark_runner::Runner<'a>) -> impl Unpin { it } };
const _: () = { fn f<'this>(it: halmark_runner::Runner<'this>) -> impl std::fmt::Debug { it } };
const _: () = { fn f(it: &halmark_runner::Warning) { match it {
    halmark_runner::Warning::SynchronousBatch { benchmark, batch_size, .. } => { let _: *const String = benchmark; let _: *const u32 = batch_size; }
    halmark_runner::Warning::ConcurrencyIgnored { benchmark, .. } => { let _: *const String = benchmark; }
    halmark_runner::Warning::IncompleteProfile { benchmark, functions, dropped_samples, untimed, .. } => { let _: *const String = benchmark; let _: *const usize = functions; let _: *const u64 = dropped_samples; let _: *const Vec<String> = untimed; }
    halmark_runner::Warning::HostRoundTrip { benchmark, .. } => { let _: *const String = benchmark; }
    halmark_runner::Warning::Disturbed { benchmark, repetitions, interference, .. } => { let _: *const String = benchmark; let _: *const Option<[usize; 2]> = repetitions; let _: *const halmark_machine::Interference = interference; }
    halmark_runner::Warning::SlowedByTiming { benchmark, .. } => { let _: *const String = benchmark; }
    halmark_runner::Warning::Precision { benchmark, margin_ppm, is_reached, .. } => { let _: *const String = benchmark; let _: *const Option<u64> = margin_ppm; let _: *const bool = is_reached; }
    halmark_runner::Warning::RowsDisagree { benchmark, rows_percent, .. } => { let _: *const String = benchmark; let _: *const u32 = rows_percent; }
    halmark_runner::Warning::Noisy { benchmark, cv_percent, .. } => { let _: *const String = benchmark; let _: *const u32 = cv_percent; }
    halmark_runner::Warning::Drifting { benchmark, change_percent, .. } => { let _: *const String = benchmark; let _: *const i32 = change_percent; }
    halmark_runner::Warning::SlowFirstCall { benchmark, repetition, first, others, added_percent, .. } => { let _: *const String = benchmark; let _: *const usize = repetition; let _: *const std::time::Duration = first; let _: *const std::time::Duration = others; let _: *const u32 = added_percent; }
    halmark_runner::Warning::OverheadDominates { benchmark, overhead_percent, .. } => { let _: *const String = benchmark; let _: *const u32 = overhead_percent; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_runner::Warning) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_runner::Warning) -> bool = halmark_runner::Warning::is_advice;
const _: () = { fn f(it: &halmark_runner::Work) { match it { halmark_runner::Work { flops, bytes, .. } => { let _: *const Option<f64> = flops; let _: *const Option<f64> = bytes; } } } };
const _: () = { fn f(it: halmark_runner::Work) -> impl Clone + Copy + Default + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(Option<f64>, Option<f64>) -> halmark_runner::Work = halmark_runner::Work::new;
const _: fn(&str) -> halmark_runner::Result<std::time::Duration> = halmark_runner::parse_duration;
use halmark_search as _;
const _: () = { fn f<Id, Any>(_: &dyn halmark_search::Candidates<Id, Ready = Any, Error = Any>) where Any: , Any:  {  } };
const _: () = { fn f<Id, This: ?Sized + halmark_search::Candidates<Id>>() -> fn(&This) -> bool { <This as halmark_search::Candidates<Id>>::has_time } };
const _: () = { fn f<Id, This: ?Sized + halmark_search::Candidates<Id>>() -> fn(&This, usize) -> halmark_machine::Interference { <This as halmark_search::Candidates<Id>>::interference } };
const _: () = { fn f<Id, This: ?Sized + halmark_search::Candidates<Id>>() -> fn(&mut This, &Id) -> Result<This::Ready, halmark_search::Failure<This::Error>> { <This as halmark_search::Candidates<Id>>::admit } };
const _: () = { fn f<Id, This: ?Sized + halmark_search::Candidates<Id>>() -> fn(&mut This, &Id, &halmark_search::Outcome) -> Result<(), This::Error> { <This as halmark_search::Candidates<Id>>::record } };
const _: () = { fn f<Id, This: ?Sized + halmark_search::Candidates<Id>>() -> fn(&mut This, &halmark_search::Progress<'_, Id>) -> Result<(), This::Error> { <This as halmark_search::Candidates<Id>>::progress } };
const _: () = { fn f<Id, This: ?Sized + halmark_search::Candidates<Id>>() -> fn(&mut This, &mut This::Ready, &mut [f64]) -> Result<(), halmark_search::Failure<This::Error>> { <This as halmark_search::Candidates<Id>>::sample } };
const _: () = { fn f<Id, This: ?Sized + halmark_search::Candidates<Id>>() {  } };
const _: () = { fn f<Id, This: ?Sized + halmark_search::Candidates<Id>>(it: <This as halmark_search::Candidates<Id>>::Error) -> impl Sized +  { it } };
const _: () = { fn f<Id, This: ?Sized + halmark_search::Candidates<Id>>(it: <This as halmark_search::Candidates<Id>>::Ready) -> impl Sized +  { it } };
const _: () = { struct Outside<Any>(Any); impl<Id, Any> halmark_search::Candidates<Id> for Outside<Any> where Any: , Any:  {
    type Ready = Any;
    type Error = Any;
    fn admit(self: &mut Self, _: &Id) -> Result<Self::Ready, halmark_search::Failure<Self::Error>> { loop {} }
    fn sample(self: &mut Self, _: &mut Self::Ready, _: &mut [f64]) -> Result<(), halmark_search::Failure<Self::Error>> { loop {} }
    fn interference(self: &Self, _: usize) -> halmark_machine::Interference { loop {} }
    fn has_time(self: &Self) -> bool { loop {} }
    fn record(self: &mut Self, _: &Id, _: &halmark_search::Outcome) -> Result<(), Self::Error> { loop {} }
    fn progress(self: &mut Self, _: &halmark_search::Progress<'_, Id>) -> Result<(), Self::Error> { loop {} }
} };
const _: () = { struct Outside<Any>(Any); impl<Id, Any> halmark_search::Candidates<Id> for Outside<Any> where Any: , Any:  {
    type Ready = Any;
    type Error = Any;
    fn admit(self: &mut Self, _: &Id) -> Result<Self::Ready, halmark_search::Failure<Self::Error>> { loop {} }
    fn sample(self: &mut Self, _: &mut Self::Ready, _: &mut [f64]) -> Result<(), halmark_search::Failure<Self::Error>> { loop {} }
} };
const _: () = { fn f<Id>(it: &halmark_search::Contest<Id>) { match it { halmark_search::Contest { .. } => { } } } };
const _: () = { fn f<Id: Clone + Ord, C: halmark_search::Candidates<Id>>() -> fn(&mut halmark_search::Contest<Id>, &mut C) -> Result<Vec<Id>, C::Error> { halmark_search::Contest::<Id>::decide::<C> } };
const _: () = { fn f<Id: Clone + Ord>() -> fn(&halmark_search::Contest<Id>, &Id) -> bool { halmark_search::Contest::<Id>::is_restored } };
const _: () = { fn f<Id: Clone + Ord>() -> fn(Id, std::num::NonZeroU32) -> halmark_search::Contest<Id> { halmark_search::Contest::<Id>::new } };
const _: () = { fn f<'s, Id: Clone + Ord>() -> fn(&'s halmark_search::Contest<Id>) -> &'s std::collections::BTreeMap<Id, halmark_search::Outcome> { halmark_search::Contest::<Id>::outcomes } };
const _: () = { fn f<Id: Clone + Ord, C: halmark_search::Candidates<Id>>() -> fn(&mut halmark_search::Contest<Id>, &mut C, &[Id]) -> Result<(), C::Error> { halmark_search::Contest::<Id>::race::<C> } };
const _: () = { fn f<Id: Clone + Ord>() -> fn(&halmark_search::Contest<Id>) -> Vec<(Id, halmark_search::Time)> { halmark_search::Contest::<Id>::ranking } };
const _: () = { fn f<Id: Clone + Ord, C: halmark_search::Candidates<Id>>() -> fn(&mut halmark_search::Contest<Id>, &mut C, &Id) -> Result<Option<C::Ready>, C::Error> { halmark_search::Contest::<Id>::readmit::<C> } };
const _: () = { fn f<Id: Clone + Ord>() -> fn(&mut halmark_search::Contest<Id>, Id, halmark_search::Outcome) { halmark_search::Contest::<Id>::restore } };
const _: () = { fn f<'s, Id: Clone + Ord>() -> fn(&'s halmark_search::Contest<Id>) -> &'s [Id] { halmark_search::Contest::<Id>::retimed } };
const _: () = { fn f<Id: Clone>(it: halmark_search::Contest<Id>) -> impl Clone { it } };
const _: () = { fn f<Id: std::fmt::Debug>(it: halmark_search::Contest<Id>) -> impl std::fmt::Debug { it } };
const _: () = { fn f<Id>(it: halmark_search::Contest<Id>) -> impl Send where Id: Send { it } };
const _: () = { fn f<Id>(it: halmark_search::Contest<Id>) -> impl Sync where Id: Sync { it } };
const _: () = { fn f<Id>(it: halmark_search::Contest<Id>) -> impl Unpin where Id: Unpin { it } };
const _: () = { fn f<Id>(it: halmark_search::Contest<Id>) -> impl std::panic::RefUnwindSafe where Id: std::panic::RefUnwindSafe { it } };
const _: () = { fn f<Id>(it: halmark_search::Contest<Id>) -> impl std::panic::UnwindSafe where Id: std::panic::UnwindSafe + std::panic::RefUnwindSafe { it } };
const _: () = { fn f<E>(it: &halmark_search::Failure<E>) { match it {
    halmark_search::Failure::Rejected(f0) => { let _: *const String = f0; }
    halmark_search::Failure::Stop(f0) => { let _: *const E = f0; }
    _ => {}
} } };
const _: () = { fn f<E: Clone>(it: halmark_search::Failure<E>) -> impl Clone { it } };
const _: () = { fn f<E: Eq>(it: halmark_search::Failure<E>) -> impl Eq { it } };
const _: () = { fn f<E: PartialEq>(it: halmark_search::Failure<E>) -> impl PartialEq { it } };
const _: () = { fn f<E: std::fmt::Debug>(it: halmark_search::Failure<E>) -> impl std::fmt::Debug { it } };
const _: () = { fn f<E>(it: halmark_search::Failure<E>) -> impl Send where E: Send { it } };
const _: () = { fn f<E>(it: halmark_search::Failure<E>) -> impl Sync where E: Sync { it } };
const _: () = { fn f<E>(it: halmark_search::Failure<E>) -> impl Unpin where E: Unpin { it } };
const _: () = { fn f<E>(it: halmark_search::Failure<E>) -> impl std::panic::RefUnwindSafe where E: std::panic::RefUnwindSafe { it } };
const _: () = { fn f<E>(it: halmark_search::Failure<E>) -> impl std::panic::UnwindSafe where E: std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_search::Outcome) { match it {
    halmark_search::Outcome::Timed(f0) => { let _: *const halmark_search::Time = f0; }
    halmark_search::Outcome::Rejected(f0) => { let _: *const String = f0; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_search::Outcome) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_search::Outcome) -> Option<f64> = halmark_search::Outcome::median_ns;
const _: () = { fn f<'a, Id>(it: &halmark_search::Progress<'a, Id>) { match it { halmark_search::Progress { next, tried, best_ns, .. } => { let _: *const Option<&'a Id> = next; let _: *const usize = tried; let _: *const Option<f64> = best_ns; } } } };
const _: () = { fn f<'a, Id: std::fmt::Debug>(it: halmark_search::Progress<'a, Id>) -> impl std::fmt::Debug { it } };
const _: () = { fn f<'a, Id>(it: halmark_search::Progress<'a, Id>) -> impl Send + Sync where Id: Sync { it } };
const _: () = { fn f<'a, Id>(it: halmark_search::Progress<'a, Id>) -> impl Unpin { it } };
const _: () = { fn f<'a, Id>(it: halmark_search::Progress<'a, Id>) -> impl std::panic::RefUnwindSafe + std::panic::UnwindSafe where Id: std::panic::RefUnwindSafe { it } };
const _: () = { fn f(it: &halmark_search::Search) { match it { halmark_search::Search { .. } => { } } } };
const _: () = { fn f(it: halmark_search::Search) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(Vec<Vec<usize>>, u64) -> halmark_search::Search = halmark_search::Search::new;
const _: fn(&mut halmark_search::Search, usize, Option<f64>) = halmark_search::Search::observe;
const _: fn(&mut halmark_search::Search) -> Option<usize> = halmark_search::Search::propose;
const _: () = { fn f(it: &halmark_search::Shard) { match it { halmark_search::Shard { .. } => { } } } };
const _: () = { fn f(it: halmark_search::Shard) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe + std::str::FromStr<Err = String> { it } };
const _: fn(halmark_search::Shard, usize) -> usize = halmark_search::Shard::budget;
const _: fn(halmark_search::Shard) -> usize = halmark_search::Shard::count;
const _: fn(halmark_search::Shard, usize) -> bool = halmark_search::Shard::has;
const _: fn(halmark_search::Shard) -> bool = halmark_search::Shard::is_merge;
const _: () = { fn f(it: &halmark_search::Time) { match it { halmark_search::Time { median_ns, samples, spread_ns, disturbed_percent, .. } => { let _: *const f64 = median_ns; let _: *const u32 = samples; let _: *const Option<f64> = spread_ns; let _: *const u8 = disturbed_percent; } } } };
const _: () = { fn f(it: halmark_search::Time) -> impl Clone + Copy + Default + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
use halmark_shader as _;
const _: () = { fn f(it: &halmark_shader::Binding) { match it { halmark_shader::Binding { .. } => { } } } };
const _: () = { fn f(it: halmark_shader::Binding) -> impl Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_shader::Binding) -> halmark_tensor::Access = halmark_shader::Binding::access;
const _: fn(&halmark_shader::Binding) -> u32 = halmark_shader::Binding::binding;
const _: fn(&halmark_shader::Binding) -> u32 = halmark_shader::Binding::group;
const _: fn(&halmark_shader::Binding) -> bool = halmark_shader::Binding::is_read_write;
const _: fn(&halmark_shader::Binding) -> bool = halmark_shader::Binding::is_uniform;
const _: for<'s> fn(&'s halmark_shader::Binding) -> &'s std::sync::Arc<halmark_shader::Layout> = halmark_shader::Binding::layout;
const _: fn(&halmark_shader::Binding) -> u64 = halmark_shader::Binding::min_byte_length;
const _: for<'s> fn(&'s halmark_shader::Binding) -> &'s str = halmark_shader::Binding::name;
const _: for<'s> fn(&'s halmark_shader::Binding) -> &'s halmark_shader::Place = halmark_shader::Binding::place;
const _: for<'s> fn(&'s halmark_shader::Binding) -> &'s halmark_shader::Role = halmark_shader::Binding::role;
const _: fn(&halmark_shader::Binding) -> Option<halmark_tensor::TensorType> = halmark_shader::Binding::type_hint;
const _: for<'s> fn(&'s halmark_shader::Binding) -> &'s str = halmark_shader::Binding::wgsl_type;
const _: () = { fn f(it: &halmark_shader::Dimension) { match it {
    halmark_shader::Dimension::Line => { }
    halmark_shader::Dimension::Plane => { }
    halmark_shader::Dimension::Layers => { }
    halmark_shader::Dimension::Cube => { }
    halmark_shader::Dimension::Cubes => { }
    halmark_shader::Dimension::Volume => { }
} } };
const _: () = { fn f(it: halmark_shader::Dimension) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_shader::EntryPoint) { match it { halmark_shader::EntryPoint { .. } => { } } } };
const _: () = { fn f(it: halmark_shader::EntryPoint) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: for<'s> fn(&'s halmark_shader::EntryPoint) -> &'s [halmark_shader::Binding] = halmark_shader::EntryPoint::bindings;
const _: fn(&halmark_shader::EntryPoint) -> Result<(), halmark_shader::Error> = halmark_shader::EntryPoint::check_bindable;
const _: fn(&halmark_shader::EntryPoint, usize) -> Result<(), halmark_shader::Error> = halmark_shader::EntryPoint::check_input_count;
const _: fn(&halmark_shader::EntryPoint, usize, &[&str]) -> Result<(), halmark_shader::Error> = halmark_shader::EntryPoint::check_inputs;
const _: fn(&halmark_shader::EntryPoint) -> usize = halmark_shader::EntryPoint::line;
const _: for<'s> fn(&'s halmark_shader::EntryPoint) -> &'s str = halmark_shader::EntryPoint::name;
const _: for<'s> fn(&'s halmark_shader::EntryPoint) -> &'s halmark_shader::Place = halmark_shader::EntryPoint::place;
const _: () = { fn f(it: &halmark_shader::Error) { match it { halmark_shader::Error { .. } => { } } } };
const _: () = { fn f(it: halmark_shader::Error) -> impl Clone + From<halmark_shader::Problem> + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { const fn f() -> usize { halmark_shader::Error::MAX_PROBLEMS } };
const _: () = { fn f<I0: IntoIterator<Item = halmark_shader::Problem>>() -> fn(I0) -> Result<(), halmark_shader::Error> { halmark_shader::Error::check } };
const _: for<'s> fn(&'s halmark_shader::Error) -> &'s [halmark_shader::Problem] = halmark_shader::Error::problems;
const _: () = { fn f(it: &halmark_shader::Expression) { match it { halmark_shader::Expression { text, place, .. } => { let _: *const String = text; let _: *const halmark_shader::Place = place; } } } };
const _: () = { fn f(it: halmark_shader::Expression) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_shader::Expression, &[i64]) -> Result<i64, halmark_shader::Problem> = halmark_shader::Expression::evaluate;
const _: fn(&halmark_shader::Expression, &[halmark_shader::Number]) -> String = halmark_shader::Expression::given;
const _: fn(i64, &halmark_shader::Place) -> halmark_shader::Expression = halmark_shader::Expression::integer;
const _: fn(&halmark_shader::Expression, &[halmark_shader::Number]) -> Result<i64, halmark_shader::Problem> = halmark_shader::Expression::integer_result;
const _: fn(&str) -> bool = halmark_shader::Expression::is_name;
const _: () = { fn f<'s>(a0: &'s halmark_shader::Expression) -> impl Iterator<Item = (&'s str, halmark_shader::Place)> { halmark_shader::Expression::names(a0) } };
const _: fn(&str, &halmark_shader::Place) -> Result<halmark_shader::Expression, halmark_shader::Problem> = halmark_shader::Expression::parse;
const _: fn(&str, &halmark_shader::Place) -> Result<halmark_shader::Expression, halmark_shader::Problem> = halmark_shader::Expression::parse_wgsl;
const _: fn(&halmark_shader::Expression, &[halmark_shader::Number]) -> Result<(halmark_shader::Number, bool), halmark_shader::Problem> = halmark_shader::Expression::result;
const _: () = { fn f(it: &halmark_shader::Field) { match it { halmark_shader::Field { name, offset, layout, .. } => { let _: *const String = name; let _: *const u32 = offset; let _: *const std::sync::Arc<halmark_shader::Layout> = layout; } } } };
const _: () = { fn f(it: halmark_shader::Field) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_shader::Format) { match it { halmark_shader::Format { name, element_type, channels, is_normalized, .. } => { let _: *const String = name; let _: *const halmark_tensor::ElementType = element_type; let _: *const usize = channels; let _: *const bool = is_normalized; } } } };
const _: () = { fn f(it: halmark_shader::Format) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&str) -> Option<halmark_shader::Format> = halmark_shader::Format::parse;
const _: fn(&halmark_shader::Format) -> Option<halmark_tensor::Structure> = halmark_shader::Format::structure;
const _: () = { fn f(it: &halmark_shader::Layout) { match it { halmark_shader::Layout { name, size, shape, .. } => { let _: *const String = name; let _: *const u64 = size; let _: *const halmark_shader::Shape = shape; } } } };
const _: () = { fn f(it: halmark_shader::Layout) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_shader::Layout, usize) -> Option<(halmark_tensor::ElementType, Vec<usize>)> = halmark_shader::Layout::buffer;
const _: fn(&halmark_shader::Layout, u64) -> Result<(), String> = halmark_shader::Layout::check_fit;
const _: for<'s> fn(&'s halmark_shader::Layout) -> Option<&'s halmark_shader::Layout> = halmark_shader::Layout::open_element;
const _: fn(&halmark_shader::Layout, halmark_tensor::ElementType) -> Option<halmark_tensor::Structure> = halmark_shader::Layout::structure;
const _: () = { fn f(it: &halmark_shader::Number) { match it {
    halmark_shader::Number::Integer(f0) => { let _: *const i64 = f0; }
    halmark_shader::Number::Float(f0) => { let _: *const f64 = f0; }
    halmark_shader::Number::Boolean(f0) => { let _: *const bool = f0; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_shader::Number) -> impl Clone + Copy + From<i64> + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&str) -> Option<halmark_shader::Number> = halmark_shader::Number::parse;
const _: fn(halmark_shader::Number) -> f64 = halmark_shader::Number::to_f64;
const _: () = { fn f(it: &halmark_shader::Parameter) { match it { halmark_shader::Parameter { .. } => { } } } };
const _: () = { fn f(it: halmark_shader::Parameter) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: for<'s> fn(&'s halmark_shader::Parameter) -> Option<&'s str> = halmark_shader::Parameter::initializer;
const _: for<'s> fn(&'s halmark_shader::Parameter) -> Option<(&'s str, &'s halmark_shader::Place)> = halmark_shader::Parameter::initializer_code;
const _: fn(&halmark_shader::Parameter) -> bool = halmark_shader::Parameter::is_constant;
const _: fn(&halmark_shader::Parameter) -> halmark_shader::ParameterKind = halmark_shader::Parameter::kind;
const _: fn(&halmark_shader::Parameter, halmark_shader::Number) -> String = halmark_shader::Parameter::literal;
const _: for<'s> fn(&'s halmark_shader::Parameter) -> &'s str = halmark_shader::Parameter::name;
const _: fn(&halmark_shader::Parameter) -> halmark_shader::Scalar = halmark_shader::Parameter::scalar;
const _: fn(&halmark_shader::Parameter) -> String = halmark_shader::Parameter::wgsl_type;
const _: () = { fn f(it: &halmark_shader::ParameterKind) { match it {
    halmark_shader::ParameterKind::Override => { }
    halmark_shader::ParameterKind::Constant => { }
    halmark_shader::ParameterKind::Define => { }
    halmark_shader::ParameterKind::WorkgroupSize => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_shader::ParameterKind) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_shader::Pipeline) { match it { halmark_shader::Pipeline { constants, workgroup_size, workgroup_bytes, immediate_bytes, .. } => { let _: *const Vec<(String, f64)> = constants; let _: *const [u32; 3] = workgroup_size; let _: *const u64 = workgroup_bytes; let _: *const u64 = immediate_bytes; } } } };
const _: () = { fn f(it: halmark_shader::Pipeline) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_shader::PipelineError) { match it {
    halmark_shader::PipelineError::MissingOverride(f0) => { let _: *const String = f0; }
    halmark_shader::PipelineError::OversizedWorkgroup => { }
    halmark_shader::PipelineError::Invalid(f0) => { let _: *const halmark_shader::Problem = f0; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_shader::PipelineError) -> impl From<halmark_shader::Problem> + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_shader::Place) { match it { halmark_shader::Place { file, span, .. } => { let _: *const std::sync::Arc<halmark_shader::SourceFile> = file; let _: *const std::ops::Range<usize> = span; } } } };
const _: () = { fn f(it: halmark_shader::Place) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&str, &str) -> halmark_shader::Place = halmark_shader::Place::argument;
const _: fn(&halmark_shader::Place, &str, std::ops::Range<usize>) -> halmark_shader::Place = halmark_shader::Place::narrow;
const _: for<'s> fn(&'s halmark_shader::Place) -> &'s str = halmark_shader::Place::text;
const _: () = { fn f(it: &halmark_shader::Preprocessing) { match it { halmark_shader::Preprocessing { defines, fallbacks, include_paths, preludes, .. } => { let _: *const Vec<String> = defines; let _: *const Vec<String> = fallbacks; let _: *const Vec<std::path::PathBuf> = include_paths; let _: *const Vec<std::path::PathBuf> = preludes; } } } };
const _: () = { fn f(it: halmark_shader::Preprocessing) -> impl Clone + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_shader::Problem) { match it { halmark_shader::Problem { .. } => { } } } };
const _: () = { fn f(it: halmark_shader::Problem) -> impl Clone + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: Into<String>>() -> fn(&halmark_shader::Place, I0) -> halmark_shader::Problem { halmark_shader::Problem::at } };
const _: fn(&halmark_shader::Problem) -> Option<usize> = halmark_shader::Problem::line;
const _: for<'s> fn(&'s halmark_shader::Problem) -> &'s str = halmark_shader::Problem::message;
const _: () = { fn f<I0: Into<String>>() -> fn(I0) -> halmark_shader::Problem { halmark_shader::Problem::new } };
const _: for<'s> fn(&'s halmark_shader::Problem) -> Option<&'s std::path::Path> = halmark_shader::Problem::path;
const _: fn(&halmark_shader::Place, &str) -> halmark_shader::Problem = halmark_shader::Problem::syntax;
const _: () = { fn f(it: &halmark_shader::Reflection) { match it { halmark_shader::Reflection { .. } => { } } } };
const _: () = { fn f(it: halmark_shader::Reflection) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: for<'s> fn(&'s halmark_shader::Reflection) -> &'s std::sync::Arc<[u8]> = halmark_shader::Reflection::code;
const _: fn(&halmark_shader::Reflection, &str) -> bool = halmark_shader::Reflection::declares_binding;
const _: for<'s> fn(&'s halmark_shader::Reflection) -> Option<&'s halmark_shader::Problem> = halmark_shader::Reflection::doubt;
const _: for<'s> fn(&'s halmark_shader::Reflection, Option<&str>) -> Result<&'s halmark_shader::EntryPoint, halmark_shader::Problem> = halmark_shader::Reflection::entry_point;
const _: fn(&halmark_shader::Reflection, &str, &[(String, f64)]) -> Option<String> = halmark_shader::Reflection::missing_override;
const _: fn(&std::sync::Arc<halmark_shader::SourceFile>) -> Result<halmark_shader::Reflection, halmark_shader::Problem> = halmark_shader::Reflection::new;
const _: fn(&halmark_shader::Reflection, &str, &[(String, f64)]) -> Result<halmark_shader::Pipeline, halmark_shader::PipelineError> = halmark_shader::Reflection::pipeline;
const _: for<'s> fn(&'s halmark_shader::Reflection) -> &'s str = halmark_shader::Reflection::written;
const _: () = { fn f(it: &halmark_shader::Role) { match it {
    halmark_shader::Role::Storage(f0) => { let _: *const bool = f0; }
    halmark_shader::Role::Uniform => { }
    halmark_shader::Role::Immediate => { }
    halmark_shader::Role::Texture(f0) => { let _: *const halmark_shader::Texture = f0; }
    halmark_shader::Role::Sampler(f0) => { let _: *const bool = f0; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_shader::Role) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_shader::Scalar) { match it { halmark_shader::Scalar { .. } => { } } } };
const _: () = { fn f(it: halmark_shader::Scalar) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { const fn f() -> halmark_shader::Scalar { halmark_shader::Scalar::I64 } };
const _: fn(halmark_shader::Scalar, halmark_shader::Number) -> Result<halmark_shader::Number, String> = halmark_shader::Scalar::convert;
const _: fn(halmark_shader::Scalar) -> bool = halmark_shader::Scalar::is_float;
const _: fn(halmark_shader::Scalar, halmark_shader::Number, &mut [u8]) -> Result<(), String> = halmark_shader::Scalar::store;
const _: () = { fn f(it: &halmark_shader::Shader) { match it { halmark_shader::Shader { .. } => { } } } };
const _: () = { fn f(it: halmark_shader::Shader) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'s>(a0: &'s halmark_shader::Shader) -> impl Iterator<Item = (&'s str, &'s str)> { halmark_shader::Shader::defines(a0) } };
const _: for<'s> fn(&'s halmark_shader::Shader, Option<&str>) -> Result<&'s halmark_shader::EntryPoint, halmark_shader::Error> = halmark_shader::Shader::entry_point;
const _: for<'s> fn(&'s halmark_shader::Shader) -> &'s [halmark_shader::EntryPoint] = halmark_shader::Shader::entry_points;
const _: for<'s> fn(&'s halmark_shader::Shader) -> &'s halmark_shader::SourceFile = halmark_shader::Shader::file;
const _: () = { fn f<'s>(a0: &'s halmark_shader::Shader) -> impl Iterator<Item = &'s halmark_shader::SourceFile> { halmark_shader::Shader::files(a0) } };
const _: fn(&halmark_shader::Shader, &str) -> halmark_shader::Shader = halmark_shader::Shader::focused_on;
const _: () = { fn f<I0: AsRef<std::path::Path>>() -> fn(I0) -> Result<halmark_shader::Shader, halmark_shader::Error> { halmark_shader::Shader::open } };
const _: for<'s> fn(&'s halmark_shader::Shader) -> &'s std::sync::Arc<halmark_shader::Reflection> = halmark_shader::Shader::original;
const _: for<'s> fn(&'s halmark_shader::Shader, &str) -> Option<&'s halmark_shader::Parameter> = halmark_shader::Shader::parameter;
const _: for<'s> fn(&'s halmark_shader::Shader) -> &'s [halmark_shader::Parameter] = halmark_shader::Shader::parameters;
const _: fn(&std::sync::Arc<halmark_shader::SourceFile>, &halmark_shader::Preprocessing) -> Result<halmark_shader::Shader, halmark_shader::Problem> = halmark_shader::Shader::parse;
const _: () = { fn f<'s>(a0: &'s halmark_shader::Shader) -> impl Iterator<Item = &'s str> { halmark_shader::Shader::switches(a0) } };
const _: fn(&halmark_shader::Shader, &[(&halmark_shader::Parameter, halmark_shader::Number)]) -> Result<std::sync::Arc<halmark_shader::Reflection>, halmark_shader::Problem> = halmark_shader::Shader::variant;
const _: () = { fn f(it: &halmark_shader::Shape) { match it {
    halmark_shader::Shape::Scalar(f0) => { let _: *const halmark_shader::Scalar = f0; }
    halmark_shader::Shape::Sequence { element, count, stride } => { let _: *const std::sync::Arc<halmark_shader::Layout> = element; let _: *const Option<u32> = count; let _: *const u32 = stride; }
    halmark_shader::Shape::Struct(f0) => { let _: *const Vec<halmark_shader::Field> = f0; }
    halmark_shader::Shape::Opaque => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_shader::Shape) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_shader::SourceFile) { match it { halmark_shader::SourceFile { .. } => { } } } };
const _: () = { fn f(it: halmark_shader::SourceFile) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: for<'s> fn(&'s halmark_shader::SourceFile) -> &'s [u8] = halmark_shader::SourceFile::bytes;
const _: () = { fn f<I0: AsRef<std::path::Path>>() -> fn(I0, Vec<u8>) -> std::io::Result<std::sync::Arc<halmark_shader::SourceFile>> { halmark_shader::SourceFile::new } };
const _: for<'s> fn(&'s halmark_shader::SourceFile) -> &'s std::path::Path = halmark_shader::SourceFile::path;
const _: fn(&std::sync::Arc<halmark_shader::SourceFile>, std::ops::Range<usize>) -> halmark_shader::Place = halmark_shader::SourceFile::place;
const _: fn(&std::path::Path) -> std::io::Result<std::sync::Arc<halmark_shader::SourceFile>> = halmark_shader::SourceFile::read;
const _: () = { fn f<I0: std::io::Read>() -> fn(&std::path::Path, I0) -> std::io::Result<std::sync::Arc<halmark_shader::SourceFile>> { halmark_shader::SourceFile::read_from } };
const _: for<'s> fn(&'s halmark_shader::SourceFile) -> &'s str = halmark_shader::SourceFile::text;
const _: () = { fn f(it: &halmark_shader::Texels) { match it {
    halmark_shader::Texels::Float => { }
    halmark_shader::Texels::Signed => { }
    halmark_shader::Texels::Unsigned => { }
    halmark_shader::Texels::Depth => { }
    halmark_shader::Texels::Stored(f0, f1, f2) => { let _: *const halmark_shader::Format = f0; let _: *const halmark_tensor::Access = f1; let _: *const bool = f2; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_shader::Texels) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_shader::Texture) { match it { halmark_shader::Texture { dimension, texels, .. } => { let _: *const halmark_shader::Dimension = dimension; let _: *const halmark_shader::Texels = texels; } } } };
const _: () = { fn f(it: halmark_shader::Texture) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_shader::Texture, &[usize]) -> Result<[usize; 3], &'static str> = halmark_shader::Texture::extent;
const _: fn(&halmark_shader::Texture, halmark_tensor::ElementType, usize) -> halmark_shader::Format = halmark_shader::Texture::format_for;
const _: fn(&halmark_shader::Texture, &halmark_shader::Format) -> bool = halmark_shader::Texture::takes;
const _: () = { fn f<'a, I1: IntoIterator<Item = &'a str>>() -> fn(&str, &str, I1) -> String { halmark_shader::choices } };
const _: () = { fn f<'a, I1: IntoIterator<Item = &'a str>>() -> fn(&str, I1) -> Option<&'a str> { halmark_shader::closest } };
use halmark_stats as _;
const _: () = { fn f(it: &halmark_stats::Distribution) { match it { halmark_stats::Distribution { .. } => { } } } };
const _: () = { fn f(it: halmark_stats::Distribution) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_stats::Distribution) -> u64 = halmark_stats::Distribution::count;
const _: fn(&mut halmark_stats::Distribution, f64) -> Result<(), halmark_stats::Error> = halmark_stats::Distribution::insert;
const _: fn(&halmark_stats::Distribution) -> Option<f64> = halmark_stats::Distribution::max;
const _: fn(&halmark_stats::Distribution) -> Option<f64> = halmark_stats::Distribution::mean;
const _: fn(&halmark_stats::Distribution) -> Option<f64> = halmark_stats::Distribution::median;
const _: fn(&mut halmark_stats::Distribution, &halmark_stats::Distribution) = halmark_stats::Distribution::merge;
const _: fn(&halmark_stats::Distribution) -> Option<f64> = halmark_stats::Distribution::min;
const _: fn() -> halmark_stats::Distribution = halmark_stats::Distribution::new;
const _: fn(&halmark_stats::Distribution, f64) -> Option<f64> = halmark_stats::Distribution::quantile;
const _: fn(&halmark_stats::Distribution) -> f64 = halmark_stats::Distribution::sum;
const _: () = { fn f(it: &halmark_stats::Error) { match it {
    halmark_stats::Error::TooFewValues(f0) => { let _: *const usize = f0; }
    halmark_stats::Error::OutOfRange(f0) => { let _: *const f64 = f0; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_stats::Error) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_stats::Estimate) { match it { halmark_stats::Estimate { .. } => { } } } };
const _: () = { fn f(it: halmark_stats::Estimate) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_stats::Estimate, f64) -> [f64; 2] = halmark_stats::Estimate::interval;
const _: fn(&halmark_stats::Estimate, &halmark_stats::Estimate) -> halmark_stats::Estimate = halmark_stats::Estimate::minus;
const _: fn(f64, f64, usize) -> Result<halmark_stats::Estimate, halmark_stats::Error> = halmark_stats::Estimate::of_mean;
const _: fn(&[f64]) -> Result<halmark_stats::Estimate, halmark_stats::Error> = halmark_stats::Estimate::of_trimmed_mean;
const _: fn(&halmark_stats::Estimate) -> f64 = halmark_stats::Estimate::value;
const _: () = { fn f(it: &halmark_stats::Random) { match it { halmark_stats::Random { .. } => { } } } };
const _: () = { fn f(it: halmark_stats::Random) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&mut halmark_stats::Random, usize) -> usize = halmark_stats::Random::below;
const _: fn(&mut halmark_stats::Random) -> u64 = halmark_stats::Random::bits;
const _: fn(u64) -> halmark_stats::Random = halmark_stats::Random::new;
const _: () = { fn f<T, E>(it: halmark_stats::Result<T, E>) -> Result<T, E> { it } };
const _: () = { fn f<T, E>(it: halmark_stats::Result<T>) -> halmark_stats::Result<T, halmark_stats::Error> { it } };
const _: () = { fn f(it: &halmark_stats::Summary) { match it { halmark_stats::Summary { mean, median, stddev, cv, .. } => { let _: *const f64 = mean; let _: *const f64 = median; let _: *const f64 = stddev; let _: *const f64 = cv; } } } };
const _: () = { fn f(it: halmark_stats::Summary) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&[f64]) -> Result<halmark_stats::Summary, halmark_stats::Error> = halmark_stats::Summary::of;
const _: fn(&[f64]) -> Option<f64> = halmark_stats::trimmed_mean;
use halmark_tensor as _;
const _: () = { fn f(it: &halmark_tensor::Access) { match it {
    halmark_tensor::Access::Read => { }
    halmark_tensor::Access::Write => { }
    halmark_tensor::Access::ReadWrite => { }
} } };
const _: () = { fn f(it: halmark_tensor::Access) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(halmark_tensor::Access) -> bool = halmark_tensor::Access::reads;
const _: fn(halmark_tensor::Access) -> bool = halmark_tensor::Access::writes;
const _: () = { const fn f<This: ?Sized + halmark_tensor::Element>() -> halmark_tensor::ElementType { <This as halmark_tensor::Element>::TYPE } };
const _: () = { fn f<This: ?Sized + halmark_tensor::Element>(it: Box<This>) -> Box<impl ?Sized + Copy> { it } };
const _: () = { fn f(it: &halmark_tensor::ElementType) { match it { halmark_tensor::ElementType { .. } => { } } } };
const _: () = { fn f(it: halmark_tensor::ElementType) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe + std::str::FromStr<Err = halmark_tensor::Error> { it } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::BF16 } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::BYTES } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::CF128 } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::CF64 } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::F16 } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::F32 } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::F64 } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::F8E4M3FN } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::F8E4M3FNUZ } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::F8E5M2 } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::F8E5M2FNUZ } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::F8E8M0FNU } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::I1 } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::I16 } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::I2 } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::I32 } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::I4 } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::I64 } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::I8 } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::SI16 } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::SI32 } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::SI64 } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::SI8 } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::UI16 } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::UI32 } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::UI64 } };
const _: () = { const fn f() -> halmark_tensor::ElementType { halmark_tensor::ElementType::UI8 } };
const _: fn(halmark_tensor::ElementType) -> usize = halmark_tensor::ElementType::bit_count;
const _: fn(halmark_tensor::ElementType, usize) -> Option<usize> = halmark_tensor::ElementType::byte_length;
const _: fn(u32) -> Option<halmark_tensor::ElementType> = halmark_tensor::ElementType::from_hal_code;
const _: fn(halmark_tensor::ElementType) -> u32 = halmark_tensor::ElementType::hal_code;
const _: fn(halmark_tensor::ElementType, halmark_tensor::ElementType) -> bool = halmark_tensor::ElementType::is_compatible_with;
const _: fn(halmark_tensor::ElementType) -> bool = halmark_tensor::ElementType::is_float;
const _: fn(halmark_tensor::ElementType) -> bool = halmark_tensor::ElementType::is_integer;
const _: () = { fn f(it: &halmark_tensor::Error) { match it { halmark_tensor::Error { .. } => { } } } };
const _: () = { fn f(it: halmark_tensor::Error) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_tensor::Error) -> halmark_tensor::ErrorKind = halmark_tensor::Error::kind;
const _: () = { fn f(it: &halmark_tensor::ErrorKind) { match it {
    halmark_tensor::ErrorKind::Syntax => { }
    halmark_tensor::ErrorKind::OutOfRange => { }
    halmark_tensor::ErrorKind::Mismatch => { }
    halmark_tensor::ErrorKind::LimitExceeded => { }
    halmark_tensor::ErrorKind::Malformed => { }
    halmark_tensor::ErrorKind::Unsupported => { }
    halmark_tensor::ErrorKind::Io => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_tensor::ErrorKind) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_tensor::Mismatch) { match it { halmark_tensor::Mismatch { .. } => { } } } };
const _: () = { fn f(it: halmark_tensor::Mismatch) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_tensor::Mismatch) -> halmark_tensor::MismatchKind = halmark_tensor::Mismatch::kind;
const _: () = { fn f(it: &halmark_tensor::MismatchKind) { match it {
    halmark_tensor::MismatchKind::Type => { }
    halmark_tensor::MismatchKind::Element(f0) => { let _: *const usize = f0; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_tensor::MismatchKind) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<T, E>(it: halmark_tensor::Result<T, E>) -> Result<T, E> { it } };
const _: () = { fn f<T, E>(it: halmark_tensor::Result<T>) -> halmark_tensor::Result<T, halmark_tensor::Error> { it } };
const _: () = { fn f(it: &halmark_tensor::Scalar) { match it {
    halmark_tensor::Scalar::I32(f0) => { let _: *const i32 = f0; }
    halmark_tensor::Scalar::I64(f0) => { let _: *const i64 = f0; }
    halmark_tensor::Scalar::F32(f0) => { let _: *const f32 = f0; }
    halmark_tensor::Scalar::F64(f0) => { let _: *const f64 = f0; }
} } };
const _: () = { fn f(it: halmark_tensor::Scalar) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(halmark_tensor::Scalar) -> halmark_tensor::ScalarType = halmark_tensor::Scalar::scalar_type;
const _: () = { fn f(it: &halmark_tensor::ScalarType) { match it {
    halmark_tensor::ScalarType::I32 => { }
    halmark_tensor::ScalarType::I64 => { }
    halmark_tensor::ScalarType::F32 => { }
    halmark_tensor::ScalarType::F64 => { }
} } };
const _: () = { fn f(it: halmark_tensor::ScalarType) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(halmark_tensor::ScalarType) -> halmark_tensor::ElementType = halmark_tensor::ScalarType::element_type;
const _: () = { fn f(it: &halmark_tensor::Structure) { match it { halmark_tensor::Structure { .. } => { } } } };
const _: () = { fn f(it: halmark_tensor::Structure) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&str, halmark_tensor::Structure, Option<u32>, u32) -> halmark_tensor::Structure = halmark_tensor::Structure::array;
const _: fn() -> halmark_tensor::Structure = halmark_tensor::Structure::blue_first;
const _: fn() -> halmark_tensor::Structure = halmark_tensor::Structure::normalized;
const _: fn(&str, Vec<(String, u32, halmark_tensor::Structure)>, u32) -> halmark_tensor::Structure = halmark_tensor::Structure::record;
const _: fn(&str, halmark_tensor::ElementType, bool) -> halmark_tensor::Structure = halmark_tensor::Structure::scalar;
const _: fn(&halmark_tensor::Structure, usize) -> usize = halmark_tensor::Structure::size;
const _: () = { fn f(it: &halmark_tensor::Tensor) { match it { halmark_tensor::Tensor { .. } => { } } } };
const _: () = { fn f(it: halmark_tensor::Tensor) -> impl Clone + Eq + From<halmark_tensor::Scalar> + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe + std::str::FromStr<Err = halmark_tensor::Error> { it } };
const _: for<'s> fn(&'s halmark_tensor::Tensor) -> &'s [u8] = halmark_tensor::Tensor::bytes;
const _: fn(&halmark_tensor::Tensor, &halmark_tensor::Structure) -> Result<halmark_tensor::Tensor, halmark_tensor::Error> = halmark_tensor::Tensor::conform;
const _: fn(&halmark_tensor::Tensor, halmark_tensor::ElementType) -> Result<halmark_tensor::Tensor, halmark_tensor::Error> = halmark_tensor::Tensor::convert;
const _: () = { fn f<'s>(a0: &'s halmark_tensor::Tensor, a1: usize) -> impl std::fmt::Display + 's { halmark_tensor::Tensor::display(a0, a1) } };
const _: () = { fn f<'s>(a0: &'s halmark_tensor::Tensor, a1: usize) -> impl std::fmt::Display + 's { halmark_tensor::Tensor::display_typed(a0, a1) } };
const _: fn(&halmark_tensor::Tensor) -> usize = halmark_tensor::Tensor::element_count;
const _: fn(&halmark_tensor::Tensor) -> halmark_tensor::ElementType = halmark_tensor::Tensor::element_type;
const _: () = { fn f<T: halmark_tensor::Element>() -> fn(Vec<usize>, &[T]) -> Result<halmark_tensor::Tensor, halmark_tensor::Error> { halmark_tensor::Tensor::from_slice::<T> } };
const _: fn(&halmark_tensor::Tensor, usize) -> Option<f64> = halmark_tensor::Tensor::get_f64;
const _: fn(halmark_tensor::Tensor) -> Vec<u8> = halmark_tensor::Tensor::into_bytes;
const _: fn(halmark_tensor::ElementType, Vec<usize>, Vec<u8>) -> Result<halmark_tensor::Tensor, halmark_tensor::Error> = halmark_tensor::Tensor::new;
const _: fn(&mut dyn std::io::Read) -> Result<halmark_tensor::Tensor, halmark_tensor::Error> = halmark_tensor::Tensor::read_npy;
const _: fn(halmark_tensor::Tensor, Option<&halmark_tensor::Structure>) -> halmark_tensor::Tensor = halmark_tensor::Tensor::reordered_for;
const _: for<'s> fn(&'s halmark_tensor::Tensor) -> &'s [usize] = halmark_tensor::Tensor::shape;
const _: fn(&halmark_tensor::Tensor) -> halmark_tensor::TensorType = halmark_tensor::Tensor::tensor_type;
const _: fn(&halmark_tensor::Tensor, halmark_tensor::ElementType, usize, bool) -> Result<halmark_tensor::Tensor, halmark_tensor::Error> = halmark_tensor::Tensor::to_texels;
const _: () = { fn f<T: halmark_tensor::Element>() -> fn(&halmark_tensor::Tensor) -> Result<Vec<T>, halmark_tensor::Error> { halmark_tensor::Tensor::to_vec::<T> } };
const _: fn(halmark_tensor::Tensor, Option<halmark_tensor::Structure>) -> halmark_tensor::Tensor = halmark_tensor::Tensor::with_structure;
const _: fn(&halmark_tensor::Tensor, &mut dyn std::io::Write) -> Result<(), halmark_tensor::Error> = halmark_tensor::Tensor::write_npy;
const _: fn(&halmark_tensor::Tensor, &mut dyn std::io::Write) -> Result<(), halmark_tensor::Error> = halmark_tensor::Tensor::write_png;
const _: fn(halmark_tensor::ElementType, Vec<usize>) -> Result<halmark_tensor::Tensor, halmark_tensor::Error> = halmark_tensor::Tensor::zeros;
const _: () = { fn f(it: &halmark_tensor::TensorType) { match it { halmark_tensor::TensorType { .. } => { } } } };
const _: () = { fn f(it: halmark_tensor::TensorType) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe + std::str::FromStr<Err = halmark_tensor::Error> { it } };
const _: fn(&halmark_tensor::TensorType, &halmark_tensor::Tensor) -> bool = halmark_tensor::TensorType::accepts;
const _: for<'s> fn(&'s halmark_tensor::TensorType) -> &'s [Option<usize>] = halmark_tensor::TensorType::dims;
const _: fn(&halmark_tensor::TensorType) -> halmark_tensor::ElementType = halmark_tensor::TensorType::element_type;
const _: fn(halmark_tensor::ElementType, Vec<Option<usize>>) -> halmark_tensor::TensorType = halmark_tensor::TensorType::new;
const _: fn(&halmark_tensor::TensorType) -> Option<Vec<usize>> = halmark_tensor::TensorType::static_shape;
const _: fn(halmark_tensor::ElementType, &[usize]) -> halmark_tensor::TensorType = halmark_tensor::TensorType::with_shape;
const _: fn(halmark_tensor::TensorType, Option<halmark_tensor::Structure>) -> halmark_tensor::TensorType = halmark_tensor::TensorType::with_structure;
const _: () = { fn f(it: &halmark_tensor::Tolerance) { match it { halmark_tensor::Tolerance { .. } => { } } } };
const _: () = { fn f(it: halmark_tensor::Tolerance) -> impl Clone + Copy + Default + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_tensor::Tolerance, &halmark_tensor::Tensor, &halmark_tensor::Tensor) -> Result<(), halmark_tensor::Mismatch> = halmark_tensor::Tolerance::compare;
const _: fn(&halmark_tensor::Tolerance, &halmark_tensor::Value, &halmark_tensor::Value) -> Result<(), halmark_tensor::Mismatch> = halmark_tensor::Tolerance::compare_values;
const _: fn() -> halmark_tensor::Tolerance = halmark_tensor::Tolerance::exact;
const _: fn(halmark_tensor::Tolerance) -> halmark_tensor::Tolerance = halmark_tensor::Tolerance::scaled;
const _: fn(halmark_tensor::Tolerance, f64) -> halmark_tensor::Tolerance = halmark_tensor::Tolerance::with_bf16;
const _: fn(halmark_tensor::Tolerance, f64) -> halmark_tensor::Tolerance = halmark_tensor::Tolerance::with_f16;
const _: fn(halmark_tensor::Tolerance, f64) -> halmark_tensor::Tolerance = halmark_tensor::Tolerance::with_f32;
const _: fn(halmark_tensor::Tolerance, f64) -> halmark_tensor::Tolerance = halmark_tensor::Tolerance::with_f64;
const _: fn(halmark_tensor::Tolerance, f64) -> halmark_tensor::Tolerance = halmark_tensor::Tolerance::with_relative;
const _: () = { fn f(it: &halmark_tensor::Value) { match it {
    halmark_tensor::Value::Null => { }
    halmark_tensor::Value::Scalar(f0) => { let _: *const halmark_tensor::Scalar = f0; }
    halmark_tensor::Value::Tensor(f0) => { let _: *const halmark_tensor::Tensor = f0; }
    halmark_tensor::Value::Storage(f0) => { let _: *const halmark_tensor::Tensor = f0; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_tensor::Value) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_tensor::ValueHint) { match it {
    halmark_tensor::ValueHint::Unknown => { }
    halmark_tensor::ValueHint::Scalar(f0) => { let _: *const halmark_tensor::ScalarType = f0; }
    halmark_tensor::ValueHint::AnyTensor => { }
    halmark_tensor::ValueHint::Tensor(f0) => { let _: *const halmark_tensor::TensorType = f0; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_tensor::ValueHint) -> impl Clone + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_tensor::ValueParser) { match it { halmark_tensor::ValueParser { .. } => { } } } };
const _: () = { fn f(it: halmark_tensor::ValueParser) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: AsRef<str>>() -> fn(&halmark_tensor::ValueParser, &[I0], &[halmark_tensor::ValueHint]) -> Result<Vec<halmark_tensor::Value>, halmark_tensor::Error> { halmark_tensor::ValueParser::parse } };
const _: fn(halmark_tensor::ValueParser, u64) -> halmark_tensor::ValueParser = halmark_tensor::ValueParser::with_seed;
const _: () = { fn f<I0: AsRef<std::path::Path>>() -> fn(I0) -> bool { halmark_tensor::is_png } };
const _: () = { fn f<I0: std::io::Read + std::io::Seek>() -> fn(I0) -> Result<Vec<(String, halmark_tensor::Tensor)>, halmark_tensor::Error> { halmark_tensor::read_npz } };
use halmark_text as _;
const _: () = { fn f<R>(it: &halmark_text::TextStream<R>) { match it { halmark_text::TextStream { .. } => { } } } };
const _: () = { fn f<R: std::io::Read>() -> fn(&mut halmark_text::TextStream<R>, &mut String) -> std::io::Result<bool> { halmark_text::TextStream::<R>::append_to } };
const _: () = { fn f<R: std::io::Read>() -> fn(&halmark_text::TextStream<R>) -> &'static str { halmark_text::TextStream::<R>::encoding } };
const _: () = { fn f<R: std::io::Read>() -> fn(R, usize) -> halmark_text::TextStream<R> { halmark_text::TextStream::<R>::new } };
const _: () = { fn f<R>(it: halmark_text::TextStream<R>) -> impl Send where R: Send { it } };
const _: () = { fn f<R>(it: halmark_text::TextStream<R>) -> impl Sync where R: Sync { it } };
const _: () = { fn f<R>(it: halmark_text::TextStream<R>) -> impl Unpin where R: Unpin { it } };
const _: () = { fn f<R>(it: halmark_text::TextStream<R>) -> impl std::panic::RefUnwindSafe where R: std::panic::RefUnwindSafe { it } };
const _: () = { fn f<R>(it: halmark_text::TextStream<R>) -> impl std::panic::UnwindSafe where R: std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_text::Width) { match it { halmark_text::Width(f0) => { let _: *const usize = f0; } } } };
const _: () = { fn f(it: halmark_text::Width) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { const fn f() -> halmark_text::Width { halmark_text::Width::ANY } };
const _: () = { fn f<'a, I1: Iterator<Item = &'a str>>() -> fn(halmark_text::Width, I1) -> Vec<String> { halmark_text::Width::lines } };
const _: fn(halmark_text::Width, &str, &str) -> String = halmark_text::Width::paragraph;
const _: () = { fn f<I0: AsRef<[String]>>() -> fn(halmark_text::Width, &[I0], &[usize], &[usize]) -> String { halmark_text::Width::table } };
const _: fn(&str) -> bool = halmark_text::could_be_formula;
const _: fn(&str, usize) -> String = halmark_text::cut;
const _: fn(&[u8]) -> Option<std::borrow::Cow<'_, str>> = halmark_text::decode;
const _: fn(&[u8]) -> std::borrow::Cow<'_, str> = halmark_text::decode_lossy;
const _: fn(f64) -> String = halmark_text::duration;
const _: fn(f64) -> (f64, &'static str) = halmark_text::duration_unit;
const _: fn(&[u8]) -> String = halmark_text::hex;
const _: fn(&str) -> String = halmark_text::inert;
const _: fn(&str) -> String = halmark_text::inert_json;
const _: fn(&str, &str) -> String = halmark_text::inert_lines;
const _: () = { fn f<const N: usize>() -> fn(&[[String; N]], &[usize]) -> String { halmark_text::markdown_table::<N> } };
const _: fn(&str) -> String = halmark_text::quoted;
const _: fn(f64, &str) -> String = halmark_text::rate;
const _: fn(&str) -> String = halmark_text::shell_word;
const _: fn(&str) -> String = halmark_text::short_name;
const _: () = { fn f<const N: usize>() -> fn(&[[String; N]], &[usize]) -> String { halmark_text::table::<N> } };
const _: fn(f64) -> String = halmark_text::three_digits;
use halmark_tune as _;
const _: () = { fn f(it: &halmark_tune::Budget) { match it {
    halmark_tune::Budget::Automatic => { }
    halmark_tune::Budget::Candidates(f0) => { let _: *const usize = f0; }
    halmark_tune::Budget::Time(f0) => { let _: *const std::time::Duration = f0; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_tune::Budget) -> impl Clone + Copy + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_tune::Case) { match it { halmark_tune::Case { function, inputs, expectation, .. } => { let _: *const String = function; let _: *const Option<Vec<halmark_program::Value>> = inputs; let _: *const Option<halmark_program::Expectation> = expectation; } } } };
const _: () = { fn f(it: halmark_tune::Case) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: Into<String>>() -> fn(I0) -> halmark_tune::Case { halmark_tune::Case::new } };
const _: () = { fn f(it: &halmark_tune::Error) { match it { halmark_tune::Error { .. } => { } } } };
const _: () = { fn f(it: halmark_tune::Error) -> impl Clone + From<halmark_launch::Error> + From<halmark_profile::Error> + From<halmark_program::Error> + From<halmark_shader::Error> + From<halmark_tune::cache::Error> + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_tune::Error) -> halmark_tune::ErrorKind = halmark_tune::Error::kind;
const _: () = { fn f(it: &halmark_tune::ErrorKind) { match it {
    halmark_tune::ErrorKind::InvalidOption => { }
    halmark_tune::ErrorKind::Failed => { }
    halmark_tune::ErrorKind::WrongResult => { }
    halmark_tune::ErrorKind::DeviceLost => { }
    halmark_tune::ErrorKind::Cache => { }
    halmark_tune::ErrorKind::Cancelled => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_tune::ErrorKind) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_tune::KernelReport) { match it { halmark_tune::KernelReport { name, selected, others, rejected, space, .. } => { let _: *const String = name; let _: *const halmark_tune::Timed = selected; let _: *const Vec<halmark_tune::Timed> = others; let _: *const Vec<halmark_tune::Rejected> = rejected; let _: *const usize = space; } } } };
const _: () = { fn f(it: halmark_tune::KernelReport) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_tune::KernelReport) -> usize = halmark_tune::KernelReport::cached;
const _: fn(&halmark_tune::KernelReport) -> Option<f64> = halmark_tune::KernelReport::default_median_ns;
const _: fn(&halmark_tune::KernelReport) -> usize = halmark_tune::KernelReport::measured;
const _: () = { fn f<'s>(a0: &'s halmark_tune::KernelReport) -> impl Iterator<Item = &'s halmark_tune::Timed> { halmark_tune::KernelReport::ranking(a0) } };
const _: () = { const fn f() -> usize { halmark_tune::MAX_CANDIDATES } };
const _: () = { fn f(it: &halmark_tune::Options) { match it { halmark_tune::Options { cases, tolerance, budget, seed, warmup_runs, samples, shard, .. } => { let _: *const Vec<halmark_tune::Case> = cases; let _: *const halmark_tensor::Tolerance = tolerance; let _: *const halmark_tune::Budget = budget; let _: *const u64 = seed; let _: *const u32 = warmup_runs; let _: *const u32 = samples; let _: *const Option<halmark_search::Shard> = shard; } } } };
const _: () = { fn f(it: halmark_tune::Options) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'a>(it: &halmark_tune::Progress<'a>) { match it { halmark_tune::Progress { kernel, values, tried, planned, best_ns, .. } => { let _: *const &'a str = kernel; let _: *const Option<&'a [(String, halmark_shader::Number)]> = values; let _: *const usize = tried; let _: *const usize = planned; let _: *const Option<f64> = best_ns; } } } };
const _: () = { fn f<'a>(it: halmark_tune::Progress<'a>) -> impl Clone + Copy + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_tune::Rejected) { match it { halmark_tune::Rejected { values, reason, .. } => { let _: *const Vec<(String, halmark_shader::Number)> = values; let _: *const String = reason; } } } };
const _: () = { fn f(it: halmark_tune::Rejected) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_tune::Report) { match it { halmark_tune::Report { kernels, settings, warnings, .. } => { let _: *const Vec<halmark_tune::KernelReport> = kernels; let _: *const halmark_manifest::Settings = settings; let _: *const Vec<String> = warnings; } } } };
const _: () = { fn f(it: halmark_tune::Report) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<T, E>(it: halmark_tune::Result<T, E>) -> Result<T, E> { it } };
const _: () = { fn f<T, E>(it: halmark_tune::Result<T>) -> halmark_tune::Result<T, halmark_tune::Error> { it } };
const _: () = { fn f(it: &halmark_tune::Timed) { match it { halmark_tune::Timed { values, median_ns, samples, is_default, is_cached, is_tied, is_finalist, spread_ns, disturbance, .. } => { let _: *const Vec<(String, halmark_shader::Number)> = values; let _: *const f64 = median_ns; let _: *const u32 = samples; let _: *const bool = is_default; let _: *const bool = is_cached; let _: *const bool = is_tied; let _: *const bool = is_finalist; let _: *const Option<f64> = spread_ns; let _: *const Option<f64> = disturbance; } } } };
const _: () = { fn f(it: halmark_tune::Timed) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_hal::Device, &halmark_manifest::Manifest, &halmark_manifest::Settings, Option<&[halmark_program::Value]>, &dyn Fn(&halmark_program::Function) -> Option<Vec<halmark_program::Value>>, &mut halmark_tune::cache::Cache, &halmark_tune::cache::CacheFile) -> (halmark_manifest::Settings, Vec<(String, halmark_tune::cache::Lookup)>) = halmark_tune::apply_checked;
use halmark_tune::cache as _;
const _: () = { fn f(it: &halmark_tune::cache::Cache) { match it { halmark_tune::cache::Cache { .. } => { } } } };
const _: () = { fn f(it: halmark_tune::cache::Cache) -> impl Clone + Default + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_tune::cache::Cache, &halmark_hal::DeviceInfo, &halmark_manifest::Manifest, &halmark_manifest::Settings, Option<&[halmark_program::Value]>) -> (halmark_manifest::Settings, Vec<(String, halmark_tune::cache::Lookup)>) = halmark_tune::cache::Cache::apply;
const _: for<'s> fn(&'s mut halmark_tune::cache::Cache, &halmark_tune::cache::Key, &halmark_tune::cache::Labels) -> &'s mut halmark_tune::cache::Record = halmark_tune::cache::Cache::entry;
const _: fn(&halmark_tune::cache::Cache) -> Vec<u8> = halmark_tune::cache::Cache::export;
const _: () = { fn f<I0: std::io::Read>() -> fn(I0) -> halmark_tune::cache::Result<halmark_tune::cache::Cache> { halmark_tune::cache::Cache::from_artifact } };
const _: for<'s> fn(&'s halmark_tune::cache::Cache, &halmark_tune::cache::Key) -> Option<&'s halmark_tune::cache::Record> = halmark_tune::cache::Cache::get;
const _: () = { fn f<I0: std::io::Read>() -> fn(&mut halmark_tune::cache::Cache, I0) -> halmark_tune::cache::Result<()> { halmark_tune::cache::Cache::import } };
const _: fn(&mut halmark_tune::cache::Cache, halmark_tune::cache::Record) = halmark_tune::cache::Cache::insert;
const _: fn(&mut halmark_tune::cache::Cache, halmark_tune::cache::Cache) = halmark_tune::cache::Cache::merge;
const _: for<'s> fn(&'s halmark_tune::cache::Cache, &halmark_tune::cache::Key, &str) -> Option<(&'s halmark_tune::cache::Record, Vec<halmark_tune::cache::Part>)> = halmark_tune::cache::Cache::nearest;
const _: fn() -> halmark_tune::cache::Cache = halmark_tune::cache::Cache::new;
const _: () = { fn f<'s>(a0: &'s halmark_tune::cache::Cache) -> impl ExactSizeIterator<Item = &'s halmark_tune::cache::Record> { halmark_tune::cache::Cache::records(a0) } };
const _: for<'s> fn(&'s halmark_tune::cache::Cache, &std::path::Path) -> Vec<(&'s str, (halmark_shader::Number, &'s str))> = halmark_tune::cache::Cache::winners_of;
const _: () = { fn f(it: &halmark_tune::cache::CacheFile) { match it { halmark_tune::cache::CacheFile { .. } => { } } } };
const _: () = { fn f(it: halmark_tune::cache::CacheFile) -> impl Clone + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_tune::cache::CacheFile) -> halmark_tune::cache::Result<usize> = halmark_tune::cache::CacheFile::clear;
const _: () = { fn f<I0: Into<std::path::PathBuf>>() -> fn(I0) -> halmark_tune::cache::CacheFile { halmark_tune::cache::CacheFile::new } };
const _: for<'s> fn(&'s halmark_tune::cache::CacheFile) -> &'s std::path::Path = halmark_tune::cache::CacheFile::path;
const _: fn(&halmark_tune::cache::CacheFile) -> halmark_tune::cache::Result<halmark_tune::cache::Cache> = halmark_tune::cache::CacheFile::read;
const _: fn(&halmark_tune::cache::CacheFile) -> halmark_tune::cache::Result<()> = halmark_tune::cache::CacheFile::reset;
const _: () = { fn f<T, I1: FnOnce(&mut halmark_tune::cache::Cache) -> halmark_tune::cache::Result<T>>() -> fn(&halmark_tune::cache::CacheFile, I1) -> halmark_tune::cache::Result<T> { halmark_tune::cache::CacheFile::update::<T> } };
const _: () = { fn f(it: &halmark_tune::cache::Error) { match it { halmark_tune::cache::Error { .. } => { } } } };
const _: () = { fn f(it: halmark_tune::cache::Error) -> impl Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_tune::cache::Error) -> halmark_tune::cache::ErrorKind = halmark_tune::cache::Error::kind;
const _: () = { fn f(it: &halmark_tune::cache::ErrorKind) { match it {
    halmark_tune::cache::ErrorKind::Io => { }
    halmark_tune::cache::ErrorKind::Malformed => { }
    halmark_tune::cache::ErrorKind::InvalidUse => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_tune::cache::ErrorKind) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_tune::cache::Key) { match it { halmark_tune::cache::Key { .. } => { } } } };
const _: () = { fn f(it: halmark_tune::cache::Key) -> impl Clone + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_tune::cache::Key, &halmark_tune::cache::Key) -> Vec<halmark_tune::cache::Part> = halmark_tune::cache::Key::differences;
const _: fn(&halmark_hal::DeviceInfo, &halmark_launch::Graph, &str) -> Option<halmark_tune::cache::Key> = halmark_tune::cache::Key::new;
const _: for<'s> fn(&'s halmark_tune::cache::Key, halmark_tune::cache::Part) -> &'s str = halmark_tune::cache::Key::part;
const _: () = { fn f<'s>(a0: &'s halmark_tune::cache::Key) -> impl Iterator<Item = (halmark_tune::cache::Part, &'s str)> { halmark_tune::cache::Key::parts(a0) } };
const _: fn(halmark_tune::cache::Key, &halmark_shader::EntryPoint, &[halmark_program::Value]) -> halmark_tune::cache::Key = halmark_tune::cache::Key::with_shader_inputs;
const _: () = { fn f(it: &halmark_tune::cache::Labels) { match it { halmark_tune::cache::Labels { kernel, module, dims, .. } => { let _: *const String = kernel; let _: *const String = module; let _: *const String = dims; } } } };
const _: () = { fn f(it: halmark_tune::cache::Labels) -> impl Clone + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: Into<String>>() -> fn(I0) -> halmark_tune::cache::Labels { halmark_tune::cache::Labels::new } };
const _: () = { fn f(it: &halmark_tune::cache::LaunchDigest) { match it { halmark_tune::cache::LaunchDigest { .. } => { } } } };
const _: () = { fn f(it: halmark_tune::cache::LaunchDigest) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_launch::Graph, &str) -> Option<halmark_tune::cache::LaunchDigest> = halmark_tune::cache::LaunchDigest::new;
const _: () = { fn f(it: &halmark_tune::cache::Lookup) { match it {
    halmark_tune::cache::Lookup::Hit(f0) => { let _: *const Vec<(String, halmark_shader::Number)> = f0; }
    halmark_tune::cache::Lookup::Overridden => { }
    halmark_tune::cache::Lookup::Stale => { }
    halmark_tune::cache::Lookup::Miss(f0, f1) => { let _: *const halmark_tune::cache::Labels = f0; let _: *const Vec<halmark_tune::cache::Part> = f1; }
    halmark_tune::cache::Lookup::Wrong(f0) => { let _: *const String = f0; }
    halmark_tune::cache::Lookup::Unchecked(f0) => { let _: *const String = f0; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_tune::cache::Lookup) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_tune::cache::Part) { match it {
    halmark_tune::cache::Part::Source => { }
    halmark_tune::cache::Part::Entry => { }
    halmark_tune::cache::Part::Sizes => { }
    halmark_tune::cache::Part::Workgroups => { }
    halmark_tune::cache::Part::FixedValues => { }
    halmark_tune::cache::Part::Uniforms => { }
    halmark_tune::cache::Part::ShaderChecks => { }
    halmark_tune::cache::Part::Adapter => { }
    halmark_tune::cache::Part::Limits => { }
    halmark_tune::cache::Part::Features => { }
    halmark_tune::cache::Part::Backend => { }
    halmark_tune::cache::Part::Driver => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_tune::cache::Part) -> impl Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(halmark_tune::cache::Part) -> &'static str = halmark_tune::cache::Part::as_str;
const _: () = { fn f(it: &halmark_tune::cache::Record) { match it { halmark_tune::cache::Record { .. } => { } } } };
const _: () = { fn f(it: halmark_tune::cache::Record) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&mut halmark_tune::cache::Record, halmark_tune::cache::Trial) = halmark_tune::cache::Record::insert;
const _: for<'s> fn(&'s halmark_tune::cache::Record) -> &'s halmark_tune::cache::Key = halmark_tune::cache::Record::key;
const _: for<'s> fn(&'s halmark_tune::cache::Record) -> &'s halmark_tune::cache::Labels = halmark_tune::cache::Record::labels;
const _: fn(halmark_tune::cache::Key, halmark_tune::cache::Labels) -> halmark_tune::cache::Record = halmark_tune::cache::Record::new;
const _: fn(&mut halmark_tune::cache::Record, &[(String, halmark_shader::Number)], halmark_tune::cache::LaunchDigest) -> halmark_tune::cache::Result<()> = halmark_tune::cache::Record::select;
const _: for<'s> fn(&'s halmark_tune::cache::Record) -> Option<&'s halmark_tune::cache::Trial> = halmark_tune::cache::Record::selection;
const _: for<'s> fn(&'s halmark_tune::cache::Record, &[(String, halmark_shader::Number)], Option<halmark_tune::cache::LaunchDigest>) -> Option<&'s halmark_tune::cache::Trial> = halmark_tune::cache::Record::trial;
const _: for<'s> fn(&'s halmark_tune::cache::Record) -> &'s [halmark_tune::cache::Trial] = halmark_tune::cache::Record::trials;
const _: for<'s> fn(&'s halmark_tune::cache::Record) -> Option<&'s halmark_tune::cache::Trial> = halmark_tune::cache::Record::winner;
const _: () = { fn f<T, E>(it: halmark_tune::cache::Result<T, E>) -> Result<T, E> { it } };
const _: () = { fn f<T, E>(it: halmark_tune::cache::Result<T>) -> halmark_tune::cache::Result<T, halmark_tune::cache::Error> { it } };
const _: () = { fn f(it: &halmark_tune::cache::Timing) { match it { halmark_tune::cache::Timing { .. } => { } } } };
const _: () = { fn f(it: halmark_tune::cache::Timing) -> impl Clone + Copy + Eq + Ord + PartialEq + PartialOrd + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(halmark_tune::cache::Timing) -> bool = halmark_tune::cache::Timing::is_disturbed;
const _: fn(halmark_tune::cache::Timing) -> u64 = halmark_tune::cache::Timing::median_ns;
const _: fn(u64, u32) -> halmark_tune::cache::Result<halmark_tune::cache::Timing> = halmark_tune::cache::Timing::new;
const _: fn(halmark_tune::cache::Timing) -> u32 = halmark_tune::cache::Timing::samples;
const _: () = { fn f(it: &halmark_tune::cache::Trial) { match it { halmark_tune::cache::Trial { .. } => { } } } };
const _: () = { fn f(it: halmark_tune::cache::Trial) -> impl Clone + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_tune::cache::Trial) -> Option<halmark_tune::cache::LaunchDigest> = halmark_tune::cache::Trial::launches;
const _: fn(&[(String, halmark_shader::Number)], halmark_tune::cache::LaunchDigest, halmark_tune::cache::Timing) -> halmark_tune::cache::Trial = halmark_tune::cache::Trial::measured;
const _: () = { fn f<I0: Into<String>>() -> fn(&[(String, halmark_shader::Number)], Option<halmark_tune::cache::LaunchDigest>, I0) -> halmark_tune::cache::Trial { halmark_tune::cache::Trial::rejected } };
const _: for<'s> fn(&'s halmark_tune::cache::Trial) -> Option<&'s str> = halmark_tune::cache::Trial::rejection;
const _: fn(&halmark_tune::cache::Trial) -> Option<halmark_tune::cache::Timing> = halmark_tune::cache::Trial::timing;
const _: for<'s> fn(&'s halmark_tune::cache::Trial) -> &'s [(String, halmark_shader::Number)] = halmark_tune::cache::Trial::values;
const _: fn(&[(String, halmark_shader::Number)]) -> String = halmark_tune::label;
use halmark_tune::search as _;
const _: () = { fn f(it: halmark_tune::search::Search) -> halmark_search::Search { it } };
const _: () = { fn f<I0: FnMut(&halmark_tune::Progress<'_>) -> std::ops::ControlFlow<()>>() -> fn(&halmark_hal::Device, &halmark_manifest::Manifest, &halmark_manifest::Settings, &halmark_tune::cache::CacheFile, &halmark_tune::Options, I0) -> halmark_tune::Result<halmark_tune::Report> { halmark_tune::tune } };
use halmark_vm as _;
const _: () = { fn f<'m>(it: &halmark_vm::Analysis<'m>) { match it { halmark_vm::Analysis { .. } => { } } } };
const _: () = { fn f<'m>() -> fn(&mut halmark_vm::Analysis<'m>, &str) -> Result<Vec<halmark_vm::ImportCall<'m>>, halmark_vm::Error> { halmark_vm::Analysis::<'m>::import_calls } };
const _: () = { fn f<'m>() -> fn(&'m halmark_vm::Module) -> Result<halmark_vm::Analysis<'m>, halmark_vm::Error> { halmark_vm::Analysis::<'m>::new } };
const _: () = { fn f<'m>(it: halmark_vm::Analysis<'m>) -> impl Send + Sync + Unpin { it } };
const _: () = { fn f<'this>(it: halmark_vm::Analysis<'this>) -> impl std::fmt::Debug { it } };
const _: () = { fn f(it: &halmark_vm::Attributes) { match it { halmark_vm::Attributes { .. } => { } } } };
const _: () = { fn f(it: halmark_vm::Attributes) -> impl Clone + Default + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: for<'s> fn(&'s halmark_vm::Attributes, &str) -> Option<&'s str> = halmark_vm::Attributes::get;
const _: () = { fn f<'s>(a0: &'s halmark_vm::Attributes) -> impl ExactSizeIterator<Item = (&'s str, &'s str)> { halmark_vm::Attributes::iter(a0) } };
const _: () = { fn f(it: &halmark_vm::Buffer) { match it { halmark_vm::Buffer { .. } => { } } } };
const _: () = { fn f(it: halmark_vm::Buffer) -> impl Send + Unpin + halmark_vm::Object + std::fmt::Debug { it } };
const _: () = { fn f<'s>(a0: &'s halmark_vm::Buffer) -> impl std::ops::Deref<Target = [u8]> + 's { halmark_vm::Buffer::bytes(a0) } };
const _: () = { fn f<I0: halmark_vm::Memory>() -> fn(I0, usize) -> halmark_vm::Buffer { halmark_vm::Buffer::from_memory } };
const _: fn(halmark_vm::SharedBytes, std::ops::Range<usize>) -> Result<halmark_vm::Buffer, halmark_vm::Error> = halmark_vm::Buffer::from_shared;
const _: fn(&halmark_vm::Buffer) -> bool = halmark_vm::Buffer::is_empty;
const _: fn(&halmark_vm::Buffer) -> usize = halmark_vm::Buffer::len;
const _: () = { fn f<'s, T: halmark_vm::Memory>() -> fn(&'s halmark_vm::Buffer) -> Option<&'s T> { halmark_vm::Buffer::memory::<T> } };
const _: fn(Vec<u8>) -> halmark_vm::Buffer = halmark_vm::Buffer::new;
const _: fn(&halmark_vm::Buffer, u64, &mut [u8]) -> Result<(), halmark_vm::Error> = halmark_vm::Buffer::read_into;
const _: for<'s> fn(&'s halmark_vm::Buffer) -> Option<(&'s halmark_vm::SharedBytes, std::ops::Range<usize>)> = halmark_vm::Buffer::shared;
const _: fn(&halmark_vm::Buffer, u64, &[u8]) -> Result<(), halmark_vm::Error> = halmark_vm::Buffer::write;
const _: () = { fn f<'a>(it: &halmark_vm::Call<'a>) { match it { halmark_vm::Call { .. } => { } } } };
const _: () = { fn f<'a>() -> fn(&mut halmark_vm::Call<'a>) -> usize { halmark_vm::Call::<'a>::count } };
const _: () = { fn f<'a>() -> fn(&mut halmark_vm::Call<'a>) -> f32 { halmark_vm::Call::<'a>::f32 } };
const _: () = { fn f<'a>() -> fn(&mut halmark_vm::Call<'a>) -> f64 { halmark_vm::Call::<'a>::f64 } };
const _: () = { fn f<'a>() -> fn(&mut halmark_vm::Call<'a>) -> i32 { halmark_vm::Call::<'a>::i32 } };
const _: () = { fn f<'a>() -> fn(&mut halmark_vm::Call<'a>) -> i64 { halmark_vm::Call::<'a>::i64 } };
const _: () = { fn f<'a, T: halmark_vm::Object>() -> fn(&mut halmark_vm::Call<'a>) -> Result<&'a T, halmark_vm::Error> { halmark_vm::Call::<'a>::object::<T> } };
const _: () = { fn f<'a, T: halmark_vm::Object>() -> fn(&mut halmark_vm::Call<'a>) -> Result<Option<&'a T>, halmark_vm::Error> { halmark_vm::Call::<'a>::optional_object::<T> } };
const _: () = { fn f<'a, I1: Into<halmark_vm::Value>>() -> fn(&mut halmark_vm::Call<'a>, I1) { halmark_vm::Call::<'a>::push } };
const _: () = { fn f<'a>() -> fn(&mut halmark_vm::Call<'a>) -> &'a halmark_vm::Ref { halmark_vm::Call::<'a>::reference } };
const _: () = { fn f<'a>() -> fn(&halmark_vm::Call<'a>) -> usize { halmark_vm::Call::<'a>::site } };
const _: () = { fn f<'a>(it: halmark_vm::Call<'a>) -> impl Unpin { it } };
const _: () = { fn f<'this>(it: halmark_vm::Call<'this>) -> impl std::fmt::Debug { it } };
const _: () = { fn f(it: &halmark_vm::Dependency) { match it { halmark_vm::Dependency { .. } => { } } } };
const _: () = { fn f(it: halmark_vm::Dependency) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_vm::Dependency) -> bool = halmark_vm::Dependency::is_optional;
const _: fn(&halmark_vm::Dependency) -> u32 = halmark_vm::Dependency::minimum_version;
const _: for<'s> fn(&'s halmark_vm::Dependency) -> &'s str = halmark_vm::Dependency::name;
const _: () = { fn f(it: &halmark_vm::Error) { match it { halmark_vm::Error { .. } => { } } } };
const _: () = { fn f(it: halmark_vm::Error) -> impl From<halmark_vm::ErrorKind> + Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display { it } };
const _: () = { fn f<E: std::error::Error + 'static>() -> fn(halmark_vm::Error) -> halmark_vm::Result<E, halmark_vm::Error> { halmark_vm::Error::into_host::<E> } };
const _: for<'s> fn(&'s halmark_vm::Error) -> &'s halmark_vm::ErrorKind = halmark_vm::Error::kind;
const _: for<'s> fn(&'s halmark_vm::Error) -> Option<&'s str> = halmark_vm::Error::location;
const _: () = { fn f(it: &halmark_vm::ErrorKind) { match it {
    halmark_vm::ErrorKind::Empty => { }
    halmark_vm::ErrorKind::Truncated { expected, actual, .. } => { let _: *const u64 = expected; let _: *const u64 = actual; }
    halmark_vm::ErrorKind::NotAModule => { }
    halmark_vm::ErrorKind::Version { major, minor, .. } => { let _: *const u16 = major; let _: *const u16 = minor; }
    halmark_vm::ErrorKind::Malformed(f0) => { let _: *const String = f0; }
    halmark_vm::ErrorKind::MissingDependency { module, dependency, .. } => { let _: *const String = module; let _: *const String = dependency; }
    halmark_vm::ErrorKind::DependencyVersion { module, dependency, required, available, .. } => { let _: *const String = module; let _: *const String = dependency; let _: *const u32 = required; let _: *const u32 = available; }
    halmark_vm::ErrorKind::MissingImport { name, .. } => { let _: *const String = name; }
    halmark_vm::ErrorKind::ImportSignature { name, imported, provided, .. } => { let _: *const String = name; let _: *const String = imported; let _: *const String = provided; }
    halmark_vm::ErrorKind::InvalidCall(f0) => { let _: *const String = f0; }
    halmark_vm::ErrorKind::WrongType { expected, found, .. } => { let _: *const String = expected; let _: *const &'static str = found; }
    halmark_vm::ErrorKind::Trap(f0) => { let _: *const String = f0; }
    halmark_vm::ErrorKind::Limit(f0) => { let _: *const halmark_vm::Limit = f0; }
    halmark_vm::ErrorKind::Failed { code, message, .. } => { let _: *const i32 = code; let _: *const String = message; }
    halmark_vm::ErrorKind::Host { import, error, .. } => { let _: *const String = import; let _: *const halmark_vm::HostError = error; }
    _ => {}
} } };
const _: () = { fn f(it: halmark_vm::ErrorKind) -> impl Send + Sync + Unpin + std::error::Error + std::fmt::Debug + std::fmt::Display { it } };
const _: () = { fn f(it: &halmark_vm::Export) { match it { halmark_vm::Export { .. } => { } } } };
const _: () = { fn f(it: halmark_vm::Export) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: for<'s> fn(&'s halmark_vm::Export) -> &'s halmark_vm::Attributes = halmark_vm::Export::attributes;
const _: for<'s> fn(&'s halmark_vm::Export) -> &'s str = halmark_vm::Export::name;
const _: for<'s> fn(&'s halmark_vm::Export) -> &'s halmark_vm::Signature = halmark_vm::Export::signature;
const _: () = { fn f<'m>(it: &halmark_vm::Fact<'m>) { match it {
    halmark_vm::Fact::Unknown => { }
    halmark_vm::Fact::I32(f0) => { let _: *const i32 = f0; }
    halmark_vm::Fact::I64(f0) => { let _: *const i64 = f0; }
    halmark_vm::Fact::F32(f0) => { let _: *const f32 = f0; }
    halmark_vm::Fact::F64(f0) => { let _: *const f64 = f0; }
    halmark_vm::Fact::Null => { }
    halmark_vm::Fact::Parameter(f0) => { let _: *const usize = f0; }
    halmark_vm::Fact::Bytes(f0) => { let _: *const &'m [u8] = f0; }
    _ => {}
} } };
const _: () = { fn f<'m>() -> fn(halmark_vm::Fact<'m>) -> Option<i64> { halmark_vm::Fact::<'m>::integer } };
const _: () = { fn f<'m>() -> fn(halmark_vm::Fact<'m>) -> Option<&'m str> { halmark_vm::Fact::<'m>::text } };
const _: () = { fn f<'m>(it: halmark_vm::Fact<'m>) -> impl Clone + Copy + PartialEq + Send + Sync + Unpin + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<'this>(it: halmark_vm::Fact<'this>) -> impl std::fmt::Debug { it } };
const _: () = { fn f(it: &halmark_vm::Function) { match it { halmark_vm::Function { .. } => { } } } };
const _: () = { fn f(it: halmark_vm::Function) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(_: &dyn halmark_vm::Host) {  } };
const _: () = { fn f<This: ?Sized + halmark_vm::Host>() -> fn(&This, &str) -> Option<u32> { <This as halmark_vm::Host>::module_version } };
const _: () = { fn f<This: ?Sized + halmark_vm::Host>() -> fn(&mut This, &str) -> Option<halmark_vm::HostFunction> { <This as halmark_vm::Host>::link } };
const _: () = { fn f<This: ?Sized + halmark_vm::Host>() -> fn(&mut This, &str, &[halmark_vm::Value]) { <This as halmark_vm::Host>::print } };
const _: () = { fn f<This: ?Sized + halmark_vm::Host>() -> fn(&mut This, &str, &[halmark_vm::Value]) { <This as halmark_vm::Host>::trace } };
const _: () = { fn f<This: ?Sized + halmark_vm::Host>() -> fn(&mut This, u32, &mut halmark_vm::Call<'_>) -> Result<(), halmark_vm::HostError> { <This as halmark_vm::Host>::call } };
const _: () = { fn f<This: ?Sized + halmark_vm::Host>() {  } };
const _: () = { struct Outside<Any>(Any); impl<Any> halmark_vm::Host for Outside<Any> {
    fn module_version(self: &Self, _: &str) -> Option<u32> { loop {} }
    fn link(self: &mut Self, _: &str) -> Option<halmark_vm::HostFunction> { loop {} }
    fn call(self: &mut Self, _: u32, _: &mut halmark_vm::Call<'_>) -> Result<(), halmark_vm::HostError> { loop {} }
    fn print(self: &mut Self, _: &str, _: &[halmark_vm::Value]) { loop {} }
    fn trace(self: &mut Self, _: &str, _: &[halmark_vm::Value]) { loop {} }
} };
const _: () = { struct Outside<Any>(Any); impl<Any> halmark_vm::Host for Outside<Any> {
} };
const _: () = { fn f(it: halmark_vm::HostError) -> Box<dyn std::error::Error + Send + Sync> { it } };
const _: () = { fn f(it: &halmark_vm::HostFunction) { match it { halmark_vm::HostFunction { .. } => { } } } };
const _: () = { fn f(it: halmark_vm::HostFunction) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f<I0: Into<String>>() -> fn(u32, I0) -> halmark_vm::HostFunction { halmark_vm::HostFunction::new } };
const _: () = { fn f(it: &halmark_vm::Import) { match it { halmark_vm::Import { .. } => { } } } };
const _: () = { fn f(it: halmark_vm::Import) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: fn(&halmark_vm::Import) -> bool = halmark_vm::Import::is_optional;
const _: for<'s> fn(&'s halmark_vm::Import) -> &'s str = halmark_vm::Import::name;
const _: for<'s> fn(&'s halmark_vm::Import) -> &'s halmark_vm::Signature = halmark_vm::Import::signature;
const _: () = { fn f<'m>(it: &halmark_vm::ImportCall<'m>) { match it { halmark_vm::ImportCall { .. } => { } } } };
const _: () = { fn f<'m, 's>() -> fn(&'s halmark_vm::ImportCall<'m>) -> &'s [halmark_vm::Fact<'m>] { halmark_vm::ImportCall::<'m>::arguments } };
const _: () = { fn f<'m, 's>() -> fn(&'s halmark_vm::ImportCall<'m>) -> &'s [usize] { halmark_vm::ImportCall::<'m>::counts } };
const _: () = { fn f<'m>() -> fn(&halmark_vm::ImportCall<'m>) -> &'m halmark_vm::Import { halmark_vm::ImportCall::<'m>::import } };
const _: () = { fn f<'m>(it: halmark_vm::ImportCall<'m>) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_vm::Instance) { match it { halmark_vm::Instance { .. } => { } } } };
const _: () = { fn f(it: halmark_vm::Instance) -> impl Unpin + std::fmt::Debug { it } };
const _: for<'s> fn(&'s halmark_vm::Instance, halmark_vm::Function) -> Option<&'s halmark_vm::Export> = halmark_vm::Instance::export;
const _: fn(&halmark_vm::Instance, &str) -> Option<halmark_vm::Function> = halmark_vm::Instance::function;
const _: fn(&mut halmark_vm::Instance, &mut dyn halmark_vm::Host, halmark_vm::Function, &[halmark_vm::Value], &mut Vec<halmark_vm::Value>) -> Result<(), halmark_vm::Error> = halmark_vm::Instance::invoke;
const _: fn(&mut dyn halmark_vm::Host, &[halmark_vm::Module]) -> Result<halmark_vm::Instance, halmark_vm::Error> = halmark_vm::Instance::new;
const _: fn(&mut halmark_vm::Instance, &mut dyn halmark_vm::Host) -> Result<(), halmark_vm::Error> = halmark_vm::Instance::shut_down;
const _: () = { fn f(it: &halmark_vm::Limit) { match it {
    halmark_vm::Limit::CallDepth => { }
    halmark_vm::Limit::StackRegisters => { }
    halmark_vm::Limit::ListLength => { }
    halmark_vm::Limit::BufferLength => { }
    halmark_vm::Limit::GlobalBytes => { }
    halmark_vm::Limit::GlobalRefs => { }
    halmark_vm::Limit::MetadataBytes => { }
    halmark_vm::Limit::AnalysisDepth => { }
    halmark_vm::Limit::AnalysisSteps => { }
    halmark_vm::Limit::AnalysisFacts => { }
    _ => {}
} } };
const _: () = { fn f(it: halmark_vm::Limit) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { const fn f(a0: halmark_vm::Limit) -> usize { halmark_vm::Limit::maximum(a0) } };
const _: fn(halmark_vm::Limit) -> usize = halmark_vm::Limit::maximum;
const _: () = { fn f(it: &halmark_vm::List) { match it { halmark_vm::List { .. } => { } } } };
const _: () = { fn f(it: halmark_vm::List) -> impl Unpin + halmark_vm::Object + std::fmt::Debug { it } };
const _: fn(&halmark_vm::List, usize) -> Result<halmark_vm::Value, halmark_vm::Error> = halmark_vm::List::get;
const _: fn(&halmark_vm::List) -> bool = halmark_vm::List::is_empty;
const _: fn(&halmark_vm::List) -> usize = halmark_vm::List::len;
const _: fn(Vec<halmark_vm::Value>) -> halmark_vm::List = halmark_vm::List::new;
const _: fn(&halmark_vm::List, usize) -> Result<(), halmark_vm::Error> = halmark_vm::List::resize;
const _: fn(&halmark_vm::List, usize, halmark_vm::Value) -> Result<(), halmark_vm::Error> = halmark_vm::List::set;
const _: fn(&halmark_vm::List) -> Vec<halmark_vm::Value> = halmark_vm::List::to_vec;
const _: () = { fn f(_: &dyn halmark_vm::Memory) {  } };
const _: () = { fn f<'s, This: ?Sized + halmark_vm::Memory>() -> fn(&'s This) -> &'s [std::sync::atomic::AtomicU32] { <This as halmark_vm::Memory>::words } };
const _: () = { fn f<This: ?Sized + halmark_vm::Memory>() -> fn(&This, usize, &[u8]) -> Result<(), halmark_vm::HostError> { <This as halmark_vm::Memory>::write } };
const _: () = { fn f<This: ?Sized + halmark_vm::Memory>() -> fn(&This, usize, &mut [u8]) -> Result<(), halmark_vm::HostError> { <This as halmark_vm::Memory>::read } };
const _: () = { fn f<This: ?Sized + halmark_vm::Memory>(it: Box<This>) -> Box<impl ?Sized + std::any::Any + Send> { it } };
const _: () = { struct Outside<Any>(Any); impl<Any> halmark_vm::Memory for Outside<Any> where Self: std::any::Any + Send {
    fn read(self: &Self, _: usize, _: &mut [u8]) -> Result<(), halmark_vm::HostError> { loop {} }
    fn write(self: &Self, _: usize, _: &[u8]) -> Result<(), halmark_vm::HostError> { loop {} }
    fn words(self: &Self) -> &[std::sync::atomic::AtomicU32] { loop {} }
} };
const _: () = { struct Outside<Any>(Any); impl<Any> halmark_vm::Memory for Outside<Any> where Self: std::any::Any + Send {
    fn read(self: &Self, _: usize, _: &mut [u8]) -> Result<(), halmark_vm::HostError> { loop {} }
    fn write(self: &Self, _: usize, _: &[u8]) -> Result<(), halmark_vm::HostError> { loop {} }
} };
const _: () = { fn f(it: &halmark_vm::Module) { match it { halmark_vm::Module { .. } => { } } } };
const _: () = { fn f(it: halmark_vm::Module) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { it } };
const _: for<'s> fn(&'s halmark_vm::Module) -> &'s halmark_vm::Attributes = halmark_vm::Module::attributes;
const _: for<'s> fn(&'s halmark_vm::Module) -> &'s [halmark_vm::Dependency] = halmark_vm::Module::dependencies;
const _: for<'s> fn(&'s halmark_vm::Module, &str) -> Option<&'s halmark_vm::Export> = halmark_vm::Module::export;
const _: for<'s> fn(&'s halmark_vm::Module) -> &'s [halmark_vm::Export] = halmark_vm::Module::exports;
const _: fn(&halmark_vm::Module, &str) -> Vec<String> = halmark_vm::Module::failure_messages;
const _: for<'s> fn(&'s halmark_vm::Module) -> &'s [halmark_vm::Import] = halmark_vm::Module::imports;
const _: for<'s> fn(&'s halmark_vm::Module) -> &'s str = halmark_vm::Module::name;
const _: fn(halmark_vm::SharedBytes) -> Result<halmark_vm::Module, halmark_vm::Error> = halmark_vm::Module::new;
const _: fn(&halmark_vm::Module) -> u32 = halmark_vm::Module::version;
const _: () = { fn f(_: &dyn halmark_vm::Object) {  } };
const _: () = { fn f<This: ?Sized + halmark_vm::Object>() -> fn() -> &'static str where This: Sized { <This as halmark_vm::Object>::type_name } };
const _: () = { fn f<This: ?Sized + halmark_vm::Object>(it: Box<This>) -> Box<impl ?Sized + std::any::Any> { it } };
const _: () = { struct Outside<Any>(Any); impl<Any> halmark_vm::Object for Outside<Any> where Self: std::any::Any {
    fn type_name() -> &'static str where Self: Sized { loop {} }
} };
const _: () = { fn f(it: &halmark_vm::Ref) { match it { halmark_vm::Ref { .. } => { } } } };
const _: () = { fn f(it: halmark_vm::Ref) -> impl Clone + Default + Eq + PartialEq + Unpin + std::fmt::Debug { it } };
const _: () = { fn f<T: halmark_vm::Object>(it: halmark_vm::Ref) -> impl From<std::rc::Rc<T>> { it } };
const _: () = { const fn f() -> halmark_vm::Ref { halmark_vm::Ref::NULL } };
const _: () = { fn f<'s, T: halmark_vm::Object>() -> fn(&'s halmark_vm::Ref) -> Option<&'s T> { halmark_vm::Ref::downcast::<T> } };
const _: () = { fn f<'s, T: halmark_vm::Object>() -> fn(&'s halmark_vm::Ref) -> Result<&'s T, halmark_vm::Error> { halmark_vm::Ref::get::<T> } };
const _: () = { fn f<'s, T: halmark_vm::Object>() -> fn(&'s halmark_vm::Ref) -> Result<Option<&'s T>, halmark_vm::Error> { halmark_vm::Ref::get_optional::<T> } };
const _: fn(&halmark_vm::Ref) -> bool = halmark_vm::Ref::is_null;
const _: () = { fn f<T: halmark_vm::Object>() -> fn(T) -> halmark_vm::Ref { halmark_vm::Ref::new::<T> } };
const _: () = { fn f<T: halmark_vm::Object>() -> fn(&halmark_vm::Ref) -> Result<std::rc::Rc<T>, halmark_vm::Error> { halmark_vm::Ref::to_rc::<T> } };
const _: fn(&halmark_vm::Ref) -> &'static str = halmark_vm::Ref::type_name;
const _: () = { fn f<T, E>(it: halmark_vm::Result<T, E>) -> Result<T, E> { it } };
const _: () = { fn f<T, E>(it: halmark_vm::Result<T>) -> halmark_vm::Result<T, halmark_vm::Error> { it } };
const _: () = { fn f(it: halmark_vm::SharedBytes) -> std::sync::Arc<dyn AsRef<[u8]> + Send + Sync> { it } };
const _: () = { fn f(it: &halmark_vm::Signature) { match it { halmark_vm::Signature { .. } => { } } } };
const _: () = { fn f(it: halmark_vm::Signature) -> impl Clone + Default + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: for<'s> fn(&'s halmark_vm::Signature) -> &'s [halmark_vm::ValueType] = halmark_vm::Signature::arguments;
const _: for<'s> fn(&'s halmark_vm::Signature) -> &'s [halmark_vm::ValueType] = halmark_vm::Signature::results;
const _: () = { fn f(it: &halmark_vm::Value) { match it {
    halmark_vm::Value::I32(f0) => { let _: *const i32 = f0; }
    halmark_vm::Value::I64(f0) => { let _: *const i64 = f0; }
    halmark_vm::Value::F32(f0) => { let _: *const f32 = f0; }
    halmark_vm::Value::F64(f0) => { let _: *const f64 = f0; }
    halmark_vm::Value::Ref(f0) => { let _: *const halmark_vm::Ref = f0; }
} } };
const _: () = { fn f(it: halmark_vm::Value) -> impl Clone + From<f32> + From<f64> + From<halmark_vm::Ref> + From<i32> + From<i64> + PartialEq + Unpin + std::fmt::Debug { it } };
const _: fn(&halmark_vm::Value) -> halmark_vm::ValueType = halmark_vm::Value::value_type;
const _: () = { fn f(it: &halmark_vm::ValueType) { match it {
    halmark_vm::ValueType::I32 => { }
    halmark_vm::ValueType::I64 => { }
    halmark_vm::ValueType::F32 => { }
    halmark_vm::ValueType::F64 => { }
    halmark_vm::ValueType::Ref => { }
} } };
const _: () = { fn f(it: halmark_vm::ValueType) -> impl Clone + Copy + Eq + PartialEq + Send + Sync + Unpin + std::fmt::Debug + std::fmt::Display + std::hash::Hash + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
use halmark_vmvx as _;
const _: () = { fn f(it: &halmark_vmvx::Executable) { match it { halmark_vmvx::Executable { .. } => { } } } };
const _: () = { fn f(it: halmark_vmvx::Executable) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug { it } };
const _: for<'s> fn(&'s halmark_vmvx::Executable) -> &'s [halmark_vmvx::Kernel] = halmark_vmvx::Executable::kernels;
const _: fn(&[u8], &[u32]) -> Result<halmark_vmvx::Executable, halmark_vm::HostError> = halmark_vmvx::Executable::new;
const _: () = { fn f<I0: Iterator<Item = halmark_vm::Buffer>>() -> fn(&halmark_vmvx::Executable, usize, &[u32], I0, halmark_vmvx::Workgroups) -> Result<(), halmark_vm::HostError> { halmark_vmvx::Executable::run } };
const _: () = { fn f(it: &halmark_vmvx::Kernel) { match it { halmark_vmvx::Kernel { name, constant_count, binding_count, .. } => { let _: *const String = name; let _: *const usize = constant_count; let _: *const usize = binding_count; } } } };
const _: () = { fn f(it: halmark_vmvx::Kernel) -> impl Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_vmvx::Microkernels) { match it { halmark_vmvx::Microkernels { .. } => { } } } };
const _: () = { fn f(it: halmark_vmvx::Microkernels) -> impl Default + Send + Sync + Unpin + halmark_vm::Host + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
const _: () = { fn f(it: &halmark_vmvx::Workgroups) { match it { halmark_vmvx::Workgroups { counts, numbers } => { let _: *const [u32; 3] = counts; let _: *const std::ops::Range<u32> = numbers; } } } };
const _: () = { fn f(it: halmark_vmvx::Workgroups) -> impl Clone + Send + Sync + Unpin + std::fmt::Debug + std::panic::RefUnwindSafe + std::panic::UnwindSafe { it } };
use halmark_wgpu as _;
const _: () = { fn f(it: halmark_wgpu::Options) -> halmark_native::Options { it } };
const _: () = { fn f(it: halmark_wgpu::Timing) -> halmark_native::Timing { it } };
const _: () = { const fn f() -> &'static str { halmark_wgpu::VULKAN_FORMAT } };
const _: () = { const fn f() -> &'static str { halmark_wgpu::WGSL_FORMAT } };
const _: fn() -> Vec<halmark_hal::DeviceInfo> = halmark_wgpu::adapters;
const _: fn(&str) -> bool = halmark_wgpu::is_selector;
const _: fn(&str, &halmark_native::Options) -> halmark_hal::Result<halmark_hal::Device> = halmark_wgpu::open;
const _: fn(&str, &halmark_native::Options) -> halmark_hal::Result<halmark_hal::Device> = halmark_wgpu::open_checked;
const _: unsafe fn(&str, &halmark_native::Options) -> halmark_hal::Result<halmark_hal::Device> = halmark_wgpu::open_for_modules;
const _: unsafe fn(&str, &halmark_native::Options) -> halmark_hal::Result<halmark_hal::Device> = halmark_wgpu::open_trusting;
const _: () = { fn f(it: i16) -> impl halmark_tensor::Element { it } };
const _: () = { fn f(it: i32) -> impl halmark_tensor::Element { it } };
const _: () = { fn f(it: i64) -> impl halmark_tensor::Element { it } };
const _: () = { fn f(it: i8) -> impl halmark_tensor::Element { it } };
const _: () = { fn f(it: u16) -> impl halmark_tensor::Element { it } };
const _: () = { fn f(it: u32) -> impl halmark_tensor::Element { it } };
const _: () = { fn f(it: u64) -> impl halmark_tensor::Element { it } };
const _: () = { fn f(it: u8) -> impl halmark_tensor::Element { it } };
