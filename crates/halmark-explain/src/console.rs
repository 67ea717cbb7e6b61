//! An explanation as a person reads it in a terminal.

use crate::cost::ranked;
use crate::{Cost, Explanation, Peaks, Point};
use halmark_text::{Width, cut, duration, rate, short_name, three_digits};

/// A layer whose name is longer is shown without its operator type.
const SHORT_NAME: usize = 25;
/// The rows of a list that is cut.
const ROWS: usize = 12;
/// A row with this share of the call is never cut, whatever its rank.
const NOTABLE_SHARE: f64 = 0.05;
const SHAPES_WIDTH: usize = 22;

impl Explanation {
    /// The text for a terminal. Long lists are cut, unless it is to show `all`.
    pub fn to_console(&self, all: bool, width: Width) -> String {
        let Some(point) = self.points.last() else {
            return String::new();
        };
        let notes = point
            .run
            .notes
            .iter()
            .map(|it| width.paragraph("Note: ", it));
        let sections = [
            self.sweep(width),
            String::from_iter(headline(point).iter().map(|it| width.paragraph("", it))),
            (self.peaks.as_ref()).map_or(String::new(), |it| peaks(it, point, width)),
            layers(point, all, width),
            operators(point, all, width),
            kernels(point, all, width),
            notes.collect(),
            advice(point, width),
        ];
        Vec::from_iter(sections.into_iter().filter(|it| !it.is_empty())).join("\n")
    }

    fn sweep(&self, width: Width) -> String {
        if self.points.len() < 2 {
            return String::new();
        }
        let row = |point: &Point| {
            let run = &point.run;
            [
                point.sizes(),
                duration(run.time_ns),
                giga(point.flops().map(|it| 1e9 * it / run.time_ns)),
                point.saving_ns().map(duration).unwrap_or_default(),
                if run.is_disturbed { "disturbed" } else { "" }.into(),
            ]
        };
        let header = ["Size", "Time", "GFLOP/s", "Roofs save", ""];
        fitted(header, self.points.iter().map(row), &[1, 2, 3], width)
    }
}

/// The findings, a paragraph each.
pub(crate) fn headline(point: &Point) -> Vec<String> {
    let (run, subject) = (&point.run, &point.run.subject);
    let module = subject.modules.last().map_or("", String::as_str);
    let mut text = module.rsplit(['/', '\\']).next().unwrap_or("").to_owned();
    if !subject.dims.is_empty() {
        text += &format!(" at {}", point.sizes());
    }
    let mark = if run.is_disturbed { " (disturbed)" } else { "" };
    text += &format!(" takes {}{mark}", duration(run.time_ns));
    if !subject.device.is_empty() {
        text += &format!(" on {}", subject.device);
    }
    if let Some(workers) = subject.workers {
        text += &format!(" with {}", counted(workers as f64, "worker", "workers"));
    }
    if let Some(flops) = point.flops() {
        text += &format!(", which is {}", rate(1e9 * flops / run.time_ns, "FLOP"));
    }
    let launches = run.launches.iter().map(|it| it.count).sum();
    let launches = counted(launches, "launch", "launches");
    let mut kernels = match run.outside_ns {
        _ if run.launches.is_empty() => "It launches no kernel.".into(),
        Some(outside_ns) => format!(
            "Kernels are {} of that, in {launches}.",
            percent(1.0 - outside_ns / run.time_ns)
        ),
        None => format!("It has {launches}, whose times cannot be added up."),
    };
    if let Some(saving_ns) = point.saving_ns() {
        let roofs = match point.kernels.iter().all(|it| it.roof_ns.is_some()) {
            true => "their roofs",
            false => "the roofs that are known",
        };
        kernels += &format!(" Reaching {roofs} would save {}.", duration(saving_ns));
    }
    vec![text + ".", kernels]
}

fn peaks(peaks: &Peaks, point: &Point, width: Width) -> String {
    // No-break spaces keep each figure on one line when the paragraph is wrapped.
    let figure = |name: &str, rate: String| format!("{name} {rate}").replace(' ', "\u{a0}");
    let arithmetic = point.ceilings(peaks).map(|(element, &peak)| {
        let unit = if element.contains('f') { "FLOP" } else { "OP" };
        match element.as_str() {
            "f32" => figure(element, format!("{} ({})", rate(peak, unit), peaks.method)),
            _ => figure(element, rate(peak, unit)),
        }
    });
    let levels = (peaks.levels.iter()).map(|it| figure(&it.name, rate(it.bytes_per_second, "B")));
    let text = width.paragraph("Peak arithmetic  ", &Vec::from_iter(arithmetic).join(", "))
        + &width.paragraph("Peak bandwidth   ", &Vec::from_iter(levels).join(", "));
    text.replace('\u{a0}', " ")
}

fn layers(point: &Point, all: bool, width: Width) -> String {
    let (own, others): (Vec<_>, Vec<_>) = point.layers.iter().partition(|it| it.calls > 0.0);
    let own = ranked(own, |it| it.time_ns);
    let row = |it: &Cost| {
        let [time, share, flops, _, roof, _, saving] = figures(it, point);
        let shapes = cut(&it.shapes.join(", "), SHAPES_WIDTH);
        [label(it), shapes, time, share, flops, roof, saving]
    };
    let header = [
        "Layer", "Shapes", "Time", "Share", "GFLOP/s", "Roof", "Saves",
    ];
    let mut text = list(point, own, all, header, row, &[2, 3, 4, 5, 6], width);
    if all && !others.is_empty() {
        let row = |it: &&Cost| [label(it), fate(it, |name| cut(name, width.0 / 5 * 2))];
        text += "\n";
        text += &fitted(
            ["Layer with no time", ""],
            others.iter().map(row),
            &[],
            width,
        );
    } else if !others.is_empty() {
        let fused = others.iter().filter(|it| it.fused_into.is_some()).count();
        text += &width.paragraph("", &format!(
            "Layers with no time of their own: {fused} fused into others, and {} with no kernel.",
            others.len() - fused
        ));
    }
    text
}

