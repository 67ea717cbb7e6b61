//! Lines and dots over two logarithmic axes.

use askama::Template;

use crate::axis::{Axis, Tick};

#[derive(Template)]
#[template(path = "plot.html")]
pub(crate) struct Plot {
    /// What the two axes show.
    titles: [String; 2],
    /// Over logarithms. The second runs downwards, as a page does.
    axes: [Axis; 2],
    ticks: Vec<Tick>,
    rules: Vec<Tick>,
    lines: Vec<([Place; 2], &'static str)>,
    dots: Vec<Dot>,
    labels: Vec<(Tick, String, &'static str)>,
}

struct Place {
    x: String,
    y: String,
}

struct Dot {
    place: Place,
    radius: String,
    color: &'static str,
    title: String,
}

impl Plot {
    /// A plot that holds `points` with a margin. `None` if there are none.
    pub(crate) fn around(
        points: &[[f64; 2]],
        titles: [&str; 2],
        y_label: impl Fn(f64) -> String,
    ) -> Option<Self> {
        let span = |axis: usize| {
            let logs = points.iter().map(|it| it[axis].log10());
            let logs = logs.filter(|it| it.is_finite());
            let (low, high) = (logs.clone().reduce(f64::min)?, logs.reduce(f64::max)?);
            let margin = (0.07 * (high - low)).max(0.15);
            Some((low - margin, high + margin))
        };
        let ((left, right), (bottom, top)) = (span(0)?, span(1)?);
        let axes = [Axis::new(left, right), Axis::new(top, bottom)];
        let tick = |it: f64| axes[0].tick(it.log10(), it.to_string());
        let rule = |it: f64| axes[1].tick(it.log10(), y_label(it));
        Some(Self {
            titles: titles.map(String::from),
            axes,
            ticks: round_values(left, right).map(tick).collect(),
            rules: round_values(bottom, top).map(rule).collect(),
            lines: Vec::new(),
            dots: Vec::new(),
            labels: Vec::new(),
        })
    }

    /// The values at the left and right edges, and at the bottom.
    pub(crate) fn edges(&self) -> [f64; 3] {
        let ([left, right], [_, bottom]) = (self.axes[0].ends(), self.axes[1].ends());
        [left, right, bottom].map(|it| 10f64.powf(it))
    }

    /// Marks these values along the bottom, in place of round ones.
    pub(crate) fn mark(&mut self, values: impl Iterator<Item = f64>) {
        let tick = |it: f64| self.axes[0].tick(it.log10(), it.to_string());
        self.ticks = values.map(tick).collect();
    }

    pub(crate) fn line(&mut self, ends: [[f64; 2]; 2], color: &'static str) {
        self.lines.push((ends.map(|it| self.place(it)), color));
    }

    pub(crate) fn dot(&mut self, at: [f64; 2], radius: f64, color: &'static str, title: String) {
        self.dots.push(Dot {
            place: self.place(at),
            radius: format!("{radius:.1}"),
            color,
            title,
        });
    }

    /// Writes `text` at a point, where `side` is `above` or `below`.
    pub(crate) fn label(&mut self, at: [f64; 2], text: String, side: &'static str) {
        let tick = self.axes[0].tick(at[0].log10(), text);
        self.labels.push((tick, self.place(at).y, side));
    }

    fn place(&self, [x, y]: [f64; 2]) -> Place {
        Place {
            x: self.axes[0].x(x.log10()),
            y: self.axes[1].x(y.log10()),
        }
    }
}

/// The powers of ten between two logarithms, and on a short axis their doubles and halves too.
fn round_values(low: f64, high: f64) -> impl Iterator<Item = f64> {
    let digits: &[u8] = if high - low > 3.0 { &[1] } else { &[1, 2, 5] };
    let values = (low.floor() as i32..=high.ceil() as i32)
        .flat_map(move |power| digits.iter().map(move |it| format!("{it}e{power}")));
    (values.filter_map(|it| it.parse().ok()))
        .filter(move |it: &f64| (low..=high).contains(&it.log10()))
}
