//! Checks the caller's pointers. Each function here needs one that is null or valid for what it reads or writes.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use crate::status::{Failure, PosseStatus};

fn null(name: &str) -> Failure {
    Failure::new(PosseStatus::NullPointer, format!("`{name}` is null"))
}

/// A place for a result. Take it before changing anything, so that a null pointer changes nothing.
pub(crate) unsafe fn output<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut MaybeUninit<T>, Failure> {
    unsafe { pointer.cast::<MaybeUninit<T>>().as_mut() }.ok_or_else(|| null(name))
}

pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str, Failure> {
    if pointer.is_null() {
        return Err(null(name));
    }
    unsafe { CStr::from_ptr(pointer) }
        .to_str()
        .map_err(|_| Failure::invalid(format!("`{name}` is not UTF-8")))
}

/// An empty list may be null.
pub(crate) unsafe fn list<'a, T>(pointer: *const T, count: usize, name: &str) -> Result<&'a [T], Failure> {
    match count {
        0 => Ok(&[]),
        _ if pointer.is_null() => Err(null(name)),
        // Such a count is a negative number in the caller's language.
        _ if count > i32::MAX as usize => {
            Err(Failure::invalid(format!("`{name}` cannot have {count} items")))
        }
        _ => Ok(unsafe { std::slice::from_raw_parts(pointer, count) }),
    }
}

/// Writes as many of `items` as fit, and the number of all of them to `count`.
pub(crate) unsafe fn write_list<T>(
    items: impl ExactSizeIterator<Item = T>,
    (buffer, capacity): (*mut T, usize),
    count: *mut usize,
) -> Result<(), Failure> {
    if buffer.is_null() && capacity > 0 {
        return Err(null("buffer"));
    }
    unsafe { output(count, "count") }?.write(items.len());
    for (index, item) in items.take(capacity).enumerate() {
        unsafe { buffer.add(index).write(item) };
    }
    Ok(())
}
