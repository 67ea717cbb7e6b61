//! Ends the process in good order when its main thread never returns: after a kernel's crash, or in
//! a call or a load that outlasts a signal or its time limit.

use crate::exit::INTERRUPTED;
use halmark_job::{Error, ErrorKind, Job, Rescue};
use halmark_program::Activity;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{io, thread};

const TICK: Duration = Duration::from_millis(250);
/// How long a step may go on after a signal, unless such steps usually take longer.
const GRACE: Duration = Duration::from_secs(2);
/// When a kernel's compiler is first mentioned.
const SLOW_COMPILE: Duration = Duration::from_secs(3);

/// Tells of the error, and of the rows in it.
pub(crate) type LastWords = Box<dyn FnOnce(&Error) + Send>;

pub(crate) struct Watchdog {
    pub(crate) rescue: Rescue,
    last_words: Mutex<Option<LastWords>>,
    /// The longest that a call may take, and the flag that says so.
    limit: Option<(Duration, &'static str)>,
}

impl Watchdog {
    pub(crate) fn start(
        job: &Job,
        last_words: LastWords,
        interrupted: Arc<AtomicBool>,
    ) -> io::Result<Arc<Self>> {
        let watchdog = Arc::new(Self {
            rescue: Rescue::default(),
            last_words: Mutex::new(Some(last_words)),
            limit: job.call_limit(),
        });
        let (saver, watcher) = (watchdog.clone(), watchdog.clone());
        // The handler has already printed the message.
        halmark_cpu::after_kernel_crash(move |message| saver.save(ErrorKind::Failed, message))?;
        thread::Builder::new().spawn(move || watcher.watch(&interrupted))?;
        Ok(watchdog)
    }

    fn save(&self, kind: ErrorKind, message: &str) {
        if let Some(last_words) = self.last_words.lock().ok().and_then(|mut it| it.take()) {
            last_words(&self.rescue.save(kind, message));
            let status = if kind == ErrorKind::Cancelled {
                INTERRUPTED
            } else {
                1
            };
            crate::commands::serve::guest().inspect(|it| it.leave(status));
        }
    }

    fn watch(&self, interrupted: &AtomicBool) {
        let (mut step, mut signal, mut told) = ((0, Instant::now(), GRACE), None, 0);
        loop {
            thread::sleep(TICK);
            let Some(Activity {
                number,
                name,
                usual,
                is_compiling,
                ..
            }) = Activity::current()
            else {
                continue;
            };
            if number != step.0 {
                // Later on, the usual time would include this step's own.
                step = (
                    number,
                    Instant::now(),
                    GRACE.max(3 * usual.unwrap_or_default()),
                );
                continue;
            }
            let mut tell_once = |kind: u64, text: String| {
                if std::mem::replace(&mut told, number + kind) != number + kind {
                    crate::terminal::say_lines(text);
                }
            };
            let age = step.1.elapsed();
            let (kind, status, message) = if interrupted.load(Relaxed) {
                let grace = step.2;
                if signal.get_or_insert_with(Instant::now).elapsed() < grace {
                    tell_once(1, format!("note: stopping; {name} gets {grace:.0?} to end"));
                    continue;
                }
                (
                    ErrorKind::Cancelled,
                    INTERRUPTED,
                    format!("interrupted in {name}, which did not end"),
                )
            } else if let Some((limit, flag)) = self.limit.filter(|it| age > it.0) {
                (
                    ErrorKind::Failed,
                    1,
                    format!(
                        "{name} did not end within {limit:.0?}; if it is only slow, raise {flag}"
                    ),
                )
            } else {
                if is_compiling && age > SLOW_COMPILE {
                    tell_once(0, format!("note: waiting for {name}"));
                }
                continue;
            };
            crate::terminal::error(&message);
            self.save(kind, &message);
            signal_hook::low_level::exit(status.into());
        }
    }
}
