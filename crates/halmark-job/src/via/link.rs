//! The connection: a child process, and a thread for each of its pipes, so that no wait is deaf.

use super::Printed;
use super::frames;
use super::wire::{GREETING, Reply, Request, VERSION};
use crate::{Devices, Engine, Error, ErrorKind, Result};
use halmark_text::inert;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_millis(50);
/// The other side speaks every few seconds, whatever it is doing.
const LONGEST_SILENCE: Duration = Duration::from_secs(60);
/// How long a prefix gets to end by itself, and so to release what it holds.
const PARTING: Duration = Duration::from_secs(2);

type Heard = io::Result<(Reply, Option<File>)>;

pub(super) struct Link<'a> {
    engine: &'a Engine<'a>,
    prefix: &'a str,
    show: &'a mut dyn FnMut(Printed<'_>),
    child: Child,
    requests: Option<Sender<(Request, Option<File>)>>,
    replies: Receiver<Heard>,
    /// There is no limit before the greeting, since a queue or a password may take any time.
    heard: Option<Instant>,
    last_message: String,
    has_begun: bool,
    has_cancelled: bool,
}

impl<'a> Link<'a> {
    pub(super) fn open(
        engine: &'a Engine<'a>,
        devices: &'a Devices,
        show: &'a mut dyn FnMut(Printed<'_>),
    ) -> Result<Self> {
        let prefix = devices.via.as_deref().unwrap_or_default();
        let program = devices.via_halmark.as_deref().unwrap_or("halmark");
        let mut command = shell(prefix);
        command.args([program, "serve"]);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let pipes = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .zip(child.stderr.take());
        let ((mut stdin, stdout), stderr) = pipes.expect("all three are pipes");
        let ((requests, outbox), (inbox, replies)) = (mpsc::channel(), mpsc::channel());
        thread::spawn(move || {
            outbox
                .iter()
                .try_for_each(|(frame, file)| frames::write(&mut stdin, &frame, file))
        });
        let messages = inbox.clone();
        thread::spawn(move || {
            for line in BufReader::new(stderr).split(b'\n').map_while(Result::ok) {
                let line = String::from_utf8_lossy(&line).trim_end().into();
                let _ = messages.send(Ok((Reply::Message(line), None)));
            }
        });
        thread::spawn(move || drop(inbox.send(listen(BufReader::new(stdout), &inbox))));
        let mut link = Self {
            engine,
            prefix,
            show,
            child,
            requests: Some(requests),
            replies,
            heard: None,
            last_message: String::new(),
            has_begun: false,
            has_cancelled: false,
        };
        match link.receive()? {
            (Reply::Hello(version), _) if version == VERSION => Ok(link),
            (Reply::Hello(version), _) => Err(link.failure(format!(
                "has halmark {version}, and this is {VERSION}; install the same on both"
            ))),
            _ => Err(link.failure("has another halmark; install the same on both")),
        }
    }

    /// A pipe that has closed shows in the next reply.
    pub(super) fn send(&self, request: Request, file: Option<File>) {
        let _ = self.requests.as_ref().map(|it| it.send((request, file)));
    }

    /// Shows what is to be shown until any other reply comes.
    pub(super) fn receive(&mut self) -> Result<(Reply, Option<File>)> {
        loop {
            if self.engine.check_cancelled().is_err()
                && !std::mem::replace(&mut self.has_cancelled, true)
            {
                self.has_begun.then_some(()).ok_or_else(Error::cancelled)?;
                self.send(Request::Cancel, None);
            }
            let (reply, file) = match self.replies.recv_timeout(POLL) {
                Ok(Ok(heard)) => heard,
                Err(RecvTimeoutError::Timeout)
                    if self.heard.is_none_or(|it| it.elapsed() < LONGEST_SILENCE) =>
                {
                    continue;
                }
                Ok(Err(error)) if error.kind() == io::ErrorKind::InvalidData => {
                    return Err(self.failure("says what this halmark cannot read; install the same on both, and let the prefix open no terminal"));
                }
                Ok(Err(error)) if error.kind() != io::ErrorKind::UnexpectedEof => {
                    return Err(error.into());
                }
                _ => return Err(self.lost()),
            };
            if self.heard.is_some() || matches!(reply, Reply::Hello(_)) {
                self.heard = Some(Instant::now());
            }
            match reply {
                Reply::Output(text) => (self.show)(Printed::Output(&text)),
                Reply::Message(text) => self.tell(text),
                Reply::Progress(text) => self.engine.progress(text),
                Reply::Failed(kind, message) => {
                    return Err(Error::new(kind, message).within(self.prefix));
                }
                Reply::Alive => {}
                Reply::Begun => self.has_begun = true,
                other => return Ok((other, file)),
            }
        }
    }

    fn tell(&mut self, text: String) {
        (self.show)(Printed::Message(&text));
        if !text.is_empty() && (self.heard.is_some() || !self.last_message.starts_with("error")) {
            self.last_message = text;
        }
    }

    fn lost(&mut self) -> Error {
        self.last_message.retain(|_| self.heard.is_none());
        // The cause is on the other pipe, and may come a moment later.
        while let Ok(Ok((Reply::Message(text), _))) = self.replies.recv_timeout(10 * POLL) {
            self.tell(text);
        }
        let said = match &*self.last_message {
            "" => String::new(),
            said => format!(" ({said})"),
        };
        match self.heard {
            _ if self.has_cancelled => Error::cancelled(),
            None => self.failure(format!(
                "reaches no halmark {VERSION}{said}; check the connection, and put halmark on the PATH there or name it with --via_halmark"
            )),
            Some(_) => self.failure(format!(
                "lost its connection, or halmark died there{said}; run the command again, and a tuning goes on from its cache"
            )),
        }
    }

    fn failure(&self, what: impl AsRef<str>) -> Error {
        Error::new(
            ErrorKind::Connection,
            inert(&format!("--via='{}' {}", self.prefix, what.as_ref())),
        )
    }
}

