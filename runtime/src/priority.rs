//! Thread scheduling priority.

/// Gives the calling thread the lowest priority, on Linux. Does nothing on other systems, where a priority applies to
/// the whole process.
pub fn lower_for_this_thread() {
    #[cfg(target_os = "linux")]
    let _only_a_hint = rustix::process::setpriority_process(None, 19);
}
