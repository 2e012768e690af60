//! The C interface. `crates/groundsense/include/groundsense.h` is its manual, and says what each pointer must point to.
//!
//! With its own panic handler and no allocator, this builds only while `groundsense-core` needs neither the
//! standard library nor a heap.
#![no_std]

mod caller;
mod error;
mod terrain;
mod vehicle;

use core::ffi::c_char;

use error::Error;

/// `gs_status`
#[derive(Clone, Copy)]
#[repr(i32)]
enum Status {
    Ok,
    Still,
    Unfamiliar,
    Gap,
    Overlap,
}

#[unsafe(no_mangle)]
pub extern "C" fn gs_status_name(status: i32) -> *const c_char {
    [c"ok", c"still", c"unfamiliar", c"gap", c"overlap"].get(status as usize).unwrap_or(&c"unknown").as_ptr()
}

/// `gs_name`
#[repr(C)]
pub struct Name {
    text: *const u8,
    length: i32,
}

impl From<Option<&str>> for Name {
    fn from(name: Option<&str>) -> Self {
        let name = name.unwrap_or("\0").trim_end_matches('\0');
        Self { text: name.as_ptr(), length: name.len() as i32 }
    }
}

/// Every argument is checked, so only a bug comes here. Nothing unwinds into the caller.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    // SAFETY: this raises a fault, which the firmware's handler gets, and needs no C library.
    #[cfg(target_arch = "arm")]
    unsafe {
        core::arch::asm!("udf #0", options(noreturn))
    }
    #[cfg(not(target_arch = "arm"))]
    {
        unsafe extern "C" {
            safe fn abort() -> !;
        }
        abort()
    }
}
