//! Telling new sequence numbers from repeats, in bounded memory.

/// Adds `sequence` to the sorted list `seen`, and returns whether it was new. Once the list has `limit`
/// entries the oldest is forgotten, and anything older than what is left counts as seen.
pub(crate) fn note(seen: &mut Vec<u64>, sequence: u64, limit: usize) -> bool {
    let full = seen.len() >= limit;
    match seen.binary_search(&sequence) {
        Ok(_) => return false,
        Err(0) if full => return false,
        Err(place) => seen.insert(place, sequence),
    }
    if full {
        seen.remove(0);
    }
    true
}
