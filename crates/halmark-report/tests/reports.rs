//! The formats, on fixed results.

use std::io::{self, BufWriter, Write};

use halmark_report::*;
use insta::assert_snapshot;
use serde_json::{Value, json};

const FORMATS: [Format; 3] = [Format::Console, Format::Json, Format::Csv];
const BLUR: &str = "BM_blur/process_time/real_time";

fn context() -> Context {
    let mut context = Context::default();
    context.date = "2030-01-02T03:04:05+09:00".into();
    context.host_name = "bench".into();
    context.executable = "./halmark".into();
    context.num_cpus = 8;
    context.mhz_per_cpu = Some(3200.625);
    context.cpu_scaling_enabled = Some(true);
    context.aslr_enabled = Some(true);
    context.caches = vec![
        Cache::new("Data", 1, 32 << 10, 2),
        Cache::new("Unified", 3, 16 << 20, 0),
    ];
    context.load_avg = vec![0.5, 1.0, 2.251];
    context.library_version = "halmark 1.2.3".into();
    context.add_pair("device", "rack 4").unwrap();
    context.add_pair("commit", "f00d").unwrap();

    let mut module = Module::new("filters.vmfb");
    module.sha256 = Some("ab".repeat(32));
    let mut cpu = Device::new("local-task", DeviceKind::Cpu);
    cpu.workers = Some(8);
    let mut gpu = Device::new("vulkan://0", DeviceKind::SoftwareGpu);
    gpu.description = "llvmpipe".into();
    gpu.driver = Some("Mesa 25.0".into());
    gpu.timing_method = Some("gpu_timestamps".into());
    gpu.settings.insert("shader_checks".into(), "on".into());
    let subject = &mut context.subject;
    subject.runtime = Some(Runtime::new("halmark", "1.2.3"));
    subject.modules = vec![module, Module::new("-")];
    subject.devices = vec![cpu, gpu];
    subject.inputs = vec!["64x64xf32=1".into()];
    subject.settings.insert("batch_size".into(), "1".into());
    context
}

/// A benchmark with aggregates and dispatch rows, one that fails, and one with rates.
fn rows() -> Vec<Row> {
    let measured = |row: Row, real, cpu, rate| {
        row.with_times(real, cpu)
            .with_counter(Counter::ItemsPerSecond, rate)
    };
    let dispatch = |name, time, calls, percent| {
        Row::dispatch(name)
            .with_iterations(1000)
            .with_times(time, 2.0 * time)
            .with_counter(Counter::Calls, calls)
            .with_counter(Counter::Percent, percent)
    };
    let mut rows = vec![
        measured(
            Row::repetition(BLUR, 0, 2).with_iterations(500),
            1e6,
            2e6,
            1000.0,
        ),
        measured(
            Row::repetition(BLUR, 1, 2).with_iterations(500),
            2e6,
            4e6,
            500.0,
        ),
        measured(Row::aggregate(BLUR, Aggregate::Mean, 2), 1.5e6, 3e6, 750.0),
        measured(
            Row::aggregate(BLUR, Aggregate::Median, 2),
            1.5e6,
            3e6,
            750.0,
        ),
        measured(
            Row::aggregate(BLUR, Aggregate::Stddev, 2),
            707_107.0,
            1_414_214.0,
            353.553,
        ),
        measured(
            Row::aggregate(BLUR, Aggregate::Cv, 2),
            0.4714,
            0.4714,
            0.4714,
        ),
        dispatch(
            "BM_blur/blur$async_dispatch_0_conv_64x64_f32",
            1_249_875.0,
            3.0,
            99.99,
        ),
        dispatch("BM_blur/clamp", 125.0, 0.25, 0.009_999),
        Row::error("BM_edge", 0, 1, "input 0 is \"3xf32\",\nnot 8xf32").with_family_index(1),
        measured(Row::repetition("BM_copy", 0, 1), 12.5e9, 25e6, 0.08)
            .with_family_index(2)
            .with_iterations(1)
            .with_time_unit(TimeUnit::Second)
            .with_counter(Counter::BytesPerSecond, 8.5e9)
            .with_counter(Counter::FlopsPerSecond, 1.25e12),
    ];
    rows[0].details.unexplained = Some(Unexplained::Nanoseconds(-250_000.0));
    rows[9].details.unexplained = Some(Unexplained::Unknown);
    let details = &mut rows[6].details;
    details.per_call = Some(Spread::new(250_000.0, 375_000.0, 500_000.0));
    details.end_to_end_share = Some(0.833_25);
    details.dropped_samples = [("zero".into(), 2), ("reversed".into(), 1)].into();
    details.timing_method = Some("gpu_timestamps".into());
    rows[7].details.below_clock_resolution = Some(true);
    rows
}

