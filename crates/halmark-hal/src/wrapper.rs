//! Back ends that stand in front of another one.

use crate::{
    Backend, Buffer, Command, Device, DeviceInfo, Executable, ExecutableSource, HostBytes, Payload,
    Result, Submission, TimingMethod, TimingSink, lock,
};
use std::sync::{Arc, Mutex};

/// Declares each method once for [`Wrapper`], and once for the [`Backend`] that a wrapper is.
macro_rules! forward {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty;)+) => {
        /// A [`Backend`] that hands on every request that it does not override.
        pub trait Wrapper: Send + Sync {
            /// The back end behind this one.
            fn inner(&self) -> &dyn Backend;

            $(
                #[doc = concat!("See [`Backend::", stringify!($name), "`].")]
                fn $name(&self, $($argument: $type),*) -> $result {
                    self.inner().$name($($argument),*)
                }
            )+
        }

        impl<W: Wrapper> Backend for W {
            $(
                fn $name(&self, $($argument: $type),*) -> $result {
                    Wrapper::$name(self, $($argument),*)
                }
            )+
        }
    };
}

forward! {
    fn info() -> &DeviceInfo;
    fn allocate(size: u64) -> Result<Buffer>;
    fn import(bytes: HostBytes) -> Result<Buffer>;
    fn write(buffer: &Buffer, offset: u64, bytes: &[u8]) -> Result<()>;
    fn read(buffer: &Buffer, offset: u64, bytes: &mut [u8]) -> Result<()>;
    fn load_executable(source: &ExecutableSource<'_>) -> Result<Executable>;
    fn prepare_commands(commands: &[Command]) -> Result<Payload>;
    fn submit(submission: Submission<'_>) -> Result<()>;
    fn wait_idle() -> Result<()>;
    fn start_timing(sink: Arc<dyn TimingSink>) -> Result<TimingMethod>;
    fn stop_timing() -> Result<()>;
    fn expect_streams(streams: usize) -> ();
    fn evict_caches() -> Result<()>;
    fn host_time_ns() -> Option<u64>;
}

/// Gives each device one wrapper, however many handles to it there are.
#[derive(Debug, Default)]
pub struct WrappedDevices {
    /// Each device, and the device that wraps it.
    pairs: Mutex<Vec<[Device; 2]>>,
}

impl WrappedDevices {
    /// Devices to use in place of `devices`. `make` is called for each one not met before, and
    /// never for one that came from here.
    pub fn wrap<W: Backend + 'static>(
        &self,
        devices: &[Device],
        mut make: impl FnMut(Arc<dyn Backend>) -> W,
    ) -> Vec<Device> {
        let mut pairs = lock(&self.pairs);
        let wrap = |device: &Device| {
            let is_it = |known: &Device| Arc::ptr_eq(known.backend(), device.backend());
            if let Some([_, wrapper]) = pairs.iter().find(|pair| pair.iter().any(is_it)) {
                return wrapper.clone();
            }
            let wrapper = Device::new(Arc::new(make(Arc::clone(device.backend()))));
            pairs.push([device.clone(), wrapper.clone()]);
            wrapper
        };
        devices.iter().map(wrap).collect()
    }
}
