//! Turns what can only write into something to read, for libraries whose readers borrow their file.

use std::io::{self, BufWriter, Cursor, ErrorKind, Read, Write};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::{Builder, JoinHandle};

const CHUNK_BYTES: usize = 32 << 10;

/// The writer runs on a thread of its own, a chunk ahead, and ends when the reader is dropped.
pub struct Piped {
    chunks: Receiver<Vec<u8>>,
    chunk: Cursor<Vec<u8>>,
    writer: Option<JoinHandle<io::Result<()>>>,
}

struct Sender(SyncSender<Vec<u8>>);

impl Write for Sender {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send(bytes.into()).map(|()| bytes.len()).map_err(|_| ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Piped {
    pub fn from(write: impl FnOnce(&mut dyn Write) -> io::Result<()> + Send + 'static) -> io::Result<Self> {
        let (sender, chunks) = sync_channel(0);
        let mut out = BufWriter::with_capacity(CHUNK_BYTES, Sender(sender));
        let writer = Builder::new().spawn(move || super::guarded(|| write(&mut out)).and_then(|()| out.flush()))?;
        Ok(Self { chunks, chunk: Cursor::default(), writer: Some(writer) })
    }
}

impl Read for Piped {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        while self.chunk.position() == self.chunk.get_ref().len() as u64 {
            let Ok(chunk) = self.chunks.recv() else {
                let ended = self.writer.take().map(|writer| writer.join().expect("the writer is guarded"));
                return ended.transpose().map(|_| 0);
            };
            self.chunk = Cursor::new(chunk);
        }
        self.chunk.read(bytes)
    }
}
