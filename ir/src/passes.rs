//! A pipeline's text as a tree, and the shorter pipelines that can be made of it.

use std::fmt;
use std::ops::Range;

/// A pass, or an adaptor with what it runs.
#[derive(Clone, Debug)]
struct Node {
    /// With its options.
    name: String,
    inner: Passes,
}

/// A list of passes.
#[derive(Clone, Debug, Default)]
pub struct Passes(Vec<Node>);

fn without_options(name: &str) -> &str {
    name.split('<').next().unwrap_or_default()
}

impl Node {
    fn options(&self) -> Vec<&str> {
        let listed = self.name.split_once('<').and_then(|(_, rest)| rest.strip_suffix('>'));
        listed.unwrap_or_default().split(';').filter(|option| !option.is_empty()).collect()
    }
}

impl Passes {
    /// Any text has a tree. Whether it is a pipeline is for LLVM to say.
    pub fn parse(text: &str) -> Self {
        Self::parse_list(&mut { text })
    }

    fn parse_list(rest: &mut &str) -> Self {
        let mut nodes = Vec::new();
        while !rest.is_empty() && !rest.starts_with(')') {
            let (name, after) = rest.split_at(rest.find([',', '(', ')']).unwrap_or(rest.len()));
            let mut node = Node { name: name.to_owned(), inner: Self::default() };
            *rest = after;
            if let Some(inside) = rest.strip_prefix('(') {
                *rest = inside;
                node.inner = Self::parse_list(rest);
                *rest = rest.strip_prefix(')').unwrap_or(rest);
            }
            *rest = rest.strip_prefix(',').unwrap_or(rest);
            nodes.push(node);
        }
        Self(nodes)
    }

    /// The passes themselves, without options or adaptors.
    pub fn names(&self) -> Vec<&str> {
        let names = self.0.iter().flat_map(|Node { name, inner }| {
            if inner.0.is_empty() { vec![without_options(name)] } else { inner.names() }
        });
        names.collect()
    }

    /// The name of the pass, if there is just one.
    pub fn only_pass(&self) -> Option<&str> {
        <[_; 1]>::try_from(self.names()).ok().map(|[name]| name)
    }

    /// With each pass's options as `edit` leaves them, given the pass's name.
    pub fn with_options(&self, edit: &mut dyn FnMut(&str, &mut Vec<&str>)) -> Self {
        let edited = |node: &Node| {
            let (bare, mut options) = (without_options(&node.name), node.options());
            edit(bare, &mut options);
            let name = match &options[..] {
                same if same == node.options() => node.name.clone(),
                [] => bare.to_owned(),
                _ => format!("{bare}<{}>", options.join(";")),
            };
            Node { name, inner: node.inner.with_options(edit) }
        };
        Self(self.0.iter().map(edited).collect())
    }

    /// Only the passes at these positions of [`Self::names`], inside their adaptors.
    pub fn only(&self, positions: Range<usize>) -> Self {
        self.filter(&mut 0, &|position| positions.contains(&position))
    }

    /// All but the passes at these positions.
    pub fn without(&self, positions: Range<usize>) -> Self {
        self.filter(&mut 0, &|position| !positions.contains(&position))
    }

    fn filter(&self, next: &mut usize, keep: &dyn Fn(usize) -> bool) -> Self {
        let filter = |node: &Node| {
            let inner = node.inner.filter(next, keep);
            let is_kept = match node.inner.0.is_empty() {
                true => keep(std::mem::replace(next, *next + 1)),
                false => !inner.0.is_empty(),
            };
            is_kept.then(|| Node { name: node.name.clone(), inner })
        };
        Self(self.0.iter().filter_map(filter).collect())
    }

    /// Each pipeline with one adaptor fewer, or with fewer options on one pass.
    pub fn plainer(&self) -> Vec<Self> {
        let mut all = Vec::new();
        for (index, node) in self.0.iter().enumerate() {
            let mut offer =
                |nodes: &[Node]| all.push(Self([&self.0[..index], nodes, &self.0[index + 1..]].concat()));
            let (bare, renamed) =
                (without_options(&node.name), |name| Node { name, inner: node.inner.clone() });
            if !node.inner.0.is_empty() {
                offer(&node.inner.0);
            }
            let options = node.options();
            if bare != node.name {
                offer(&[renamed(bare.to_owned())]);
                for dropped in (0..options.len()).filter(|_| options.len() > 1) {
                    let rest = [&options[..dropped], &options[dropped + 1..]].concat();
                    offer(&[renamed(format!("{bare}<{}>", rest.join(";")))]);
                }
            }
            for inner in node.inner.plainer() {
                offer(&[Node { name: node.name.clone(), inner }]);
            }
        }
        all
    }
}

impl fmt::Display for Passes {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (index, Node { name, inner }) in self.0.iter().enumerate() {
            write!(out, "{}{name}", if index == 0 { "" } else { "," })?;
            if !inner.0.is_empty() {
                write!(out, "({inner})")?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PIPELINE: &str = "ipsccp,cgscc(devirt<4>(inline,function(sroa<a;b>,loop-mssa(licm<c>)))),verify";

    #[test]
    fn a_pass_keeps_its_options_and_nesting() {
        let passes = Passes::parse(PIPELINE);
        assert_eq!(passes.to_string(), PIPELINE);
        assert_eq!(passes.names(), ["ipsccp", "inline", "sroa", "licm", "verify"]);
        assert_eq!(passes.only(3..4).to_string(), "cgscc(devirt<4>(function(loop-mssa(licm<c>))))");
        assert_eq!(passes.without(1..4).to_string(), "ipsccp,verify");
        assert_eq!(
            (Passes::parse("function(sroa<a;b>)").only_pass(), passes.only_pass()),
            (Some("sroa"), None)
        );
    }

    #[test]
    fn adaptors_and_options_are_dropped_one_at_a_time() {
        let plainer: Vec<_> =
            Passes::parse("function(sroa<a;b>)").plainer().iter().map(Passes::to_string).collect();
        assert_eq!(plainer, ["sroa<a;b>", "function(sroa)", "function(sroa<b>)", "function(sroa<a>)"]);
    }
}
