//! Showing features to libFuzzer as if they were the counters of instrumented code.
//!
//! libFuzzer clears and scans every counter on each run and keeps 2^21 features, eight to a counter,
//! so LLVM's three million blocks cannot have one each. A feature's low bits pick the counter, and
//! the next three pick which of libFuzzer's eight ranges its value is in.

use std::sync::atomic::{AtomicU8, Ordering};

const COUNT: usize = 1 << 18;
const ONE_VALUE_PER_RANGE: [u8; 8] = [1, 2, 3, 4, 8, 16, 32, 128];

static COUNTERS: [AtomicU8; COUNT] = [const { AtomicU8::new(0) }; COUNT];

unsafe extern "C" {
    fn __sanitizer_cov_8bit_counters_init(start: *const AtomicU8, end: *const AtomicU8);
    fn __sanitizer_cov_pcs_init(start: *const usize, end: *const usize);
}

/// Must come before libFuzzer starts.
pub fn register() {
    // Without an address and flags for each counter, libFuzzer prints no `cov:`.
    let table = vec![0usize; 2 * COUNT].leak().as_ptr_range();
    let counters = COUNTERS.as_ptr_range();
    // SAFETY: both ranges live for ever, and have one entry for each counter.
    unsafe {
        __sanitizer_cov_8bit_counters_init(counters.start, counters.end);
        __sanitizer_cov_pcs_init(table.start, table.end);
    }
}

pub fn show(features: &[u32]) {
    for feature in features.iter().map(|&feature| feature as usize) {
        COUNTERS[feature % COUNT].store(ONE_VALUE_PER_RANGE[feature / COUNT % 8], Ordering::Relaxed);
    }
}
