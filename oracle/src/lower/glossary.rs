//! What the oracle makes of each attribute and each kind of metadata.

use std::sync::LazyLock;

use irmut_ir::Attribute;
use rustc_hash::FxHashMap;

use crate::verdict::Reason;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Standing {
    /// The interpreter follows it.
    Modelled,
    /// It is a hint, or matters only to code generation or instrumentation.
    Harmless,
    /// It gives passes a freedom that is not modelled.
    Doubtful,
}

use Standing::{Doubtful, Harmless, Modelled};

const ATTRIBUTES: [(Standing, &str); 3] = [
    (
        Modelled,
        "align allocalign allockind allocptr allocsize builtin byref byval captures dead_on_return
         dead_on_unwind dereferenceable dereferenceable_or_null initializes memory mustprogress noalias
         nobuiltin nocallback nocreateundeforpoison nofpclass nofree nonnull norecurse noreturn nosync noundef
         nounwind null_pointer_is_valid range readnone readonly returned speculatable sret vscale_range
         willreturn writable writeonly inreg nest signext swiftasync swiftself zeroext",
    ),
    (
        Harmless,
        "alignstack alwaysinline cold convergent disable_sanitizer_instrumentation elementtype
         fn_ret_thunk_extern hot hybrid_patchable immarg inlinehint jumptable minsize nocf_check
         nodivergencesource noduplicate noext noimplicitfloat noinline nomerge nonlazybind noprofile noredzone
         nosanitize_bounds nosanitize_coverage optdebug optforfuzzing optnone optsize safestack sanitize_address
         sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_numerical_stability
         sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type shadowcallstack
         skipprofile speculative_load_hardening ssp sspreq sspstrong strictfp uwtable",
    ),
    (
        Doubtful,
        "coro_elide_safe coro_only_destroy_when_complete inalloca naked preallocated presplitcoroutine
         returns_twice swifterror",
    ),
];

const METADATA: [(Standing, &str); 3] = [
    (
        Modelled,
        "alias.scope align callees dereferenceable dereferenceable_or_null invariant.load llvm.loop noalias
         nofpclass nonnull noundef range tbaa tbaa.struct",
    ),
    (
        Harmless,
        "DIAssignID alloc_token annotation associated callback callee_type callsite dbg exclude func_sanitize
         heapallocsite implicit.ref irr_loop kcfi_type llvm.preserve.access.index make.implicit memprof
         nontemporal nosanitize pcsections prof section_prefix srcloc type unpredictable vcall_visibility",
    ),
    (
        Doubtful,
        "absolute_symbol captures coro.outside.frame fpmath invariant.group llvm.access.group
         llvm.mem.parallel_loop_access mmra noalias.addrspace nofree",
    ),
];

/// Modelled attributes that are only followed on a declared function, and those that are not followed on a call.
const OF_DECLARATIONS: [&str; 4] = ["allocalign", "allockind", "allocptr", "allocsize"];
const NOT_OF_CALLS: [&str; 1] = ["vscale_range"];

type Table = LazyLock<FxHashMap<&'static str, Standing>>;

static OF_ATTRIBUTES: Table = LazyLock::new(|| index(&ATTRIBUTES));
static OF_METADATA: Table = LazyLock::new(|| index(&METADATA));

fn index(rows: &[(Standing, &'static str)]) -> FxHashMap<&'static str, Standing> {
    rows.iter()
        .flat_map(|&(standing, names)| names.split_whitespace().map(move |name| (name, standing)))
        .collect()
}

/// Why a difference proves nothing where this keyword attribute is, if that is so.
pub(super) fn doubt_of_attribute(name: &str) -> Option<Reason> {
    matches!(OF_ATTRIBUTES.get(name), None | Some(Doubtful))
        .then(|| Reason::unsupported(format!("the attribute {name}")))
}

fn doubt_in(place: &str, names: &[&str], attributes: &[Attribute<'_>]) -> Option<Reason> {
    let name = attributes.iter().map(|it| it.name()).find(|name| names.contains(name))?;
    Some(Reason::unsupported(format!("{name} on {place}")))
}

/// The same for the attributes of a definition, of its parameter, or of a call of one.
pub(super) fn doubt_on_definition(attributes: &[Attribute<'_>]) -> Option<Reason> {
    doubt_in("a definition", &OF_DECLARATIONS, attributes)
}

/// The same for a call's own attributes.
pub(super) fn doubt_on_call(attributes: &[Attribute<'_>]) -> Option<Reason> {
    doubt_in("a call", &NOT_OF_CALLS, attributes)
}

/// The same for a kind of metadata.
pub(super) fn doubt_of_metadata(name: &str) -> Option<Reason> {
    matches!(OF_METADATA.get(name), None | Some(Doubtful))
        .then(|| Reason::unsupported(format!("!{name} metadata")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_that_the_llvm_in_use_has_is_listed() {
        for (names, table) in
            [(irmut_ir::attribute_keywords(), &OF_ATTRIBUTES), (irmut_ir::metadata_kinds(), &OF_METADATA)]
        {
            let unlisted: Vec<_> = names.iter().filter(|name| !table.contains_key(*name)).collect();
            assert!(names.len() > 30 && unlisted.is_empty(), "{unlisted:?} of {}", names.len());
        }
    }

    /// Each section of these files has a name, its place and a label, and then a pair. Where no pair can exist, the label says so.
    #[test]
    #[cfg(feature = "llvm22")]
    fn what_is_modelled_is_caught_where_it_is_wrong_and_only_there() {
        use crate::Verdict;
        let files = [
            (22, include_str!("../../tests/promises/attributes.ll")),
            (22, include_str!("../../tests/promises/metadata.ll")),
            (22, include_str!("../../tests/promises/flags.ll")),
            (22, include_str!("../../tests/promises/orderings.ll")),
            (23, include_str!("../../tests/promises/from-23.ll")),
        ];
        let mut shown = std::collections::HashSet::new();
        for (version, section) in
            files.iter().flat_map(|(version, file)| file.split(";; ").skip(1).map(move |it| (*version, it)))
        {
            let (heading, text) = section.split_once('\n').unwrap();
            let [name, _, label, ..] = Vec::from_iter(heading.split([' ', ':']))[..] else {
                panic!("{heading}")
            };
            shown.insert((name, label.trim_start_matches("no-")));
            if label.starts_with("no-") {
                continue;
            }
            let settings =
                crate::Settings { inputs: 512, llvm_major: version, ..crate::Settings::thorough() };
            let verdict =
                crate::check_functions(&irmut_ir::Module::parse(text).unwrap(), "src", "tgt", &settings)
                    .verdict;
            let is_right = match verdict {
                Verdict::Miscompile(_) => label == "wrong",
                Verdict::Ok => label == "correct",
                _ => label != "wrong",
            };
            assert!(is_right, "{section}{verdict:?}");
        }
        for (name, _) in OF_ATTRIBUTES.iter().chain(OF_METADATA.iter()).filter(|row| *row.1 == Modelled) {
            assert!(shown.contains(&(name, "wrong")) && shown.contains(&(name, "correct")), "{name}");
        }
    }

    #[test]
    fn nothing_is_listed_twice() {
        for (rows, table) in [(ATTRIBUTES, &OF_ATTRIBUTES), (METADATA, &OF_METADATA)] {
            assert_eq!(rows.iter().map(|row| row.1.split_whitespace().count()).sum::<usize>(), table.len());
        }
    }
}
