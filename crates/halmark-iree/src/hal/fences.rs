//! Sets of timepoints, by which modules order their work.

use super::{DeviceObject, Outcome, Runtime, object};
use halmark_hal::{Error, ErrorKind, Semaphore, Submission, Timepoint};
use halmark_vm::{Call, Ref};
use std::time::{Duration, Instant};

const STATUS_OK: i32 = 0;
const STATUS_DEADLINE_EXCEEDED: i32 = 4;
const STATUS_ABORTED: i32 = 10;
const STATUS_DEFERRED: i32 = 17;

pub(crate) enum Fence {
    /// Nearly every fence, kept inline.
    One([Timepoint; 1]),
    Many(Vec<Timepoint>),
}

object!(Fence, "hal.fence");

impl Fence {
    fn points(&self) -> &[Timepoint] {
        match self {
            Self::One(point) => point,
            Self::Many(points) => points,
        }
    }
}

/// The next argument as a fence. A null one has nothing to wait for.
#[inline]
pub(super) fn points<'a>(call: &mut Call<'a>) -> Outcome<&'a [Timepoint]> {
    Ok(call.optional_object()?.map_or(&[], Fence::points))
}

pub(super) fn create(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    call.object::<DeviceObject>()?;
    call.push(Ref::new(Fence::One([Semaphore::new().at(1)])));
    Ok(())
}

pub(super) fn join(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let _flags = call.i64();
    let mut pending = Vec::new();
    for _ in 0..call.count() {
        // Dropping what is reached keeps a fence that is joined call after call from growing.
        pending.extend(
            points(call)?
                .iter()
                .filter(|point| !point.is_reached())
                .cloned(),
        );
    }
    pending.sort_unstable_by_key(|point| (point.semaphore().id(), !point.value()));
    pending.dedup_by_key(|point| point.semaphore().id());
    call.push(if pending.is_empty() {
        Ref::NULL
    } else {
        Ref::new(Fence::Many(pending))
    });
    Ok(())
}

pub(super) fn signal(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    Submission::barrier().signal(points(call)?).complete();
    Ok(())
}

pub(super) fn fail(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let (points, status) = (points(call)?, call.i32());
    let error = Error::new(
        ErrorKind::Failed,
        format!("the module failed with status {status}"),
    );
    Submission::barrier().signal(points).fail(&error);
    Ok(())
}

pub(super) fn query(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let polled = points(call)?
        .iter()
        .try_for_each(|point| point.wait(Some(Duration::ZERO)));
    call.push(match polled.map_err(|error| error.kind()) {
        Ok(()) => STATUS_OK,
        Err(ErrorKind::TimedOut) => STATUS_DEFERRED,
        Err(_) => STATUS_ABORTED,
    });
    Ok(())
}

pub(super) fn wait(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let (milliseconds, _flags) = (call.i32() as u32, call.i64());
    let deadline = (milliseconds != u32::MAX)
        .then(|| Instant::now() + Duration::from_millis(milliseconds.into()));
    for _ in 0..call.count() {
        for point in points(call)? {
            match point.wait(deadline.map(|end| end.saturating_duration_since(Instant::now()))) {
                Err(error) if deadline.is_some() && error.kind() == ErrorKind::TimedOut => {
                    call.push(STATUS_DEADLINE_EXCEEDED);
                    return Ok(());
                }
                outcome => outcome?,
            }
        }
    }
    call.push(STATUS_OK);
    Ok(())
}
