//! Placing an image in memory. No page is ever both writable and executable.

use super::elf::Image;
use super::error::unsupported;
use halmark_hal::{Error, ErrorKind, Result};
use memmap2::{MmapMut, MmapRaw};
use std::io;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Read,
    Write,
    Execute,
}

pub(super) fn map(image: &Image<'_>) -> Result<MmapRaw> {
    let page = system::page_size();
    let protections = protections(image, page)?;
    let size = image.size().next_multiple_of(page) as usize;
    let mut pages = MmapMut::map_anon(size).map_err(|error| {
        let message = format!("cannot allocate {size} bytes for a CPU executable: {error}");
        Error::new(ErrorKind::OutOfMemory, message)
    })?;
    for segment in &image.segments {
        pages[segment.range.start as usize..][..segment.data.len()].copy_from_slice(segment.data);
    }
    let base = pages.as_ptr().addr() as u64;
    for (&place, &target) in &image.pointers {
        pages[place as usize..][..8].copy_from_slice(&base.wrapping_add(target).to_le_bytes());
    }
    let pages = MmapRaw::from(pages);
    for (range, access) in protections {
        system::protect(&pages, range, access).map_err(|error| {
            unsupported(format!(
                "cannot be made executable: {error}; allow this process to map code"
            ))
        })?;
    }
    Ok(pages)
}

/// Ranges of whole pages within the image. A later one overrides an earlier one.
fn protections(image: &Image<'_>, page: u64) -> Result<Vec<(Range<u64>, Access)>> {
    let round_down = |address: u64| address - address % page;
    let mut ranges = vec![(0..image.size().next_multiple_of(page), Access::Read)];
    for segment in &image.segments {
        let range = round_down(segment.range.start)..segment.range.end.next_multiple_of(page);
        let access = match (segment.writable, segment.executable) {
            (false, false) => continue,
            (true, _) => Access::Write,
            (false, true) => Access::Execute,
        };
        let clashes = |(other, other_access): &(Range<u64>, Access)| {
            other.end > range.start && *other_access != access
        };
        if (segment.writable && segment.executable) || ranges[1..].iter().any(clashes) {
            return Err(unsupported(format!(
                "has code and writable data in one page of {page} bytes; recompile it for this host"
            )));
        }
        let sealed = round_down(image.sealed.start).max(range.start)
            ..round_down(image.sealed.end).min(range.end);
        ranges.push((range, access));
        if access == Access::Write && !sealed.is_empty() {
            ranges.push((sealed, Access::Read));
        }
    }
    Ok(ranges)
}

#[cfg(unix)]
mod system {
    use super::{Access, MmapRaw, Range, io};

    pub(super) fn page_size() -> u64 {
        // SAFETY: It has no preconditions.
        unsafe { libc::sysconf(libc::_SC_PAGESIZE) as u64 }
    }

    pub(super) fn protect(pages: &MmapRaw, range: Range<u64>, access: Access) -> io::Result<()> {
        assert!(range.end <= pages.len() as u64);
        let start = pages.as_mut_ptr().wrapping_add(range.start as usize);
        let length = (range.end - range.start) as usize;
        let flags = match access {
            Access::Read => libc::PROT_READ,
            Access::Write => libc::PROT_READ | libc::PROT_WRITE,
            Access::Execute => libc::PROT_READ | libc::PROT_EXEC,
        };
        // SAFETY: The range is within the mapping, and no reference points into it.
        if unsafe { libc::mprotect(start.cast(), length, flags) } != 0 {
            return Err(io::Error::last_os_error());
        }
        #[cfg(target_arch = "aarch64")]
        if access == Access::Execute {
            flush_instruction_cache(start, length);
        }
        Ok(())
    }

    #[cfg(all(target_arch = "aarch64", target_vendor = "apple"))]
    fn flush_instruction_cache(start: *mut u8, length: usize) {
        unsafe extern "C" {
            fn sys_icache_invalidate(start: *mut u8, length: usize);
        }
        // SAFETY: The range is mapped and readable.
        unsafe { sys_icache_invalidate(start, length) }
    }

    #[cfg(all(target_arch = "aarch64", not(target_vendor = "apple")))]
    fn flush_instruction_cache(start: *mut u8, length: usize) {
        unsafe extern "C" {
            fn __clear_cache(start: *mut u8, end: *mut u8);
        }
        // SAFETY: The range is mapped and readable.
        unsafe { __clear_cache(start, start.add(length)) }
    }
}

#[cfg(not(unix))]
mod system {
    use super::{Access, MmapRaw, Range, io};

    pub(super) fn page_size() -> u64 {
        4096
    }

    pub(super) fn protect(_: &MmapRaw, _: Range<u64>, _: Access) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
