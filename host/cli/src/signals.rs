//! The one handler of every signal that asks the program to end.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Duration;

use lumirig_host::link::Interrupt;
use signal_hook::consts::{SIGINT, TERM_SIGNALS};
use signal_hook::flag;

/// Shells report a program that a signal has ended with this, plus the signal's number.
const SIGNAL_EXIT_CODE: i32 = 128;
const POLL: Duration = Duration::from_millis(20);
/// `timeout` signals a program and then its group, and wrappers pass on a Ctrl-C that has reached it
/// already. What comes this soon after the first signal is the same request.
const ECHO: Duration = Duration::from_millis(100);

static INTERRUPT: LazyLock<Interrupt> = LazyLock::new(Interrupt::default);
/// Is set once a signal has come.
static NOTICED: OnceLock<()> = OnceLock::new();

/// Whether a signal has come, and which.
static CAUGHT: LazyLock<(Arc<AtomicBool>, Arc<AtomicUsize>)> = LazyLock::new(|| {
    let (has_come, which) = (Arc::<AtomicBool>::default(), Arc::<AtomicUsize>::default());
    let is_next_fatal = Arc::<AtomicBool>::default();
    #[cfg(unix)]
    let hang_up = (!is_ignored(signal_hook::consts::SIGHUP)).then_some(signal_hook::consts::SIGHUP);
    #[cfg(not(unix))]
    let hang_up = None;
    for signal in TERM_SIGNALS.iter().copied().chain(hang_up) {
        // If no handler can be set, the signal still ends the program, only without a result.
        let _ = flag::register_conditional_shutdown(
            signal,
            SIGNAL_EXIT_CODE + signal,
            Arc::clone(&is_next_fatal),
        );
        let _ = flag::register_usize(signal, Arc::clone(&which), signal as usize);
        let _ = flag::register(signal, Arc::clone(&has_come));
    }
    std::thread::spawn(move || {
        wait_unless(|| false);
        INTERRUPT.cancel();
        NOTICED.get_or_init(|| ());
        std::thread::sleep(ECHO);
        is_next_fatal.store(true, Ordering::Relaxed);
    });
    (has_come, which)
});

/// `nohup` asks for a program to outlive its terminal, by ignoring the signal for it.
#[cfg(unix)]
fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status
        .lines()
        .find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
}

/// From now on the first signal sets this flag, and only the second ends the program.
pub fn flag() -> Arc<AtomicBool> {
    Arc::clone(&CAUGHT.0)
}

/// Whether a signal has come.
pub fn has_come() -> bool {
    CAUGHT.0.load(Ordering::Relaxed)
}

/// Whether that signal was Ctrl-C.
pub fn was_ctrl_c() -> bool {
    CAUGHT.1.load(Ordering::Relaxed) == SIGINT as usize
}

/// Waits for a signal.
pub fn wait() {
    LazyLock::force(&CAUGHT);
    NOTICED.wait();
}

/// Waits for a signal, or until `is_over`.
pub fn wait_unless(is_over: impl Fn() -> bool) {
    while !has_come() && !is_over() {
        std::thread::sleep(POLL);
    }
}

/// What the first signal raises, to cancel the job.
pub fn interrupt() -> &'static Interrupt {
    LazyLock::force(&CAUGHT);
    &INTERRUPT
}
