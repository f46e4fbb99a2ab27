//! The inputs that are kept read. A fuzzer comes back to the same ones, and copying is much cheaper
//! than reading. They belong to the thread, since a module cannot leave it and a mutator can.

use std::cell::Cell;
use std::sync::Arc;

use irmut_ir::Template;
use rustc_hash::FxHashMap;

/// Each takes some thirty times its size.
const MAX_COUNT: usize = 512;
const MAX_BYTES: usize = 2 << 20;

#[derive(Default)]
struct Templates {
    by_source: FxHashMap<Arc<[u8]>, Template>,
    bytes: usize,
}

thread_local!(static TEMPLATES: Cell<Templates> = Cell::default());

/// Lends the template of `input` to `work`.
pub(crate) fn with<R>(input: &[u8], work: impl FnOnce(&mut Template) -> R) -> R {
    // A thread that is ending has none.
    let mut kept = TEMPLATES.try_with(Cell::take).unwrap_or_default();
    let (source, mut template) = kept.by_source.remove_entry(input).unwrap_or_else(|| {
        kept.bytes += input.len();
        let source = Arc::<[u8]>::from(input);
        (source.clone(), Template::new(source, None))
    });
    let result = work(&mut template);
    kept.by_source.insert(source, template);
    if kept.by_source.len() <= MAX_COUNT && kept.bytes <= MAX_BYTES {
        let _ = TEMPLATES.try_with(|templates| templates.set(kept));
    }
    result
}
