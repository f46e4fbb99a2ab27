//! Reads alias metadata.

use irmut_ir::{Instruction, Value};

use super::{Lowering, Unit};
use crate::program::Tag;
use crate::verdict::Reason;

const KINDS: [&str; 4] = ["tbaa", "tbaa.struct", "alias.scope", "noalias"];
/// No real type nests so deeply.
const NESTING_LIMIT: usize = 256;

pub(super) type Nodes<'m> = [Option<Value<'m>>; KINDS.len()];

fn number(member: Option<&Option<Value<'_>>>) -> Option<u64> {
    member.copied().flatten().filter(|value| value.is_constant())?.as_int().map(|number| number as u64)
}

fn malformed() -> Reason {
    Reason::unsupported("this form of alias metadata")
}

impl<'m> Unit<'m> {
    /// The number of the instruction's tag, or 0.
    pub(super) fn tag_of(&mut self, instruction: Instruction<'m>) -> Lowering<u32> {
        self.tag(KINDS.map(|name| instruction.metadata_node(name)))
    }

    /// A copy need not keep the bytes that lie between the fields of its `!tbaa.struct`.
    pub(super) fn padding_of_copy(&self, copy: Instruction<'m>, tag: u32) -> Option<Reason> {
        let fields = &self.tags[tag as usize].fields;
        let is_copy = !fields.is_empty() && copy.intrinsic().is_some_and(|name| name.starts_with("llvm.mem"));
        let length = number(is_copy.then(|| Some(copy.operand(2))).as_ref())?;
        let covered = fields.iter().fold(0, |sum, field| field.1.saturating_add(sum));
        (covered < length).then(|| Reason::unsupported("the padding in !tbaa.struct"))
    }

    fn tag(&mut self, nodes: Nodes<'m>) -> Lowering<u32> {
        if let Some(&known) = self.tag_numbers.get(&nodes) {
            return Ok(known);
        }
        let [access, copy, scopes, excluded] = nodes;
        let mut tag = Tag { scopes: self.scopes(scopes), excluded: self.scopes(excluded), ..Tag::default() };
        if let Some(access) = access {
            tag.types = self.type_path(access)?;
        }
        for field in copy.map(Value::node_members).unwrap_or_default().chunks_exact(3) {
            let (offset, size) = number(field.first()).zip(number(field.get(1))).ok_or_else(malformed)?;
            tag.fields.push((offset, size, self.tag([field[2], None, None, None])?));
        }
        self.tags.push(tag);
        self.tag_numbers.insert(nodes, self.tags.len() as u32 - 1);
        Ok(self.tags.len() as u32 - 1)
    }

    fn node_number(&mut self, node: Value<'m>) -> u32 {
        let next = self.node_numbers.len() as u32;
        *self.node_numbers.entry(node).or_insert(next)
    }

    pub(super) fn scopes(&mut self, list: Option<Value<'m>>) -> Vec<(u32, u32)> {
        let scopes = list.map(Value::node_members).unwrap_or_default().into_iter().flatten();
        let numbered = |scope: Value<'m>| {
            let domain = (*scope.node_members().get(1)?)?;
            Some((self.node_number(domain), self.node_number(scope)))
        };
        scopes.filter_map(numbered).collect()
    }

    /// An access names a base type, its own type and an offset. A type has a name, then each field's
    /// type and offset; a scalar's one field is its parent.
    fn type_path(&mut self, access: Value<'m>) -> Lowering<Vec<(u32, u64)>> {
        let members = access.node_members();
        let (mut ty, mut offset) =
            members.first().copied().flatten().zip(number(members.get(2))).ok_or_else(malformed)?;
        // A fourth member marks constant memory, or belongs to the format with sizes.
        if number(members.get(3)).is_some_and(|number| number != 0) {
            return Err(malformed());
        }
        let mut path = Vec::new();
        while path.len() < NESTING_LIMIT {
            path.push((self.node_number(ty), offset));
            let members = ty.node_members();
            let fields = members.get(1..).unwrap_or_default().chunks(2);
            let fields = fields.filter_map(|field| Some((field[0]?, number(field.get(1)).unwrap_or(0))));
            let Some((inner, start)) = fields.take_while(|field| field.1 <= offset).last() else {
                return Ok(path);
            };
            (ty, offset) = (inner, offset - start);
        }
        Err(malformed())
    }
}
