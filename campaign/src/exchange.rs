//! LLMP: the supervisor's broker, a worker's link to it, and other campaigns.

use std::cell::RefCell;
use std::collections::HashSet;
use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::rc::Rc;
use std::time::{Duration, Instant};

use libafl::Error;
use libafl_bolts::ClientId;
use libafl_bolts::llmp::{
    Flags, LLMP_FLAG_FROM_B2B, Listener, LlmpBroker, LlmpBrokerInner, LlmpDescription, LlmpHook,
    LlmpMsgHookResult, LlmpReceiver, LlmpSender, LlmpSharedMap, Tag,
};
use libafl_bolts::shmem::{ShMem, ShMemDescription, ShMemProvider, UnixShMem};
use libafl_bolts::staterestore::StateRestorer;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::CampaignError;
use crate::message::{Input, Message, TAG};
use crate::segments::Segments;

/// Only what is written takes memory.
const PAGE_BYTES: usize = 1 << 28;

/// Two campaigns may be started at the same moment.
const CONNECT_PATIENCE: Duration = Duration::from_secs(10);

/// A broker's greeting is short, and starts with its length.
const MAX_GREETING_BYTES: u32 = 1024;

/// A message that the supervisor must act on.
pub struct Delivery {
    pub bytes: Vec<u8>,
    pub is_from_peer: bool,
}

/// Shared with the broker, which owns its hook.
#[derive(Clone, Default)]
struct Sorter(Rc<RefCell<Sorted>>);

#[derive(Default)]
struct Sorted {
    inputs_seen: HashSet<u64>,
    deliveries: Vec<Delivery>,
}

impl Sorted {
    fn is_new(&mut self, input: Input<'_>) -> bool {
        self.inputs_seen.insert(xxh3_64_with_seed(input.bitcode, input.label.into()))
    }
}

impl LlmpHook<UnixShMem, Segments> for Sorter {
    /// An input passes once, which also ends its trip round a ring of campaigns. Peers may send nothing else.
    fn on_new_message(
        &mut self,
        _: &mut LlmpBrokerInner<UnixShMem, Segments>,
        _: ClientId,
        tag: &mut Tag,
        flags: &mut Flags,
        bytes: &mut [u8],
        _: &mut Vec<(Tag, Flags, Vec<u8>)>,
    ) -> Result<LlmpMsgHookResult, Error> {
        let (mut sorted, is_from_peer) = (self.0.borrow_mut(), is_from_peer(*flags));
        let (deliver, forward) = match Message::decode(*tag, bytes) {
            Some(Message::Kept(input) | Message::Archived(input)) => {
                let is_wanted = irmut_ir::is_sealed(input.bitcode) && sorted.is_new(input);
                (is_wanted, is_wanted)
            }
            other => (other.is_some() && !is_from_peer, false),
        };
        sorted.deliveries.extend(deliver.then(|| Delivery { bytes: bytes.to_vec(), is_from_peer }));
        Ok(if forward { LlmpMsgHookResult::ForwardToClients } else { LlmpMsgHookResult::Handled })
    }
}

fn is_from_peer(flags: Flags) -> bool {
    flags & LLMP_FLAG_FROM_B2B == LLMP_FLAG_FROM_B2B
}

/// Where a job's workers find the broker. No port is open unless the user asks for one.
#[derive(Clone, Copy)]
pub struct Address {
    broadcasts: ShMemDescription,
    outbox: ShMemDescription,
}

pub struct Hub {
    broker: LlmpBroker<(Sorter, ()), UnixShMem, Segments>,
    sorter: Sorter,
}

impl Hub {
    /// Starts no thread, so the caller may still fork.
    pub fn new(jobs: usize) -> Result<(Self, Vec<Address>), Error> {
        let (mut segments, sorter) = (Segments::default(), Sorter::default());
        let mut broker = LlmpBroker::new(segments.clone(), (sorter.clone(), ()))?;
        let broadcasts = segments.first().ok_or_else(|| Error::illegal_state("the broker has no page"))?;
        let address = |_| {
            let page = segments.new_shmem(PAGE_BYTES)?;
            let (outbox, id) = (page.description(), broker.inner().peek_next_client_id());
            broker.inner_mut().register_client(LlmpSharedMap::new(id, page));
            Ok(Address { broadcasts, outbox })
        };
        let addresses = (0..jobs).map(address).collect::<Result<_, Error>>()?;
        Ok((Self { broker, sorter }, addresses))
    }

