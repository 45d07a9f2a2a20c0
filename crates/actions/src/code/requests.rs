//! The network, as code reaches it.

use super::calls::Call;
use super::{Kind, Reader, Value};
use crate::data::Origin;
use crate::knowledge::vendors::is_loopback;
use crate::programs::network::{self, host_of};
use crate::words::fits_any;
use crate::{Change, Data};

const CLIENTS: &str = "requests httpx aiohttp urllib3 axios got ky needle superagent undici http https Net.HTTP HTTParty \
    Faraday RestClient";

/// What a request to `url` would return.
pub(super) fn answer_of(url: &Data) -> Data {
    let host = host_of(url);
    if is_loopback(&host) { Data::unknown() } else { Data::from_source(Origin::Download, host) }
}

impl Reader<'_, '_, '_> {
    /// Follows `call` if it uses the network. `variable` names its receiver.
    pub(super) fn request(&mut self, call: &Call, variable: &str) -> Option<Value> {
        let has_url = || call.data(0).starts_with("http://") || call.data(0).starts_with("https://");
        let is_client = || has_url() || fits_any(CLIENTS, call.module);
        if let Kind::Connection(address) = &call.receiver.kind
            && matches!(call.method, "send" | "sendall" | "write" | "end" | "puts" | "request")
        {
            network::request(self.lowering, &address.clone().into(), Data::derived([&sent(call)]));
            return Some(call.receiver.clone());
        }
        Some(match call.method {
            // What it carries counts as sent; opening it only fetches the answer.
            "Request" => {
                let url = call.option("url").map_or(call.data(0), |url| url.data.clone());
                self.send(call);
                Data::from(url.text).into()
            }
            "urlretrieve" => {
                let answer = network::request(self.lowering, &call.data(0), Data::default());
                self.lowering.write(&call.data(1), Change::Replace, &answer);
                Value::unknown()
            }
            "urlopen" | "axios" | "node-fetch" | "sendBeacon" => self.send(call),
            "fetch" if call.module.is_empty() || has_url() => self.send(call),
            "file_get_contents" | "open" | "import" if has_url() && call.module != "webbrowser" => self.send(call),
            "get" | "post" | "put" | "patch" | "delete" | "request" | "post_form" | "stream" if is_client() => {
                self.send(call)
            }
            "HTTPConnection" | "HTTPSConnection" => connection(&call.data(0), answer_of(&call.data(0))),
            "connect" | "create_connection" | "createConnection" | "open_connection" | "fsockopen" | "new" | "open"
            | "inet_aton" | "INET"
                if opens_socket(call) =>
            {
                let parts = call.arguments.iter().flat_map(|item| item.value.parts());
                let address = call.option("host").map(|host| host.data.clone());
                let address =
                    address.or_else(|| parts.into_iter().find(|part| part.len() > 1)).unwrap_or_else(Data::unknown);
                let host = host_of(&address);
                self.socket = Some(host.clone());
                let socket = connection(&address, Data::from_source(Origin::Socket, host));
                if let Some(receiver) = self.variables.get_mut(variable).filter(|it| it.name == "socket.socket") {
                    *receiver = socket.clone();
                }
                socket
            }
            "socket" | "Socket" | "tcp" => Value { name: "socket.socket".to_owned(), ..Value::unknown() },
            "gethostbyname" | "getaddrinfo" | "lookup" | "resolve" | "resolve4" | "resolveTxt"
                if fits_any("socket dns*", call.module) =>
            {
                network::resolve(self.lowering, &call.data(0));
                Value::unknown()
            }
            "sendmail" | "send_message" | "upload_file" | "put_object" | "storbinary" => {
                let data = if call.method == "upload_file" { self.lowering.read(&call.data(0)) } else { sent(call) };
                self.lowering.send(format!("the receiver of {}", call.method).into(), data);
                Value::unknown()
            }
            _ => return None,
        })
    }

    fn send(&mut self, call: &Call) -> Value {
        let options = ["url", "hostname", "host"].into_iter().find_map(|key| call.option(key));
        let is_method_first = call.method == "request" && call.data(0).len() < 8 && call.arguments.len() > 1;
        let url = options.map_or_else(|| call.data(usize::from(is_method_first)), |url| url.data.clone());
        let method = call.option("method").map_or_else(|| call.data(0), |method| method.data.clone());
        let sent = sent(call);
        network::note_method(self.lowering, if call.method == "delete" { "DELETE" } else { &method }, &url, &sent);
        let answer = network::request(self.lowering, &url, sent);
        connection(&url, answer)
    }
}

fn opens_socket(call: &Call) -> bool {
    matches!(call.method, "create_connection" | "open_connection" | "fsockopen" | "inet_aton" | "INET")
        || fits_any("socket.socket net tls TCPSocket IO.Socket*", call.module)
}

fn connection(address: &Data, data: Data) -> Value {
    Value { kind: Kind::Connection(address.text.clone()), ..data.into() }
}

/// The arguments that leave the machine. The address is looked at with the request, and certificates stay here.
fn sent(call: &Call) -> Data {
    let mut sent = Data::unknown();
    for item in call.arguments {
        let is_address = item.value.data.starts_with("http") && item.value.data.contains("://");
        if !is_address && !matches!(item.key.as_deref(), Some("cert" | "verify" | "context" | "ssl")) {
            sent.absorb(&item.with_role());
        }
    }
    sent
}
