//! A body that can be read from its start again, for a redirect or for a request that is sent again.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use hyper::body::{Body as HttpBody, Frame, SizeHint};

use crate::body::{Body, PolledFrame, ReadError};
use crate::failure::{NoAnswer, NoAnswerKind};
use crate::lock::locked;

/// How much of a file is in memory at a time.
const FILE_CHUNK: u64 = 256 << 10;

/// A stream can start again until this much of it has been read.
const MOST_KEPT: usize = 1 << 20;

#[derive(Clone)]
pub struct BodySource(Kind);

#[derive(Clone)]
enum Kind {
    Whole(Bytes),
    Segments(Arc<[Segment]>),
    Stream(Arc<Mutex<KeptStream>>),
}

/// One stretch of a body, such as a part of a form.
pub enum Segment {
    Bytes(Bytes),
    /// The first `length` bytes of an open file. `name` is for messages.
    File {
        file: Mutex<File>,
        length: u64,
        name: String,
    },
}

impl BodySource {
    pub fn of_segments(segments: Vec<Segment>) -> Self {
        let in_memory: Option<Vec<&Bytes>> = segments.iter().map(Segment::as_bytes).collect();
        match in_memory.as_deref() {
            Some([only]) => Bytes::clone(only).into(),
            Some(all) => Bytes::from(all.iter().map(|bytes| &bytes[..]).collect::<Vec<_>>().concat()).into(),
            None => Self(Kind::Segments(segments.into_iter().filter(|segment| segment.length() > 0).collect())),
        }
    }

    /// All of it, if it is in memory.
    pub fn as_bytes(&self) -> Option<&Bytes> {
        match &self.0 {
            Kind::Whole(bytes) => Some(bytes),
            Kind::Segments(_) | Kind::Stream(_) => None,
        }
    }

    /// All of it if it is in memory, and else as much of its files' start as can be read at once.
    pub fn start(&self) -> Bytes {
        match &self.0 {
            Kind::Whole(bytes) => bytes.clone(),
            Kind::Stream(_) => Bytes::new(),
            Kind::Segments(segments) => {
                let mut start = Vec::new();
                for segment in segments.iter() {
                    start.extend(segment.chunk_at(0).unwrap_or_default());
                    if segment.as_bytes().is_none() {
                        break;
                    }
                }
                start.into()
            }
        }
    }

    pub(crate) fn is_stream(&self) -> bool {
        matches!(self.0, Kind::Stream(_))
    }

    /// Nothing for a stream that has announced none.
    pub fn length(&self) -> Option<u64> {
        match &self.0 {
            Kind::Whole(bytes) => Some(bytes.len() as u64),
            Kind::Segments(segments) => Some(segments.iter().map(Segment::length).sum()),
            Kind::Stream(stream) => locked(stream).length,
        }
    }

    /// False for a stream of which too much has gone by.
    pub fn can_start_again(&self) -> bool {
        match &self.0 {
            Kind::Whole(_) | Kind::Segments(_) => true,
            Kind::Stream(stream) => locked(stream).kept.is_some(),
        }
    }

    /// Reads from the start. A stream has one reader at a time, so its earlier one fails from now on.
    pub fn open(&self) -> Body {
        match &self.0 {
            Kind::Whole(bytes) => Body::whole(bytes.clone()),
            Kind::Segments(segments) => {
                let left = segments.iter().map(Segment::length).sum();
                Body::stream(SegmentReader { segments: segments.clone(), index: 0, offset: 0, left })
            }
            Kind::Stream(shared) => {
                let mut stream = locked(shared);
                stream.readers += 1;
                let length = stream.length;
                Body::stream(StreamReader { stream: shared.clone(), number: stream.readers, position: 0, length })
            }
        }
    }

    /// All of it, in memory.
    pub async fn read(&self, limit: usize) -> Result<Bytes, ReadError> {
        match self.as_bytes() {
            Some(bytes) => Ok(bytes.clone()),
            None => self.open().read(limit).await,
        }
    }
}

impl Default for BodySource {
    fn default() -> Self {
        Bytes::new().into()
    }
}

impl std::fmt::Debug for BodySource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("BodySource").field("length", &self.length()).finish()
    }
}

impl From<Bytes> for BodySource {
    fn from(bytes: Bytes) -> Self {
        Self(Kind::Whole(bytes))
    }
}

impl From<String> for BodySource {
    fn from(text: String) -> Self {
        Bytes::from(text).into()
    }
}

impl From<Body> for BodySource {
    fn from(body: Body) -> Self {
        if body.is_end_stream() {
            return Self::default();
        }
        let length = body.size_hint().exact();
        let stream =
            KeptStream { rest: Some(body), length, kept: Some(Vec::new()), kept_size: 0, frames_read: 0, readers: 0 };
        Self(Kind::Stream(Arc::new(Mutex::new(stream))))
    }
}

