//! Adds floating-point arithmetic on integers, within or just past the limits of the float2int pass.

use irmut_ir::Opcode::{FAdd, FMul, FNeg, FPToSI, FPToUI, FSub, SIToFP, UIToFP};
use irmut_ir::{Extreme, Flags, FloatKind, Predicate, Type, Value};
use irmut_mutation::{Growth, Mutation, Outcome, Site};

use crate::Edit;
use crate::transforms::float2int::range::Range;

pub const FLOAT2INT_INJECT: Edit = Edit::new(
    "float2int-inject",
    Growth::Grows,
    mutate,
    "Adds floating-point arithmetic on integers, within or just past the limits of the float2int pass",
);

/// The limit of LLVM's pass that a graph steps over.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flaw {
    WideRange,
    Fraction,
    NegativeZero,
    HugeConstant,
    OutsideUser,
    /// The graph is sound, but shares a node with one that is not.
    SharedSubgraph,
}

const FLAWS: [(u32, Option<Flaw>); 7] = [
    (64, None),
    (10, Some(Flaw::WideRange)),
    (5, Some(Flaw::Fraction)),
    (5, Some(Flaw::NegativeZero)),
    (6, Some(Flaw::HugeConstant)),
    (5, Some(Flaw::OutsideUser)),
    (5, Some(Flaw::SharedSubgraph)),
];

const FORMATS: [(u32, FloatKind); 5] = [
    (40, FloatKind::Float),
    (42, FloatKind::Double),
    (10, FloatKind::Half),
    (4, FloatKind::BFloat),
    (4, FloatKind::Fp128),
];

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let rng = mutation.rng();
    let kind = rng.weighted(&FORMATS);
    let graph = Graph {
        site: mutation.site(),
        float: mutation.module().float_type(kind),
        // The pass keeps one spare bit, and does not count the implicit one.
        max_bits: (kind.precision() - 2).min(63),
    };
    let nodes = graph.grow();
    let (inner, last) = (rng.choose(&nodes), nodes[nodes.len() - 1]);
    let flaw = rng.weighted(&FLAWS);
    let mut results = vec![graph.root(flaw.map_or(last, |flaw| graph.spoiled(last, flaw)))];
    match flaw {
        Some(Flaw::OutsideUser) => graph.site.store_away(inner.value),
        Some(Flaw::SharedSubgraph) => results.push(graph.root(graph.spoiled(inner, Flaw::Fraction))),
        None if rng.chance(12) => results.push(graph.root(inner)),
        _ => {}
    }
    // A second sink could take the first one's place.
    results.drain(1..).for_each(|extra| graph.site.store_away(extra));
    graph.site.sink(results[0]);
    Ok(())
}

#[derive(Clone, Copy)]
struct Node<'m> {
    value: Value<'m>,
    range: Range,
}

struct Graph<'a, 'm> {
    site: Site<'a, 'm>,
    float: Type<'m>,
    /// The signed bits of the widest range that the pass converts.
    max_bits: u32,
}

