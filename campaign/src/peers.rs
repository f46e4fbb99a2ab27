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

use crate::CampaignError;

/// What both sides say first. It changes with the layout of an input, so that no peer is misread.
const GREETING: &[u8; 16] = b"irmut inputs v3\n";

/// Two campaigns may be started at the same moment.
const FIRST_PATIENCE: Duration = Duration::from_secs(10);

/// A link that has nothing to send says so this often, and one that is silent for much longer is dead.
const HEARTBEAT: Duration = Duration::from_secs(2);
const SILENCE: Duration = Duration::from_secs(20);

const POLL: Duration = Duration::from_millis(100);
const RETRY: Duration = Duration::from_secs(1);

/// With this much unread, the links stop reading.
const BACKLOG: usize = 1024;

/// Tells the links apart, so that an input is not sent back on the one that it came by.
pub type LinkId = usize;

pub enum News {
    Input(Vec<u8>, LinkId),
    Note(String),
}

struct Offer {
    input: Arc<[u8]>,
    came_by: Option<LinkId>,
}

struct Common {
    offers: RwLock<Vec<Offer>>,
    news: SyncSender<News>,
    links: AtomicUsize,
    is_closing: AtomicBool,
}

/// Dropping it ends the links and frees the port.
pub struct Peers {
    common: Arc<Common>,
    news: Receiver<News>,
}

impl Peers {
    pub fn new() -> Self {
        let (sender, news) = sync_channel(BACKLOG);
        let (offers, links, is_closing) = Default::default();
        Self { common: Arc::new(Common { offers, news: sender, links, is_closing }), news }
    }

    /// Peers are not authenticated, so this is for loopback only. Returns the port.
    pub fn listen(&self, port: u16) -> io::Result<u16> {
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
    pub fn connect(&self, address: &str, should_stop: &dyn Fn() -> bool) -> Result<(), CampaignError> {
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
    pub fn offer(&self, input: &[u8], came_by: Option<LinkId>) {
        let mut offers = self.common.offers.write().unwrap_or_else(PoisonError::into_inner);
        offers.push(Offer { input: input.into(), came_by });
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
            let close = |error: io::Error| (stream.shutdown(Shutdown::Both), error).1;
            thread::Builder::new().spawn_scoped(scope, move || self.send(stream, link).map_err(close))?;
            self.receive(stream, link).map_err(close)
        });
        let cause = ended.err().map(|error| cause_of(&error)).unwrap_or_default();
        let _ = self.news.send(News::Note(format!("lost the campaign at {peer}, until it is back: {cause}")));
    }

    /// Each input goes behind its length. An empty one is a heartbeat.
    fn send(&self, mut stream: &TcpStream, link: LinkId) -> io::Result<()> {
        let (mut next, mut last_sent) = (0, Instant::now());
        while !self.is_closing.load(Relaxed) {
            let offers = self.offers.read().unwrap_or_else(PoisonError::into_inner);
            let offer = offers.get(next).map(|offer| (offer.input.clone(), offer.came_by));
            drop(offers);
            next += usize::from(offer.is_some());
            let input = match offer {
                Some((_, came_by)) if came_by == Some(link) => continue,
                Some((input, _)) => input,
                None if last_sent.elapsed() >= HEARTBEAT => Arc::default(),
                None => {
                    sleep(POLL);
                    continue;
                }
            };
            stream.write_all(&[&(input.len() as u32).to_le_bytes(), &input[..]].concat())?;
            last_sent = Instant::now();
        }
        Err(ErrorKind::ConnectionAborted.into())
    }

    fn receive(&self, stream: &TcpStream, link: LinkId) -> io::Result<()> {
        let mut stream = BufReader::new(stream);
        loop {
            let (mut length, mut input) = ([0; 4], Vec::new());
            stream.read_exact(&mut length)?;
            let length = u32::from_le_bytes(length);
            if stream.by_ref().take(length.into()).read_to_end(&mut input)? < length as usize {
                return Err(ErrorKind::UnexpectedEof.into());
            }
            if length > 0 {
                self.news.send(News::Input(input, link)).map_err(|_| ErrorKind::ConnectionAborted)?;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn next(peers: &Peers) -> String {
        match peers.news.recv_timeout(Duration::from_secs(120)).unwrap() {
            News::Input(input, _) => String::from_utf8(input).unwrap(),
            News::Note(note) => note.split(' ').next().unwrap().to_owned(),
        }
    }

    #[test]
    fn an_idle_connection_blocks_no_join() {
        let (listening, joining) = (Peers::new(), Peers::new());
        let port = listening.listen(0).unwrap();
        let _idle = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap();
        joining.connect(&port.to_string(), &|| false).unwrap();
        joining.offer(b"input", None);
        assert_eq!([next(&listening), next(&listening)], ["joined", "input"]);
    }

    #[test]
    fn a_link_outlasts_a_pause_and_comes_back_after_a_cut() {
        let (server, joining) = (TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap(), Peers::new());
        let address = server.local_addr().unwrap().to_string();
        joining.offer(b"mine", None);
        let script = thread::spawn(move || {
            for pause in [4, 0] {
                let mut stream = server.accept().unwrap().0;
                greet(&stream, SILENCE).unwrap();
                let mut heard = [0; 8];
                stream.read_exact(&mut heard).unwrap();
                assert_eq!(&heard, b"\x04\0\0\0mine");
                stream.write_all(b"\x05\0\0\0who").unwrap();
                sleep(Duration::from_secs(pause));
                stream.write_all(b"le\x05\0\0\0ha").unwrap();
                stream.shutdown(Shutdown::Write).unwrap();
                let _ = stream.read_to_end(&mut Vec::new());
            }
        });
        joining.connect(&address, &|| false).unwrap();
        assert_eq!([(); 6].map(|()| next(&joining)), ["joined", "whole", "lost", "joined", "whole", "lost"]);
        script.join().unwrap();
    }
}
