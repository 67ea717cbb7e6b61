//! What runs jobs, and what it tells while it does.

use crate::{Comparison, Devices, Error, Guest, Output, Rescue, Result, TunedKernel};
use halmark_host::{Driver, Host, LoadOptions, Preprocessing, Source};
use halmark_iree::{Module, Parameters};
use halmark_report::{Context, Row};
use halmark_text::inert;
use std::cell::RefCell;
use std::fmt::{self, Display};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Something that happened during a job. None comes inside a timed interval.
///
/// In the texts, users' names are already safe to print.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Measuring starts. From here on the job heeds its cancellation flag between calls.
    Started,
    /// What is going on, as one line that replaces the one before. While a model is compiled it
    /// comes before [`Self::Started`], and the job heeds its cancellation flag from then on too.
    #[non_exhaustive]
    Progress {
        /// The line.
        text: &'a str,
    },
    /// Something worth knowing.
    Note(&'a str),
    /// A reason to read the result with care.
    Warning(&'a str),
    /// A failure that does not end the job at once. The job returns the first of its failures.
    Error(&'a Error),
    /// What a benchmark's rows are about. It comes once, before them.
    #[non_exhaustive]
    Context {
        /// The machine and what is measured, without the modules' hashes.
        context: &'a Context,
        /// The width that fits every row's name.
        name_width: usize,
    },
    /// The rows of a benchmark that has ended.
    Rows(&'a [Row]),
    /// The text that `print_statistics` or `print_device_statistics` asks for.
    Statistics(&'a str),
    /// A kernel has been tuned.
    Tuned(&'a TunedKernel),
    /// A watched shader was saved, and has been timed against its last good version.
    Compared(&'a Comparison),
}

/// Runs jobs, one at a time, on the calling thread.
pub struct Engine<'a> {
    watcher: Box<dyn Fn(Event<'_>) + 'a>,
    pub(crate) cancel: &'a AtomicBool,
    trace: Option<fn(&str)>,
    drivers: Vec<Arc<dyn Driver>>,
    sources: Vec<(PathBuf, Rc<Source>)>,
    pub(crate) program: PathBuf,
    pub(crate) rescue: Rescue,
    pub(crate) guest: Option<&'a Guest>,
}

impl<'a> Engine<'a> {
    /// An engine with the built-in devices, which nobody watches.
    ///
    /// # Safety
    ///
    /// Every job that it is given must be trusted as a linked library is. A `.vmfb` holds native
    /// code, and a job can turn a shader's checks off. Modules and parameter files are mapped, so
    /// no process may write to them or truncate them while a job runs.
    #[allow(unsafe_code)]
    pub unsafe fn trusting() -> Self {
        static NEVER: AtomicBool = AtomicBool::new(false);
        Self {
            watcher: Box::new(|_| {}),
            cancel: &NEVER,
            trace: None,
            drivers: Vec::new(),
            sources: Vec::new(),
            program: "halmark".into(),
            guest: None,
            rescue: Rescue::default(),
        }
    }

    /// Shows every event to `watcher`.
    #[must_use]
    pub fn with_watcher(mut self, watcher: impl FnMut(Event<'_>) + 'a) -> Self {
        let watcher = RefCell::new(watcher);
        self.watcher = Box::new(move |event| watcher.borrow_mut()(event));
        self
    }

    /// Ends a job at its next call once `flag` is set. What had finished is still saved.
    #[must_use]
    pub fn with_cancellation(mut self, flag: &'a AtomicBool) -> Self {
        self.cancel = flag;
        self
    }

    /// Hands `sink` what the measured program itself prints. That happens inside its calls.
    #[must_use]
    pub fn with_program_prints(mut self, sink: fn(&str)) -> Self {
        self.trace = Some(sink);
        self
    }

    /// Lets jobs name the devices of `driver`. See [`Host::register`].
    #[must_use]
    pub fn with_driver(mut self, driver: Arc<dyn Driver>) -> Self {
        self.drivers.push(driver);
        self
    }

    /// Lets jobs give `name` as their one module, for a source that is in memory.
    #[must_use]
    pub fn with_source(mut self, name: impl Into<PathBuf>, source: Source) -> Self {
        self.sources.push((name.into(), Rc::new(source)));
        self
    }

    /// Names the `halmark` command of this version, in which a model's candidates run. By default
    /// it is the one on the PATH.
    #[must_use]
    pub fn with_command(mut self, program: impl Into<PathBuf>) -> Self {
        self.program = program.into();
        self
    }

    /// Keeps a benchmark's finished rows in `rescue` as it goes.
    #[must_use]
    pub fn with_rescue(mut self, rescue: Rescue) -> Self {
        self.rescue = rescue;
        self
    }

    /// Makes this the other side of a job's `via`.
    #[doc(hidden)]
    #[must_use]
    pub fn with_guest(mut self, guest: Option<&'a Guest>) -> Self {
        self.guest = guest;
        self
    }

    /// This engine without its watcher, for a job within a job.
    pub(crate) fn quiet(&self) -> Self {
        Self {
            watcher: Box::new(|_| {}),
            drivers: self.drivers.clone(),
            sources: Vec::new(),
            program: self.program.clone(),
            rescue: Rescue::default(),
            ..*self
        }
    }

    /// This engine with more `sources`, for a job whose events are its own.
    pub(crate) fn knowing(&self, sources: &[(PathBuf, Rc<Source>)]) -> Engine<'_> {
        Engine {
            watcher: Box::new(|event| self.tell(event)),
            sources: sources.into(),
            ..self.quiet()
        }
    }

    /// The devices that a job with these settings can open.
    #[allow(unsafe_code)]
    pub fn host(&self, devices: &Devices) -> Result<Host> {
        let options = devices.options()?;
        // SAFETY: Whoever made the engine trusts all that runs on its devices.
        let mut host = unsafe { Host::trusting(options) };
        self.drivers.iter().for_each(|it| host.register(it.clone()));
        Ok(host)
    }

    #[allow(unsafe_code)]
    pub(crate) fn open(
        &self,
        modules: &[PathBuf],
        preprocessing: &Preprocessing,
    ) -> Result<Rc<Source>> {
        match (
            modules,
            self.sources
                .iter()
                .rfind(|(name, _)| modules.first() == Some(name)),
        ) {
            ([_], Some((_, source))) => Ok(source.clone()),
            // SAFETY: Whoever made the engine keeps the files as they are during the job.
            _ => unsafe { Source::map_with(modules, preprocessing) }
                .map(Rc::new)
                .map_err(|cause| {
                    let (files, mut error) = (cause.files().into(), Error::from(cause));
                    error.files = files;
                    error
                }),
        }
    }

    #[allow(unsafe_code)]
    pub(crate) fn load_options(
        &self,
        source: &Source,
        mut parameters: &[String],
    ) -> Result<LoadOptions> {
        if !parameters.is_empty() && !source.modules().iter().any(Module::uses_parameters) {
            self.warn("--parameters has no effect, since the module reads none");
            parameters = &[];
        }
        let mut options = LoadOptions::default();
        options.trace = self.trace;
        // SAFETY: Whoever made the engine keeps the files as they are during the job.
        options.parameters = unsafe { Parameters::map(parameters) }?;
        Ok(options)
    }

    pub(crate) fn tell(&self, event: Event<'_>) {
        (self.watcher)(event);
    }

    pub(crate) fn progress(&self, text: impl Display) {
        let text = &inert(&text.to_string());
        self.tell(Event::Progress { text });
    }

    pub(crate) fn note(&self, text: impl Display) {
        self.tell(Event::Note(&inert(&text.to_string())));
    }

    pub(crate) fn warn(&self, text: impl Display) {
        self.tell(Event::Warning(&inert(&text.to_string())));
    }

    pub(crate) fn check_cancelled(&self) -> Result<()> {
        match self.cancel.load(Ordering::Relaxed) {
            true => Err(Error::cancelled()),
            false => Ok(()),
        }
    }

    /// Ends a job whose `steps` were all tried, so that one failure costs no other result. The
    /// first failure is returned with what `partial` makes of the result, and the others are told.
    pub(crate) fn conclude<T>(
        &self,
        result: T,
        partial: impl FnOnce(T) -> Option<Output>,
        steps: impl IntoIterator<Item = Result<()>>,
    ) -> Result<T> {
        let mut failures = steps.into_iter().filter_map(Result::err);
        let Some(mut first) = failures.next() else {
            return Ok(result);
        };
        failures.for_each(|error| self.tell(Event::Error(&error)));
        first.partial = partial(result).map(Box::new);
        Err(first)
    }
}

impl fmt::Debug for Engine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").finish_non_exhaustive()
    }
}
