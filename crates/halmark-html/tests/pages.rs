//! Whole pages, through the public API.

use std::io;

use halmark_html::*;
use halmark_report::{
    Aggregate, Context, Counter, Device, DeviceKind, Module, Row, SourceLocation, Unexplained,
};

fn page(write: impl FnOnce(&mut dyn io::Write) -> io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn body(page: &str) -> &str {
    page.split_once("<body>").unwrap().1
}

/// The four pages, with `text` wherever text goes and a multiple of `unit` wherever a time does.
fn pages(text: &str, unit: f64) -> [String; 4] {
    let mut context = Context::default();
    context.subject.modules.push(Module::new(text));
    context.subject.inputs.push(text.into());
    let device = Device::new(text, DeviceKind::SoftwareGpu);
    context.subject.devices.push(device);
    context.add_pair(text, text).unwrap();

    let mut total = Row::repetition(text, 0, 2).with_times(10.0 * unit, 12.0 * unit);
    total.iterations = 2;
    total.details.unexplained = Some(Unexplained::Nanoseconds(2.0 * unit));
    let mut slow = Row::dispatch(text).with_times(6.0 * unit, 0.0);
    slow.counters.insert(Counter::Calls, 2.0);
    slow.details
        .rates
        .insert(Counter::FlopsPerSecond, 1e6 * unit);
    slow.details.source = Some(SourceLocation::new(text, 7));
    slow.details.isolated_ns = Some(5.0 * unit);
    let fast = Row::dispatch("fast").with_times(2.0 * unit, 0.0);
    let rows = vec![total, Row::error(text, 1, 2, text), fast, slow];
    let mut section = BenchmarkSection::new(text, rows);
    section.notes.push(text.into());
    section.call_times_ns = vec![9.0 * unit, 11.0 * unit];
    let span = Span::new(text, text, unit, 3.0 * unit);
    section.timeline = Some(Timeline::new(10.0 * unit, vec![span]));

    let mut comparison = Comparison::new(text, text, 0.02);
    let mut row = ComparedRow::new(text, "slower");
    (row.baseline_ns, row.candidate_ns) = (Some(10.0 * unit), Some(11.0 * unit));
    row.ratio = Some(unit / 1e3 * 1.1);
    row.interval = Some([unit / 1e3 * 1.05, unit / 1e3 * 1.15]);
    comparison.rows = vec![row, ComparedRow::new(text, text)];
    comparison.summary.push(text.into());

    let mut candidates = [1.0, 4.0, 0.5].map(|it| Candidate::new(text, it * unit, 9));
    candidates[0].is_selected = true;
    candidates[1].is_default = true;
    candidates[1].spread_ns = Some(unit);
    (candidates[2].is_ranked, candidates[2].is_disturbed) = (false, true);
    let mut kernel = TunedKernel::new(text, candidates.into());
    kernel.summary.push(text.into());
    kernel.notes.push(text.into());
    kernel.rejections.push((text.into(), text.into()));

    let mut part = Part::default();
    (part.name, part.detail, part.bound) = (text.into(), text.into(), Some(text.into()));
    (part.time_ns, part.roof_ns) = (Some(8.0 * unit), Some(2.0 * unit));
    (part.flops, part.bytes) = (Some(2e5), Some(1e4));
    let mut explanation = Explanation::default();
    (explanation.summary, explanation.notes) = (vec![text.into()], vec![text.into()]);
    explanation.advice.push((text.into(), text.into()));
    explanation.time_ns = 10.0 * unit;
    explanation.arithmetic.push((text.into(), 100e9));
    explanation.bandwidths.push((text.into(), 10e9));
    (explanation.kernels, explanation.layers) = (vec![part], vec![Part::default()]);
    let point = |size: u8| {
        (
            vec![(text.into(), size.into())],
            f64::from(size) * unit,
            size == 2,
        )
    };
    explanation.sweep = vec![point(2), point(10)];
    [
        page(|out| write_explanation(out, &context, &explanation)),
        page(|out| write_benchmark(out, &context, &[section])),
        page(|out| write_comparison(out, &comparison)),
        page(|out| write_tuning(out, &context, &[kernel])),
    ]
}

fn benchmark(rows: Vec<Row>) -> String {
    let section = BenchmarkSection::new("BM_f/n:4/real_time", rows);
    page(|out| write_benchmark(out, &Context::default(), &[section]))
}

/// The cells of the table's line that holds `name`, after its name and its bar.
fn cells<'a>(page: &'a str, name: &str) -> Vec<&'a str> {
    let line = body(page).lines().find(|it| it.contains(name)).unwrap();
    let cells = line.split("<td>").skip(1);
    cells.map(|it| it.split_once('<').unwrap().0).collect()
}

