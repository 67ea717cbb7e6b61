//! Saying which kernel crashed.

#![allow(unsafe_code)]

use halmark_hal::Result;
use std::cell::Cell;
use std::ptr;

thread_local! {
    /// The label of the kernel that this thread is in, or null. With a constant initial value and
    /// no destructor, a signal handler can read it.
    pub(crate) static RUNNING: Cell<*const String> = const { Cell::new(ptr::null()) };
}

/// Makes a kernel that crashes end the process with status 1, after one line on standard error
/// that names the dispatch and the likely cause. For binaries; a second call does nothing.
///
/// It handles `SIGSEGV`, `SIGILL`, `SIGBUS` and `SIGFPE`, and passes those that no kernel caused
/// to the previous handler. It runs on the alternate stack that a Rust program gives each of its
/// threads, so it reports a stack overflow too. Where no CPU device opens, it does nothing.
pub fn report_kernel_crashes() -> Result<()> {
    #[cfg(unix)]
    handler::install()?;
    Ok(())
}

/// Calls `save` when a kernel [crashes](report_kernel_crashes), before the process ends. It gets
/// the message on a thread of its own while the crashed threads wait. The process ends when it
/// returns, or after ten seconds. A second call of this function does nothing.
pub fn after_kernel_crash(save: impl FnOnce(&str) + Send + 'static) -> std::io::Result<()> {
    cfg_select! {
        unix => { handler::start_saver(save) }
        _ => {
            drop(save);
            Ok(())
        }
    }
}

#[cfg(unix)]
mod handler {
    use super::RUNNING;
    use halmark_hal::{Error, ErrorKind, Result};
    use libc::{c_int, c_void, siginfo_t};
    use std::io::BufRead;
    use std::os::fd::AsRawFd;
    use std::sync::OnceLock;
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::{io, mem, ptr};

    type Handler = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

    const CAUSES: [(c_int, &str); 4] = [
        (
            libc::SIGSEGV,
            " crashed with SIGSEGV: it used memory outside its buffers or its stack. Kernels \
             check no bounds, so look for an input with an index out of range or the wrong shape\n",
        ),
        (
            libc::SIGILL,
            " crashed with SIGILL: it probably uses an instruction that this CPU lacks. \
             Recompile for this machine with --iree-llvmcpu-target-cpu=host\n",
        ),
        (
            libc::SIGBUS,
            " crashed with SIGBUS: a mapped module or parameter file was probably truncated or \
             rewritten during the run. Run again once the file is complete\n",
        ),
        (
            libc::SIGFPE,
            " crashed with SIGFPE: an integer division by zero, or one that overflowed. Look for \
             an input that is used as a divisor\n",
        ),
    ];

    static PREVIOUS: [OnceLock<libc::sigaction>; CAUSES.len()] =
        [const { OnceLock::new() }; CAUSES.len()];

    const SAVING_SECONDS: u32 = 10;
    /// Takes the message to the thread that saves.
    static SAVER: OnceLock<io::PipeWriter> = OnceLock::new();

    pub(super) fn start_saver(save: impl FnOnce(&str) + Send + 'static) -> io::Result<()> {
        let (reader, writer) = io::pipe()?;
        let wait = move || {
            if let Some(Ok(message)) = io::BufReader::new(reader).lines().next() {
                save(&message);
                // SAFETY: It has no preconditions, and waits for no thread that has crashed.
                unsafe { libc::_exit(1) }
            }
        };
        SAVER.set(writer).map_or(Ok(()), |()| {
            std::thread::Builder::new().spawn(wait).map(drop)
        })
    }

    pub(super) fn install() -> Result<()> {
        static INSTALLED: OnceLock<Result<()>> = OnceLock::new();
        let install_all = || {
            (0..CAUSES.len())
                .try_for_each(install_one)
                .map_err(|error| {
                    let message = format!("cannot install a handler for kernel crashes: {error}");
                    Error::new(ErrorKind::Unsupported, message)
                })
        };
        INSTALLED.get_or_init(install_all).clone()
    }

    fn install_one(index: usize) -> io::Result<()> {
        let signal = CAUSES[index].0;
        // SAFETY: All zeros is a valid action, and the handler does only what a handler may.
        unsafe {
            let mut previous = mem::zeroed();
            if libc::sigaction(signal, ptr::null(), &mut previous) != 0 {
                return Err(io::Error::last_os_error());
            }
            PREVIOUS[index].get_or_init(|| previous);
            let mut action: libc::sigaction = mem::zeroed();
            action.sa_sigaction = enter as Handler as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            if libc::sigaction(signal, &action, ptr::null_mut()) != 0 {
                return Err(io::Error::last_os_error());
            }
        }
        Ok(())
    }

    cfg_select! {
        any(target_arch = "x86_64", target_arch = "aarch64") => {
            /// Some systems start a handler in the floating-point mode of the code that it
            /// interrupts, which may be a kernel. They all restore that mode when it returns.
            #[unsafe(naked)]
            extern "C" fn enter(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
                #[cfg(target_arch = "x86_64")]
                std::arch::naked_asm!("push 0x1f80", "ldmxcsr [rsp]", "pop rax", "jmp {}", sym handle);
                #[cfg(target_arch = "aarch64")]
                std::arch::naked_asm!("msr fpcr, xzr", "b {}", sym handle);
            }
        }
        _ => { use handle as enter; }
    }

    extern "C" fn handle(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
        let Some(index) = CAUSES.iter().position(|cause| cause.0 == signal) else {
            return;
        };
        // SAFETY: The system passes valid information, and a label outlives its kernel's run.
        let (code, label) = unsafe { ((*info).si_code, RUNNING.get().as_ref()) };
        // A signal that a process sent has a code below these on Linux, and above on the BSDs.
        let is_fault = (1..0x1_0000).contains(&code);
        if is_fault && let Some(label) = label {
            report(label, CAUSES[index].1);
        }
        let Some(previous) = PREVIOUS[index].get() else {
            return;
        };
        // SAFETY: The previous handler is called with the signature that its flags declare.
        unsafe {
            match previous.sa_sigaction {
                libc::SIG_IGN if !is_fault => {}
                libc::SIG_DFL | libc::SIG_IGN => {
                    libc::signal(signal, libc::SIG_DFL);
                    libc::raise(signal);
                }
                address if previous.sa_flags & libc::SA_SIGINFO != 0 => {
                    mem::transmute::<usize, Handler>(address)(signal, info, context);
                }
                address => mem::transmute::<usize, extern "C" fn(c_int)>(address)(signal),
            }
        }
    }

    fn report(label: &str, cause: &str) -> ! {
        static REPORTED: AtomicBool = AtomicBool::new(false);
        // Several workers tend to crash at once. The first reports and ends the process, and the
        // others wait here.
        while REPORTED.swap(true, Ordering::Relaxed) {
            // SAFETY: It has no preconditions.
            unsafe { libc::pause() };
        }
        let write = |file, parts: &[&str]| {
            for part in parts {
                // SAFETY: The pointer and the length are those of one string.
                unsafe { libc::write(file, part.as_ptr().cast(), part.len()) };
            }
        };
        write(libc::STDERR_FILENO, &["error: dispatch ", label, cause]);
        if let Some(saver) = SAVER.get() {
            write(saver.as_raw_fd(), &["dispatch ", label, cause]);
            // SAFETY: It has no preconditions.
            unsafe { libc::sleep(SAVING_SECONDS) };
        }
        // SAFETY: Unlike `exit`, it runs no code that could be in the middle of something.
        unsafe { libc::_exit(1) }
    }
}
