//! Reads a message field by field. ROS 1 packs its fields; CDR aligns each to its size, in either byte order.

use std::marker::PhantomData;

/// How a topic's messages are serialised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    /// As in ROS 1.
    Ros1,
    /// As in ROS 2.
    Cdr,
    /// JSON, Protobuf or whatever else MCAP may hold. Such messages are counted, and not decoded.
    Other,
}

/// A type of number that a message may hold.
pub trait Number: Copy + Default {
    /// From the first bytes of `bytes`, which has enough.
    fn read(bytes: &[u8], is_big_endian: bool) -> Self;
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Number for $number {
            #[inline]
            fn read(bytes: &[u8], is_big_endian: bool) -> Self {
                let bytes = bytes.first_chunk().copied().unwrap_or_default();
                if is_big_endian { Self::from_be_bytes(bytes) } else { Self::from_le_bytes(bytes) }
            }
        }
    )*};
}
numbers!(u8, i8, u16, i16, u32, i32, u64, i64, f32, f64);

/// A sequence of numbers, borrowed from its message.
#[derive(Clone, Copy, Debug)]
pub struct Numbers<'a, T> {
    bytes: &'a [u8],
    is_big_endian: bool,
    number: PhantomData<T>,
}

#[allow(missing_docs)]
impl<'a, T: Number> Numbers<'a, T> {
    pub fn len(&self) -> usize {
        self.bytes.len() / size_of::<T>()
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    #[inline]
    pub fn get(&self, place: usize) -> Option<T> {
        (place < self.len()).then(|| T::read(&self.bytes[place * size_of::<T>()..], self.is_big_endian))
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = T> + use<'a, T> {
        let is_big_endian = self.is_big_endian;
        self.bytes.chunks_exact(size_of::<T>()).map(move |bytes| T::read(bytes, is_big_endian))
    }
}

/// A place in a message. Each method reads the next field, and gives `None` if the message ends before it does.
#[derive(Clone, Debug)]
pub struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
    is_cdr: bool,
    is_big_endian: bool,
}

impl<'a> Cursor<'a> {
    /// At the first field of a message.
    #[inline]
    pub fn new(message: &'a [u8], encoding: Encoding) -> Self {
        match (encoding, message) {
            (Encoding::Ros1, _) => Self::packed(message),
            (Encoding::Cdr, [0, order @ (0 | 1), _, _, bytes @ ..]) => {
                Self { bytes, at: 0, is_cdr: true, is_big_endian: *order == 0 }
            }
            _ => Self::packed(&[]),
        }
    }

    /// Over little-endian fields without padding, which the containers' records have too.
    #[inline]
    pub(crate) fn packed(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0, is_cdr: false, is_big_endian: false }
    }

    /// The bytes of `count` values of `size` bytes, a power of two.
    #[inline]
    pub fn take(&mut self, size: usize, count: usize) -> Option<&'a [u8]> {
        let start = if self.is_cdr && count > 0 { (self.at + size - 1) & !(size - 1) } else { self.at };
        let bytes = self.bytes.get(start..)?.get(..size.checked_mul(count)?)?;
        self.at = start + bytes.len();
        Some(bytes)
    }

    /// A number.
    #[inline]
    pub fn get<T: Number>(&mut self) -> Option<T> {
        Some(T::read(self.take(size_of::<T>(), 1)?, self.is_big_endian))
    }

    /// A `uint8`, or a `bool`.
    #[inline]
    pub fn u8(&mut self) -> Option<u8> {
        self.get()
    }

    /// A `uint32`.
    #[inline]
    pub fn u32(&mut self) -> Option<u32> {
        self.get()
    }

    /// A `float64`.
    #[inline]
    pub fn f64(&mut self) -> Option<f64> {
        self.get()
    }

    /// An array of fixed length, or as many fields of one type: a `Vector3` is `array::<f64, 3>()`.
    #[inline]
    pub fn array<T: Number, const N: usize>(&mut self) -> Option<[T; N]> {
        let bytes = self.take(size_of::<T>(), N)?;
        Some(std::array::from_fn(|place| T::read(&bytes[place * size_of::<T>()..], self.is_big_endian)))
    }

    /// The length of a sequence, whose elements follow. It is never more than the bytes that are left.
    #[inline]
    pub fn count(&mut self) -> Option<usize> {
        self.u32().map(|count| count as usize).filter(|&count| count <= self.bytes.len() - self.at)
    }

    /// A sequence of numbers.
    #[inline]
    pub fn numbers<T: Number>(&mut self) -> Option<Numbers<'a, T>> {
        let count = self.count()?;
        Some(Numbers {
            bytes: self.take(size_of::<T>(), count)?,
            is_big_endian: self.is_big_endian,
            number: PhantomData,
        })
    }

    /// A `uint8[]`.
    #[inline]
    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        let count = self.u32()?;
        self.take(1, count as usize)
    }

    /// A string; `None` also if it is not UTF-8.
    #[inline]
    pub fn string(&mut self) -> Option<&'a str> {
        let bytes = self.bytes()?;
        str::from_utf8(bytes.strip_suffix(&[0]).unwrap_or(bytes)).ok()
    }

    /// A time, in seconds.
    #[inline]
    pub fn time(&mut self) -> Option<f64> {
        let [seconds, nanoseconds] = self.array::<u32, 2>()?;
        let seconds = if self.is_cdr { f64::from(seconds as i32) } else { f64::from(seconds) };
        Some(seconds + f64::from(nanoseconds) * 1e-9)
    }

    /// A `std_msgs/Header`: its stamp in seconds, and its frame.
    #[inline]
    pub fn header(&mut self) -> Option<(f64, &'a str)> {
        // ROS 1 begins with a sequence number.
        self.take(4, usize::from(!self.is_cdr))?;
        Some((self.time()?, self.string()?))
    }
}
