//! Safe code cannot tie two modules together, or edit a module under a running pass.

#![forbid(unsafe_code)]

use std::panic::{AssertUnwindSafe, catch_unwind};

use irmut_ir::{
    Block, Flags, Function, Global, Instruction, Module, Opcode, Ordering, Pipeline, Predicate, Slot, Target,
    Type, Value,
};

const TEXT: &str = "
    @g = global ptr null
    @inside = global ptr getelementptr (i8, ptr @g, i64 1)
    declare void @variadic(...)
    define internal void @callee() { ret void }
    define ptr @f(ptr %p, i32 %x) nounwind {
    entry:
      %sum = add i32 %x, 1
      %test = icmp eq i32 %sum, 0
      %loaded = load ptr, ptr %p
      call void (...) @variadic(i32 %x)
      call void @callee()
      switch i32 %x, label %end []
    end:
      %phi = phi ptr [ %loaded, %entry ]
      ret ptr %phi
    }";

fn f(module: &Module) -> Function<'_> {
    module.function("f").unwrap()
}

fn first(module: &Module, opcode: Opcode) -> Instruction<'_> {
    f(module).instructions().find(|instruction| instruction.opcode() == opcode).unwrap()
}

fn load(module: &Module) -> Instruction<'_> {
    first(module, Opcode::Load)
}

fn entry(module: &Module) -> Block<'_> {
    load(module).block()
}

fn g(module: &Module) -> Global<'_> {
    module.globals()[0]
}

fn parameter(module: &Module) -> Value<'_> {
    f(module).parameters().next().unwrap()
}

fn int(module: &Module, value: i128) -> Value<'_> {
    module.int_type(32).const_int(value)
}

fn pair(module: &Module) -> Type<'_> {
    module.struct_type(&[module.pointer_type(); 2])
}

/// An edit of the first module that takes something of the second.
type Edit = for<'m> fn(&'m Module, &'m Module);

macro_rules! edits {
    (|$own:ident, $other:pat_param| $($edit:expr;)*) => {
        &[$((stringify!($edit), |$own, $other| { let _ = $edit; })),*]
    };
}

const TAKING_A_PART: &[(&str, Edit)] = edits! { |own, other|
    load(own).set_operand(0, parameter(other));
    load(own).set_operand(0, *g(other));
    load(own).set_operand(0, other.globals()[1].initializer().unwrap());
    load(own).set_operand(0, other.add_parameter(f(other), other.pointer_type()));
    load(own).replace_uses_with(parameter(other));
    load(own).move_before(first(other, Opcode::Add));
    load(own).set_metadata("note", Some(&[*g(other)]));
    first(own, Opcode::Phi).add_incoming(parameter(other), entry(own));
    first(own, Opcode::Phi).add_incoming(parameter(own), entry(other));
    first(own, Opcode::Phi).set_incoming_block(0, entry(other));
    first(own, Opcode::Switch).set_successor(0, entry(other));
    first(own, Opcode::Switch).add_case(int(own, 1), entry(other));
    f(own).add_block(Some(entry(other)));
    g(own).set_initializer(*g(other));
    own.add_global("new", pair(other).const_aggregate(&[*g(other); 2]));
    own.add_global("new", pair(own).const_aggregate(&[*g(own), *g(other)]));
    own.before(load(other)).fence();
    own.at_end(entry(other)).unreachable();
    own.before(load(own)).freeze(parameter(other));
    own.before(load(own)).jump(entry(other));
    own.before(load(own)).call(other.function("callee").unwrap(), &[]);
    own.before(load(own)).copy(load(other));
    own.before(load(own)).assume_bundle("nonnull", &[parameter(other)]);
    own.before(load(own)).intrinsic("llvm.ctpop", own.int_type(32), &[*first(other, Opcode::Add)]);
    own.replace_arguments(first(own, Opcode::Call), &[parameter(other)]);
    own.erase(*load(other));
    own.add_parameter(f(other), own.pointer_type());
    own.remove_parameter(f(own), parameter(other));
    own.retype_result(f(other));
    own.inline(first(other, Opcode::Call).next().unwrap());
};

