//! The manual says what the code does.

#[test]
fn the_strategy_table_is_the_registry() {
    let row = |entry: &irmut::Entry| {
        let note = if entry.strategy.preserves_semantics() { " (preserves semantics)" } else { "" };
        let (name, summary) = (entry.strategy.name(), entry.strategy.summary());
        format!("| `{name}` | {} | {} | {summary}{note} |", entry.weight, entry.back_end_weight)
    };
    let lines = include_str!("../docs/strategies.md").lines();
    let table: Vec<_> =
        lines.skip_while(|line| !line.starts_with("| `")).take_while(|line| !line.is_empty()).collect();
    assert_eq!(table, irmut::registry().entries().iter().map(row).collect::<Vec<_>>());
}
