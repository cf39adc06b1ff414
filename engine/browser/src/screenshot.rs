//! Pictures of the page, with everything secret painted over. If that cannot be made sure, there is no picture.

use std::io::Write;
use std::path::PathBuf;

use base64::Engine;
use jaunt_action::Session;
use serde_json::{Value as Json, json};

use crate::locator::Locator;
use crate::masks::{Area, Snapshot};
use crate::visit::{Stop, Visit};

const PAINT: [u8; 3] = [0xff, 0x00, 0xff];

/// Glyphs reach a little past their box.
const MARGIN: f64 = 3.0;

impl Visit<'_> {
    /// Saves a picture as `STEM.png`, or `STEM-2.png`… Nothing where the run keeps no results.
    pub async fn screenshot(&self, stem: &str, session: &Session) -> Result<Option<PathBuf>, Stop> {
        let Some(folder) = session.run.results_dir.get() else { return Ok(None) };
        let picture = self.retry("a picture that can be masked", || self.masked_picture()).await?;
        let names = std::iter::once(format!("{stem}.png")).chain((2..).map(|count| format!("{stem}-{count}.png")));
        for path in names.map(|name| folder.join(name)) {
            match std::fs::File::create_new(&path).and_then(|mut file| file.write_all(&picture)) {
                Ok(()) => return Ok(Some(std::path::absolute(&path).unwrap_or(path))),
                Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(Stop::Failed(format!("cannot write {}: {error}", path.display()))),
            }
        }
        unreachable!("the names never end")
    }

    async fn masked_picture(&self) -> Result<Vec<u8>, Stop> {
        let before = self.areas().await?;
        let shot =
            self.window.send("Page.captureScreenshot", json!({"format": "png", "optimizeForSpeed": true})).await?;
        if self.areas().await? != before {
            return Err(Stop::Unready("what must be masked keeps moving".into()));
        }
        let unreadable =
            |why: &dyn std::fmt::Display| Stop::Failed(format!("the browser's picture cannot be masked: {why}"));
        let picture = base64::engine::general_purpose::STANDARD
            .decode(shot["data"].as_str().unwrap_or_default())
            .map_err(|error| unreadable(&error))?;
        if before.is_empty() { Ok(picture) } else { paint(&picture, &before).map_err(|error| unreadable(&error)) }
    }

    async fn areas(&self) -> Result<Vec<Area>, Stop> {
        let main = self.world(None).await?;
        let masks = self.window.state().masks.clone();
        let snapshot = self.window.send("DOMSnapshot.captureSnapshot", json!({"computedStyles": []})).await?;
        let snapshot: Snapshot = serde_json::from_value(snapshot)
            .map_err(|error| Stop::Failed(format!("the page's layout cannot be read: {error}")))?;
        let mut areas = snapshot.areas(self.scope.secrets());
        for mask in masks {
            let mut locator = Locator::read(&mask, self.scope.library())?;
            // For something in a frame, all of the frame is painted.
            while let Some(frame) = locator.frame.take() {
                locator = *frame;
            }
            let boxes: Json = self.call(&main, "boxes", &[self.for_page(&locator, &main).await?]).await?;
            areas.extend(serde_json::from_value::<Vec<Area>>(boxes).map_err(|error| Stop::Failed(error.to_string()))?);
        }
        Ok(areas)
    }
}

fn paint(picture: &[u8], areas: &[Area]) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(picture)).read_info()?;
    let mut pixels = vec![0; reader.output_buffer_size().ok_or("it is too large")?];
    let frame = reader.next_frame(&mut pixels)?;
    let samples = Some(frame.color_type.samples())
        .filter(|samples| *samples >= 3 && frame.bit_depth == png::BitDepth::Eight)
        .ok_or("it is not 8-bit colour")?;
    let span = |start: f64, length: f64, most: u32| {
        ((start - MARGIN) as usize).min(most as usize)..((start + length + MARGIN).ceil() as usize).min(most as usize)
    };
    for [left, top, width, height] in areas {
        for row in span(*top, *height, frame.height) {
            span(*left, *width, frame.width)
                .for_each(|column| pixels[row * frame.line_size + column * samples..][..3].copy_from_slice(&PAINT));
        }
    }
    let mut painted = Vec::new();
    let mut encoder = png::Encoder::new(&mut painted, frame.width, frame.height);
    encoder.set_color(frame.color_type);
    encoder.set_compression(png::Compression::Fast);
    encoder.write_header()?.write_image_data(&pixels[..frame.buffer_size()])?;
    Ok(painted)
}
