//! The page's tables of changed lines and of coverage by pass.

use std::fmt::{self, Write};

use super::{TABLE_END, Text, count, open_table};
use crate::Reach;

pub(super) fn write_changed_lines(out: &mut String, reach: &Reach) -> fmt::Result {
    let Some(headline) = reach.headline() else { return Ok(()) };
    writeln!(out, "<h2>Changed lines</h2>\n<p>{}</p>", Text(&headline))?;
    open_table(out, reach.changed_lines.len(), "lines")?;
    writeln!(out, "<tr><th>Line<th>Code<th class=\"number\">Reached<th class=\"number\">Judged<th>Branches")?;
    for line in &reach.changed_lines {
        let reached =
            if line.reached == 0 { "<strong>never</strong>".to_owned() } else { count(line.reached) };
        let (place, code, judged) = (Text(&line.place), Text(&line.code), count(line.judged));
        writeln!(
            out,
            "<tr><td>{place}<td><code>{code}</code><td class=\"number\">{reached}<td class=\"number\">{judged}<td>{}",
            line.one_way()
        )?;
    }
    out.write_str(TABLE_END)
}

pub(super) fn write_passes(out: &mut String, reach: &Reach) -> fmt::Result {
    let mut passes: Vec<_> = reach.blocks_by_pass.iter().collect();
    if passes.is_empty() {
        return Ok(());
    }
    passes.sort_by_key(|(_, blocks)| std::cmp::Reverse(**blocks));
    writeln!(
        out,
        "<h2>Coverage by pass</h2>\n<p class=\"quiet\">A block that passes share counts for the first to reach it.</p>"
    )?;
    open_table(out, passes.len(), "passes")?;
    writeln!(out, "<tr><th>Pass<th class=\"number\">Blocks")?;
    for (pass, blocks) in passes {
        writeln!(out, "<tr><td><code>{}</code><td class=\"number\">{}", Text(pass), count(*blocks))?;
    }
    out.write_str(TABLE_END)
}
