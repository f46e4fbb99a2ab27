//! Alias metadata: `!tbaa`, `!tbaa.struct`, `!alias.scope` and `!noalias`.
//!
//! Types, scopes and domains are numbered by their nodes.

/// The alias metadata of one instruction.
#[derive(Default)]
pub(crate) struct Tag {
    /// From the base type down to the root: each type that holds the access, and the offset in it.
    pub types: Vec<(u32, u64)>,
    /// For a copy of a struct: the offset, size and tag of each field.
    pub fields: Vec<(u64, u64, u32)>,
    /// The domain and scope of each scope that the access is in.
    pub scopes: Vec<(u32, u32)>,
    /// The same for the scopes that it does not alias.
    pub excluded: Vec<(u32, u32)>,
}

impl Tag {
    /// Whether `!tbaa` says that the accesses never overlap.
    pub fn is_of_another_type(&self, other: &Self) -> bool {
        let ([base, .., root], [other_base, .., other_root]) = (&self.types[..], &other.types[..]) else {
            return false;
        };
        let meets = |path: &[(u32, u64)], base: &(u32, u64)| {
            path.iter().find(|step| step.0 == base.0).map(|step| step.1 == base.1)
        };
        let may_alias = meets(&self.types, other_base).or(meets(&other.types, base));
        root.0 == other_root.0 && may_alias != Some(true)
    }

    /// Whether, in some domain, `other` excludes all the scopes that this access is in, and each `spans` both accesses.
    pub fn is_excluded_by(&self, other: &Self, spans: impl Fn(u32) -> bool) -> bool {
        self.scopes.iter().any(|(domain, _)| {
            let mut scopes = self.scopes.iter().filter(|scope| scope.0 == *domain);
            scopes.all(|scope| other.excluded.contains(scope) && spans(scope.1))
        })
    }
}
