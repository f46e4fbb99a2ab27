//! A module: its life, its reading and writing, and the edits that remove or reshape things.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, CString, c_void};
use std::ptr::null_mut;
use std::rc::Rc;

use llvm_sys::core::*;
use llvm_sys::prelude::*;

use crate::ownership::with_ledger;
use crate::sys::{self, Bytes, llvm, lossy};
use crate::{Function, Instruction, Target, Type, Value, ValueKind};

/// Why input is not a module. `line` and `column` count from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, serde::Serialize, serde::Deserialize)]
#[error("{}{cause}", .line.map(|line| format!("line {line}: ")).unwrap_or_default())]
#[non_exhaustive]
pub struct ReadError {
    /// The line, where the input is text and the fault has one.
    pub line: Option<u32>,
    /// The column, for a syntax error.
    pub column: Option<u32>,
    /// What is wrong.
    pub cause: String,
}

impl ReadError {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self { line: None, column: None, cause: cause.into() }
    }

    fn unverified(complaint: &str) -> Self {
        // Later complaints mostly follow from the first.
        let lines: Vec<_> = complaint.lines().take(6).collect();
        Self::new(format!("the IR fails LLVM's verifier: {}", lines.join("\n")))
    }
}

/// Edits that would leave handles dangling, put off until [`Module::settle`].
#[derive(Default)]
struct Pending {
    retired: Vec<LLVMValueRef>,
    /// Functions to rebuild, with their future parameters.
    reshaped: Vec<(LLVMValueRef, Vec<LLVMValueRef>)>,
    inlined: Option<LLVMValueRef>,
    variables: Vec<LLVMValueRef>,
}

/// A context, freed with the last of its modules.
pub(crate) struct Context {
    raw: LLVMContextRef,
    /// Their names stay behind, and would rename those of the next import.
    pub has_imported_structs: Cell<bool>,
}

impl Drop for Context {
    fn drop(&mut self) {
        llvm!(LLVMContextDispose(self.raw));
    }
}

/// An LLVM module. Its context is new, or as good as new, so nothing about it depends on what came before.
pub struct Module {
    raw: LLVMModuleRef,
    /// `None` for a module that someone else owns.
    context: Option<Rc<Context>>,
    pending: RefCell<Pending>,
    is_view: bool,
}

/// Whether bytes start as bitcode does, so that they are no text.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(b"BC\xC0\xDE") || bytes.starts_with(b"\xDE\xC0\x17\x0B")
}

fn new_context() -> LLVMContextRef {
    // LLVM's own handler prints warnings, and exits on an error.
    extern "C" fn ignore(_: LLVMDiagnosticInfoRef, _: *mut c_void) {}
    let context = llvm!(LLVMContextCreate());
    llvm!(LLVMContextSetDiagnosticHandler(context, Some(ignore), null_mut()));
    context
}

impl Module {
    fn adopt(raw: LLVMModuleRef, context: Option<Rc<Context>>) -> Self {
        Self { raw, context, pending: RefCell::default(), is_view: false }
    }

    /// Takes over another module of this one's context.
    pub(crate) fn sibling(&self, raw: LLVMModuleRef) -> Self {
        assert!(self.context.is_some(), "a copy could outlive the context of a module on loan");
        Self::adopt(raw, self.context.clone())
    }

    pub(crate) fn own_context(&self) -> Option<&Rc<Context>> {
        self.context.as_ref()
    }

    /// Reads and verifies text or bitcode that can be trusted not to crash LLVM's reader. Anything
    /// else goes through a [`Reader`](crate::Reader). No bytes are the empty module.
    pub fn parse(bytes: impl AsRef<[u8]>) -> Result<Self, ReadError> {
        Self::parse_for(bytes.as_ref(), None)
    }

    /// As [`Self::parse`], and gives the module the triple and data layout that `target` calls for.
    pub fn parse_for(bytes: &[u8], target: Option<&Target>) -> Result<Self, ReadError> {
        Self::parse_in(
            Rc::new(Context { raw: new_context(), has_imported_structs: Cell::new(false) }),
            bytes,
            target,
        )
    }

    /// Reads text into this module's context, which saves making one, and lets their [fingerprints](Self::fingerprint)
    /// be compared. A struct whose name is taken gets another.
    pub fn parse_beside(&self, text: &str) -> Result<Self, ReadError> {
        let Some(context) = &self.context else { return Self::parse(text) };
        context.has_imported_structs.set(context.has_imported_structs.get() || text.contains("= type "));
        // The parser needs names to work.
        let discards_names = llvm!(LLVMContextShouldDiscardValueNames(context.raw));
        llvm!(LLVMContextSetDiscardValueNames(context.raw, 0));
        let module = Self::parse_in(context.clone(), text.as_bytes(), None);
        llvm!(LLVMContextSetDiscardValueNames(context.raw, discards_names));
        module
    }

