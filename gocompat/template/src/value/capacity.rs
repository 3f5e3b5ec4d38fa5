//! How Go's `append` grows a slice on a 64-bit machine.
//!
//! A template can see this: `slice` may reach past a list's length, up to its capacity.

use super::Element;

/// The block sizes of Go's allocator.
const SIZE_CLASSES: [u16; 67] = [
    8, 16, 24, 32, 48, 64, 80, 96, 112, 128, 144, 160, 176, 192, 208, 224, 240, 256, 288, 320, 352,
    384, 416, 448, 480, 512, 576, 640, 704, 768, 896, 1024, 1152, 1280, 1408, 1536, 1792, 2048,
    2304, 2688, 3072, 3200, 3456, 4096, 4864, 5376, 6144, 6528, 6784, 6912, 8192, 9472, 9728,
    10240, 10880, 12288, 13568, 14336, 16384, 18432, 19072, 20480, 21760, 24576, 27264, 28672,
    32768,
];
const PAGE: usize = 8192;

/// The capacity after one `append` has made a slice of capacity `old` hold `length` items.
pub fn grown(element: Element, old: usize, length: usize) -> usize {
    let mut wanted = if length > 2 * old { length } else { old };
    while wanted < length {
        wanted += if old < 256 { old } else { (wanted + 768) / 4 };
    }
    let (size, has_pointers) = match element {
        Element::Byte => (1, false),
        Element::Int => (8, false),
        Element::Map => (8, true),
        Element::Any | Element::String => (16, true),
        Element::List => (24, true),
    };
    let bytes = wanted * size;
    let header = if has_pointers && bytes > 512 { 8 } else { 0 };
    let class = SIZE_CLASSES.into_iter().map(usize::from).find(|&class| class >= bytes + header);
    class.map_or(bytes.next_multiple_of(PAGE), |class| class - header) / size
}

/// The capacity after appending `length` items one by one to a slice of capacity `initial`.
pub fn appended(element: Element, initial: usize, length: usize) -> usize {
    let mut capacity = initial;
    while capacity < length {
        capacity = grown(element, capacity, capacity + 1);
    }
    capacity
}
