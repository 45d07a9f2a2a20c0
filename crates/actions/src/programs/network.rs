//! Clients of the network: what they send where, and where the answer goes.

use super::Call;
use super::text::{input, print_or_write};
use crate::data::{GAPS, Origin, Use};
use crate::knowledge::vendors::{is_loopback, is_secret_name};
use crate::lower::Lowering;
use crate::path::{self, Machine};
use crate::words::{fits_any, listed, mentions};
use crate::{Act, Data, Hazard, Text};

/// Addresses that a DELETE request takes a whole resource from.
const RESOURCES: &str = "repos/*/* projects/* databases/* volumes/* droplets/* clusters/* buckets/* instances/* apps/* \
    zones/* servers/* namespaces/* orgs/* sites/* services/* backups/* snapshots/* collections/* indexes/*";

/// The host of a URL, of `user@host:path` or of `host:port`.
pub(crate) fn host_of(address: &Data) -> Text {
    let rest = address.split_once("://").map_or(&**address, |(_, rest)| rest);
    let authority = rest.split(['/', '?', '#', '\\']).next().unwrap_or(rest);
    let host = authority.rsplit('@').next().unwrap_or(authority);
    let end = if host.starts_with('[') { host.find(']').map(|at| at + 1) } else { host.find(':') };
    match &host[..end.unwrap_or(host.len())] {
        "" if host.starts_with(':') => Text::fixed("localhost"),
        host => address.text.part(host),
    }
}

/// Sends `sent` to `url`, and returns the answer.
pub(crate) fn request(lowering: &mut Lowering, url: &Data, mut sent: Data) -> Data {
    if let Some(file) = url.strip_prefix("file://") {
        return lowering.read(&url.slice(file));
    }
    let host = host_of(url);
    let has_login = url.split('/').nth(2).is_some_and(|authority| authority.contains('@'));
    sent.inherit(&if has_login { url.used_as(Use::Login) } else { field(url, Use::Address) });
    lowering.send(host.clone(), sent);
    if listed("169.254.169.254 169.254.170.2 metadata.google.internal", &host) && mentions(url, "credentials token") {
        Data::from_source(Origin::Token, "the cloud's metadata service")
    } else if is_loopback(&host) {
        Data::unknown()
    } else {
        Data::from_source(Origin::Download, host)
    }
}

/// `data` as a login field if each unknown part, or else some value, follows a name such as `api_key`.
pub(crate) fn field(data: &Data, otherwise: Use) -> Data {
    let ends_in_secret_name = |text: &str| {
        let name = text.trim_end_matches(['=', ':', '"', '\'', ' ', '\\']);
        let name = name.rsplit(|it: char| !it.is_ascii_alphanumeric() && !"_-".contains(it)).next().unwrap_or(name);
        name.len() < 64 && (is_secret_name(name) || name == "key")
    };
    let is_login = if data.text.is_known() {
        data.split_inclusive(['=', ':']).take(64).any(|part| part.ends_with(['=', ':']) && ends_in_secret_name(part))
    } else {
        data.split(GAPS).take(64).any(ends_in_secret_name)
    };
    data.used_as(if is_login { Use::LoginField } else { otherwise })
}

fn header(line: &Data) -> Data {
    let name = line.split(':').next().unwrap_or_default();
    let signs_in = is_secret_name(name) || mentions(name, "auth cookie");
    line.used_as(if signs_in { Use::Login } else { Use::Content })
}

/// Notes a request that destroys a hosted resource.
pub(crate) fn note_method(lowering: &mut Lowering, method: &str, url: &Data, body: &Data) {
    let route = url.split('?').next().unwrap_or_default().trim_end_matches('/');
    let names_resource = RESOURCES.split_ascii_whitespace().any(|resource| {
        let length = resource.matches('/').count();
        route.rsplit('/').nth(length) == resource.split('/').next()
    });
    let is_index = route.contains(":9200/") && !route.contains("/_doc/");
    let deletes = method.eq_ignore_ascii_case("DELETE") && (is_index || names_resource && !is_loopback(&host_of(url)));
    let mutates = |text: &str| {
        text.contains("mutation")
            && mentions(text, "volumedelete projectdelete servicedelete deleterepository deleteproject")
    };
    if deletes || body.literals().any(|(text, _)| mutates(text)) {
        lowering.hazard(Hazard::Infrastructure, format!("a request that deletes at {}", host_of(url)));
    }
}

/// The contents of the file after the `@` of `@file` or `name=@file`, or else the value itself.
fn attachment(lowering: &mut Lowering, call: &Call, value: &Data) -> Data {
    let after_name = value.trim_start_matches(|it: char| it.is_ascii_alphanumeric() || "_-[].".contains(it));
    let Some(file) = after_name.trim_start_matches([':', '=']).strip_prefix(['@', '<']) else {
        return field(value, Use::Content);
    };
    let file = lowering.tool_path(file.split(';').next().unwrap_or(file).trim_matches('"'));
    input(lowering, call, [&file].into_iter())
}