fn text(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn table(rows: &[Row], choose: impl FnOnce(&mut ConsoleOptions)) -> String {
    let mut options = ConsoleOptions::default();
    choose(&mut options);
    text(|out| Console::new(options).write_rows(out, rows))
}

fn report(format: Format, context: &Context, rows: &[Row]) -> String {
    text(|out| write_report(out, format, &ConsoleOptions::default(), context, rows))
}

fn parsed_json(context: &Context, rows: &[Row]) -> Value {
    serde_json::from_str(&report(Format::Json, context, rows)).unwrap()
}

/// The reader refuses records whose length differs from the header's.
fn parsed_csv(rows: &[Row]) -> Vec<csv::StringRecord> {
    let csv = text(|out| write_csv(out, rows));
    csv::Reader::from_reader(csv.as_bytes())
        .records()
        .map(Result::unwrap)
        .collect()
}

#[test]
fn console_file() {
    assert_snapshot!(report(Format::Console, &context(), &rows()));
}

#[test]
fn json_file() {
    assert_snapshot!(report(Format::Json, &context(), &rows()));
}

#[test]
fn csv_file() {
    assert_snapshot!(report(Format::Csv, &context(), &rows()));
}

#[test]
fn tabular_counters() {
    assert_snapshot!(table(&rows(), |options| options.tabular_counters = true));
}

#[test]
fn color() {
    assert_snapshot!(table(&rows()[7..9], |options| options.color = true).replace('\x1b', "^"));
}

#[test]
fn readable_units() {
    assert_snapshot!(table(&rows(), |options| options.readable_units = true));
}

#[test]
fn a_table_in_parts_equals_the_whole_given_the_width() {
    let rows = rows();
    for tabular_counters in [false, true] {
        let mut options = ConsoleOptions::default();
        options.tabular_counters = tabular_counters;
        let whole = table(&rows, |chosen| *chosen = options.clone());
        options.name_width = name_width(&rows[6].name, 1);
        let mut console = Console::new(options);
        let parts = text(|out| {
            rows.chunks(1)
                .try_for_each(|row| console.write_rows(out, row))
        });
        assert_eq!(parts, whole);
    }
}

#[test]
fn a_longer_name_than_foreseen_gets_a_new_header() {
    let rows = rows();
    let mut console = Console::new(ConsoleOptions::default());
    let parts = [&rows[..1], &rows[3..4], &rows[6..7], &rows[7..8]];
    assert_snapshot!(text(|out| parts
        .iter()
        .try_for_each(|part| console.write_rows(out, part))));
}

#[test]
fn a_huge_name_is_written_whole() {
    let name = "n".repeat(70_000);
    assert!(table(&[Row::dispatch(&name), Row::dispatch("short")], |_| ()).contains(&name));
}

#[test]
fn users_text_cannot_act_on_a_terminal() {
    let hostile = "a\x1b[2J\r\x07\x7f\u{9b}\u{202e}\"\\,\nBM_forged é";
    let mut context = context();
    context.executable = hostile.into();
    context.subject.devices[1].description = hostile.into();
    context.add_pair(hostile, hostile).unwrap();
    let rows = [Row::dispatch(hostile), Row::error(hostile, 0, 1, hostile)];
    for format in FORMATS {
        let report = report(format, &context, &rows);
        let printable = |c| matches!(c, ' '..='~' | '\n' | 'é');
        assert!(report.chars().all(printable), "{format:?}: {report:?}");
    }
    assert!(!report(Format::Console, &context, &rows).contains("\nBM_forged"));
    let json = parsed_json(&context, &rows);
    assert_eq!(json["context"][hostile], hostile);
    assert_eq!(json["benchmarks"][0]["name"], hostile);
    assert_eq!(json["benchmarks"][1]["error_message"], hostile);
}

#[test]
fn csv_reads_back_and_holds_no_formula() {
    let mut rows = rows();
    rows.push(Row::dispatch("=1+1,\"x\""));
    let records = parsed_csv(&rows);
    assert_eq!(records.len(), rows.len());
    assert_eq!(Some(&records[8][9]), rows[8].error_message());
    assert_eq!(&records[10][0], "'=1+1,\"x\"");
}

#[test]
fn the_context_of_a_csv_file_holds_no_formula() {
    let mut context = Context::default();
    context.add_pair("@key", "-1,=2;\"+3\n@4").unwrap();
    for (format, line) in [
        (Format::Csv, r#"'@key: -1,'=2;'"+3\n@4"#),
        (Format::Console, r#"@key: -1,=2;"+3\n@4"#),
    ] {
        let mut file = Vec::new();
        write_report(&mut file, format, &ConsoleOptions::default(), &context, &[]).unwrap();
        let text = String::from_utf8(file).unwrap();
        assert!(text.lines().any(|it| it == line), "{text}");
    }
}

#[test]
fn numbers_that_are_not_finite_are_null_or_empty() {
    let mut context = Context::default();
    context.load_avg = vec![f64::NAN];
    let rows = [Row::repetition("BM_a", 0, 1)
        .with_times(f64::NAN, f64::NEG_INFINITY)
        .with_counter(Counter::ItemsPerSecond, f64::INFINITY)];
    let json = parsed_json(&context, &rows);
    assert_eq!(json["context"]["load_avg"], json!([null]));
    for key in ["real_time", "cpu_time", "items_per_second"] {
        assert_eq!(json["benchmarks"][0].get(key), Some(&Value::Null));
    }
    assert_eq!(
        parsed_csv(&rows)[0],
        vec!["BM_a", "0", "", "", "ms", "", "", "", "", ""]
    );
}

#[test]
fn a_report_without_rows_is_valid() {
    assert_eq!(
        parsed_json(&Context::default(), &[])["benchmarks"],
        json!([])
    );
    assert!(parsed_csv(&[]).is_empty());
    assert_eq!(table(&[], |_| ()), "");
}

#[test]
fn a_lost_last_byte_is_an_error_even_behind_a_buffer() {
    let (context, rows) = (context(), rows());
    for format in FORMATS {
        let mut space = vec![0; report(format, &context, &rows).len() - 1];
        let mut out = BufWriter::with_capacity(1 << 16, space.as_mut_slice());
        let result = write_report(
            &mut out,
            format,
            &ConsoleOptions::default(),
            &context,
            &rows,
        );
        assert_eq!(
            result.unwrap_err().kind(),
            io::ErrorKind::WriteZero,
            "{format:?}"
        );
    }
}

#[test]
fn no_pair_can_repeat_a_key_of_the_context() {
    let mut context = context();
    let json = parsed_json(&context, &[]);
    for key in json["context"].as_object().unwrap().keys() {
        let expected = match key.as_str() {
            "commit" | "device" => Error::DuplicateContextKey(key.clone()),
            _ => Error::ReservedContextKey(key.clone()),
        };
        assert_eq!(context.add_pair(key, "x"), Err(expected));
    }
}

#[test]
fn aggregates_only_drops_just_the_repetitions_that_are_summed_up() {
    let mut rows = rows();
    rows.push(Row::error(BLUR, 2, 3, "device lost"));
    assert_eq!(aggregates_only(&rows), rows[2..]);
}

#[test]
fn the_readable_unit_shows_three_digits_of_the_shortest_time() {
    for (shortest_ns, unit) in [
        (99.0, "ns"),
        (100.0, "us"),
        (99_999.0, "us"),
        (100_000.0, "ms"),
        (5e9, "ms"),
        (0.0, "ms"),
        (f64::NAN, "ms"),
    ] {
        let rows = [
            Row::repetition(BLUR, 0, 2).with_times(9e9, 1.0),
            Row::aggregate(BLUR, Aggregate::Stddev, 2).with_times(1.0, 1.0),
            Row::aggregate(BLUR, Aggregate::Cv, 2).with_times(0.1, 0.1),
            Row::dispatch("BM_blur/clamp").with_times(shortest_ns, 1.0),
        ];
        assert_eq!(
            Ok(readable_unit(&rows)),
            unit.parse(),
            "for {shortest_ns} ns"
        );
    }
}

#[test]
fn unknown_names_list_the_known_ones() {
    assert_eq!(
        ["console", "json", "csv"].map(|name| name.parse::<Format>().unwrap()),
        FORMATS
    );
    assert_eq!(
        "xml".parse::<Format>().unwrap_err().to_string(),
        "unknown report format \"xml\"; use console, json or csv"
    );
    assert_eq!(
        "min".parse::<TimeUnit>().unwrap_err().to_string(),
        "unknown time unit \"min\"; use ns, us, ms or s"
    );
}

#[test]
fn sources_and_further_rates_reach_json_and_only_a_console_that_asks() {
    let plain = [Row::dispatch("BM_main/matmul").with_counter(Counter::Calls, 2.0)];
    let mut rows = plain.clone();
    let details = &mut rows[0].details;
    details.source = Some(SourceLocation::new("a\x1b.mlir", 7));
    details.rates.insert(Counter::FlopsPerSecond, 2e9);
    details.isolated_ns = Some(5e5);

    let table = |rows: &[Row], sources| {
        let (mut out, mut options) = (Vec::new(), ConsoleOptions::default());
        options.sources = sources;
        Console::new(options).write_rows(&mut out, rows).unwrap();
        String::from_utf8(out).unwrap()
    };
    assert!(table(&rows, true).ends_with(" calls=2 flops_per_second=2G/s a\\u{1b}.mlir:7\n"));
    assert_eq!(table(&rows, false), table(&plain, false));

    let [mut with, mut without, mut document] = [(); 3].map(|()| Vec::new());
    write_csv(&mut with, &rows).unwrap();
    write_csv(&mut without, &plain).unwrap();
    assert_eq!(with, without);

    write_json(&mut document, &context(), &rows).unwrap();
    let document: Value = serde_json::from_slice(&document).unwrap();
    let keys = [
        "source_file",
        "source_line",
        "flops_per_second",
        "isolated_time",
    ];
    assert_eq!(
        keys.map(|key| document["benchmarks"][0][key].clone()),
        [json!("a\x1b.mlir"), json!(7), json!(2e9), json!(0.5)]
    );
}
