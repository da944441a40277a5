//! Sharing a busy machine.

/// Lets every other thread go before the calling one, on Linux. Elsewhere a priority is the whole process's.
pub fn lower_for_this_thread() {
    #[cfg(target_os = "linux")]
    let _only_a_hint = rustix::process::setpriority_process(None, 19);
}
