//! Fuzzes VPREC's options and profiles: whatever is accepted must print as text that means the same.

#![no_main]

use irmut_vprec::{Options, Profile};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(profile) = Profile::parse(bytes) {
        assert_eq!(Profile::parse(profile.to_string().as_bytes()), Ok(profile));
    }
    if let Ok(options) = String::from_utf8_lossy(bytes).parse::<Options>() {
        assert_eq!(options.to_string().parse(), Ok(options));
    }
});