const TAKING_A_TYPE_OR_CONSTANT: &[(&str, Edit)] = edits! { |own, other|
    own.add_function("new", other.void_type().function(&[], false));
    own.add_function("new", own.void_type().function(&[pair(other)], false));
    own.add_global("new", int(other, 1));
    own.add_parameter(f(own), pair(other));
    own.before(load(own)).alloca(pair(other));
    own.before(load(own)).alloca(own.struct_type(&[pair(other)]));
    own.before(load(own)).freeze(int(other, 1));
    own.before(load(own)).assume_bundle("align", &[parameter(own), int(other, 1)]);
    own.replace_arguments(first(own, Opcode::Call), &[int(other, 1)]);
    load(own).set_metadata("note", Some(&[int(other, 1)]));
    f(own).attributes(Slot::Parameter(1)).add_range(int(other, 1), int(other, 2));
};

const MEASURING_A_TYPE: &[(&str, Edit)] = edits! { |own, other|
    own.size_of(pair(other));
    own.align_of(pair(other));
    own.footprint(pair(other));
    own.member_offset(pair(other), 1);
};

const TAKING_NOTHING: &[(&str, Edit)] = edits! { |own, _|
    first(own, Opcode::Add).set_flags(Flags::all());
    first(own, Opcode::ICmp).set_predicate(Predicate::Ne);
    first(own, Opcode::Phi).remove_incoming(0);
    load(own).split_block();
    load(own).set_alignment(1);
    load(own).set_volatile(true);
    load(own).set_ordering(Ordering::Monotonic);
    load(own).set_metadata("note", None);
    load(own).set_name("new");
    f(own).set_internal(true);
    f(own).add_block(None);
    f(own).attributes(Slot::Function).add("cold", 0);
    f(own).attributes(Slot::Function).add_text("key", "value");
    f(own).attributes(Slot::Function).remove("nounwind");
    g(own).set_read_only(true);
    g(own).set_internal(true);
    own.erase(*f(own));
    own.add_c_string(b"text", 0);
    own.import_function(&own.to_bitcode(), 0);
};

fn panics(work: impl FnOnce()) -> bool {
    catch_unwind(AssertUnwindSafe(work)).is_err()
}

fn module() -> Module {
    Module::parse(TEXT).unwrap()
}

#[test]
fn each_edit_is_fine_within_one_module() {
    for (name, edit) in [TAKING_A_PART, TAKING_A_TYPE_OR_CONSTANT, MEASURING_A_TYPE, TAKING_NOTHING].concat()
    {
        let own = module();
        assert!(!panics(|| edit(&own, &own)), "{name}");
    }
}

#[test]
fn a_copy_lends_its_types_and_constants_but_no_part_of_itself() {
    for (edits, is_refused) in [(TAKING_A_PART, true), (TAKING_A_TYPE_OR_CONSTANT, false)] {
        for (name, edit) in edits {
            let own = module();
            let copy = own.copy().unwrap();
            assert_eq!(panics(|| edit(&own, &copy)), is_refused, "{name}");
            drop(copy);
            assert!(!is_refused || own.to_text() == module().to_text(), "{name}");
        }
    }
}

#[test]
fn a_module_of_another_context_lends_nothing() {
    for (name, edit) in [TAKING_A_PART, TAKING_A_TYPE_OR_CONSTANT, MEASURING_A_TYPE].concat() {
        let own = module();
        assert!(panics(|| edit(&own, &module())), "{name}");
        assert_eq!(own.to_text(), module().to_text(), "{name}");
    }
}

#[test]
fn what_was_erased_is_no_operand() {
    let own = module();
    let erased = load(&own);
    own.erase(*erased);
    assert!(panics(|| first(&own, Opcode::Ret).set_operand(0, *erased)));
}

#[test]
fn a_shared_constant_leads_into_no_other_module() {
    let own = Module::parse("define <2 x i8> @f() { ret <2 x i8> <i8 1, i8 poison> }").unwrap();
    let _copy = own.copy().unwrap();
    assert_eq!(first(&own, Opcode::Ret).operand(0).users(), []);
}

#[test]
fn a_watcher_edits_other_modules_but_not_the_one_that_it_watches() {
    let mut pipeline = Pipeline::new("no-op-module", &Target::host(), &[], ["", ""]).unwrap();
    for (name, edit) in [TAKING_A_PART, TAKING_A_TYPE_OR_CONSTANT, TAKING_NOTHING].concat() {
        let mut own = module();
        let on_a_copy = |_, _: &str, watched: &Module| {
            let copy = watched.copy().unwrap();
            edit(&copy, &copy);
        };
        pipeline.run(&mut own, on_a_copy).unwrap();
        assert!(panics(|| drop(pipeline.run(&mut own, |_, _, watched| edit(watched, watched)))), "{name}");
        assert_eq!(own.to_text(), module().to_text(), "{name}");
        edit(&own, &own);
    }
}
