//! Flags that the reader does not take on an instruction, whatever they are called.

use super::Rewriter;
use super::constants::float_kind;
use super::line::Line;

const FAST_MATH: [&str; 8] = ["fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"];

/// What follows the flags in a valid instruction with this opcode.
fn sample_operands(opcode: &str) -> Option<&'static str> {
    Some(match opcode {
        "add" | "sub" | "mul" | "shl" | "lshr" | "ashr" | "and" | "or" | "xor" => "i8 1, 1",
        "udiv" | "sdiv" | "urem" | "srem" => "i8 1, 1",
        "fadd" | "fsub" | "fmul" | "fdiv" | "frem" => "double %x, %x",
        "fneg" => "double %x",
        "zext" | "sext" => "i8 1 to i16",
        "trunc" => "i8 1 to i1",
        "sitofp" | "uitofp" => "i8 1 to float",
        "fptosi" | "fptoui" => "double %x to i8",
        "fpext" => "double %x to fp128",
        "fptrunc" => "double %x to float",
        "ptrtoint" | "ptrtoaddr" => "ptr %p to i64",
        "inttoptr" => "i64 1 to ptr",
        "icmp" => "eq i8 1, 1",
        "fcmp" => "oeq double %x, %x",
        "getelementptr" => "i8, ptr %p, i64 1",
        _ => return None,
    })
}

pub(super) fn is_opcode(word: &str) -> bool {
    matches!(word, "call" | "phi" | "select") || sample_operands(word).is_some()
}

fn starts_a_type(token: &str) -> bool {
    let is_sized = token.strip_prefix(['i', 'b']).is_some_and(|width| width.parse::<u32>().is_ok());
    is_sized
        || float_kind(token).is_some()
        || matches!(token, "ptr" | "void")
        || token.starts_with(['<', '[', '{', '%'])
}

impl Rewriter<'_> {
    fn reads_instruction(&self, instruction: &str) -> bool {
        self.reader.reads(&format!("define void @f(double %x, ptr %p) {{ %r = {instruction} ret void }}"))
    }

    pub(super) fn flags(&mut self, line: &mut Line<'_>, index: usize) {
        let opcode = line.at(index).to_owned();
        let Some(operands) = sample_operands(&opcode) else { return self.fast_math_on_struct(line, index) };
        if opcode == "ptrtoaddr" && !self.reads_instruction(&format!("ptrtoaddr {operands}")) {
            self.dropped.push(opcode);
            return line.replace(index..index + 1, "ptrtoint");
        }
        let is_word = |at: &usize| {
            let token = line.at(*at);
            token.starts_with(|first: char| first.is_ascii_lowercase()) && !starts_a_type(token)
        };
        // A comparison's last word is its predicate, and `inrange(...)` is more than a flag.
        let words = (index + 1..).take_while(|at| is_word(at) && line.at(*at) != "inrange").count();
        // The word may also be an argument, as `sub` is of `nofpclass`.
        if line.at(index + 1 + words) == ")" {
            return;
        }
        for at in (index + 1..).take(words.saturating_sub(opcode.ends_with("cmp").into())) {
            if !self.reads_instruction(&format!("{opcode} {} {operands}", line.at(at))) {
                self.drop_promise(line, at, at + 1);
            }
        }
    }

    fn fast_math_on_struct(&mut self, line: &mut Line<'_>, index: usize) {
        let flags = (index + 1..).take_while(|&at| FAST_MATH.contains(&line.at(at))).count();
        let has_struct = || {
            (index..line.len()).take_while(|&at| !line.at(at).starts_with('@')).any(|at| line.at(at) == "{")
        };
        if flags > 0
            && has_struct()
            && !self.reads_instruction("select fast i1 true, {double} poison, {double} poison")
        {
            (index + 1..).take(flags).for_each(|at| self.drop_promise(line, at, at + 1));
        }
    }
}