impl<'m> Graph<'_, 'm> {
    /// A leaf and at least one operation. Each node uses the one before it.
    fn grow(&self) -> Vec<Node<'m>> {
        let (bits, signed) = self.source_type();
        let mut nodes = vec![self.leaf(bits, signed)];
        for _ in 0..self.site.rng().between(1, 4) {
            nodes.extend(self.operation(&nodes));
        }
        if let [leaf] = nodes[..] {
            nodes.extend(self.negation(leaf));
        }
        nodes
    }

    /// The width and sign of an integer that leaves room for an operation.
    fn source_type(&self) -> (u32, bool) {
        let widths = [1, 3, 4, 8, 8, 8, 16, 16, 16, 32, 32, self.max_bits - 2];
        let fitting: Vec<_> = widths.into_iter().filter(|bits| bits + 2 <= self.max_bits).collect();
        (self.site.rng().choose(&fitting), self.site.rng().chance(55))
    }

    fn leaf(&self, bits: u32, signed: bool) -> Node<'m> {
        let integer = self.site.live(self.site.module().int_type(bits));
        let value = *self.site.builder().cast(if signed { SIToFP } else { UIToFP }, integer, self.float);
        Node { value, range: Range::of_type(bits, signed).expect("a source has under 64 bits") }
    }

    /// An integer near a power of two, or a small one.
    fn constant(&self) -> Node<'m> {
        let rng = self.site.rng();
        let size = match rng.chance(60) {
            true => rng.between(0, 10).into(),
            false => (1i128 << rng.between(1, self.max_bits.min(53) - 2)) + rng.choose(&[-1, 0, 1]),
        };
        let number = if rng.chance(30) { -size } else { size };
        Node { value: self.float.const_float(number as f64), range: Range::single(number) }
    }

    fn within_limit(&self, range: Option<Range>) -> Option<Range> {
        range.filter(|range| range.signed_bits() <= self.max_bits)
    }

    fn negation(&self, node: Node<'m>) -> Option<Node<'m>> {
        let range = self.within_limit(node.range.negated())?;
        Some(Node { value: *self.site.builder().fneg(node.value), range })
    }

    /// An operation on the last node; `None`, with nothing built, if the one drawn would be too wide.
    fn operation(&self, nodes: &[Node<'m>]) -> Option<Node<'m>> {
        let (rng, last) = (self.site.rng(), *nodes.last()?);
        let opcode = rng.weighted(&[(3, FAdd), (3, FSub), (3, FMul), (1, FNeg)]);
        if opcode == FNeg {
            return self.negation(last);
        }
        let swapped = rng.chance(30);
        let range_with = |other: Range| {
            let (left, right) = if swapped { (other, last.range) } else { (last.range, other) };
            self.within_limit(left.combine(opcode, right))
        };
        let other = match rng.below(10) {
            0..5 => self.constant(),
            5 if rng.chance(50) => rng.choose(nodes),
            5 => {
                // A small result of large constants, whose range says nothing of theirs.
                let (large, gap) =
                    (1i128 << rng.between(2, self.max_bits.min(53) - 2), rng.between(0, 3).into());
                let range = Range::single(gap);
                range_with(range)?;
                let [left, right] = [large, large - gap].map(|number| self.float.const_float(number as f64));
                Node { value: *self.site.builder().binary(FSub, left, right), range }
            }
            _ => {
                let (bits, signed) = self.source_type();
                range_with(Range::of_type(bits, signed)?)?;
                self.leaf(bits, signed)
            }
        };
        let range = range_with(other.range)?;
        let (left, right) = if swapped { (other, last) } else { (last, other) };
        let operation = self.site.builder().binary(opcode, left.value, right.value);
        if rng.chance(10) {
            operation.set_flags(Flags::NSZ);
        }
        Some(Node { value: *operation, range })
    }

    /// One more operation, whose constant has the flaw. The range is then only a hint.
    fn spoiled(&self, node: Node<'m>, flaw: Flaw) -> Node<'m> {
        let rng = self.site.rng();
        let any_opcode = rng.choose(&[FAdd, FSub, FMul]);
        let (opcode, constant) = match flaw {
            Flaw::OutsideUser | Flaw::SharedSubgraph => return node,
            Flaw::WideRange => {
                // From one bit over the pass's limit to the first range in which sums round.
                let bits = self.max_bits + rng.between(1, 4);
                let offset = 1i128 << (bits - 2);
                let signed_offset = if node.range.high >= 0 { offset } else { -offset };
                let value = *self.site.builder().binary(
                    FAdd,
                    node.value,
                    self.float.const_float(signed_offset as f64),
                );
                return Node { value, range: node.range.union(Range::single(signed_offset)) };
            }
            Flaw::Fraction => (any_opcode, self.float.const_float(rng.choose(&[0.5, -0.5, 1.5, 0.25]))),
            Flaw::NegativeZero => (any_opcode, self.float.const_float(-0.0)),
            Flaw::HugeConstant if self.float.float_kind() == Some(FloatKind::Half) || rng.chance(25) => {
                (any_opcode, self.float.const_extreme(Extreme::Largest, rng.chance(50)))
            }
            Flaw::HugeConstant => {
                let size = 2f64.powi(rng.choose(&[63, 64, 65, 83]));
                (any_opcode, self.float.const_float(if rng.chance(50) { size } else { -size }))
            }
        };
        Node { value: *self.site.builder().binary(opcode, node.value, constant), ..node }
    }

    /// A comparison of `node`, or its conversion to a type that mostly holds it.
    fn root(&self, node: Node<'m>) -> Value<'m> {
        let (rng, builder) = (self.site.rng(), self.site.builder());
        if rng.chance(35) {
            let other = if rng.chance(70) {
                self.constant()
            } else {
                let (bits, signed) = self.source_type();
                self.leaf(bits, signed)
            };
            let predicate = rng.choose(&[&Predicate::FLOAT[1..7], &Predicate::FLOAT[9..15]].concat());
            return *builder.compare(predicate, node.value, other.value);
        }
        let unsigned = node.range.high > 0 && rng.chance(if node.range.low >= 0 { 65 } else { 12 });
        let least = if rng.chance(90) { node.range.signed_bits() } else { 8 };
        let bits = rng.pick([8, 16, 32, 32, 64].into_iter().filter(|&bits| bits >= least)).unwrap_or(64);
        *builder.cast(if unsigned { FPToUI } else { FPToSI }, node.value, self.site.module().int_type(bits))
    }
}

#[cfg(test)]
mod tests {
    use irmut_ir::{Module, Pipeline, Target};

    use super::*;
    use crate::testkit::*;

    const INPUT: &str = "define i32 @f(i8 %a, i16 %b, i32 %c) { %r = add i32 %c, 1\n ret i32 %r }";

    #[test]
    fn builds_a_graph_on_a_live_integer_and_returns_it() {
        assert_can_make(
            &FLOAT2INT_INJECT,
            "define void @f(i16 %x) { ret void }",
            "define i32 @f(i16 %x) {
              %1 = sitofp i16 %x to float
              %2 = fneg float %1
              %3 = fptosi float %2 to i32
              ret i32 %3
            }",
        );
    }

    #[test]
    fn a_sweep_sees_every_operation_and_every_flaw() {
        let fragments = [
            "sitofp i8 %a",
            "uitofp i16 %b",
            "fadd float",
            "fsub double",
            "fmul half",
            "fneg",
            "bfloat",
            "fp128",
            "nsz",
            "fptosi",
            "fptoui",
            "fcmp oeq",
            "fcmp ule",
            "5.000000e-01",
            "-0.000000e+00",
            // 2^64; 2^23, which makes a range of 25 bits; a float with a user outside the graph.
            "0x43F0000000000000",
            "0x4160000000000000",
            "store float",
        ];
        assert_sweep_sees(&FLOAT2INT_INJECT, INPUT, 1500, &fragments);
    }

    #[test]
    fn the_pass_rewrites_at_least_half_and_not_all() {
        const GRAPHS: u64 = 2000;
        let mut pass = Pipeline::new("float2int", &Target::host(), &[], ["", ""]).unwrap();
        let has_root = |module: &Module| {
            module
                .instructions()
                .any(|root| matches!(root.opcode(), FPToSI | FPToUI | irmut_ir::Opcode::FCmp))
        };
        let mut rewritten = 0;
        for mutant in mutants(&FLOAT2INT_INJECT, INPUT, GRAPHS) {
            let mut module = Module::parse_for(mutant.as_bytes(), Some(&Target::host())).unwrap();
            assert!(has_root(&module));
            assert!(module.instructions().all(|new| new.ty().is_void() || new.is_used()), "{mutant}");
            pass.run(&mut module, |_, _, _| ()).unwrap();
            rewritten += u64::from(!has_root(&module));
        }
        println!("float2int rewrote {rewritten} of {GRAPHS} graphs");
        assert!((GRAPHS / 2..GRAPHS * 8 / 10).contains(&rewritten), "{rewritten} of {GRAPHS}");
    }

    #[test]
    fn refuses_to_grow_a_strictfp_function() {
        let strict = "define void @strict(i8 %x) #0 {\n  ret void\n}";
        for mutant in mutants(&FLOAT2INT_INJECT, &format!("{strict} attributes #0 = {{ strictfp }}"), 20) {
            assert!(mutant.contains(strict), "{mutant}");
        }
    }
}