    /// Must come before [`Self::listen`], whose thread numbers all later clients.
    pub fn connect(&mut self, address: &str, should_stop: &dyn Fn() -> bool) -> Result<(), CampaignError> {
        let failure = |cause: String| CampaignError::Connect { address: address.to_owned(), cause };
        let peer = match address.parse::<u16>() {
            Ok(port) => format!("{}:{port}", Ipv4Addr::LOCALHOST),
            Err(_) => address.to_owned(),
        };
        let start = Instant::now();
        // LLMP itself would wait for ever on a port that is open but is no broker's.
        while let Err(error) = greets_like_a_broker(&peer) {
            if should_stop() {
                return Ok(());
            }
            let may_pass = matches!(
                error.kind(),
                ErrorKind::ConnectionRefused
                    | ErrorKind::WouldBlock
                    | ErrorKind::Interrupted
                    | ErrorKind::UnexpectedEof
            );
            if !may_pass || start.elapsed() > CONNECT_PATIENCE {
                let is_silent = error.kind() == ErrorKind::WouldBlock;
                return Err(failure(if is_silent {
                    "it does not answer".to_owned()
                } else {
                    error.to_string()
                }));
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        self.broker.inner_mut().connect_b2b(peer).map_err(|error| failure(error.to_string()))
    }

    /// LLMP has no authentication, so this is for loopback only.
    pub fn bind(port: u16) -> Result<TcpListener, CampaignError> {
        TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|cause| CampaignError::Listen { port, cause })
    }

    pub fn listen(&mut self, listener: TcpListener) -> Result<(), Error> {
        self.broker.inner_mut().launch_listener(Listener::Tcp(listener)).map(drop)
    }

    /// Keeps an input that is already on disk from being delivered again.
    pub fn note_stored(&mut self, input: Input<'_>) {
        self.sorter.0.borrow_mut().is_new(input);
    }

    pub fn offer_to_peers(&mut self, input: Input<'_>) -> Result<(), Error> {
        self.broker.inner_mut().send_buf(TAG, &Message::Archived(input).encode())
    }

    /// Passes on what has arrived, and returns what is new.
    pub fn poll(&mut self) -> Result<Vec<Delivery>, Error> {
        self.broker.broker_once()?;
        Ok(std::mem::take(&mut self.sorter.0.borrow_mut().deliveries))
    }
}

fn greets_like_a_broker(peer: &str) -> std::io::Result<()> {
    let mut stream = TcpStream::connect(peer)?;
    stream.set_read_timeout(Some(Duration::from_secs(1)))?;
    let mut length = [0; 4];
    std::io::Read::read_exact(&mut stream, &mut length)?;
    match u32::from_be_bytes(length) {
        1..=MAX_GREETING_BYTES => Ok(()),
        _ => Err(std::io::Error::other("what listens there is no irmut campaign")),
    }
}

/// A worker's end. It hears every broadcast from the first on, so a new worker needs no saved corpus.
pub struct Link {
    sender: LlmpSender<UnixShMem, Segments>,
    receiver: LlmpReceiver<UnixShMem, Segments>,
    /// Always holds where the sender has got to, since the worker may die at any moment.
    restorer: StateRestorer<UnixShMem, Segments>,
}

impl Link {
    pub fn open(address: Address, restorer: StateRestorer<UnixShMem, Segments>) -> Result<Self, Error> {
        let mut segments = Segments::default();
        let sender = match restorer.restore::<LlmpDescription>()? {
            Some(earlier) => LlmpSender::on_existing_from_description(segments.clone(), &earlier)?,
            None => LlmpSender::on_existing_shmem(
                segments.clone(),
                segments.shmem_from_description(address.outbox)?,
                None,
            )?,
        };
        let broadcasts = segments.shmem_from_description(address.broadcasts)?;
        let mut link =
            Self { sender, receiver: LlmpReceiver::on_existing_shmem(segments, broadcasts, None)?, restorer };
        link.save_position()?;
        Ok(link)
    }

    pub fn send(&mut self, message: &Message<'_>) -> Result<(), Error> {
        self.sender.send_buf(TAG, &message.encode())?;
        self.save_position()?;
        // A new page would vanish with this process, unless the broker has it too.
        while !self.sender.safe_to_unmap() {
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(())
    }

    fn save_position(&mut self) -> Result<(), Error> {
        let position = self.sender.describe()?;
        self.restorer.reset();
        self.restorer.save(&position)
    }

    /// Hands over each input that is new to the workers, and whether it is a peer's.
    pub fn receive(
        &mut self,
        mut take: impl FnMut(Input<'_>, bool) -> Result<(), Error>,
    ) -> Result<(), Error> {
        while let Some((_, tag, flags, bytes)) = self.receiver.recv_buf_with_flags()? {
            match (Message::decode(tag, bytes), is_from_peer(flags)) {
                (Some(Message::Kept(input)), is_from_peer)
                | (Some(Message::Archived(input)), is_from_peer @ true) => {
                    take(input, is_from_peer)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Tells the supervisor why, and the respawner not to try again.
    pub fn give_up(&mut self, cause: &str) {
        let _ = self.send(&Message::Failure(cause));
        self.restorer.send_exiting();
    }
}
