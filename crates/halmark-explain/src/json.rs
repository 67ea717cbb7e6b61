//! An explanation for scripts, and for the viewers of models.

use crate::roof::COMPUTE;
use crate::{Cost, Explanation, Peaks, Point};
use serde_json::{Map, Value, json};

impl Explanation {
    /// The document of `--format=json`. It is about the last size, and a sweep has all in `sweep`.
    pub fn to_json(&self) -> String {
        let mut document = self.points.last().map_or(json!({}), point);
        let sweep = self.points.iter().filter(|_| self.points.len() > 1);
        document["peak"] = peak(self.peaks.as_ref());
        document["sweep"] = sweep.map(point).collect();
        text(document)
    }

    /// The layers of the last size as an attachment for Netron, which shows them in its sidebar.
    pub fn to_netron(&self) -> String {
        let metrics = self.timed_layers().flat_map(|layer| {
            let figures = [
                ("time_ms", layer.time_ns.map(|it| it / 1e6)),
                (
                    "gflop_per_second",
                    layer.per_second(layer.flops).map(|it| it / 1e9),
                ),
                ("roof_percent", layer.roof_fraction().map(|it| 100.0 * it)),
            ];
            figures.into_iter().filter_map(|(name, value)| {
                let value = rounded(value?);
                Some(json!({ "kind": "node", "target": layer.name, "name": name, "value": value }))
            })
        });
        text(json!({ "signature": "netron:attachment", "metrics": Value::from_iter(metrics) }))
    }

    /// The layers' milliseconds as node data for Model Explorer, which colours the nodes by them.
    pub fn to_model_explorer(&self) -> String {
        let results = self.timed_layers().map(|layer| {
            let value = layer.time_ns.map(|it| rounded(it / 1e6));
            (layer.name.clone(), json!({ "value": value }))
        });
        text(json!({
            "results": Map::from_iter(results),
            "gradient": [{ "stop": 0, "bgColor": "#ffffff" }, { "stop": 1, "bgColor": "#d62728" }],
        }))
    }

    fn timed_layers(&self) -> impl Iterator<Item = &Cost> {
        let layers = self.points.last().into_iter().flat_map(|it| &it.layers);
        layers.filter(|it| it.time_ns.is_some())
    }
}

fn text(document: Value) -> String {
    halmark_text::inert_json(&format!("{document:#}\n"))
}

/// Rounds a figure for the viewers, which would show every digit.
fn rounded(value: f64) -> Option<f64> {
    format!("{value:.2e}").parse().ok()
}

fn peak(peaks: Option<&Peaks>) -> Value {
    let mut peak = json!({
        "flops_per_second": peaks.and_then(|it| it.arithmetic.get("f32")),
        "bytes_per_second": peaks.and_then(|it| Some(it.levels.last()?.bytes_per_second)),
    });
    extend(&mut peak, json!(peaks));
    peak
}

fn point(point: &Point) -> Value {
    let run = &point.run;
    let dims = (run.subject.dims.iter()).map(|(name, size)| (name.clone(), json!(size)));
    let kernel = |it: &Cost| cost(it, json!({ "layers": it.members }));
    let operator = |it: &Cost| cost(it, json!({ "layers": it.members.len() }));
    let layer = |it: &Cost| {
        let (shapes, kernels) = (&it.shapes, &it.members);
        let own = json!({ "op": it.op, "shapes": shapes, "kernels": kernels, "fused_into": it.fused_into });
        cost(it, own)
    };
    let advice = (point.advice.iter())
        .map(|it| json!({ "kind": it.kind, "text": it.text, "command": it.command.join(" ") }));
    json!({
        "dims": Map::from_iter(dims),
        "time_ns": run.time_ns,
        "iterations": run.calls,
        "outside_kernels_ns": run.outside_ns,
        "disturbed": run.is_disturbed,
        "notes": run.notes,
        "advice": Value::from_iter(advice),
        "kernels": Value::from_iter(point.kernels.iter().map(kernel)),
        "operators": Value::from_iter(point.operators.iter().map(operator)),
        "layers": Value::from_iter(point.layers.iter().map(layer)),
    })
}

fn cost(cost: &Cost, own: Value) -> Value {
    let whole = |amount: Option<f64>| amount.map(|it| it.round() as u64);
    let level = cost.bound.as_ref().filter(|it| *it != COMPUTE);
    let mut value = json!({
        "name": cost.name,
        "calls": cost.calls,
        "time_ns": cost.time_ns,
        "flops": whole(cost.flops),
        "bytes": whole(cost.bytes),
        "roof_fraction": cost.roof_fraction(),
        "bound": level.map(|_| "memory").or(cost.bound.as_deref()),
        "level": level,
        "saving_ns": cost.saving_ns(),
    });
    extend(&mut value, own);
    value
}

fn extend(object: &mut Value, more: Value) {
    if let (Value::Object(object), Value::Object(more)) = (object, more) {
        object.extend(more);
    }
}
