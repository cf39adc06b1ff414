//! Reading a PNG back.

use std::io::Cursor;
use std::path::Path;

/// The red, green and blue of each pixel.
pub fn pixels(path: &Path) -> Vec<[u8; 3]> {
    let mut reader = png::Decoder::new(Cursor::new(std::fs::read(path).unwrap())).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let samples = reader.next_frame(&mut bytes).unwrap().color_type.samples();
    bytes.chunks(samples).map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect()
}