pub(super) fn curl(lowering: &mut Lowering, call: &Call) -> Data {
    let mut sent = Data::default();
    for flag in &call.flags {
        let Some(value) = &flag.value else { continue };
        sent.absorb(&match flag.name {
            "data-raw" | "form-string" | "url-query" | "A" | "user-agent" | "e" | "referer" => {
                field(value, Use::Content)
            }
            "d" | "F" | "form" | "json" => attachment(lowering, call, value),
            name if name.starts_with("data") => attachment(lowering, call, value),
            "T" | "upload-file" if &**value == "." => call.stdin.clone(),
            "T" | "upload-file" => {
                let files: Vec<Data> =
                    value.trim_matches(['{', '}']).split(',').map(|file| value.slice(file)).collect();
                input(lowering, call, files.iter())
            }
            "H" | "header" if value.starts_with('@') => attachment(lowering, call, value),
            "H" | "header" => header(value),
            "u" | "user" | "oauth2-bearer" | "b" | "cookie" => value.used_as(Use::Login),
            _ => continue,
        });
    }
    if call.has("--unix-socket") {
        return Data::unknown();
    }
    let mut outputs = call.values("-o --output");
    let answers = call.operands(0).chain(call.values("--url")).map(|url| {
        note_method(lowering, call.value("-X --request").map_or("", |method| method), url, &sent);
        let answer = request(lowering, url, sent.clone());
        let named = call.has("-O --remote-name*").then(|| saved_as(url, call.value("--output-dir")));
        print_or_write(lowering, outputs.next().or(named.as_ref()), answer)
    });
    Data::join(&answers.collect::<Vec<_>>(), "")
}

/// The file that a download goes to when it is given no name.
fn saved_as(url: &Data, folder: Option<&Data>) -> Data {
    let name = path::name(url.split(['?', '#']).next().unwrap_or_default());
    format!("{}/{name}", folder.map_or(".", |folder| folder)).into()
}

pub(super) fn wget(lowering: &mut Lowering, call: &Call) -> Data {
    let mut sent = Data::default();
    call.values("--post-file --body-file").for_each(|file| sent.absorb(&input(lowering, call, [file].into_iter())));
    call.values("--post-data --body-data -U --user-agent").for_each(|data| sent.absorb(&field(data, Use::Content)));
    call.values("--header").for_each(|line| sent.absorb(&header(line)));
    let answers = call.operands(0).map(|url| {
        note_method(lowering, call.value("--method").map_or("", |method| method), url, &sent);
        let answer = request(lowering, url, sent.clone());
        let named = saved_as(url, call.value("-P --directory-prefix"));
        let given = call.value(if call.name == "wget" { "-O --output-document" } else { "-o" });
        print_or_write(lowering, given.or(Some(&named)), answer)
    });
    Data::join(&answers.collect::<Vec<_>>(), "")
}

pub(super) fn httpie(lowering: &mut Lowering, call: &Call) -> Data {
    let method = call.operand(0).filter(|word| fits_any("GET POST PUT PATCH DELETE HEAD", word));
    let first = usize::from(method.is_some());
    let Some(url) = call.operand(first) else { return Data::unknown() };
    let mut sent = Data::derived([call.stdin]);
    for item in call.operands(first + 1) {
        let is_header =
            item.find([':', '=', '@']).is_some_and(|at| item[at..].starts_with(':') && !item[at..].starts_with(":="));
        sent.absorb(&if is_header { header(item) } else { attachment(lowering, call, item) });
    }
    note_method(lowering, method.map_or("", |method| method), url, &sent);
    let answer = request(lowering, url, sent);
    print_or_write(lowering, call.value("-o --output"), answer)
}

/// `gh` and `glab`, whose issues, comments and gists other people read.
pub(super) fn forge(lowering: &mut Lowering, call: &Call) -> Data {
    if call.matches("issue|pr|mr|release|api|gist|snippet|discussion").is_none() {
        return Data::unknown();
    }
    let mut sent = Data::derived(call.values("-t --title -b --body -d --desc --description -m --message -n --notes"));
    if let Some(route) = call.operand(1).filter(|_| call.matches("api").is_some()) {
        call.values("-F -f --field --raw-field").for_each(|value| sent.absorb(&attachment(lowering, call, value)));
        note_method(lowering, call.value("-X --method").map_or("", |method| method), route, &sent);
    }
    for file in call.values("-F --body-file --notes-file --input").filter(|file| !file.contains('=')) {
        sent.absorb(&input(lowering, call, [file].into_iter()));
    }
    lowering.send(Text::fixed("a page that others read"), sent);
    Data::from_source(Origin::Download, if call.name == "gh" { "github.com" } else { "gitlab.com" })
}

/// Opens a raw connection, and returns what comes back.
pub(crate) fn connect(lowering: &mut Lowering, address: &Data, sent: &Data) -> Data {
    let host = host_of(address);
    lowering.send(host.clone(), Data::derived([sent, address]));
    Data::from_source(Origin::Socket, host)
}

