//! Every target under libFuzzer, in one build. `HALMARK_FUZZ_TARGET` picks one.

#![no_main]

use std::env;
use std::sync::LazyLock;

use halmark_fuzz::Target;

static TARGET: LazyLock<&Target> =
    LazyLock::new(|| Target::named(&env::var("HALMARK_FUZZ_TARGET").unwrap_or_default()).unwrap());

libfuzzer_sys::fuzz_target!(|input: &[u8]| TARGET.check(input));
