//! An IREE module (.vmfb) as a program for any halmark device.
