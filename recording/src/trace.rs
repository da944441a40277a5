//! Traces: one JSON line for each tick, with the truth and each guard's layers.

use std::io::{self, Write};

use posse_world_core::Referee;

/// Writes the present tick. The line is a single write, so a reader who follows the file sees whole lines.
pub fn write_trace_line(file: &mut impl Write, referee: &Referee) -> io::Result<()> {
    let mut line = serde_json::to_vec(&referee.trace_line())?;
    line.push(b'\n');
    file.write_all(&line)
}

/// Whether `head` begins as `{"version":1,"tick":1,"round":1,"targets":` does, with any numbers.
#[doc(hidden)]
pub fn is_start_of_trace(head: &[u8]) -> bool {
    let without_numbers: Vec<u8> = head.iter().copied().filter(|byte| !byte.is_ascii_digit()).collect();
    without_numbers.starts_with(br#"{"version":,"tick":,"round":,"targets":"#)
}
