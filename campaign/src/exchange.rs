//! LLMP, LibAFL's messages in shared memory: the supervisor's broker, and a worker's link to it.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use libafl::Error;
use libafl_bolts::ClientId;
use libafl_bolts::shmem::{ShMemProvider, UnixShMem};
use ll_mp::{
    Flags, LlmpBroker, LlmpBrokerInner, LlmpHook, LlmpMsgHookResult, LlmpReceiver, LlmpSender, LlmpSharedMap,
    Tag,
};

use crate::board::{Board, Field, JobBoard};
use crate::message::{Input, Message};
use crate::segments::{Page, Segments};

const TAG: Tag = Tag(0x1B_0001);

/// Keeps each message for the supervisor, which decides what the workers hear.
#[derive(Clone, Default)]
struct Inbox(Rc<RefCell<Vec<Vec<u8>>>>);

impl LlmpHook<UnixShMem, Segments> for Inbox {
    fn on_new_message(
        &mut self,
        _: &mut LlmpBrokerInner<UnixShMem, Segments>,
        _: ClientId,
        _: &mut Tag,
        _: &mut Flags,
        bytes: &mut [u8],
        _: &mut Vec<(Tag, Flags, Vec<u8>)>,
    ) -> Result<LlmpMsgHookResult, Error> {
        self.0.borrow_mut().push(bytes.to_vec());
        Ok(LlmpMsgHookResult::Handled)
    }
}

pub struct Hub {
    broker: LlmpBroker<(Inbox, ()), UnixShMem, Segments>,
    inbox: Inbox,
    /// The first page of what the workers hear.
    pub broadcasts: Page,
}

impl Hub {
    /// Gives each job on the board an outbox. Starts no thread, so the caller may still fork.
    pub fn new(board: &Board) -> Result<Self, Error> {
        let (mut segments, inbox) = (Segments::default(), Inbox::default());
        let mut broker = LlmpBroker::new(segments.clone(), (inbox.clone(), ()))?;
        let broadcasts = segments.newest().ok_or_else(|| Error::illegal_state("the broker has no page"))?;
        for job in board.jobs() {
            let (page, id) = (segments.new_shmem(0)?, broker.inner().peek_next_client_id());
            job.set(Field::Outbox, Page::of(&page).0);
            broker.inner_mut().register_client(LlmpSharedMap::new(id, page));
        }
        Ok(Self { broker, inbox, broadcasts })
    }

    pub fn broadcast(&mut self, message: &Message<'_>) -> Result<(), Error> {
        self.broker.inner_mut().send_buf(TAG, &message.encode())
    }

    /// The encoded messages that have arrived.
    pub fn poll(&mut self) -> Result<Vec<Vec<u8>>, Error> {
        self.broker.broker_once()?;
        Ok(self.inbox.0.take())
    }
}

/// A worker's end. It hears every broadcast from the first on, so a new worker needs no saved corpus.
pub struct Link<'a> {
    sender: LlmpSender<UnixShMem, Segments>,
    receiver: LlmpReceiver<UnixShMem, Segments>,
    segments: Segments,
    /// The page that the sender is on, for the next worker.
    outbox: &'a AtomicU64,
}

impl<'a> Link<'a> {
    pub fn open(broadcasts: Page, job: JobBoard<'a>) -> Result<Self, Error> {
        let (segments, outbox) = (Segments::default(), job.word(Field::Outbox));
        let reader_of = |page: Page| LlmpReceiver::on_existing_shmem(segments.clone(), page.attach()?, None);
        // The last worker may have died at any point of a send, so only the page knows where it got to.
        let mut sent = reader_of(Page(outbox.load(Relaxed)))?;
        while sent.recv_buf()?.is_some() {}
        let sender = LlmpSender::on_existing_from_description(segments.clone(), &sent.describe()?)?;
        Ok(Self { sender, receiver: reader_of(broadcasts)?, segments, outbox })
    }

    pub fn send(&mut self, message: &Message<'_>) -> Result<(), Error> {
        self.sender.send_buf(TAG, &message.encode())?;
        self.segments.newest().inspect(|page| self.outbox.store(page.0, Relaxed));
        // A new page would vanish with this process, unless the broker has it too.
        while !self.sender.safe_to_unmap() {
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(())
    }

    /// Hands over each input that is new to the workers, and whether it is a peer's.
    pub fn receive(
        &mut self,
        mut take: impl FnMut(Input<'_>, bool) -> Result<(), Error>,
    ) -> Result<(), Error> {
        while let Some((_, _, bytes)) = self.receiver.recv_buf()? {
            match Message::decode(bytes) {
                Some(Message::Kept(input)) => take(input, false)?,
                Some(Message::Imported(input)) => take(input, true)?,
                _ => {}
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_worker_goes_on_where_the_last_one_died_also_on_a_later_page() {
        let board = Board::new(1, 1, vec![crate::shares::Due::EQUAL]).unwrap();
        let mut hub = Hub::new(&board).unwrap();
        let (broadcasts, job, note, mut heard) = (hub.broadcasts, board.job(0), "x".repeat(1 << 20), 0);
        std::thread::scope(|scope| {
            let workers = scope.spawn(|| {
                for _ in 0..40 {
                    Link::open(broadcasts, job).unwrap().send(&Message::Note(&note)).unwrap();
                }
            });
            while !workers.is_finished() {
                heard += hub.poll().unwrap().len();
                std::thread::sleep(Duration::from_millis(1));
            }
        });
        assert_eq!(heard + hub.poll().unwrap().len(), 40);
    }
}
