//! Which device times belong to.

use std::collections::BTreeMap;
use std::fmt;

const DEVICE: &str = "device";

/// What identifies a device. A folder takes times from one origin only.
///
/// ```
/// use halmark_db::Origin;
///
/// let origin = Origin::new("Ryzen 9").with("workers", "8");
/// assert_eq!(origin.to_string(), "Ryzen 9 (workers: 8)");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin(pub(crate) BTreeMap<String, String>);

impl Origin {
    /// The device of this name.
    pub fn new(device: impl Into<String>) -> Self {
        Self(BTreeMap::new()).with(DEVICE, device)
    }

    /// Adds a setting that changes the device's times, such as its number of workers.
    #[must_use]
    pub fn with(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.0.insert(key.into(), value.into());
        self
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let device = self.0.get(DEVICE).map_or("an unnamed device", |it| it);
        let settings = self.0.iter().filter(|(key, _)| *key != DEVICE);
        let settings: Vec<_> = settings.map(|(key, it)| format!("{key}: {it}")).collect();
        f.write_str(&halmark_text::inert(&match settings.is_empty() {
            true => device.to_owned(),
            false => format!("{device} ({})", settings.join(", ")),
        }))
    }
}