impl Drop for Link<'_> {
    fn drop(&mut self) {
        self.requests = None;
        let start = Instant::now();
        while matches!(self.child.try_wait(), Ok(None)) && start.elapsed() < PARTING {
            thread::sleep(Duration::from_millis(2));
        }
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// The prefix is the user's own command line. It must outlive a Ctrl-C, to bring back what had finished.
fn shell(prefix: &str) -> Command {
    cfg_select! {
        windows => {
            let mut shell = Command::new("cmd");
            std::os::windows::process::CommandExt::raw_arg(shell.arg("/C"), prefix);
            shell
        }
        _ => {
            let mut shell = Command::new("sh");
            let start = r#"start() { [ $# -gt 2 ] && exec env "$@"; echo "the prefix is empty" >&2; }"#;
            shell.args(["-c", &format!("trap '' INT; {start}; start {prefix} \"$@\""), "sh"]);
            shell
        }
    }
}

/// Returns only with an error.
fn listen(mut input: impl BufRead, inbox: &Sender<Heard>) -> Heard {
    let pass = |reply, file| drop(inbox.send(Ok((reply, file))));
    loop {
        match frames::read(&mut input)? {
            Ok(reply @ Reply::File { bytes, .. }) => {
                let mut file = tempfile::tempfile()?;
                frames::copy(&mut input, bytes, &file, || pass(Reply::Alive, None))?;
                file.rewind()?;
                pass(reply, Some(file));
            }
            Ok(reply) => pass(reply, None),
            Err(line) if line.is_empty() => {}
            Err(line) => match line.split_once(GREETING) {
                Some((_, version)) => pass(Reply::Hello(version.into()), None),
                None => pass(Reply::Message(line), None),
            },
        }
    }
}
