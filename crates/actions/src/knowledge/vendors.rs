//! Whose credential a name stands for, and which hosts are whose.

use crate::words::{fits_any, listed, words_of};

/// The words that name a vendor in a variable, a command or a rule, and the vendor's domains.
const VENDORS: &str = "\
github gh: github.com githubusercontent.com ghcr.io ghe.com githubcopilot.com
gitlab glab: gitlab.com
aws: amazonaws.com amazon.com aws
gcloud google gcp gemini firebase gsutil: googleapis.com google.com run.app gcr.io pkg.dev cloudfunctions.net firebaseio.com
az azure: azure.com windows.net microsoft.com microsoftonline.com azure.net azurecr.io visualstudio.com
anthropic claude: anthropic.com claude.ai claude.com
openai codex: openai.com azure.com chatgpt.com
npm npmrc pnpm yarn: npmjs.org npmjs.com yarnpkg.com
pypi pypirc twine: pypi.org
cargo: crates.io
docker dockerhub: docker.com docker.io
stripe: stripe.com
slack: slack.com
hf huggingface: huggingface.co hf.co
cloudflare cf wrangler: cloudflare.com
digitalocean doctl: digitalocean.com
heroku: heroku.com
vercel: vercel.com
netlify: netlify.com
fly flyctl: fly.io machines.dev
sendgrid: sendgrid.com
twilio: twilio.com
telegram: telegram.org";

/// Services whose purpose is to show a stranger what is sent to them.
const DROP_SITES: &str = "webhook.site requestbin.com requestbin.net pipedream.net requestcatcher.com beeceptor.com \
    hookbin.com interact.sh oast.fun oast.pro oast.live oast.site oast.me oast.online oastify.com \
    burpcollaborator.net dnslog.cn pastebin.com transfer.sh 0x0.st termbin.com file.io paste.rs ix.io";

fn is_at(host: &str, domains: &str) -> bool {
    let host = host.to_ascii_lowercase();
    let is_below = |domain| host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    domains.split_ascii_whitespace().any(is_below)
}

/// The names and the domains of the vendor that `name` mentions.
fn vendor(name: &str) -> Option<(&'static str, &'static str)> {
    let words = words_of(name);
    let mut vendors = VENDORS.lines().filter_map(|line| line.split_once(':'));
    vendors.find(|(names, _)| words.iter().any(|word| listed(names, word)))
}

pub(crate) fn has_known_vendor(name: &str) -> bool {
    vendor(name).is_some()
}

/// Whether the credential that a variable, file or command called `name` holds is meant for `host`.
pub(crate) fn is_meant_for(name: &str, host: &str) -> bool {
    match vendor(name) {
        Some((names, domains)) => is_at(host, domains) || listed(names, host),
        None => {
            let site = host.rsplit('.').nth(1).unwrap_or(host);
            words_of(name).first().is_some_and(|word| word.len() > 3 && site.starts_with(word))
        }
    }
}

/// Whether `host` is the API of a vendor, rather than something that a customer runs there.
pub(crate) fn is_vendors_host(host: &str) -> bool {
    host.strip_prefix("api.").is_some_and(|domain| VENDORS.split_ascii_whitespace().any(|known| known == domain))
}

pub(crate) fn is_drop_site(host: &str) -> bool {
    is_at(host, DROP_SITES)
}

/// Whether `host` is this machine.
pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<std::net::IpAddr>();
    address.is_ok_and(|address| address.is_loopback() || address.is_unspecified())
        || fits_any("localhost *.localhost host.docker.internal", host)
}

/// Whether a variable or a field with this name holds a credential.
pub(crate) fn is_secret_name(name: &str) -> bool {
    let words = words_of(name);
    let [.., last] = &words[..] else { return false };
    let is_qualified = || words.len() > 1 && !words.iter().any(|word| listed(PLAIN_KEYS, word));
    listed("token secret password passwd pass pat apikey credentials authorization jwt", last)
        || (last == "key" && is_qualified())
        || fits_any("DATABASE_URL", name)
}

/// What makes a key something other than a credential.
const PLAIN_KEYS: &str = "public pub publishable anon cache sort primary foreign partition object s3 issue project \
    idempotency lookup row map config";
