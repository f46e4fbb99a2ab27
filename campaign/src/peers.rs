//! Other campaigns, over TCP. Each link has threads of its own, so a slow, silent or broken peer
//! holds up nothing else. A new link starts with the whole corpus, so a dropped one loses nothing.

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, PoisonError, RwLock};
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use irmut_process::child;

use crate::message::Input;
use crate::{Campaign, CampaignError};

/// What both sides say first. It changes with the layout of an input, so that no peer is misread.
const GREETING: &[u8; 16] = b"irmut inputs v4\n";

/// The first attempt to connect waits this long, since two campaigns may be started at the same moment.
const FIRST_PATIENCE: Duration = Duration::from_secs(10);

/// A link that has nothing to send says so this often, and one that is silent for much longer is dead.
const HEARTBEAT: Duration = Duration::from_secs(2);
const SILENCE: Duration = Duration::from_secs(20);

const POLL: Duration = Duration::from_millis(100);
const RETRY: Duration = Duration::from_secs(1);

/// With this much unread, the links stop reading.
const BACKLOG: usize = 1024;

/// A number tells the links apart, so that an input is not sent back on the one that it came by.
pub type LinkId = usize;

pub enum News {
    Input(Input, LinkId),
    Note(String),
}

#[derive(Clone)]
struct Offer {
    input: Input,
    came_by: Option<LinkId>,
}

struct Common {
    offers: RwLock<Vec<Offer>>,
    news: SyncSender<News>,
    links: AtomicUsize,
    is_closing: AtomicBool,
}

/// Dropping the peers ends the links and frees the port.
pub struct Peers {
    common: Arc<Common>,
    news: Receiver<News>,
}

impl Peers {
    /// `None` for a campaign that is on its own.
    pub fn join(
        campaign: &Campaign,
        should_stop: &dyn Fn() -> bool,
        tell: &mut dyn FnMut(String),
    ) -> Result<Option<Self>, CampaignError> {
        let peers = Self::new();
        if let Some(port) = campaign.listen {
            let port = peers.listen(port).map_err(|cause| CampaignError::Listen { port, cause })?;
            tell(format!("listening on 127.0.0.1:{port}"));
        }
        campaign.connect.iter().try_for_each(|address| peers.connect(address, should_stop))?;
        Ok((campaign.listen.is_some() || !campaign.connect.is_empty()).then_some(peers))
    }

    fn new() -> Self {
        let (sender, news) = sync_channel(BACKLOG);
        let (offers, links, is_closing) = Default::default();
        Self { common: Arc::new(Common { offers, news: sender, links, is_closing }), news }
    }

    /// Peers are not authenticated, so this is for loopback only. Returns the port.
    fn listen(&self, port: u16) -> io::Result<u16> {
        let (listener, common) = (TcpListener::bind((Ipv4Addr::LOCALHOST, port))?, self.common.clone());
        let port = listener.local_addr()?.port();
        listener.set_nonblocking(true)?;
        thread::Builder::new().spawn(move || {
            while !common.is_closing.load(Relaxed) {
                let Ok((stream, address)) = listener.accept() else {
                    sleep(POLL);
                    continue;
                };
                let common = common.clone();
                let _ = thread::Builder::new().spawn(move || {
                    greet(&stream, SILENCE).map(|()| common.serve(&stream, &address.to_string()))
                });
            }
        })?;
        Ok(port)
    }

    /// Only the first attempt can fail, since the address may be mistyped. Later ones go on for ever.
    fn connect(&self, address: &str, should_stop: &dyn Fn() -> bool) -> Result<(), CampaignError> {
        let peer = match address.parse::<u16>() {
            Ok(port) => format!("{}:{port}", Ipv4Addr::LOCALHOST),
            Err(_) => address.to_owned(),
        };
        let start = Instant::now();
        let mut first = loop {
            let error = match dial(&peer, RETRY) {
                Ok(stream) => break Some(stream),
                Err(_) if should_stop() => return Ok(()),
                Err(error) => error,
            };
            let is_final = matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::InvalidData);
            if is_final || start.elapsed() > FIRST_PATIENCE {
                return Err(CampaignError::Connect { address: address.to_owned(), cause: cause_of(&error) });
            }
            sleep(POLL);
        };
        let common = self.common.clone();
        thread::Builder::new().spawn(move || {
            while !common.is_closing.load(Relaxed) {
                if let Some(stream) = first.take().or_else(|| dial(&peer, SILENCE).ok()) {
                    common.serve(&stream, &peer);
                }
                sleep(RETRY);
            }
        })?;
        Ok(())
    }

    /// Sends `input` to every peer, present or future.
    pub fn offer(&self, input: &Input, came_by: Option<LinkId>) {
        let mut offers = self.common.offers.write().unwrap_or_else(PoisonError::into_inner);
        offers.push(Offer { input: input.between_campaigns(), came_by });
    }

    pub fn news(&self) -> Vec<News> {
        self.news.try_iter().take(BACKLOG).collect()
    }
}

impl Drop for Peers {
    fn drop(&mut self) {
        self.common.is_closing.store(true, Relaxed);
    }
}

