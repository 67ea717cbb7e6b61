//! Values that kernels share. Each in the manifest's own `tune` table is a dim that is tuned.

use crate::SHARED;
use crate::located::Locate;
use crate::model::{Assignment, Given, Kernel, Model};
use crate::problems::Problems;
use crate::table::{Fields, Item};
use halmark_shader::{Expression, Number, Preprocessing, Scalar};
use std::collections::BTreeSet;

/// The names that several kernels tune, each with the candidates that all of those list.
pub(crate) fn common(model: &Model) -> Option<Kernel> {
    let mut common = Kernel::new(
        model.kernels.first()?.name.place.holding(SHARED.into()),
        None,
    );
    let lists = Vec::from_iter(model.kernels.iter().flat_map(|it| &it.tune));
    for (index, (name, values)) in lists.iter().enumerate() {
        let others = Vec::from_iter(lists[index + 1..].iter().filter(|it| it.0 == *name));
        if !others.is_empty() && lists[..index].iter().all(|it| it.0 != *name) {
            let texts =
                |values: &[Number]| BTreeSet::from_iter(values.iter().map(ToString::to_string));
            let others = Vec::from_iter(others.iter().map(|it| texts(&it.1)));
            let values = values
                .iter()
                .filter(|value| others.iter().all(|it| it.contains(&value.to_string())));
            common.tune.push((name.clone(), values.copied().collect()));
        }
    }
    common.tune.retain(|it| !it.1.is_empty());
    let is_name_free = model.shared.is_none() && model.kernel(SHARED).is_err();
    (is_name_free && !common.tune.is_empty()).then_some(common)
}

/// Reads the manifest's own `tune` table. The dims and the kernels must have been read.
pub(crate) fn read(
    top: &Fields<'_>,
    given: &Preprocessing,
    model: &mut Model,
    problems: &mut Problems,
) {
    for (name, item) in top.table("tune", problems) {
        let is_it = |other: &String| *other == name.value;
        let Some(candidates) = item.whole_list(problems, Item::number) else {
            continue;
        };
        if model
            .kernels
            .iter()
            .any(|it| it.name.value == SHARED || it.tune.iter().any(|it| is_it(&it.0)))
        {
            problems.add(&name.place, format!("`{}` is shared, so no kernel can have its own candidates for it, or be called `{SHARED}`", name.value));
        } else if given
            .defines
            .iter()
            .any(|it| it.split('=').next() == Some(&name.value))
        {
            problems.add(
                &name.place,
                format!(
                    "`{}` is shared, so set it with --override, and not with --define",
                    name.value
                ),
            );
        }
        let shared = model
            .shared
            .get_or_insert_with(|| Kernel::new(name.place.holding(SHARED.into()), None));
        if problems
            .keep(shared.add_list(name, &candidates, Scalar::I64))
            .is_none()
        {
            continue;
        }
        let assign = |value| Assignment {
            name: name.clone(),
            value: Some(name.place.holding(value)),
        };
        if !model.dims.iter().any(|it| is_it(&it.name.value)) {
            model.dims.push(assign(Given::Number(candidates[0].value)));
        }
        let Some(dim) = problems.keep(Expression::parse(&name.value, &name.place)) else {
            continue;
        };
        for kernel in &mut model.kernels {
            if kernel
                .shader
                .as_ref()
                .is_some_and(|it| it.parameter(&name.value).is_some())
            {
                kernel.values.push(assign(Given::Expression(dim.clone())));
            }
        }
    }
}
