//! Float literals and splats, in the spelling that every LLVM reads.

use irmut_ir::FloatKind;
use irmut_ir::float_bits;

use super::Rewriter;
use super::line::Line;

pub(super) fn float_kind(word: &str) -> Option<FloatKind> {
    Some(match word {
        "half" => FloatKind::Half,
        "bfloat" => FloatKind::BFloat,
        "float" => FloatKind::Float,
        "double" => FloatKind::Double,
        "x86_fp80" => FloatKind::X86Fp80,
        "fp128" => FloatKind::Fp128,
        "ppc_fp128" => FloatKind::PpcFp128,
        _ => return None,
    })
}

fn hexadecimal(kind: FloatKind, bits: u128) -> String {
    let (low, high) = (bits as u64, (bits >> 64) as u64);
    match kind {
        FloatKind::Half => format!("0xH{bits:04X}"),
        FloatKind::BFloat => format!("0xR{bits:04X}"),
        // A float is written as a double. Converting a NaN would quieten it.
        FloatKind::Float if f32::from_bits(low as u32).is_nan() => {
            format!("0x{:016X}", low >> 31 << 63 | 0x7FF << 52 | (low & 0x7F_FFFF) << 29)
        }
        FloatKind::Float => format!("0x{:016X}", f64::from(f32::from_bits(low as u32)).to_bits()),
        FloatKind::Double => format!("0x{bits:016X}"),
        FloatKind::X86Fp80 => format!("0xK{bits:020X}"),
        FloatKind::Fp128 => format!("0xL{low:016X}{high:016X}"),
        FloatKind::PpcFp128 => format!("0xM{low:016X}{high:016X}"),
    }
}

impl Rewriter<'_> {
    pub(super) fn float_literal(&mut self, line: &mut Line<'_>, index: usize) {
        let token = line.at(index);
        let is_special = matches!(token.trim_start_matches(['+', '-']), "inf" | "qnan" | "nan" | "snan");
        // A decimal that was once refused unless exact is now rounded to its type.
        let is_new = is_special || token.starts_with("f0x") || token.contains(['.', 'p']);
        let Some(kind) = self.last_float.filter(|_| is_new && !self.reader.reads("@g = global float +inf"))
        else {
            return;
        };
        let end = if is_special && line.at(index + 1) == "(" { line.items(index + 1).1 } else { index + 1 };
        let bits = match token.strip_prefix("f0x") {
            Some(digits) => u128::from_str_radix(digits, 16).ok(),
            None => float_bits(kind, &line.text(index..end).trim_start_matches('+').replace("qnan", "nan")),
        };
        bits.into_iter().for_each(|bits| line.replace(index..end, hexadecimal(kind, bits)));
    }

    pub(super) fn splat(&mut self, line: &mut Line<'_>, index: usize) {
        // Its type is the last vector type before it.
        let is_count = |&at: &usize| {
            line.at(at + 1) == "x" && (line.at(at - 1) == "<" || at > 1 && line.at(at - 2) == "vscale")
        };
        let Some(count_at) = (1..index).rev().find(|at| is_count(at) && line.at(*at) != "vscale") else {
            return;
        };
        if line.at(index + 1) != "(" || self.reader.reads("@g = global <2 x i8> splat (i8 1)") {
            return;
        }
        let (Ok(count), (_, end)) = (line.at(count_at).parse::<usize>(), line.items(index + 1)) else {
            return;
        };
        let lane = line.text(index + 2..end - 1);
        let spelt = if line.at(count_at - 1) == "<" {
            format!("<{}>", vec![lane; count].join(", "))
        } else {
            let vector = format!("<vscale x {count} x {}>", line.at(index + 2));
            let first = format!("insertelement ({vector} poison, {lane}, i64 0)");
            format!(
                "shufflevector ({vector} {first}, {vector} poison, <vscale x {count} x i32> zeroinitializer)"
            )
        };
        line.replace(index..end, spelt);
    }
}
