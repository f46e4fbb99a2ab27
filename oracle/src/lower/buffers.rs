//! Functions of the C library that fill or send a buffer. Passes fold no call of one, and know only which pointers
//! it reads through and that it keeps none. So it runs as a declared function that keeps those promises, and a
//! program's input reaches the code behind it.

use crate::program::{Access, Behaviour, Call, Effects, Fame, PointerRules, Vows};

/// A letter for each argument says whether it is read through or written through. The last stands for all the rest.
const USES: [(&str, &str); 7] = [
    ("w-", "fgets fgets_unlocked fread fread_unlocked gets gettimeofday times uname"),
    ("-w-", "read pread fstat fstat64 getitimer"),
    ("-r-", "write pwrite"),
    ("rw-", "readlink stat stat64 lstat lstat64"),
    ("rw", "scanf __isoc99_scanf"),
    ("rrw", "sscanf __isoc99_sscanf"),
    ("-rw", "fscanf"),
];

/// Changes the call if it is of such a function.
pub(super) fn model(name: &str, call: &mut Call) {
    let Some((uses, _)) = USES.iter().find(|(_, names)| names.split(' ').any(|it| it == name)) else {
        return;
    };
    for (position, (_, rules)) in call.arguments.iter_mut().enumerate() {
        let access = match uses.as_bytes()[position.min(uses.len() - 1)] {
            b'r' => Access::READ,
            b'w' => Access::WRITE,
            _ => Access::empty(),
        };
        *rules = PointerRules {
            access: access & rules.access,
            kept: Access::empty(),
            may_return: false,
            ..rules.clone()
        };
    }
    let effects = Effects { arguments: Access::all(), inaccessible: Access::all(), ..Effects::NONE };
    let vows = Vows::NO_UNWIND | Vows::WILL_RETURN | Vows::NO_FREE | Vows::NO_CALLBACK | Vows::NO_NEW_POISON;
    (call.behaviour, call.fame) = (call.behaviour.and(Behaviour { effects, vows }), Fame::Buffers);
}
