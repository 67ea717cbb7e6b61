//! Devices that slow themselves down, which the scheduler knows nothing of.

use crate::DISTURBING_SHARE;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

type Reading = Option<(f64, &'static str)>;

/// A device whose clock every [`Watch`](crate::Watch) reads as it stops, while this value lives.
pub struct Throttle {
    device: String,
    read: Box<dyn Fn() -> Reading + Send + Sync>,
}

struct Watched {
    devices: Vec<Weak<Throttle>>,
    /// The largest share that was lost, and the words for it.
    worst: Option<(f64, String)>,
}

fn watched() -> MutexGuard<'static, Watched> {
    static WATCHED: Mutex<Watched> = Mutex::new(Watched {
        devices: Vec::new(),
        worst: None,
    });
    WATCHED.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Throttle {
    /// While `device` is throttled, `read` gives the share of its full clock that it runs at, and a
    /// cause such as `its temperature`.
    pub fn watch(
        device: &str,
        read: impl Fn() -> Option<(f64, &'static str)> + Send + Sync + 'static,
    ) -> Arc<Self> {
        let throttle = Arc::new(Self {
            device: device.into(),
            read: Box::new(read),
        });
        let mut watched = watched();
        watched.devices.retain(|it| it.strong_count() > 0);
        watched.devices.push(Arc::downgrade(&throttle));
        throttle
    }

    /// Describes the worst throttling that has disturbed an interval since the last call, if any has.
    pub fn take_worst() -> Option<String> {
        watched().worst.take().map(|it| it.1)
    }
}

/// The largest share of its clock that a device lacks just now.
pub(crate) fn lost_share() -> f64 {
    let Watched { devices, worst } = &mut *watched();
    let shares = devices.iter().filter_map(Weak::upgrade).filter_map(|it| {
        let (kept, cause) = (it.read)().filter(|it| (0.0..1.0).contains(&it.0))?;
        if 1.0 - kept >= worst.as_ref().map_or(DISTURBING_SHARE, |it| it.0) {
            let words = format!(
                "{} was throttled to {:.0}% of its clock by {cause}",
                it.device,
                100.0 * kept
            );
            *worst = Some((1.0 - kept, words));
        }
        Some(1.0 - kept)
    });
    shares.fold(0.0, f64::max)
}
