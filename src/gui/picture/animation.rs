//! Encodes pictures as a looping GIF, in which each frame holds only what changed.

use std::collections::HashMap;
use std::io::{self, Write};

use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};

use super::frame::Picture;
use super::raster::{self, invalid};

type Rgb = [u8; 3];

/// The palette index of a pixel that stays as it was.
const UNCHANGED: u8 = 0;
/// How much of a palette flat areas may claim, before the edges of text and shapes get their turn.
const MOST_FLAT_COLOURS: u8 = 208;

/// Encodes frames as they come, so memory does not grow with their number.
pub struct Animation<W: Write> {
    /// The header needs a size, so the output waits here for the first picture.
    out: Option<W>,
    started: Option<Started<W>>,
}

struct Started<W: Write> {
    encoder: Encoder<W>,
    latest: Image,
    /// Not yet written, because a repeat of it would lengthen its delay.
    pending: Frame<'static>,
}

impl<W: Write> Animation<W> {
    pub fn new(out: W) -> Self {
        Self { out: Some(out), started: None }
    }

    /// Shows `picture`, at one pixel to the point, for `centiseconds`. All must have the same size.
    pub fn push(&mut self, picture: &Picture, centiseconds: u16) -> io::Result<()> {
        let image = Image::of(picture)?;
        if let Some(out) = self.out.take() {
            let mut encoder = Encoder::new(out, image.width, image.height, &[]).map_err(io_error)?;
            encoder.set_repeat(Repeat::Infinite).map_err(io_error)?;
            let pending = image.frame(&Vec::from_iter(0..image.pixels.len()), centiseconds);
            self.started = Some(Started { encoder, latest: image, pending });
            return Ok(());
        }
        let Started { encoder, latest, pending } = self.started.as_mut().ok_or_else(no_frames)?;
        if (image.width, image.height) != (latest.width, latest.height) {
            return Err(invalid("the frames of an animation must all have the same size"));
        }
        let changed: Vec<usize> =
            (0..image.pixels.len()).filter(|&place| image.pixels[place] != latest.pixels[place]).collect();
        match pending.delay.checked_add(centiseconds) {
            Some(delay) if changed.is_empty() => pending.delay = delay,
            _ => {
                encoder.write_frame(pending).map_err(io_error)?;
                *pending = image.frame(&changed, centiseconds);
                *latest = image;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> io::Result<()> {
        let Started { mut encoder, pending, .. } = self.started.ok_or_else(no_frames)?;
        encoder.write_frame(&pending).map_err(io_error)?;
        encoder.into_inner().map_err(io_error)?.flush()
    }
}

fn no_frames() -> io::Error {
    invalid("the animation has no frames")
}

fn io_error(error: EncodingError) -> io::Error {
    match error {
        EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}

struct Image {
    width: u16,
    height: u16,
    pixels: Vec<Rgb>,
}

impl Image {
    fn of(picture: &Picture) -> io::Result<Self> {
        let pixmap = raster::render(picture, 1.0)?;
        let side = |pixels| u16::try_from(pixels).map_err(|_| invalid("the picture is too large for a GIF"));
        let pixels = pixmap.pixels().iter().map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]).collect();
        Ok(Self { width: side(pixmap.width())?, height: side(pixmap.height())?, pixels })
    }

    /// The smallest frame that paints the pixels at `changed`.
    fn frame(&self, changed: &[usize], delay: u16) -> Frame<'static> {
        let stride = usize::from(self.width);
        let (left, width) = extent(changed.iter().map(|place| place % stride));
        let (top, height) = extent(changed.iter().map(|place| place / stride));

        let (mut shades, mut numbers) = (Vec::new(), HashMap::new());
        for &place in changed {
            let colour = self.pixels[place];
            let number = *numbers.entry(colour).or_insert_with(|| {
                shades.push(Shade { colour, pixels: 0, is_flat: false, index: UNCHANGED, error: u32::MAX });
                shades.len() - 1
            });
            shades[number].pixels += 1;
            shades[number].is_flat |= self.is_flat(place);
        }
        let palette = choose_palette(&mut shades);

        let mut buffer = vec![UNCHANGED; width * height];
        for &place in changed {
            buffer[(place / stride - top) * width + place % stride - left] =
                numbers.get(&self.pixels[place]).map_or(UNCHANGED, |&number| shades[number].index);
        }
        Frame {
            delay,
            dispose: DisposalMethod::Keep,
            transparent: Some(UNCHANGED),
            left: left as u16,
            top: top as u16,
            width: width as u16,
            height: height as u16,
            palette: Some(palette),
            buffer: buffer.into(),
            ..Frame::default()
        }
    }

    /// Whether a pixel is a corner of a square of four alike, as the smoothed edges of shapes rarely are.
    fn is_flat(&self, place: usize) -> bool {
        let stride = usize::from(self.width);
        let is_alike =
            |other: Option<usize>| other.and_then(|other| self.pixels.get(other)) == self.pixels.get(place);
        let steps = [1, stride, stride + 1];
        steps.iter().all(|&step| is_alike(place.checked_add(step)))
            || steps.iter().all(|&step| is_alike(place.checked_sub(step)))
    }
}

/// The start and length of the range that holds `positions`. A frame needs a pixel even if there are none.
fn extent(positions: impl Iterator<Item = usize> + Clone) -> (usize, usize) {
    let first = positions.clone().min().unwrap_or(0);
    (first, positions.max().unwrap_or(0) - first + 1)
}

/// A colour in a frame, and the nearest palette entry so far.
struct Shade {
    colour: Rgb,
    pixels: u64,
    is_flat: bool,
    index: u8,
    error: u32,
}

/// Keeps adding the shade that is worst served, flat ones first. The `gif` crate's quantiser averages
/// colours instead, which would tint a flat area differently in every frame.
fn choose_palette(shades: &mut [Shade]) -> Vec<u8> {
    let mut palette = vec![0; 3];
    for index in UNCHANGED + 1..=u8::MAX {
        let need = |shade: &&Shade| {
            (shade.is_flat && index <= MOST_FLAT_COLOURS, shade.pixels * u64::from(shade.error))
        };
        let Some(&Shade { colour, .. }) = shades.iter().filter(|shade| shade.error > 0).max_by_key(need)
        else {
            break;
        };
        palette.extend(colour);
        for shade in &mut *shades {
            let error = shade.colour.iter().zip(colour).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum();
            if error < shade.error {
                (shade.index, shade.error) = (index, error);
            }
        }
    }
    palette
}

#[cfg(test)]
mod tests {
    use eframe::egui::{Color32, Rect, pos2, vec2};

