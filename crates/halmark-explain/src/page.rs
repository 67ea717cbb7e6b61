//! An explanation as the page shows it.

use crate::console::{fate, headline};
use crate::cost::ranked;
use crate::{Cost, Explanation};
use halmark_html::Part;
use halmark_text::short_name;

impl Explanation {
    /// What [`halmark_html::write_explanation`] takes. It is about the last size, but for the sweep.
    pub fn to_page(&self) -> halmark_html::Explanation {
        let mut page = halmark_html::Explanation::default();
        let Some(point) = self.points.last() else {
            return page;
        };
        page.summary = headline(point);
        page.time_ns = point.run.time_ns;
        page.notes.clone_from(&point.run.notes);
        let advice = point.advice.iter();
        (page.advice).extend(advice.map(|it| (it.text.clone(), it.command.join(" "))));
        if let Some(peaks) = &self.peaks {
            (page.arithmetic).extend(point.ceilings(peaks).map(|it| (it.0.clone(), *it.1)));
            let levels = peaks.levels.iter();
            (page.bandwidths).extend(levels.map(|it| (it.name.clone(), it.bytes_per_second)));
        }
        for it in &point.kernels {
            let detail = match &it.members[..] {
                [] => String::new(),
                [only] => only.clone(),
                [first, rest @ ..] => format!("{first} and {} more", rest.len()),
            };
            page.kernels.push(part(&short_name(&it.name), detail, it));
        }
        for it in ranked(point.layers.iter().collect(), |it| it.time_ns) {
            let detail = match it.calls > 0.0 {
                true => it.shapes.join(", "),
                false => fate(it, str::to_owned),
            };
            let detail = format!("{} · {detail}", it.op);
            let detail = detail.trim_end_matches(" · ").into();
            page.layers.push(part(&it.name, detail, it));
        }
        for it in &point.operators {
            let detail = format!("× {}", it.members.len());
            page.operators.push(part(&it.name, detail, it));
        }
        for run in self.points.iter().map(|it| &it.run) {
            (page.sweep).push((run.subject.dims.clone(), run.time_ns, run.is_disturbed));
        }
        page
    }
}

fn part(name: &str, detail: String, cost: &Cost) -> Part {
    let mut part = Part::default();
    (part.name, part.detail) = (name.into(), detail);
    (part.time_ns, part.roof_ns) = (cost.time_ns, cost.roof_ns);
    (part.flops, part.bytes) = (cost.flops, cost.bytes);
    part.bound.clone_from(&cost.bound);
    part
}
