//! Connects a [`Relay`] to this process's standard streams and to a child's.
//!
//! One thread reads each side, and does all the work for its messages, so a call is never handed between threads.
//! The calling thread only keeps time and ends the child.

mod lines;
mod outlet;

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use chaperon_store::process::{self, Family};
use lines::Lines;
use outlet::Outlet;

use crate::{Line, Relay};

/// How long the server has for its open requests once the client's input has ended.
const LAST_ANSWERS: Duration = Duration::from_secs(30);
/// How long it then has to exit.
const AFTER_END_OF_INPUT: Duration = Duration::from_secs(3);
/// How long it has once it is told to stop, and how long its last output may take to arrive.
const AFTER_SIGNAL: Duration = Duration::from_secs(1);
/// How often questions are checked for expiry.
const TICK: Duration = Duration::from_secs(5);

enum Event {
    ClientGone,
    ServerOutputClosed,
    ServerExited(u8),
    Signal,
}

/// Whose message a thread is working on.
#[derive(Clone, Copy)]
enum Side {
    Client,
    Server,
}

struct Shared {
    relay: Mutex<Relay<'static>>,
    client: Outlet,
    server: Outlet,
    /// Wakes the thread that writes to the server on behalf of the others.
    courier: SyncSender<()>,
    warn: fn(&str),
}

/// Starts `command` and relays until it is gone. Gives its exit code, or the reason why it could not start.
pub fn run(relay: Relay<'static>, mut command: Command, warn: fn(&str)) -> io::Result<u8> {
    let (events, received) = mpsc::channel();
    let signals = events.clone();
    process::on_termination(move || drop(signals.send(Event::Signal)))?;
    let (mut child, family) = Family::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
    let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
    let (courier, errands) = mpsc::sync_channel(1);
    let shared = Arc::new(Shared {
        relay: Mutex::new(relay),
        client: Outlet::new(io::stdout()),
        server: Outlet::new(input),
        courier,
        warn,
    });
    let (reader, ends) = (Arc::clone(&shared), events.clone());
    thread::spawn(move || reader.read_client(&ends));
    let (reader, ends) = (Arc::clone(&shared), events.clone());
    thread::spawn(move || reader.read_server(output, &ends));
    let housekeeper = Arc::clone(&shared);
    thread::spawn(move || housekeeper.keep_house(&errands));
    thread::spawn(move || events.send(Event::ServerExited(child.wait().map_or(1, process::exit_code))));

    let code = supervise(&received, &family);
    shared.step(Side::Server, |relay| relay.server_gone(code));
    // A client that has stopped reading must not keep us here.
    let (done, flushed) = mpsc::channel();
    thread::spawn(move || done.send(shared.client.flush()));
    flushed.recv_timeout(10 * AFTER_SIGNAL).ok();
    Ok(code)
}

/// Waits for the server's end, brings it about when it is due, and gives the exit code.
fn supervise(events: &Receiver<Event>, family: &Family) -> u8 {
    let (mut output_closed, mut told_to_stop, mut deadline) = (false, false, None::<Instant>);
    let code = loop {
        let event = match deadline {
            Some(deadline) => events.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok(),
            None => events.recv().ok(),
        };
        output_closed |= matches!(event, Some(Event::ServerOutputClosed));
        match event {
            Some(Event::ServerExited(code)) => break code,
            Some(Event::ClientGone | Event::ServerOutputClosed) => {
                deadline.get_or_insert(Instant::now() + AFTER_END_OF_INPUT);
            }
            Some(Event::Signal) | None => {
                if told_to_stop {
                    family.kill()
                } else {
                    family.terminate()
                }
                (told_to_stop, deadline) = (true, Some(Instant::now() + AFTER_SIGNAL));
            }
        }
    };
    // Launchers such as npx leave grandchildren, which also keep the output open.
    family.terminate();
    let deadline = Instant::now() + AFTER_SIGNAL;
    while !output_closed {
        let Ok(event) = events.recv_timeout(deadline.saturating_duration_since(Instant::now())) else { break };
        output_closed = matches!(event, Event::ServerOutputClosed);
    }
    family.kill();
    code
}

impl Shared {
    fn read_client(&self, events: &Sender<Event>) {
        let mut lines = Lines::new(io::stdin().lock());
        let mut listening = true;
        while listening && lines.read(|line| self.relay_line(Side::Client, line)) {
            self.server.flush();
            listening = self.client.flush();
        }
        let deadline = Instant::now() + LAST_ANSWERS;
        let wait_while = |is_busy: fn(&Relay<'static>) -> bool| {
            while listening && is_busy(&lock(&self.relay)) && Instant::now() < deadline {
                thread::sleep(Duration::from_millis(5));
            }
        };
        // Calls that wait for the tool list still need the server's input.
        wait_while(Relay::is_fetching_tools);
        self.server.close();
        wait_while(Relay::awaits_answers);
        events.send(Event::ClientGone).ok();
    }

    fn read_server(&self, output: impl Read, events: &Sender<Event>) {
        let (mut lines, mut listening) = (Lines::new(output), true);
        while lines.read(|line| self.relay_line(Side::Server, line)) {
            if !self.client.flush() && std::mem::take(&mut listening) {
                events.send(Event::ClientGone).ok();
            }
        }
        events.send(Event::ServerOutputClosed).ok();
    }

    fn keep_house(&self, errands: &Receiver<()>) {
        loop {
            if errands.recv_timeout(TICK).is_err() {
                self.step(Side::Client, |relay| relay.tick(Instant::now()));
                self.client.flush();
            }
            self.server.flush();
        }
    }

    fn relay_line(&self, from: Side, line: Line<'_>) {
        self.step(from, |relay| match from {
            Side::Client => relay.client_says(line, Instant::now()),
            Side::Server => relay.server_says(line, Instant::now()),
        });
    }

    fn step(&self, from: Side, step: impl FnOnce(&mut Relay<'static>)) {
        let mut relay = lock(&self.relay);
        step(&mut relay);
        let outbox = &mut relay.outbox;
        self.client.queue(&mut outbox.client);
        // The server may be blocked on its own output, so the thread that reads that must never write to it.
        if self.server.queue(&mut outbox.server) && matches!(from, Side::Server) {
            self.courier.try_send(()).ok();
        }
        let warnings = std::mem::take(&mut outbox.warnings);
        drop(relay);
        warnings.iter().for_each(|warning| (self.warn)(warning));
    }
}

/// The relay answers its own panics, so a poisoned lock guards nothing broken.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
