//! Pixels to draw on.

use std::convert::Infallible;

use embedded_graphics::mono_font::{MonoTextStyle, ascii::FONT_9X15_BOLD};
use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{Circle, Line, PrimitiveStyle};
use embedded_graphics::text::{Baseline, Text};

pub type Colour = [u8; 3];
pub const BLACK: Colour = [0; 3];
pub const WHITE: Colour = [255; 3];

pub struct Canvas {
    /// Width and height.
    pub size: [usize; 2],
    pub pixels: Vec<Colour>,
}

fn rgb([red, green, blue]: Colour) -> Rgb888 {
    Rgb888::new(red, green, blue)
}

fn point([x, y]: [usize; 2]) -> Point {
    Point::new(x as i32, y as i32)
}

impl OriginDimensions for Canvas {
    fn size(&self) -> Size {
        Size::new(self.size[0] as u32, self.size[1] as u32)
    }
}

impl DrawTarget for Canvas {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        let bounds = self.bounding_box();
        for Pixel(at, colour) in pixels.into_iter().filter(|pixel| bounds.contains(pixel.0)) {
            self.pixels[at.y as usize * self.size[0] + at.x as usize] = [colour.r(), colour.g(), colour.b()];
        }
        Ok(())
    }
}

impl Canvas {
    pub fn new(size: [usize; 2]) -> Self {
        Self { size, pixels: vec![WHITE; size[0] * size[1]] }
    }

    /// Gives each pixel of a rectangle the colour for its place within it.
    pub fn fill(
        &mut self,
        [left, top]: [usize; 2],
        [width, height]: [usize; 2],
        colour: impl Fn(usize, usize) -> Colour,
    ) {
        for (y, row) in self.pixels.chunks_mut(self.size[0]).skip(top).take(height).enumerate() {
            row.iter_mut().skip(left).take(width).enumerate().for_each(|(x, pixel)| *pixel = colour(x, y));
        }
    }

    /// `at` is the middle of the text's left end.
    pub fn text(&mut self, at: [usize; 2], text: &str) {
        // Thin strokes vanish where a page shrinks the picture.
        let style = MonoTextStyle::new(&FONT_9X15_BOLD, rgb(BLACK));
        let Ok(_) = Text::with_baseline(text, point(at), style, Baseline::Middle).draw(self);
    }

    pub fn line(&mut self, from: [usize; 2], to: [usize; 2], width: u32, colour: Colour) {
        let Ok(()) =
            Line::new(point(from), point(to)).into_styled(PrimitiveStyle::with_stroke(rgb(colour), width)).draw(self);
    }

    pub fn disc(&mut self, at: [usize; 2], diameter: u32, colour: Colour) {
        let Ok(()) =
            Circle::with_center(point(at), diameter).into_styled(PrimitiveStyle::with_fill(rgb(colour))).draw(self);
    }
}
