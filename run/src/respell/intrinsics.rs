//! Intrinsics that the reader has under another name, or with more arguments.

use super::Question::HasIntrinsic;
use super::line::Line;
use super::{Dialect, Rewriter};

const LIFETIME_WITHOUT_SIZE: &str = "declare void @llvm.lifetime.start.p0(ptr)
    define void @f() { %p = alloca i8 call void @llvm.lifetime.start.p0(ptr %p) ret void }";

const MASKED_WITHOUT_ALIGNMENT: &str = "declare void @llvm.masked.store.v2i8.p0(<2 x i8>, ptr, <2 x i1>)
    define void @f(<2 x i8> %v, ptr %p, <2 x i1> %m) {
      call void @llvm.masked.store.v2i8.p0(<2 x i8> %v, ptr %p, <2 x i1> %m) ret void }";

/// The name, with its `@`, if the line declares an intrinsic.
pub(super) fn declared_by<'l>(line: &'l Line<'_>) -> Option<&'l str> {
    let name = line.tokens().take_while(|_| line.at(0) == "declare").find(|token| token.starts_with('@'))?;
    name.starts_with("@llvm.").then_some(name)
}

/// The name under which `reader` has an intrinsic.
pub(crate) fn name_in(reader: &dyn Dialect, intrinsic: &str) -> Option<String> {
    let names = [intrinsic.to_owned(), intrinsic.replacen("llvm.", "llvm.experimental.", 1)];
    names.into_iter().find(|name| reader.ask(HasIntrinsic, name))
}

impl Rewriter<'_> {
    pub(super) fn intrinsic(&mut self, line: &mut Line<'_>, index: usize) {
        let name = line.at(index)[1..].to_owned();
        let mut stems = std::iter::successors(Some(&*name), |stem| Some(stem.rsplit_once('.')?.0));
        let Some(stem) = stems.find(|stem| self.writer.ask(HasIntrinsic, stem)) else { return };
        match name_in(self.reader, stem) {
            Some(own) if own != stem => {
                line.replace(index..index + 1, format!("@{own}{}", &name[stem.len()..]))
            }
            Some(_) => {}
            None => self.lacking = Some(stem.to_owned()),
        }
        let ((arguments, _), is_declaration) = (line.items(index + 1), line.at(0) == "declare");
        let number =
            |ty: &str, value: &str| if is_declaration { ty.to_owned() } else { format!("{ty} {value}") };
        match (&stem["llvm.".len()..], &arguments[..]) {
            ("lifetime.start" | "lifetime.end", [_]) if !self.reader.reads(LIFETIME_WITHOUT_SIZE) => {
                line.replace(index + 1..index + 2, format!("({}, ", number("i64", "-1")));
            }
            ("masked.load" | "masked.gather", [pointer, _, _])
            | ("masked.store" | "masked.scatter", [_, pointer, _])
                if !self.reader.reads(MASKED_WITHOUT_ALIGNMENT) =>
            {
                let align = pointer.clone().find(|&at| line.at(at) == "align");
                let alignment = number("i32", align.map_or("1", |at| line.at(at + 1)));
                align.into_iter().for_each(|at| line.replace(at..at + 2, ""));
                line.replace(pointer.end..pointer.end + 1, format!(", {alignment},"));
            }
            _ => {}
        }
    }
}
