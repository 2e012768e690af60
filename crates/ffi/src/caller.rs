//! Checks the caller's pointers as far as they can be checked. Beyond that, they must be as the header says.

use core::mem::MaybeUninit;
use core::slice;

use crate::Error;

fn check<T>(pointer: *const T) -> Result<(), Error> {
    match pointer {
        _ if pointer.is_null() => Err(Error::Argument),
        _ if !pointer.is_aligned() => Err(Error::Alignment),
        _ => Ok(()),
    }
}

/// `len` values to read. With none, the pointer may be null.
pub unsafe fn input<'a, T>(values: *const T, len: usize) -> Result<&'a [T], Error> {
    match len {
        0 => Ok(&[]),
        _ if len > isize::MAX as usize / size_of::<T>() => Err(Error::Argument),
        // SAFETY: the caller has that many.
        _ => check(values).map(|()| unsafe { slice::from_raw_parts(values, len) }),
    }
}

/// A place for a result.
pub unsafe fn output<'a, T>(place: *mut T) -> Result<&'a mut MaybeUninit<T>, Error> {
    // SAFETY: the caller has room for one.
    check(place).map(|()| unsafe { &mut *place.cast() })
}

/// A stream at the start of the caller's memory. `JOB` tells the kinds apart.
#[repr(C)]
pub struct Handle<T, const JOB: usize> {
    /// Made from its own address, which shows up memory that was never started, or was copied.
    seal: usize,
    stream: T,
}

impl<T, const JOB: usize> Handle<T, JOB> {
    /// Checks that `memory` has the `needed` bytes, and clears them. Returns the values after the first `reserved`.
    pub unsafe fn claim<'a>(
        memory: *mut u8,
        bytes: usize,
        needed: usize,
        reserved: usize,
    ) -> Result<&'a mut [f32], Error> {
        check(memory)?;
        if !memory.addr().is_multiple_of(8) {
            return Err(Error::Alignment);
        } else if bytes < needed {
            return Err(Error::Memory);
        }
        // SAFETY: the caller has `bytes`, and zeros are floats.
        unsafe {
            memory.write_bytes(0, needed);
            Ok(slice::from_raw_parts_mut(memory.add(reserved).cast(), (needed - reserved) / size_of::<f32>()))
        }
    }

    /// Puts `stream` in `memory`, which was [claimed](Self::claim) with room for it.
    pub unsafe fn place(memory: *mut u8, stream: T) -> *mut Self {
        // SAFETY: as above.
        unsafe { memory.cast::<Self>().write(Self { seal: memory.addr() ^ JOB, stream }) };
        memory.cast()
    }

    pub unsafe fn stream<'a>(handle: *const Self) -> Result<&'a mut T, Error> {
        check(handle)?;
        // SAFETY: only `place` writes the seal, and the caller makes one call at a time.
        unsafe {
            if (*handle).seal == handle.addr() ^ JOB {
                Ok(&mut (*handle.cast_mut()).stream)
            } else {
                Err(Error::Argument)
            }
        }
    }
}
