//! Flushing denormal numbers to zero, as IREE's devices do while kernels run.

#![allow(unsafe_code)]

use std::marker::PhantomData;

/// Makes this thread flush denormals until it is dropped.
///
/// Rust defines only the default mode, since the compiler assumes it when it folds and moves
/// arithmetic. The two modes differ only on denormals, and this crate computes with none.
pub(crate) struct FlushDenormals {
    previous: register::Bits,
    _this_thread: PhantomData<*const ()>,
}

impl FlushDenormals {
    #[inline]
    pub(crate) fn enter() -> Self {
        let previous = register::read();
        if previous & register::FLUSH != register::FLUSH {
            register::write(previous | register::FLUSH);
        }
        Self {
            previous,
            _this_thread: PhantomData,
        }
    }
}

impl Drop for FlushDenormals {
    #[inline]
    fn drop(&mut self) {
        if self.previous & register::FLUSH != register::FLUSH {
            register::write(self.previous);
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod register {
    use std::arch::asm;

    pub(super) type Bits = u32;
    /// The FTZ and DAZ bits of MXCSR.
    pub(super) const FLUSH: Bits = 0x8040;

    #[inline]
    pub(super) fn read() -> Bits {
        let mut bits = 0;
        // SAFETY: It stores four bytes into a local of that size.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        bits
    }

    #[inline]
    pub(super) fn write(bits: Bits) {
        // SAFETY: The bits came from the register, but for the mode that `FlushDenormals` explains.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    pub(super) type Bits = u64;
    /// The FZ bit of FPCR.
    pub(super) const FLUSH: Bits = 1 << 24;

    #[inline]
    pub(super) fn read() -> Bits {
        let bits;
        // SAFETY: Reading this register has no effect.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nostack, preserves_flags)) };
        bits
    }

    #[inline]
    pub(super) fn write(bits: Bits) {
        // SAFETY: The bits came from the register, but for the mode that `FlushDenormals` explains.
        unsafe { asm!("msr fpcr, {}", in(reg) bits, options(nostack, preserves_flags)) };
    }
}

/// No device opens on other processors.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod register {
    pub(super) type Bits = u32;
    pub(super) const FLUSH: Bits = 1;

    pub(super) fn read() -> Bits {
        FLUSH
    }

    pub(super) fn write(_: Bits) {}
}
