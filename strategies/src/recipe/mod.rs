//! Operations as data. A recipe is one row of a file in `vocabulary/`: a class of types and an
//! expression. docs/strategies.md describes the notation.

mod build;
mod class;
mod leaf;
mod operation;
mod parse;

use std::sync::LazyLock;

use irmut_ir::{Type, Value};
use irmut_mutation::Site;

use build::Build;
use class::Class;
use parse::Recipe;

/// The recipes of one file.
pub struct Table(LazyLock<Vec<Recipe>>);

macro_rules! table {
    ($file:literal) => {
        Table(LazyLock::new(|| {
            parse::table(
                include_str!("../vocabulary/groups.txt"),
                include_str!(concat!("../vocabulary/", $file)),
            )
        }))
    };
}

pub static INSTRUCTIONS: Table = table!("instructions.txt");
pub static INTRINSICS: Table = table!("intrinsics.txt");
pub static INTEGER_IDIOMS: Table = table!("integer-idioms.txt");
pub static COMPARE_IDIOMS: Table = table!("compare-idioms.txt");
pub static FLOAT_IDIOMS: Table = table!("float-idioms.txt");
pub static VECTOR_IDIOMS: Table = table!("vector-idioms.txt");
pub static POINTER_IDIOMS: Table = table!("pointer-idioms.txt");
pub static LIBRARY_CALLS: Table = table!("library-calls.txt");
pub static MACHINE_IDIOMS: Table = table!("machine-idioms.txt");
pub static ASSUMPTIONS: Table = table!("assumptions.txt");

impl Table {
    /// Builds some recipe at `site`, mostly on a value that is there. The result is not yet used.
    pub fn build<'m>(&self, site: &Site<'_, 'm>) -> Value<'m> {
        let anchor = site.existing(|value| value.ty().is_number()).filter(|_| site.rng().chance(70));
        anchor.and_then(|anchor| self.build_on(site, anchor.ty(), Some(anchor), 0)).unwrap_or_else(|| {
            let recipe = self.choose(site, |_| true).expect("a table has rows");
            Build::new(site, recipe.class.some_type(site), None, 0).run(recipe)
        })
    }

    /// As [`Self::build`], on a parameter and with no holes.
    pub fn build_on_input<'m>(&self, site: &Site<'_, 'm>) -> Value<'m> {
        let recipe = self.choose(site, |_| true).expect("a table has rows");
        let ty = recipe.class.some_type(site);
        Build::new(site, ty, Some(site.input(ty)), leaf::MAX_DEPTH).run(recipe)
    }

    fn build_on<'m>(
        &self,
        site: &Site<'_, 'm>,
        ty: Type<'m>,
        anchor: Option<Value<'m>>,
        depth: u32,
    ) -> Option<Value<'m>> {
        let recipe = self.choose(site, |class| class.accepts(ty))?;
        Some(Build::new(site, ty, anchor, depth).run(recipe))
    }

    fn choose(&self, site: &Site<'_, '_>, fits: impl Fn(Class) -> bool) -> Option<&Recipe> {
        let fitting = Class::ALL.map(fits);
        let weights =
            self.0.iter().map(|recipe| if fitting[recipe.class as usize] { recipe.weight } else { 0 });
        // A back end without scalable vectors cannot select `llvm.vscale` either.
        let is_allowed =
            |recipe: &&Recipe| site.mutation().allows_scalable_vectors() || !recipe.text.contains("vscale:");
        std::iter::from_fn(|| site.rng().weighted_index(weights.clone()))
            .map(|index| &self.0[index])
            .find(is_allowed)
    }
}

/// A new computation of type `ty`, an integer or float type, on the values at `site`.
pub fn computed<'m>(site: &Site<'_, 'm>, ty: Type<'m>) -> Value<'m> {
    computed_at(site, ty, 1)
}

fn computed_at<'m>(site: &Site<'_, 'm>, ty: Type<'m>, depth: u32) -> Value<'m> {
    let idioms = if ty.is_int() { &INTEGER_IDIOMS } else { &FLOAT_IDIOMS };
    let table = site.rng().weighted(&[(14, &INSTRUCTIONS), (4, &INTRINSICS), (1, idioms)]);
    let value = match table.build_on(site, ty, None, depth) {
        Some(value) if value.ty().is_number() => site.convert(value, ty),
        _ => site.live(ty),
    };
    site.offer(value);
    value
}

#[cfg(test)]
mod tests {
    use irmut_ir::Module;
    use irmut_mutation::Mutation;

    use super::*;

    #[test]
    fn vscale_comes_only_with_scalable_vectors() {
        let has_vscale = |allowed| {
            let mut registry = irmut_mutation::Registry::default();
            registry.register(crate::inject::VECTOR_IDIOM, 1).unwrap();
            let mut mutator = irmut_mutation::Mutator::new(registry).unwrap();
            mutator.set_scalable_vectors(allowed);
            (0..600).any(|seed| {
                let bytes = mutator.mutate_bytes(b"", seed, 2).unwrap();
                Module::parse(bytes).unwrap().to_text().contains("@llvm.vscale")
            })
        };
        assert_eq!([true, false].map(has_vscale), [true, false]);
    }

    #[test]
    fn every_row_builds_valid_ir() {
        let tables = [
            &INSTRUCTIONS,
            &INTRINSICS,
            &INTEGER_IDIOMS,
            &COMPARE_IDIOMS,
            &FLOAT_IDIOMS,
            &VECTOR_IDIOMS,
            &POINTER_IDIOMS,
            &LIBRARY_CALLS,
            &MACHINE_IDIOMS,
            &ASSUMPTIONS,
        ];
        let fault = |recipe: &Recipe, seed| {
            let layout = ["", "target datalayout = \"p:32:32\""][seed as usize % 2];
            let mut module = Module::parse(layout).unwrap();
            let built = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                let mutation = Mutation::new(&module, seed);
                let site = mutation.site();
                site.sink(Build::new(&site, recipe.class.some_type(&site), None, 0).run(recipe));
            }));
            module.settle();
            let cause = if built.is_err() { Some("it panicked".to_owned()) } else { module.verify().err() };
            cause.map(|cause| format!("{} (seed {seed}): {cause}", recipe.text))
        };
        let rows = tables.into_iter().flat_map(|table| table.0.iter());
        let faults: Vec<_> = rows.filter_map(|recipe| (0..40).find_map(|seed| fault(recipe, seed))).collect();
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}
