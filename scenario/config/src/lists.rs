//! Reading a scenario's lists, so that an error names its item.

use posse_common::spec::Invalid;

/// Reads every item of the list called `key`.
pub(crate) fn each<T, U>(
    key: &str,
    items: &[T],
    mut read: impl FnMut(&T) -> Result<U, Invalid>,
) -> Result<Vec<U>, Invalid> {
    items
        .iter()
        .enumerate()
        .map(|(index, item)| read(item).map_err(|bad| bad.under(format!("{key}[{index}]"))))
        .collect()
}