fn operators(point: &Point, all: bool, width: Width) -> String {
    let row = |it: &Cost| {
        let [time, share, flops, bytes, roof, _, saving] = figures(it, point);
        let (name, layers) = (it.name.clone(), it.members.len().to_string());
        [name, layers, time, share, flops, bytes, roof, saving]
    };
    let header = [
        "Operator", "Layers", "Time", "Share", "GFLOP/s", "GB/s", "Roof", "Saves",
    ];
    let (costs, numeric) = (point.operators.iter().collect(), [1, 2, 3, 4, 5, 6, 7]);
    list(point, costs, all, header, row, &numeric, width)
}

fn kernels(point: &Point, all: bool, width: Width) -> String {
    let row = |it: &Cost| {
        let [time, share, flops, bytes, roof, bound, saving] = figures(it, point);
        let (name, calls) = (short_name(&it.name), count(it.calls));
        [name, calls, time, share, flops, bytes, roof, bound, saving]
    };
    let header = [
        "Kernel", "Calls", "Time", "Share", "GFLOP/s", "GB/s", "Roof", "Bound", "Saves",
    ];
    let (costs, numeric) = (point.kernels.iter().collect(), [1, 2, 3, 4, 5, 6, 8]);
    list(point, costs, all, header, row, &numeric, width)
}

fn advice(point: &Point, width: Width) -> String {
    let items = point.advice.iter().zip(1..).map(|(advice, number)| {
        let command =
            Width(width.0.saturating_sub(9)).lines(advice.command.iter().map(String::as_str));
        let text = width.paragraph(&format!("{number}. "), &advice.text);
        format!("{text}     {}\n", command.join(" \\\n       "))
    });
    match Vec::from_iter(items).join("\n") {
        items if items.is_empty() => items,
        items => format!("What to try\n{items}"),
    }
}

/// A layer's name, and its operator type unless the name tells it or needs the room.
fn label(layer: &Cost) -> String {
    let is_told = layer.name.to_lowercase().contains(&layer.op.to_lowercase());
    match is_told || layer.name.chars().count() > SHORT_NAME {
        true => layer.name.clone(),
        false => format!("{} ({})", layer.name, layer.op),
    }
}

/// Why a layer has no launch.
pub(crate) fn fate(layer: &Cost, shown: impl Fn(&str) -> String) -> String {
    (layer.fused_into.as_ref()).map_or("no kernel".into(), |it| format!("fused into {}", shown(it)))
}

fn figures(cost: &Cost, point: &Point) -> [String; 7] {
    [
        cost.time_ns.map(duration),
        cost.time_ns.map(|it| percent(it / point.run.time_ns)),
        Some(giga(cost.per_second(cost.flops))),
        Some(giga(cost.per_second(cost.bytes))),
        cost.roof_fraction().map(percent),
        cost.bound.clone(),
        cost.saving_ns().map(duration),
    ]
    .map(Option::unwrap_or_default)
}

/// A table of the first costs, and a line on the rest.
fn list<const N: usize>(
    point: &Point,
    costs: Vec<&Cost>,
    all: bool,
    header: [&str; N],
    row: impl Fn(&Cost) -> [String; N],
    numeric: &[usize],
    width: Width,
) -> String {
    if costs.is_empty() {
        return String::new();
    }
    let share = |it: &Cost| it.time_ns.unwrap_or(0.0) / point.run.time_ns;
    // Cutting a few rows would save nothing.
    let all = all || costs.len() <= ROWS + 2;
    let (shown, rest): (Vec<_>, Vec<_>) = (costs.into_iter().enumerate())
        .partition(|(rank, it)| all || *rank < ROWS || share(it) >= NOTABLE_SHARE);
    let mut text = fitted(header, shown.iter().map(|it| row(it.1)), numeric, width);
    if !rest.is_empty() {
        let share = percent(rest.iter().map(|it| share(it.1)).sum());
        text += &format!("… and {} more, with {share} of the call. ", rest.len());
        text += "Add --all to see them.\n";
    }
    text
}

/// A table that leaves out the columns that a narrow terminal can best do without.
fn fitted<const N: usize>(
    header: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
    numeric: &[usize],
    width: Width,
) -> String {
    let optional =
        ["GB/s", "Calls", "Shapes", "Bound"].map(|title| header.iter().position(|it| *it == title));
    let rows = Vec::from_iter([header.map(String::from)].into_iter().chain(rows));
    width.table(
        &rows,
        numeric,
        &Vec::from_iter(optional.into_iter().flatten()),
    )
}

pub(crate) fn percent(share: f64) -> String {
    match 100.0 * share {
        ..0.05 => "<0.1%".into(),
        small @ ..9.95 => format!("{small:.1}%"),
        large => format!("{large:.0}%"),
    }
}

fn giga(per_second: Option<f64>) -> String {
    per_second.map_or(String::new(), |it| match it / 1e9 {
        ..0.01 => "<0.01".into(),
        small @ ..1.0 => format!("{small:.2}"),
        large => three_digits(large),
    })
}

/// A mean, which is usually whole.
fn count(count: f64) -> String {
    ((count * 100.0).round() / 100.0).to_string()
}

fn counted(number: f64, one: &str, many: &str) -> String {
    format!(
        "{} {}",
        count(number),
        if number == 1.0 { one } else { many }
    )
}
