//! Valid IR for other people's fuzz targets.

use std::fmt;

use arbitrary::{Arbitrary, Unstructured};
use irmut_corpus::SEEDS;
use irmut_ir::Module;
use irmut_mutation::Mutator;

const MAX_STEPS: usize = 32;

/// A module that passes the verifier, for use with `arbitrary` and `fuzz_target!`.
///
/// The first byte picks a built-in seed and each further four make one mutation, so an input that
/// grows keeps the module that it had.
///
/// ```
/// use arbitrary::{Arbitrary, Unstructured};
///
/// let module = irmut::ArbitraryModule::arbitrary(&mut Unstructured::new(b"any bytes at all"))?;
/// assert!(module.to_text().contains("define"));
/// # Ok::<(), arbitrary::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct ArbitraryModule {
    bitcode: Vec<u8>,
}

impl ArbitraryModule {
    /// The module as bitcode.
    pub fn bitcode(&self) -> &[u8] {
        &self.bitcode
    }

    /// A fresh copy of the module.
    pub fn to_module(&self) -> Module {
        Module::parse(&self.bitcode).expect("the mutator writes only valid modules")
    }

    /// The module as text.
    pub fn to_text(&self) -> String {
        self.to_module().to_text()
    }
}

impl<'a> Arbitrary<'a> for ArbitraryModule {
    fn arbitrary(bytes: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        let seed = Module::parse(bytes.choose(SEEDS)?.text).expect("the seeds are valid");
        let mut mutator = Mutator::new(crate::registry()).expect("the built-in strategies have weights");
        let mut bitcode = seed.to_bitcode();
        for _ in 0..MAX_STEPS {
            // Zero ends the list, and is also what exhausted bytes give.
            let step @ 1.. = u32::arbitrary(bytes)? else { break };
            bitcode = mutator.mutate_bytes(&bitcode, step.into(), 1).unwrap_or(bitcode);
        }
        Ok(Self { bitcode })
    }

    fn size_hint(_depth: usize) -> (usize, Option<usize>) {
        (0, Some(1 + 4 * MAX_STEPS))
    }
}

/// Prints the IR, which is what cargo-fuzz shows for a failing input.
impl fmt::Debug for ArbitraryModule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_text())
    }
}
