//! A small HTTP/1.1 server that shares no code with jaunt, keeps what it was sent, and can misbehave.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

#[derive(Debug, Clone)]
pub struct Request {
    pub method: String,
    /// The path and query as they were sent.
    pub target: String,
    /// Names in lower case, in the order sent.
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    /// Which connection it came on, from 0.
    pub connection: usize,
}

impl Request {
    pub fn path(&self) -> &str {
        self.target.split('?').next().unwrap()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(given, _)| given == name).map(|(_, value)| value.as_str())
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }
}

type RawAnswer = Box<dyn FnOnce(&mut TcpStream) -> std::io::Result<()>>;

pub enum Reply {
    Whole {
        status: u16,
        headers: Vec<(String, String)>,
        body: Vec<u8>,
    },
    /// Writes what it likes, and the connection is then closed.
    Raw(RawAnswer),
}

impl Reply {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self::Whole { status, headers: Vec::new(), body: body.into() }
    }

    pub fn json(status: u16, body: impl ToString) -> Self {
        Self::new(status, body.to_string()).header("content-type", "application/json")
    }

    pub fn raw(write: impl FnOnce(&mut TcpStream) -> std::io::Result<()> + 'static) -> Self {
        Self::Raw(Box::new(write))
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        if let Self::Whole { headers, .. } = &mut self {
            headers.push((name.into(), value.into()));
        }
        self
    }
}

pub struct Server {
    pub address: SocketAddr,
    /// `http://127.0.0.1:PORT`.
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
    is_stopped: Arc<AtomicBool>,
}

impl Server {
    pub fn start(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let server =
            Self { address, url: format!("http://{address}"), requests: Arc::default(), is_stopped: Arc::default() };
        let answer = Arc::new(answer);
        let requests = server.requests.clone();
        let is_stopped = server.is_stopped.clone();
        std::thread::spawn(move || {
            for (connection, stream) in
                listener.incoming().flatten().take_while(|_| !is_stopped.load(Ordering::SeqCst)).enumerate()
            {
                let answer = answer.clone();
                let requests = requests.clone();
                std::thread::spawn(move || serve(stream, connection, &*answer, &requests));
            }
        });
        server
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// Each request as `METHOD /target`.
    pub fn calls(&self) -> Vec<String> {
        self.requests().iter().map(|request| format!("{} {}", request.method, request.target)).collect()
    }

    /// For `--var`: the variable `api`.
    pub fn var(&self) -> String {
        format!("api={}", self.url)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        TcpStream::connect(self.address).ok();
    }
}

fn serve(
    mut stream: TcpStream,
    connection: usize,
    answer: &dyn Fn(&Request) -> Reply,
    log: &Mutex<Vec<Request>>,
) -> Option<()> {
    stream.set_nodelay(true).ok()?;
    let mut reader = BufReader::new(stream.try_clone().ok()?);
    loop {
        let request = read_request(&mut reader, connection)?;
        log.lock().unwrap().push(request.clone());
        match answer(&request) {
            Reply::Raw(write) => return write(&mut stream).ok(),
            Reply::Whole { status, headers, body } => {
                let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
                let head = format!("HTTP/1.1 {status} Answer\r\n{headers}content-length: {}\r\n\r\n", body.len());
                stream
                    .write_all(&[head.as_bytes(), if request.method == "HEAD" { &[] } else { &body }].concat())
                    .ok()?;
            }
        }
    }
}

fn read_request(reader: &mut BufReader<TcpStream>, connection: usize) -> Option<Request> {
    let mut lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let first = lines.next()?;
    let header =
        |line: String| line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()));
    let headers = lines.filter_map(header).collect();
    let mut words = first.split(' ');
    let mut request =
        Request { method: words.next()?.into(), target: words.next()?.into(), headers, body: Vec::new(), connection };
    request.body.resize(request.header("content-length").map_or(Some(0), |length| length.parse().ok())?, 0);
    reader.read_exact(&mut request.body).ok().map(|()| request)
}
