//! Blocks reached over time, as SVG.

use std::fmt::{self, Write};

use super::{count, duration};
use crate::Sample;

const WIDTH: f64 = 1000.0;
const HEIGHT: f64 = 280.0;
const LEFT: f64 = 70.0;
const RIGHT: f64 = 30.0;
const TOP: f64 = 12.0;
const BOTTOM: f64 = 28.0;
const MAX_TICKS: f64 = 6.0;
/// A longer history is thinned, since the line can show no more.
const MAX_POINTS: usize = 1000;

/// The least of 1, 2, 5, 10, 20 and so on that spans `range` in few enough steps.
fn round_step(range: f64) -> f64 {
    let power = 10f64.powf((range / MAX_TICKS).max(1.0).log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|factor| factor * power)
        .find(|step| step * MAX_TICKS >= range)
        .unwrap_or(10.0 * power)
}

fn time_step(range: f64) -> f64 {
    let steps = [1.0, 2.0, 5.0, 10.0, 15.0, 30.0, 60.0, 120.0, 300.0, 600.0, 900.0, 1800.0];
    steps.into_iter().find(|step| step * MAX_TICKS >= range).unwrap_or(3600.0 * round_step(range / 3600.0))
}

fn ticks(step: f64, end: f64) -> impl Iterator<Item = f64> {
    (0..=MAX_TICKS as u32).map(move |index| f64::from(index) * step).filter(move |&tick| tick <= end)
}

pub(super) fn write(out: &mut String, history: &[Sample]) -> fmt::Result {
    let Some(last) = history.last() else {
        return writeln!(out, "<p class=\"quiet\">No coverage has been recorded.</p>");
    };
    let end = history.iter().map(|sample| sample.seconds).fold(1.0, f64::max);
    let most = history.iter().map(|sample| sample.blocks as f64).fold(1.0, f64::max);
    let step = round_step(most);
    let top = (most / step).ceil() * step;
    let x = |seconds: f64| LEFT + (WIDTH - LEFT - RIGHT) * seconds / end;
    let y = |blocks: f64| HEIGHT - BOTTOM - (HEIGHT - TOP - BOTTOM) * blocks / top;
    let label = format!("{} blocks after {}", count(last.blocks), duration(last.seconds));
    writeln!(out, "<svg viewBox=\"0 0 {WIDTH} {HEIGHT}\" role=\"img\" aria-label=\"{label}\">")?;
    for tick in ticks(step, top) {
        let (y, text) = (y(tick), count(tick as u64));
        writeln!(out, "<path class=\"grid\" d=\"M{LEFT} {y:.1}H{}\"/>", WIDTH - RIGHT)?;
        writeln!(out, "<text x=\"{}\" y=\"{:.1}\" text-anchor=\"end\">{text}</text>", LEFT - 8.0, y + 4.0)?;
    }
    for tick in ticks(time_step(end), end) {
        let (x, y) = (x(tick), HEIGHT - 8.0);
        writeln!(out, "<text x=\"{x:.1}\" y=\"{y}\" text-anchor=\"middle\">{}</text>", duration(tick))?;
    }
    write!(out, "<polyline points=\"")?;
    for sample in history.iter().step_by(history.len().div_ceil(MAX_POINTS)).chain([last]) {
        write!(out, "{:.1},{:.1} ", x(sample.seconds), y(sample.blocks as f64))?;
    }
    writeln!(out, "\"/>")?;
    let mut findings = 0;
    for sample in history {
        if sample.findings > std::mem::replace(&mut findings, sample.findings) {
            let (x, y, when) = (x(sample.seconds), y(sample.blocks as f64), duration(sample.seconds));
            writeln!(
                out,
                "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"4\"><title>Finding {findings}, after {when}</title></circle>"
            )?;
        }
    }
    writeln!(
        out,
        "</svg>\n<p class=\"quiet\">Blocks of LLVM's machine code reached. A dot is a new finding.</p>"
    )
}
