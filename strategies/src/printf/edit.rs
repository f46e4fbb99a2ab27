//! Editing a format together with its arguments.

use irmut_ir::Value;
use irmut_mutation::{Mutation, Outcome};
use irmut_printf::{Format, Kind, Length, Piece};

use super::item::{Item, Writer, spelling};
use crate::transforms::printf::{FormatCall, abi, address_space};

/// A format with this many pieces gains no more.
const MAX_ITEMS: usize = 8;

pub(super) fn edit_call(mutation: &Mutation<'_>) -> Outcome {
    let (module, rng) = (mutation.module(), mutation.rng());
    // Longer output could overrun the buffer of a sprintf.
    let editable = mutation.instructions().filter_map(FormatCall::of).filter(|call| {
        !call.callee.contains("sprintf") && call.is_editable() && mutation.may_grow(call.call.function())
    });
    let (format, call) = rng.pick(editable.filter_map(|call| Some((call.format().ok()?, call))))?;
    let writer = Writer {
        site: mutation.site_before(call.call),
        abi: abi(module),
        address_space: address_space(call.format_pointer()),
    };
    let mut items = split(format, call.values());
    let edited = match rng.below(4) {
        _ if items.is_empty() => false,
        0 => swap(&writer, &mut items),
        1 => respell(&writer, &mut items),
        2 => remove(&writer, &mut items),
        _ => false,
    };
    if !edited && items.len() >= MAX_ITEMS {
        remove(&writer, &mut items);
    } else if !edited {
        items.insert(rng.below(items.len() + 1), writer.item());
    }

    let old = [vec![call.format_pointer()], call.values()].concat();
    module.replace_arguments(call.call, &[call.leading(), writer.arguments(&items)].concat());
    mutation.erase_unused(old.iter().copied());
    for string in module.globals().into_iter().filter(|global| old.contains(global)) {
        if string.is_internal() && !string.is_used() {
            module.erase(*string);
        }
    }
    Ok(())
}

fn split(format: Format, values: Vec<Value<'_>>) -> Vec<Item<'_>> {
    let mut values = values.into_iter();
    let item = |piece| {
        let count = if let Piece::Conversion(conversion) = &piece { conversion.argument_count() } else { 0 };
        Item { piece, arguments: values.by_ref().take(count).collect() }
    };
    format.pieces.into_iter().map(item).collect()
}

// Each edit takes at least one item, and says whether it changed the format.

fn remove<'m>(writer: &Writer<'_, 'm>, items: &mut Vec<Item<'m>>) -> bool {
    items.remove(writer.site.rng().below(items.len()));
    true
}

fn swap<'m>(writer: &Writer<'_, 'm>, items: &mut [Item<'m>]) -> bool {
    let before = spelling(items);
    let [first, second] = [(); 2].map(|()| writer.site.rng().below(items.len()));
    items.swap(first, second);
    spelling(items) != before
}

/// Prints one value in another way. A string keeps its conversion: it may rely on its precision
/// for an end.
fn respell<'m>(writer: &Writer<'_, 'm>, items: &mut [Item<'m>]) -> bool {
    let numbers = items.iter_mut().filter_map(|item| {
        let Piece::Conversion(old) = item.piece else { return None };
        let value = *item.arguments.last()?;
        let is_number = !matches!(old.kind, Kind::String | Kind::Pointer) && old.length != Length::LongDouble;
        let fits = value.ty().is_number() && value.ty().lanes() == old.lanes && !value.ty().is_scalable();
        (is_number && fits).then_some((item, old, value))
    });
    let Ok((item, old, value)) = writer.site.rng().pick(numbers) else { return false };
    let new = writer.conversion_for(value);
    if new != old {
        *item = writer.printing(new, value);
    }
    new != old
}
