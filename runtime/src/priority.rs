//! Thread scheduling priority.

/// Makes the calling thread run only when no other wants the processor, on Linux. Does nothing on other systems, where a
/// priority applies to the whole process.
///
/// The highest `nice` value would not do: hundreds of threads that have it still outweigh an ordinary one.
#[allow(unsafe_code, reason = "there is no safe way to set a scheduling policy")]
pub fn lower_for_this_thread() {
    #[cfg(target_os = "linux")]
    // SAFETY: all zeros is a valid `sched_param`, with the priority that this policy needs, and the call only reads it.
    let _only_a_hint = unsafe {
        let parameters: libc::sched_param = std::mem::zeroed();
        libc::pthread_setschedparam(libc::pthread_self(), libc::SCHED_IDLE, &parameters)
    };
}
