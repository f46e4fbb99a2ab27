//! Attributes that the reader spells another way, or lacks.

use super::Question::HasAttribute;
use super::Rewriter;
use super::line::Line;

/// By their bits: 1 reads and 2 writes.
const ACCESSES: [&str; 4] = ["none", "read", "write", "readwrite"];

impl Rewriter<'_> {
    fn reads_attribute(&self, attribute: &str) -> bool {
        self.reader.reads(&format!("declare void @f(ptr {attribute})"))
            || self.reader.reads(&format!("declare void @f() {attribute}"))
    }

    pub(super) fn attribute(&mut self, line: &mut Line<'_>, index: usize) {
        let (word, has_arguments) = (line.at(index), line.at(index + 1) == "(");
        // A reader may still upgrade one that it no longer has.
        let is_lacking = || !self.reader.ask(HasAttribute, word) && !self.reads_attribute(word);
        match word {
            "memory" if has_arguments => self.memory(line, index),
            "denormal_fpenv" if has_arguments && is_lacking() => denormal_modes(line, index),
            "captures" if has_arguments && line.at(index + 2) == "none" && is_lacking() => {
                line.replace(index..line.end_of_attribute(index), "nocapture");
            }
            "dead_on_return" if has_arguments && !self.reads_attribute("dead_on_return(4)") => {
                self.drop_promise(line, index, line.end_of_attribute(index));
            }
            _ if self.writer.ask(HasAttribute, word) && is_lacking() => {
                self.drop_promise(line, index, line.end_of_attribute(index));
            }
            _ => {}
        }
    }

    /// A kind of memory that the reader lacks counts as the kind that it was once part of.
    fn memory(&mut self, line: &mut Line<'_>, index: usize) {
        let (items, end) = line.items(index + 1);
        let is_known = |place: &str| self.reader.reads(&format!("declare void @f() memory({place}: read)"));
        let (mut rest, mut places) = (0, Vec::new());
        for item in items {
            let Some(access) = ACCESSES.iter().position(|name| *name == line.at(item.end - 1)) else {
                return;
            };
            match item.len() {
                1 => rest = access,
                _ => places.push((line.at(item.start), access)),
            }
        }
        if places.iter().all(|(place, _)| is_known(place)) {
            return;
        }
        let access_to = |name| places.iter().find(|place| place.0 == name).map_or(rest, |place| place.1);
        let before = [rest, access_to("inaccessiblemem")];
        let ([mut other, mut inaccessible], mut spelt) = (before, vec![("argmem", access_to("argmem"))]);
        for &(place, access) in &places {
            match place {
                "argmem" | "inaccessiblemem" => {}
                _ if is_known(place) => spelt.push((place, access)),
                "target_mem" if is_known("target_mem0") => {
                    spelt.extend([("target_mem0", access), ("target_mem1", access)])
                }
                _ if place.starts_with("target_mem") => inaccessible |= access,
                "errnomem" => other |= access,
                _ => (other, inaccessible) = (other | access, inaccessible | access),
            }
        }
        spelt.push(("inaccessiblemem", inaccessible));
        let spelt: String =
            spelt.iter().map(|(place, access)| format!(", {place}: {}", ACCESSES[*access])).collect();
        self.dropped.extend(([other, inaccessible] != before).then(|| "a kind of memory".to_owned()));
        line.replace(index..end, format!("memory({}{spelt})", ACCESSES[other]));
    }
}

/// `denormal_fpenv(OUT|IN, float: OUT|IN)` was once two string attributes.
fn denormal_modes(line: &mut Line<'_>, index: usize) {
    let (items, end) = line.items(index + 1);
    let attribute = |item: std::ops::Range<usize>| {
        let (name, start) =
            if line.at(item.start) == "float" { ("-f32", item.start + 2) } else { ("", item.start) };
        let mode = |at| {
            line.at(at).replace("preservesign", "preserve-sign").replace("positivezero", "positive-zero")
        };
        format!("\"denormal-fp-math{name}\"=\"{},{}\"", mode(start), mode(item.end - 1))
    };
    let spelt = items.into_iter().map(attribute).collect::<Vec<_>>().join(" ");
    line.replace(index..end, spelt);
}