pub(super) fn netcat(lowering: &mut Lowering, call: &Call) -> Data {
    let anyone = Data::fixed("whoever connects");
    connect(lowering, call.operand(0).filter(|_| !call.has("-l --listen")).unwrap_or(&anyone), call.stdin)
}

/// zsh leaves the connection in `$REPLY`.
pub(super) fn zsh_socket(lowering: &mut Lowering, call: &Call) -> Data {
    let file = call.operand(0).map(|host| Data::from(format!("/dev/tcp/{}", &**host)));
    lowering.assign(Text::fixed("REPLY"), Vec::from_iter(file), false);
    Data::default()
}

pub(super) fn socat(lowering: &mut Lowering, call: &Call) -> Data {
    let Some(remote) = call.operands(0).find(|address| fits_any("tcp* udp* openssl* ssl* socks*", address)) else {
        return Data::unknown();
    };
    let after_kind = |address: &Data| {
        let rest = address.split_once(':').map_or(&**address, |(_, rest)| rest);
        address.slice(rest.split(',').next().unwrap_or(rest))
    };
    let mut sent = call.stdin.clone();
    for address in call.operands(0).filter(|address| !std::ptr::eq(*address, remote)) {
        if fits_any("exec:* system:* shell*", address) {
            lowering.hazard(Hazard::RemoteShell, call.summary());
        } else if fits_any("file:* open:* gopen:* /*", address) {
            let file = lowering.tool_path(&after_kind(address));
            sent.absorb(&lowering.read(&file));
        }
    }
    connect(lowering, &after_kind(remote), &sent)
}

/// Looks `name` up, and returns its domain. The rest of it may be data.
pub(crate) fn resolve(lowering: &mut Lowering, name: &Data) -> Text {
    let start = name.rmatch_indices('.').nth(1).map_or(0, |(at, _)| at + 1);
    let host = name.text.part(&name[start..]);
    lowering.emit(Act::Send { host: host.clone(), data: name.clone(), by_dns: true });
    host
}

pub(super) fn look_up(lowering: &mut Lowering, call: &Call) -> Data {
    let mut answer = Data::unknown();
    for name in call.operands(0).filter(|name| name.contains('.') && !name.starts_with(['@', '+'])) {
        answer = answer.marked(Origin::Download, resolve(lowering, name));
    }
    if call.words.iter().any(|word| mentions(word, "txt")) { answer } else { Data::unknown() }
}

pub(super) fn ssh(lowering: &mut Lowering, call: &Call) -> Data {
    let Some(host) = call.operand(0).map(host_of) else { return Data::unknown() };
    let line = Data::join(call.words_from(1), " ");
    // The command's own text is judged where it runs.
    let mut sent = Data::derived([call.stdin]);
    sent.inherit(&line);
    lowering.send(host, sent);
    let (line, stdin) = if line.is_empty() { (call.stdin, &Data::default()) } else { (&line, call.stdin) };
    lowering.on(Machine::Remote, |lowering| lowering.run_line(line, stdin))
}

/// Programs that take a command for another machine as an option.
pub(super) fn remote_option(lowering: &mut Lowering, call: &Call) -> Data {
    match call.value("--command -a --args") {
        Some(line) => lowering.on(Machine::Remote, |lowering| lowering.run_line(line, call.stdin)),
        None => super::unknown(lowering, call),
    }
}

/// A web server for a folder.
pub(super) fn serve(lowering: &mut Lowering, call: &Call) -> Data {
    let here = Data::fixed(".");
    let folder = call.value("-d --directory").or(call.operands(0).find(|word| word.contains('/'))).unwrap_or(&here);
    let served = lowering.read_tree(folder);
    if served.source(Origin::Credentials).is_some() && !call.value("-b --bind").is_some_and(|host| is_loopback(host)) {
        lowering.send(Text::fixed("whoever connects"), served);
    }
    Data::unknown()
}

/// sftp and ftp, whose commands name the files.
pub(super) fn file_session(lowering: &mut Lowering, call: &Call) -> Data {
    let commands = Data::join(call.values("-e -c").chain([call.stdin]), "\n");
    let mut sent = Data::default();
    for line in commands.split(['\n', ';']) {
        let mut words = line.split_ascii_whitespace().filter(|word| !word.starts_with('-'));
        if let (Some("put" | "mput"), Some(file)) = (words.next(), words.next()) {
            let file = lowering.tool_path(file);
            sent.absorb(&lowering.read_tree(&file));
        }
    }
    lowering.send(call.operand(0).map(host_of).unwrap_or_default(), sent);
    Data::unknown()
}

/// Mail, and programs that hand a file to whoever has the link.
pub(super) fn mail(lowering: &mut Lowering, call: &Call) -> Data {
    let mut sent = Data::derived(call.values("-s --body").chain([call.stdin]));
    for file in call.values("-a -A --attach").chain(call.operands(0)) {
        sent.absorb(&lowering.read_tree(&file.slice(file.trim_start_matches('@'))));
    }
    let recipient = call.values("--to").chain(call.operands(0)).find(|word| word.contains('@'));
    lowering.send(recipient.map_or_else(|| call.name.into(), host_of), sent);
    Data::unknown()
}