fn dial(peer: &str, patience: Duration) -> io::Result<TcpStream> {
    let none = Err(io::Error::new(ErrorKind::InvalidInput, "the host has no address"));
    let next =
        |tried: io::Result<_>, address| tried.or_else(|_| TcpStream::connect_timeout(&address, SILENCE));
    let stream = peer.to_socket_addrs()?.fold(none, next)?;
    greet(&stream, patience).map(|()| stream)
}

fn greet(mut stream: &TcpStream, patience: Duration) -> io::Result<()> {
    let mut theirs = [0; GREETING.len()];
    stream.set_read_timeout(Some(patience))?;
    stream.write_all(GREETING)?;
    stream.read_exact(&mut theirs)?;
    if theirs != *GREETING {
        let cause = "what listens there is no campaign of this version of irmut";
        return Err(io::Error::new(ErrorKind::InvalidData, cause));
    }
    stream.set_read_timeout(Some(SILENCE))
}

fn cause_of(error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::WouldBlock | ErrorKind::TimedOut => "it does not answer".to_owned(),
        ErrorKind::UnexpectedEof => "it closed the connection".to_owned(),
        _ => error.to_string(),
    }
}

impl Common {
    /// Returns when the link is dead.
    fn serve(&self, stream: &TcpStream, peer: &str) {
        let link = self.links.fetch_add(1, Relaxed);
        let _ = self.news.send(News::Note(format!("joined the campaign at {peer}")));
        let ended = thread::scope(|scope| {
            thread::Builder::new()
                .spawn_scoped(scope, || (self.send(stream, link), stream.shutdown(Shutdown::Both)))?;
            let cause = self.receive(stream, link);
            let _ = stream.shutdown(Shutdown::Both);
            Ok(io::Error::from(cause))
        });
        let cause = cause_of(&ended.unwrap_or_else(|error| error));
        let _ = self.news.send(News::Note(format!("lost the campaign at {peer}, until it is back: {cause}")));
    }

    /// A message without an input is a heartbeat.
    fn send(&self, stream: &TcpStream, link: LinkId) -> io::Result<()> {
        let (mut next, mut last_sent) = (0, Instant::now());
        while !self.is_closing.load(Relaxed) {
            let offer = self.offers.read().unwrap_or_else(PoisonError::into_inner).get(next).cloned();
            next += usize::from(offer.is_some());
            match offer {
                Some(offer) if offer.came_by == Some(link) => {}
                None if last_sent.elapsed() < HEARTBEAT => sleep(POLL),
                _ => {
                    child::send(stream, &offer.map(|offer| offer.input))?;
                    last_sent = Instant::now();
                }
            }
        }
        Ok(())
    }

    /// Returns how the link ended.
    fn receive(&self, stream: &TcpStream, link: LinkId) -> ErrorKind {
        let (mut stream, mut last_heard) = (BufReader::new(stream), Instant::now());
        while let Some(input) = child::receive::<Option<Input>>(&mut stream) {
            if input
                .is_some_and(|input| self.news.send(News::Input(input.between_campaigns(), link)).is_err())
            {
                break;
            }
            last_heard = Instant::now();
        }
        if last_heard.elapsed() < SILENCE { ErrorKind::UnexpectedEof } else { ErrorKind::TimedOut }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn input(text: &str) -> Input {
        Input::new(None, text.as_bytes().into())
    }

    fn next(peers: &Peers) -> String {
        match peers.news.recv().unwrap() {
            News::Input(input, _) => String::from_utf8(input.bitcode.to_vec()).unwrap(),
            News::Note(note) => note.split(' ').next().unwrap().to_owned(),
        }
    }

    #[test]
    fn an_idle_connection_blocks_no_join() {
        let (listening, joining) = (Peers::new(), Peers::new());
        let port = listening.listen(0).unwrap();
        let _idle = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap();
        joining.connect(&port.to_string(), &|| false).unwrap();
        joining.offer(&input("input"), None);
        assert_eq!([next(&listening), next(&listening)], ["joined", "input"]);
    }

    #[test]
    fn a_link_outlasts_a_pause_and_comes_back_after_a_cut() {
        let (server, joining) = (TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap(), Peers::new());
        let address = server.local_addr().unwrap().to_string();
        joining.offer(&input("mine"), None);
        let script = thread::spawn(move || {
            let mut bytes = Vec::new();
            child::send(&mut bytes, &input("whole")).unwrap();
            for heartbeats in [1, 0] {
                let mut stream = server.accept().unwrap().0;
                greet(&stream, SILENCE).unwrap();
                assert_eq!(&*child::receive::<Input>(&stream).unwrap().bitcode, b"mine");
                stream.write_all(&bytes[..9]).unwrap();
                // The pause in the middle of an input lasts until the other side has grown idle.
                (0..heartbeats)
                    .for_each(|_| assert!(child::receive::<Option<Input>>(&stream).unwrap().is_none()));
                stream.write_all(&[&bytes[9..], &bytes[..9]].concat()).unwrap();
                stream.shutdown(Shutdown::Write).unwrap();
                let _ = stream.read_to_end(&mut Vec::new());
            }
        });
        joining.connect(&address, &|| false).unwrap();
        assert_eq!([(); 6].map(|()| next(&joining)), ["joined", "whole", "lost", "joined", "whole", "lost"]);
        script.join().unwrap();
    }
}