    fn parse_in(owner: Rc<Context>, bytes: &[u8], target: Option<&Target>) -> Result<Self, ReadError> {
        let context = owner.raw;
        let choice = &sys::Choice {
            triple: Bytes::new(target.map_or("", Target::triple)),
            layout: Bytes::new(target.map_or("", Target::layout)),
            is_forced: target.is_some_and(Target::is_forced),
        };
        let mut message = Vec::new();
        let (mut line, mut column, mut unverified) = (0, 0, false);
        let raw = if is_bitcode(bytes) {
            llvm!(sys::irmut_parse_bitcode(context, Bytes::new(bytes), &mut message))
        } else {
            let text = [bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes), b"\0"].concat();
            let text = Bytes::new(&text[..text.len() - 1]);
            llvm!(sys::irmut_parse_text(
                context,
                text,
                choice,
                &mut message,
                &mut line,
                &mut column,
                &mut unverified
            ))
        };
        if raw.is_null() {
            let error = match lossy(&message) {
                complaint if unverified => ReadError::unverified(&complaint),
                cause if is_bitcode(bytes) => {
                    ReadError::new(format!("LLVM cannot read this bitcode: {cause}"))
                }
                cause => ReadError::new(cause),
            };
            return Err(ReadError {
                line: (line > 0).then_some(line),
                column: (column > 0).then_some(column),
                ..error
            });
        }
        let module = Self::adopt(raw, Some(owner));
        if is_bitcode(bytes) {
            if target.is_some() {
                llvm!(sys::irmut_set_target(raw, choice));
            }
            module.check()?;
        }
        Ok(module)
    }

    /// Lends an `inkwell` module to `work`. Values that `work` removes are gone for `inkwell` too.
    pub fn borrow_inkwell<R>(
        module: &mut inkwell::module::Module<'_>,
        work: impl FnOnce(Borrowed<'_>) -> R,
    ) -> R {
        work(Borrowed(&mut Self::adopt(module.as_mut_ptr(), None)))
    }

    /// A view of a module that passes are running on. While it lasts, any edit of the module panics.
    pub(crate) fn view(raw: LLVMModuleRef) -> Self {
        with_ledger(|ledger| ledger.watched.push(raw));
        Self { raw, context: None, pending: RefCell::default(), is_view: true }
    }

    pub(crate) fn raw(&self) -> LLVMModuleRef {
        self.raw
    }

    pub(crate) fn context(&self) -> LLVMContextRef {
        llvm!(LLVMGetModuleContext(self.raw))
    }

    /// The module as bitcode, with a checksum that spares a [`Reader`](crate::Reader) its child process.
    pub fn to_bitcode(&self) -> Vec<u8> {
        self.write_bitcode(false)
    }

    pub(crate) fn write_bitcode(&self, keep_use_order: bool) -> Vec<u8> {
        let mut bytes = Vec::new();
        llvm!(sys::irmut_write_bitcode(self.raw, keep_use_order, &mut bytes));
        crate::seal::append(&mut bytes);
        bytes
    }

    /// The module as text.
    pub fn to_text(&self) -> String {
        let mut bytes = Vec::new();
        llvm!(sys::irmut_write_text(self.raw, &mut bytes));
        String::from_utf8_lossy(&bytes).trim_start().to_owned()
    }

    /// Runs LLVM's verifier; the error is its complaint.
    pub fn verify(&self) -> Result<(), String> {
        let mut complaint = Vec::new();
        if llvm!(sys::irmut_verify(self.raw, &mut complaint)) { Ok(()) } else { Err(lossy(&complaint)) }
    }

    /// As [`Self::verify`], for a module that is someone's input.
    pub fn check(&self) -> Result<(), ReadError> {
        self.verify().map_err(|complaint| ReadError::unverified(&complaint))
    }

    /// A number that tells whether this module changed. It means nothing across modules.
    pub fn fingerprint(&self) -> u64 {
        llvm!(sys::irmut_fingerprint(self.raw))
    }

    /// The target triple; empty if it has none.
    pub fn triple(&self) -> String {
        llvm!(CStr::from_ptr(LLVMGetTarget(self.raw))).to_string_lossy().into_owned()
    }

    /// Whether its triple starts with one of these.
    pub fn is_for(&self, starts: &[&str]) -> bool {
        let triple = self.triple();
        starts.iter().any(|start| triple.starts_with(start))
    }

    /// The value of a module flag as IR spells it, such as `i32 1` or `!"lp64"`.
    pub fn flag(&self, name: &str) -> Option<String> {
        let flag = llvm!(LLVMGetModuleFlag(self.raw, name.as_ptr().cast(), name.len()));
        let context = llvm!(LLVMGetModuleContext(self.raw));
        (!flag.is_null()).then(|| crate::Value::wrap(llvm!(LLVMMetadataAsValue(context, flag))).to_string())
    }

    /// The data layout; empty if it has none.
    pub fn data_layout(&self) -> String {
        llvm!(CStr::from_ptr(LLVMGetDataLayoutStr(self.raw))).to_string_lossy().into_owned()
    }

    /// Definitions and declarations, in order.
    pub fn functions(&self) -> Vec<Function<'_>> {
        std::iter::successors(Function::maybe(llvm!(LLVMGetFirstFunction(self.raw))), |last| {
            Function::maybe(llvm!(LLVMGetNextFunction(last.0)))
        })
        .collect()
    }

    /// The function with this name.
    pub fn function(&self, name: &str) -> Option<Function<'_>> {
        Function::maybe(llvm!(sys::irmut_named_function(self.raw, Bytes::new(name))))
    }

    /// The instructions of every function.
    pub fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> {
        self.functions().into_iter().flat_map(Function::instructions)
    }

    /// LLVM would pick a suffix from a counter, which depends on the module's history.
    pub(crate) fn free_name(&self, stem: &str) -> CString {
        let taken = |name: &CString| {
            let size = name.as_bytes().len();
            llvm!(
                !LLVMGetNamedFunction(self.raw, name.as_ptr()).is_null()
                    || !LLVMGetNamedGlobal(self.raw, name.as_ptr()).is_null()
                    || !LLVMGetNamedGlobalAlias(self.raw, name.as_ptr(), size).is_null()
                    || !LLVMGetNamedGlobalIFunc(self.raw, name.as_ptr(), size).is_null()
            )
        };
        let names = std::iter::once(stem.to_owned()).chain((1u64..).map(|n| format!("{stem}.{n}")));
        names
            .map(|name| CString::new(name).expect("a name has no NUL"))
            .find(|name| !taken(name))
            .unwrap_or_default()
    }

    /// Declares a function, named `stem` or the nearest name that is free.
    pub fn add_function<'m>(&'m self, stem: &str, signature: Type<'m>) -> Function<'m> {
        assert!(signature.kind() == crate::TypeKind::Function);
        let (raw, name) = (self.edit_with(&[]), self.free_name(stem));
        Function::wrap(llvm!(LLVMAddFunction(raw, name.as_ptr(), self.own_type(signature))))
    }

    /// Copies in one function of another module, given as [trusted](Self::parse) bitcode, with all
    /// that it refers to. `choice` picks which. `None` if it has none that fits this module's target.
    pub fn import_function(&self, donor: &[u8], choice: u64) -> Option<Function<'_>> {
        let mut has_structs = false;
        let name = self.free_name("f");
        let imported = Function::maybe(llvm!(sys::irmut_import(
            self.edit_with(&[]),
            Bytes::new(donor),
            choice,
            Bytes::new(name.as_bytes()),
            &mut has_structs
        )));
        self.context
            .iter()
            .filter(|_| has_structs)
            .for_each(|context| context.has_imported_structs.set(true));
        imported
    }

    /// Removes an instruction, whose remaining uses become poison, or an unused block, function or variable.
    pub fn erase(&self, value: Value<'_>) {
        use ValueKind as K;
        self.edit_with(&[value]);
        assert!(
            matches!(value.kind(), K::Instruction | K::Block | K::Function | K::GlobalVariable),
            "{value} cannot be erased"
        );
        assert!(value.kind() == ValueKind::Instruction || !value.is_used(), "{value} is still used");
        llvm!(sys::irmut_retire(value.0));
        let mut pending = self.pending.borrow_mut();
        pending.reshaped.retain(|(function, _)| *function != value.0);
        pending.retired.push(value.0);
    }

    fn reshape(&self, function: Function<'_>, edit: impl FnOnce(&mut Vec<LLVMValueRef>)) {
        self.edit_with(&[*function]);
        assert!(!function.is_used(), "only an unused function can change its signature");
        let reshaped = &mut self.pending.borrow_mut().reshaped;
        let index = reshaped.iter().position(|entry| entry.0 == function.0).unwrap_or_else(|| {
            reshaped.push((function.0, function.parameters().map(|parameter| parameter.0).collect()));
            reshaped.len() - 1
        });
        edit(&mut reshaped[index].1);
    }

    /// A value to use at once, which [`Self::settle`] makes the last parameter of `function`.
    /// Nothing may refer to the function.
    pub fn add_parameter<'m>(&'m self, function: Function<'m>, ty: Type<'m>) -> Value<'m> {
        let raw = self.edit_with(&[*function]);
        let argument = llvm!(sys::irmut_new_argument(self.own_type(ty)));
        with_ledger(|ledger| ledger.future_parameters.push((argument, raw)));
        self.pending.borrow_mut().retired.push(argument);
        self.reshape(function, |parameters| parameters.push(argument));
        Value::wrap(argument)
    }

    /// Has [`Self::settle`] remove a parameter. Nothing may refer to the function.
    pub fn remove_parameter(&self, function: Function<'_>, parameter: Value<'_>) {
        self.edit_with(&[parameter]);
        self.reshape(function, |parameters| parameters.retain(|&other| other != parameter.0));
    }

    /// Has [`Self::settle`] give `function` the type that its `ret`s now return. Nothing may refer to it.
    pub fn retype_result(&self, function: Function<'_>) {
        self.reshape(function, |_| ());
    }

    /// Has [`Self::settle`] replace a direct call with the callee's body, if LLVM can, and remove
    /// an internal callee that this leaves unused.
    pub fn inline(&self, call: Instruction<'_>) {
        self.edit_with(&[*call]);
        assert!(call.callee().is_some_and(|callee| !callee.is_declaration()));
        // A second call might be inside the callee that the first removes.
        assert!(self.pending.borrow_mut().inlined.replace(call.0).is_none(), "one call at a time");
    }

    /// A stack slot that starts as `initial`, a constant or a parameter. [`Self::settle`] turns its loads and stores into phis.
    pub fn add_variable<'m>(&'m self, function: Function<'m>, initial: Value<'m>) -> Value<'m> {
        let builder = self.before(function.instructions().next().expect("the function has a body"));
        let slot = *builder.alloca(initial.ty());
        builder.store(initial, slot);
        self.pending.borrow_mut().variables.push(slot.0);
        slot
    }

    /// Whether it came from [`Self::add_variable`], and so must only be loaded and stored.
    pub fn is_variable(&self, value: Value<'_>) -> bool {
        self.pending.borrow().variables.contains(&value.0)
    }

    /// Carries out the edits that were put off, and frees what was erased.
    pub fn settle(&mut self) {
        let inlined = std::mem::take(&mut self.pending.get_mut().inlined);
        for (function, parameters) in self.pending.get_mut().reshaped.drain(..) {
            llvm!(sys::irmut_reshape(function, parameters.as_ptr(), parameters.len()));
        }
        let variables = std::mem::take(&mut self.pending.get_mut().variables);
        // LLVM's code trusts the function, which a faulty strategy may have left in pieces.
        if !variables.is_empty() && self.verify().is_ok() {
            llvm!(sys::irmut_promote(variables.as_ptr(), variables.len()));
        }
        if let Some(call) = inlined {
            let in_place = !Instruction::wrap(call).is_erased()
                && !llvm!(LLVMGetBasicBlockParent(LLVMGetInstructionParent(call))).is_null();
            if in_place && self.verify().is_ok() {
                llvm!(sys::irmut_inline(call));
            }
        }
        self.free_retired();
    }

    fn free_retired(&mut self) {
        for value in std::mem::take(&mut self.pending.get_mut().retired) {
            with_ledger(|ledger| ledger.future_parameters.retain(|entry| entry.0 != value));
            llvm!(sys::irmut_delete(value));
        }
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        self.free_retired();
        if self.is_view {
            with_ledger(|ledger| ledger.watched.retain(|&watched| watched != self.raw));
        }
        if self.context.is_some() {
            llvm!(LLVMDisposeModule(self.raw));
        }
    }
}

/// A module on loan from `inkwell`. It gives no `&mut Module`, which could be swapped out and outlive the loan.
pub struct Borrowed<'a>(&'a mut Module);

impl Borrowed<'_> {
    /// As [`Module::settle`].
    pub fn settle(&mut self) {
        self.0.settle();
    }
}

impl std::ops::Deref for Borrowed<'_> {
    type Target = Module;
    fn deref(&self) -> &Module {
        self.0
    }
}
