//! Savings that rest on how policy-server runs the module: in a fresh instance for each request, with its
//! memory mapped a page at a time. No answer depends on them. `docs/performance.md` has the prices.

use std::cell::Cell;
use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::contract::Contract;

#[repr(align(4096))]
struct Page(AtomicBool);

/// The linker puts the libraries' statics after this one, so they start a page and do not straddle two.
static PAGE_BREAK: Page = Page(AtomicBool::new(true));

/// Statics that start as zero come last, so this one lies on that page too.
static IS_STARTED: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// Boxed, so that it starts as zero.
    static LAST_CONTRACT: Cell<Option<Box<Contract>>> = const { Cell::new(None) };
}

/// Writes to the page of the statics. If a read came first, the kernel would map it twice.
pub fn start() {
    black_box(&PAGE_BREAK.0);
    black_box(&IS_STARTED).store(true, Ordering::Relaxed);
}

/// Leaves freeing the contract to the next request, which only a host that reuses instances sends.
pub fn free_later(contract: Option<Contract>) {
    LAST_CONTRACT.set(contract.map(Box::new));
}
