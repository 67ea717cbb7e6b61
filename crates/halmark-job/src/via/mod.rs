//! A job that is measured on another machine, by the halmark that a command prefix reaches.
//!
//! This side compiles and sends the files. That side runs the job in a copy of the part of our file
//! system that it needs, so names in messages stay as the user wrote them, and it words the result.

mod frames;
mod guest;
mod link;
mod luggage;
mod mirror;
mod wire;

pub use guest::Guest;
pub(crate) use luggage::DEFAULT_CACHE;

use crate::model::Site;
use crate::{Devices, Engine, Error, ErrorKind, Event, Job, Result};
use link::Link;
use luggage::Luggage;
use serde::Deserialize;
use serde_json::Value;
use wire::{Reply, Request};

/// What the other side of [`Engine::send`] printed.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Printed<'a> {
    /// A part of the result.
    Output(&'a str),
    /// Lines for the person at the terminal.
    Message(&'a str),
}

impl Engine<'_> {
    /// Whether `job` is to be sent away whole. A model's search stays here, and sends only its trials.
    #[doc(hidden)]
    pub fn sends(&self, job: &Job) -> bool {
        self.is_far(job.devices()) && !matches!(job, Job::Tune(it) if it.is_for_model())
    }

    /// Runs such a job for the command line, and returns the exit status that it had there. `look`
    /// tells the other side how to print. If it is null, the output is the lines of `halmark job`.
    #[doc(hidden)]
    pub fn send(&self, job: &Job, look: Value, show: &mut dyn FnMut(Printed<'_>)) -> Result<u8> {
        job.check()?;
        let (mut luggage, visit) = Luggage::pack(self, job, look)?;
        self.tell(Event::Started);
        let mut link = Link::open(self, job.devices(), show)?;
        link.send(Request::Visit(Box::new(visit)), None);
        loop {
            match link.receive()? {
                (Reply::Missing(hashes), _) => {
                    for path in hashes.iter().filter_map(|it| luggage.file(it)) {
                        let file = std::fs::File::open(path)?;
                        link.send(Request::File(file.metadata()?.len()), Some(file));
                    }
                }
                (Reply::File { name, .. }, Some(contents)) => luggage.unpack(&name, contents)?,
                (Reply::End(status), _) => return Ok(status),
                _ => {}
            }
        }
    }

    /// The JSON result of a job on the other side.
    pub(crate) fn ask(&self, job: &Job) -> Result<Value> {
        let mut lines = String::new();
        self.send(job, Value::Null, &mut |printed| {
            if let Printed::Output(text) = printed {
                lines += text;
            }
        })?;
        let mut last = Value::Null;
        for line in lines.lines() {
            last = serde_json::from_str(line).unwrap_or_default();
            let note = last["note"].as_str().map(Event::Note);
            let warning = last["warning"].as_str().map(Event::Warning);
            note.or(warning).inspect(|it| self.tell(*it));
        }
        match last["error"]["message"].as_str() {
            None => Ok(last["result"].take()),
            Some(message) => {
                let kind = ErrorKind::deserialize(&last["error"]["kind"]);
                Err(Error::new(kind.unwrap_or(ErrorKind::Failed), message))
            }
        }
    }

    pub(crate) fn far_site(&self, devices: &Devices) -> Result<Site> {
        let show = &mut |_: Printed<'_>| {};
        let mut link = Link::open(self, devices, show)?;
        link.send(Request::Describe(Box::new(devices.clone())), None);
        loop {
            if let (Reply::Site(site), _) = link.receive()? {
                return Ok(site);
            }
        }
    }

    /// Whether these devices are on another machine.
    pub(crate) fn is_far(&self, devices: &Devices) -> bool {
        devices.via.is_some() && self.guest.is_none()
    }
}