#[test]
fn each_page_shows_its_results() {
    let [explanation, benchmark, comparison, tuning] = pages("text", 1e3);
    insta::assert_snapshot!("explanation", body(&explanation));
    insta::assert_snapshot!("benchmark", body(&benchmark));
    insta::assert_snapshot!("comparison", body(&comparison));
    insta::assert_snapshot!("tuning", body(&tuning));
}

#[test]
fn text_stays_text() {
    let markup = |page: &str| page.replace(|it| !"<>\"'".contains(it), "");
    let hostile = pages("\"'><script>&lt;\u{202e}\u{1b}", 1e3);
    for (hostile, plain) in hostile.iter().zip(pages("text", 1e3)) {
        assert_eq!(markup(hostile), markup(&plain));
        assert!(hostile.contains(r"&#34;&#39;&#62;&#60;script&#62;&#38;lt;\u{202e}\u{1b}"));
    }
}

#[test]
fn a_page_refers_to_nothing_outside() {
    for page in pages("text", 1e3) {
        for word in ["//", "src=", "href", "url(", "@import", "<script", "<link"] {
            assert!(!page.contains(word), "{word}");
        }
        assert!(page.contains("default-src 'none'"));
        assert!(page.contains("prefers-color-scheme: dark"));
    }
}

#[test]
fn odd_values_stay_inside_the_charts() {
    for unit in [0.0, -1.0, 1e-320, 1e307, f64::NAN, f64::INFINITY] {
        for page in pages("text", unit) {
            let body = body(&page);
            assert!(!body.contains("NaN") && !body.contains("inf"), "{body}");
            let lengths = body.split('"').filter_map(|it| it.strip_suffix('%'));
            for length in lengths.map(|it| it.parse().unwrap()) {
                assert!((0.0..=100.0).contains(&length), "{body}");
            }
        }
    }
}

#[test]
fn unexplained_time_may_be_unknown_and_is_never_negative() {
    let unexplained = |time| {
        let mut mean = Row::aggregate("BM_f", Aggregate::Mean, 2).with_times(100.0, 0.0);
        mean.details.unexplained = Some(time);
        let page = benchmark(vec![mean, Row::dispatch("k").with_times(110.0, 0.0)]);
        let line = page.split_once(">Unexplained <small>").unwrap().1;
        let share = line.split_once('<').unwrap().0;
        format!("{}; {share}", cells(&page, ">Unexplained <")[0])
    };
    assert_eq!(
        unexplained(Unexplained::Nanoseconds(10.0)),
        "10.0 ns; 10.0% of the total"
    );
    assert_eq!(unexplained(Unexplained::Nanoseconds(-10.0)), "–; ");
    assert_eq!(unexplained(Unexplained::Unknown), "–; ");
}

#[test]
fn many_kernels_are_ranked_and_their_tail_is_folded() {
    let row = |it: u32| Row::dispatch(format!("BM_f/n:4/k{it}")).with_times(it.into(), 0.0);
    let page = benchmark((1..=300).map(row).collect());
    let names = page.split("<code>").skip(1);
    let names = names.map(|it| it.split_once('<').unwrap().0);
    assert!(names.eq((1..=300).rev().map(|it| format!("k{it}"))));
    assert_eq!(page.matches("class=\"folded\"").count(), 290);
    assert_eq!(cells(&page, "290 more kernels"), ["42.2 µs", "93.5%"]);
}

#[test]
fn the_title_picks_none_of_several_files() {
    let mut context = Context::default();
    context.subject.modules = ["graph.toml", "kernel.wgsl"].map(Module::new).into();
    let page = page(|out| write_benchmark(out, &context, &[]));
    assert!(page.contains("<h1>Benchmark</h1>"), "{page}");
}

#[test]
fn a_disturbed_time_is_labelled() {
    for disturbed in [false, true] {
        let mut row = Row::repetition("BM_f", 0, 1).with_times(100.0, 0.0);
        row.details.disturbed = Some(disturbed);
        assert_eq!(benchmark(vec![row]).contains("disturbed"), disturbed);
    }
}
