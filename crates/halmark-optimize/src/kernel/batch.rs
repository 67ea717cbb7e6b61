//! Joins benchmark files into one module, since starting the compiler costs more than a kernel.

use super::pattern;

/// One module in which `candidate_i`, a function without arguments, launches the kernel of
/// `benchmarks[i]` once. Its bindings are far too small to run it on, so the launch is only good
/// for recording. A file that is not as expected gets no function.
pub(crate) fn batch(benchmarks: &[String]) -> String {
    let (mut devices, mut candidates) = (Vec::new(), String::new());
    for (index, benchmark) in benchmarks.iter().enumerate() {
        if let Some(candidate) = candidate(index, benchmark) {
            candidates += &candidate;
        }
        for device in benchmark
            .lines()
            .filter(|line| line.contains("util.global") && line.contains("#hal.device."))
        {
            if !devices.contains(&device) {
                devices.push(device);
            }
        }
    }
    format!("module {{\n{}\n{candidates}}}\n", devices.join("\n"))
}

fn candidate(index: usize, benchmark: &str) -> Option<String> {
    let header =
        pattern!(r#"hal\.executable private (@[\w$.]+|@"[^"]+") \{"#).captures(benchmark)?;
    let launch = pattern!(r"util\.func public @.*\((%\w+): i32\).*\n").captures(benchmark)?;
    let (rest, body) = (
        &benchmark[header.get(0)?.start()..],
        &benchmark[launch.get(0)?.end()..],
    );
    let (executable, body) = (
        rest.split_once("util.global private mutable")?.0,
        body.split_once("util.return")?.0,
    );
    let body = pattern!(r"util\.global\.load .*").replace(body, "hal.allocator.allocate<%small_allocator : !hal.allocator> affinity(%queue_affinity) type(%small_type) usage(%small_usage) : !hal.buffer{%small_size}");
    let body =
        pattern!(r"(: !hal\.buffer\))\[.*?\]").replace_all(&body, "$1[%small_start, %small_size]");
    let setup = pattern!(r"(?m)^.*hal\.device\.resolve.*$");
    let body = setup.replace(
        &body,
        r#"$0
    %small_allocator = hal.device.allocator<%device : !hal.device> : !hal.allocator
    %small_type = hal.memory_type<"DeviceVisible|DeviceLocal"> : i32
    %small_usage = hal.buffer_usage<"DispatchStorage"> : i32
    %small_start = arith.constant 0 : index
    %small_size = arith.constant 64 : index"#,
    );
    let text = format!(
        "{executable}util.func public @candidate_{index}() attributes {{iree.abi.stub}} {{\n    {} = arith.constant 1 : i32\n{body}util.return\n  }}\n",
        &launch[1]
    );
    // The dispatch function's name starts with the executable's, so this renames both.
    let name = header[1].trim_end_matches('"');
    Some(text.replace(name, &format!("{name}_candidate_{index}")))
}
