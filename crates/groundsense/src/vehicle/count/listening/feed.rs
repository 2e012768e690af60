//! A recording's blocks. A stream's are read on a thread of their own, since a read that waits for sound cannot be
//! called off, and a count must end when it is asked to.

use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::Duration;

use groundsense_data::{Error, Notice, Result};
use groundsense_formats::sound::{Block, SoundReader};

use crate::vehicle::sounds::recordings::notices;

const GLANCE: Duration = Duration::from_millis(100);
const BLOCKS_AHEAD: usize = 4;

enum Relayed {
    Samples(Vec<f32>),
    Skipped(u64),
    End,
}

pub struct Relay {
    blocks: Receiver<(Result<Relayed>, Vec<Notice>)>,
    /// Buffers go back to be filled again.
    spent: SyncSender<Vec<f32>>,
    samples: Vec<f32>,
    noticed: Vec<Notice>,
}

impl Relay {
    fn start(mut reader: SoundReader) -> Self {
        let ((sender, blocks), (spent, spare)) = (sync_channel(BLOCKS_AHEAD), sync_channel(BLOCKS_AHEAD + 2));
        std::thread::spawn(move || {
            loop {
                let block = reader.next_block().map(|block| match block {
                    Block::Samples(samples) => {
                        let mut copy = spare.try_recv().unwrap_or_default();
                        samples.clone_into(&mut copy);
                        Relayed::Samples(copy)
                    }
                    Block::Skipped(frames) => Relayed::Skipped(frames),
                    Block::End => Relayed::End,
                });
                let is_last = matches!(block, Ok(Relayed::End) | Err(_));
                if sender.send((block, notices(&mut reader))).is_err() || is_last {
                    break;
                }
            }
        });
        Self { blocks, spent, samples: Vec::new(), noticed: Vec::new() }
    }

    fn next_block(&mut self) -> Result<Block<'_>> {
        let (block, noticed) = match self.blocks.recv_timeout(GLANCE) {
            Ok(next) => next,
            Err(RecvTimeoutError::Timeout) => return Ok(Block::Samples(&[])),
            Err(RecvTimeoutError::Disconnected) => return Err(Error::new("the stream's reader has failed")),
        };
        self.noticed.extend(noticed);
        Ok(match block? {
            Relayed::Samples(next) => {
                let _ = self.spent.try_send(std::mem::replace(&mut self.samples, next));
                Block::Samples(&self.samples)
            }
            Relayed::Skipped(frames) => Block::Skipped(frames),
            Relayed::End => Block::End,
        })
    }
}

pub enum Feed {
    File(Box<SoundReader>),
    Stream(Relay),
}

impl Feed {
    pub fn new(reader: SoundReader, is_live: bool) -> Self {
        if is_live { Self::Stream(Relay::start(reader)) } else { Self::File(reader.into()) }
    }

    /// A stream that has stalled gives a block of no samples now and then.
    pub fn next_block(&mut self) -> Result<Block<'_>> {
        match self {
            Self::File(reader) => reader.next_block(),
            Self::Stream(relay) => relay.next_block(),
        }
    }

    pub fn notices(&mut self) -> Vec<Notice> {
        match self {
            Self::File(reader) => notices(reader),
            Self::Stream(relay) => std::mem::take(&mut relay.noticed),
        }
    }
}
