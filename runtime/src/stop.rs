//! Shutdown signals, delivered as cancellation tokens.

use tokio_util::sync::CancellationToken;

/// Returns a token that is cancelled on Ctrl-C, SIGHUP or SIGTERM.
pub fn on_signal() -> std::io::Result<CancellationToken> {
    let token = CancellationToken::new();
    watch_signals(&token, true)?;
    Ok(token)
}

/// Returns the shutdown token for a child of `posse up`. The token is cancelled on SIGTERM or when standard input
/// closes, which happens however the launcher dies. Ctrl-C and SIGHUP are left to the launcher, which stops its
/// children in order.
pub fn with_launcher() -> std::io::Result<CancellationToken> {
    let token = CancellationToken::new();
    watch_signals(&token, false)?;
    // A frozen child needs SIGCONT to notice that its standard input has closed.
    #[cfg(target_os = "linux")]
    rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::CONT))?;
    let cancel_on_exit = token.clone().drop_guard();
    std::thread::Builder::new().spawn(move || {
        let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
        drop(cancel_on_exit);
    })?;
    Ok(token)
}

#[cfg(unix)]
fn watch_signals(token: &CancellationToken, stops_on_interrupt: bool) -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = if is_hangup_ignored() { None } else { Some(signal(SignalKind::hangup())?) };
    let token = token.clone();
    tokio::spawn(async move {
        tokio::select! {
            Some(()) = async { hangup.as_mut()?.recv().await }, if stops_on_interrupt => {}
            _ = interrupt.recv(), if stops_on_interrupt => {}
            _ = terminate.recv() => {}
        }
        token.cancel();
    });
    Ok(())
}

/// Whether SIGHUP is ignored, as under `nohup`. Installing a handler would undo that.
#[cfg(unix)]
#[allow(unsafe_code, reason = "there is no safe way to read a signal's disposition")]
fn is_hangup_ignored() -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only writes to `current`.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(unix))]
fn watch_signals(token: &CancellationToken, stops_on_interrupt: bool) -> std::io::Result<()> {
    let token = token.clone();
    tokio::spawn(async move {
        while tokio::signal::ctrl_c().await.is_ok() {
            if stops_on_interrupt {
                token.cancel();
            }
        }
    });
    Ok(())
}