impl Segment {
    fn as_bytes(&self) -> Option<&Bytes> {
        match self {
            Self::Bytes(bytes) => Some(bytes),
            Self::File { .. } => None,
        }
    }

    fn length(&self) -> u64 {
        match self {
            Self::Bytes(bytes) => bytes.len() as u64,
            Self::File { length, .. } => *length,
        }
    }

    /// A chunk that begins at `offset`.
    fn chunk_at(&self, offset: u64) -> Result<Bytes, NoAnswer> {
        match self {
            Self::Bytes(bytes) => Ok(bytes.slice(offset as usize..)),
            Self::File { file, length, name } => {
                let mut chunk = vec![0; FILE_CHUNK.min(length - offset) as usize];
                let mut file = locked(file);
                match file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut chunk)) {
                    Ok(()) => Ok(chunk.into()),
                    Err(error) => {
                        Err(NoAnswer::new(NoAnswerKind::Local, format!("cannot read all of {name}: {error}")))
                    }
                }
            }
        }
    }
}

struct SegmentReader {
    segments: Arc<[Segment]>,
    index: usize,
    offset: u64,
    left: u64,
}

impl HttpBody for SegmentReader {
    type Data = Bytes;
    type Error = NoAnswer;

    fn poll_frame(self: Pin<&mut Self>, _: &mut Context<'_>) -> PolledFrame {
        let reader = self.get_mut();
        let Some(segment) = reader.segments.get(reader.index) else { return Poll::Ready(None) };
        let chunk = segment.chunk_at(reader.offset)?;
        reader.offset += chunk.len() as u64;
        reader.left -= chunk.len() as u64;
        if reader.offset == segment.length() {
            reader.index += 1;
            reader.offset = 0;
        }
        Poll::Ready(Some(Ok(Frame::data(chunk))))
    }

    fn is_end_stream(&self) -> bool {
        self.left == 0
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(self.left)
    }
}

/// A stream whose first frames are kept.
struct KeptStream {
    /// Nothing once it has ended.
    rest: Option<Body>,
    length: Option<u64>,
    /// Every frame so far, or nothing once they are too many or the stream has failed.
    kept: Option<Vec<Frame<Bytes>>>,
    kept_size: usize,
    frames_read: usize,
    /// How many times it has been opened. Only the latest reader may read.
    readers: usize,
}

fn copy(frame: &Frame<Bytes>) -> Frame<Bytes> {
    match frame.trailers_ref() {
        Some(trailers) => Frame::trailers(trailers.clone()),
        None => Frame::data(frame.data_ref().cloned().unwrap_or_default()),
    }
}

impl KeptStream {
    fn poll_new_frame(&mut self, cx: &mut Context<'_>) -> PolledFrame {
        let Some(rest) = &mut self.rest else { return Poll::Ready(None) };
        let next = ready!(Pin::new(rest).poll_frame(cx));
        match &next {
            None => self.rest = None,
            Some(Err(_)) => self.kept = None,
            Some(Ok(frame)) => {
                self.frames_read += 1;
                self.kept_size += size_of::<Frame<Bytes>>() + frame.data_ref().map_or(0, Bytes::len);
                match &mut self.kept {
                    Some(kept) if self.kept_size <= MOST_KEPT => kept.push(copy(frame)),
                    _ => self.kept = None,
                }
            }
        }
        Poll::Ready(next)
    }
}

struct StreamReader {
    stream: Arc<Mutex<KeptStream>>,
    number: usize,
    /// How many frames it has given.
    position: usize,
    /// Of what it has yet to give.
    length: Option<u64>,
}

impl HttpBody for StreamReader {
    type Data = Bytes;
    type Error = NoAnswer;

    fn poll_frame(self: Pin<&mut Self>, cx: &mut Context<'_>) -> PolledFrame {
        let reader = self.get_mut();
        let mut stream = locked(&reader.stream);
        let gone = || NoAnswer::new(NoAnswerKind::Reset, "the request's body cannot be read again");
        let next = if reader.number != stream.readers {
            Some(Err(gone()))
        } else if reader.position < stream.frames_read {
            Some(stream.kept.as_ref().map(|kept| copy(&kept[reader.position])).ok_or_else(gone))
        } else {
            ready!(stream.poll_new_frame(cx))
        };
        if let Some(Ok(frame)) = &next {
            let size = frame.data_ref().map_or(0, Bytes::len) as u64;
            reader.position += 1;
            reader.length = reader.length.map(|length| length.saturating_sub(size));
        }
        Poll::Ready(next)
    }

    fn is_end_stream(&self) -> bool {
        let stream = locked(&self.stream);
        self.position == stream.frames_read && stream.rest.as_ref().is_none_or(Body::is_end_stream)
    }

    fn size_hint(&self) -> SizeHint {
        self.length.map(SizeHint::with_exact).unwrap_or_default()
    }
}
