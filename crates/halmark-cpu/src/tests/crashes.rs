//! Each test runs itself again in a child process, which does the crashing.

use super::*;
use std::hint::black_box;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Output};

const CHILD: &str = "HALMARK_CRASHING_CHILD";

fn in_child(crash: impl FnOnce()) -> Output {
    if std::env::var_os(CHILD).is_some() {
        let no_core = libc::rlimit {
            rlim_cur: 0,
            rlim_max: 0,
        };
        // SAFETY: The argument is a valid limit.
        unsafe { libc::setrlimit(libc::RLIMIT_CORE, &no_core) };
        crate::report_kernel_crashes().unwrap();
        crate::report_kernel_crashes().unwrap();
        crash();
        panic!("nothing crashed");
    }
    // Under emulation, the child needs Cargo's runner too.
    let runner = std::env::var_os("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER")
        .filter(|_| cfg!(target_arch = "aarch64"));
    let words = Vec::from_iter(
        runner
            .into_iter()
            .chain([std::env::current_exe().unwrap().into()]),
    );
    Command::new(&words[0])
        .args(&words[1..])
        .args(["--exact", std::thread::current().name().unwrap()])
        .env(CHILD, "1")
        .output()
        .unwrap()
}

fn crash_on_workers(entry: KernelFn) {
    let device = task_device(4);
    let arrivals = device.allocate(4).unwrap().whole().into();
    let dispatch = launch(&executable(entry, 1, 1), [4, 1, 1], &[4], arrivals);
    run(&device, |it| it.dispatch(dispatch)).unwrap();
}

fn assert_reported(entry: KernelFn, signal: &str) {
    let output = in_child(|| crash_on_workers(entry));
    let text = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1), "{text}");
    assert!(
        text.starts_with(&format!("error: dispatch tested crashed with {signal}")),
        "{text}"
    );
    assert_eq!(text.lines().count(), 1);
}

fn read_page(protection: libc::c_int, flags: libc::c_int, file: libc::c_int) -> bool {
    // SAFETY: The read is meant to fault, and ends the process.
    unsafe {
        let page = libc::mmap(std::ptr::null_mut(), 1, protection, flags, file, 0);
        page.cast::<u8>().read_volatile() == 0
    }
}

fn read_forbidden_page() -> bool {
    read_page(libc::PROT_NONE, libc::MAP_PRIVATE | libc::MAP_ANON, -1)
}

#[test]
fn a_stray_access_on_many_workers_is_reported_once() {
    kernel!(stray, |call| meet(
        &Environment::default(),
        call.state,
        call.workgroup
    ) == 0
        && read_forbidden_page());
    assert_reported(stray, "SIG");
}

#[test]
fn a_stack_overflow_on_a_worker_is_reported() {
    fn descend(depth: u64) -> bool {
        depth == u64::MAX || black_box(descend(black_box([depth; 256])[0] + 1))
    }
    kernel!(overflow, |call| meet(
        &Environment::default(),
        call.state,
        call.workgroup
    ) == 0
        && (call.index() == 0 || descend(0)));
    assert_reported(overflow, "SIG");
}

#[cfg(target_os = "linux")]
#[test]
fn a_truncated_file_is_reported() {
    kernel!(truncated, |_call| {
        // SAFETY: The name is a C string.
        let empty = unsafe { libc::memfd_create(c"empty".as_ptr(), 0) };
        read_page(libc::PROT_READ, libc::MAP_SHARED, empty)
    });
    assert_reported(truncated, "SIGBUS: a mapped");
}

#[cfg(target_arch = "x86_64")]
#[test]
fn an_illegal_instruction_is_reported() {
    kernel!(illegal, |_call| {
        // SAFETY: It is meant to fault, and ends the process.
        unsafe { std::arch::asm!("ud2") };
        true
    });
    assert_reported(illegal, "SIGILL: it probably uses an instruction");
}

#[cfg(target_arch = "x86_64")]
#[test]
fn a_division_by_zero_is_reported() {
    kernel!(divide, |_call| {
        // SAFETY: It is meant to fault, and ends the process.
        unsafe { std::arch::asm!("div {:e}", in(reg) 0, out("eax") _, out("edx") _) };
        true
    });
    assert_reported(divide, "SIGFPE: an integer division");
}

#[test]
fn a_fault_outside_kernels_keeps_its_signal() {
    let output = in_child(|| {
        crash_on_workers(meet);
        read_forbidden_page();
    });
    assert!(matches!(
        output.status.signal(),
        Some(libc::SIGSEGV | libc::SIGBUS)
    ));
    assert!(!String::from_utf8_lossy(&output.stderr).contains("dispatch"));
}