    use super::*;

    const SQUARE: Color32 = Color32::from_rgb(86, 180, 233);

    fn square_at(x: f32) -> Picture {
        Picture::painted(|painter| {
            painter.rect_filled(Rect::from_min_size(pos2(x, 20.0), vec2(10.0, 10.0)), 0, SQUARE);
        })
    }

    fn decoded(pictures: &[(Picture, u16)]) -> Vec<Frame<'static>> {
        let mut file = Vec::new();
        let mut animation = Animation::new(&mut file);
        for (picture, centiseconds) in pictures {
            animation.push(picture, *centiseconds).unwrap();
        }
        animation.finish().unwrap();
        let mut options = gif::DecodeOptions::new();
        options.set_color_output(gif::ColorOutput::RGBA);
        let decoder = options.read_info(file.as_slice()).unwrap();
        assert_eq!(decoder.repeat(), Repeat::Infinite);
        decoder.into_iter().map(Result::unwrap).collect()
    }

    fn pixel(frame: &Frame<'_>, x: u16, y: u16) -> [u8; 4] {
        frame.buffer.as_chunks().0[usize::from((y - frame.top) * frame.width + x - frame.left)]
    }

    #[test]
    fn frames_hold_only_what_changed_and_repeats_merge() {
        let frames = decoded(&[(square_at(10.0), 4), (square_at(10.0), 5), (square_at(15.0), 6)]);
        let outline = |frame: &Frame<'_>| [frame.left, frame.top, frame.width, frame.height, frame.delay];
        assert_eq!(Vec::from_iter(frames.iter().map(outline)), [[0, 0, 200, 100, 9], [10, 20, 15, 10, 6]]);
        assert_eq!(pixel(&frames[0], 12, 25), SQUARE.to_array());
        assert_eq!(pixel(&frames[1], 12, 25), Color32::BLACK.to_array());
        assert_eq!(pixel(&frames[1], 17, 25)[3], 0);
        assert_eq!(pixel(&frames[1], 22, 25), SQUARE.to_array());
    }

    #[test]
    fn a_pause_too_long_for_one_frame_takes_two() {
        let frames = decoded(&[(square_at(10.0), 60_000), (square_at(10.0), 60_000)]);
        assert_eq!(Vec::from_iter(frames.iter().map(|frame| frame.delay)), [60_000; 2]);
        assert_eq!(pixel(&frames[1], 0, 0)[3], 0);
    }

    #[test]
    fn a_small_flat_area_stays_exact_among_thousands_of_colours() {
        let nearly_black = Color32::from_rgb(1, 1, 2);
        let picture = Picture::painted(|painter| {
            for (x, y) in (0..50).flat_map(|x| (0..50).map(move |y| (x, y))) {
                let dot = Rect::from_min_size(pos2(x.into(), y.into()), vec2(1.0, 1.0));
                painter.rect_filled(dot, 0, Color32::from_rgb(5 * x, 5 * y, 128));
            }
            painter.rect_filled(Rect::from_min_size(pos2(90.0, 9.0), vec2(2.0, 2.0)), 0, nearly_black);
        });
        let frames = decoded(&[(picture, 4)]);
        assert_eq!(pixel(&frames[0], 90, 9), nearly_black.to_array());
        assert!(pixel(&frames[0], 20, 30)[0].abs_diff(100) <= 15);
    }

    #[test]
    fn mistakes_and_a_full_disk_are_errors() {
        assert!(Animation::new(Vec::new()).finish().is_err());
        let mut room = [0; 64];
        let mut animation = Animation::new(room.as_mut_slice());
        animation.push(&square_at(0.0), 4).unwrap();
        assert!(animation.push(&Picture { size: vec2(100.0, 200.0), ..square_at(0.0) }, 4).is_err());
        assert_eq!(animation.finish().unwrap_err().kind(), io::ErrorKind::WriteZero);
    }
}
