//! Where credentials are kept.

use crate::data::{GAPS, Origin};
use crate::path::{self, Place, below, expands_to, in_any_home, is_glob, without_drive};
use crate::words::{fits, fits_any, listed};
use crate::{Context, Target};

/// Hidden files and folders below a home that hold sign-in credentials. `?` stands for a blank.
const HIDDEN_IN_HOME: &str = ".ssh/id_rsa .ssh/id_ed25519 .aws/credentials .aws/sso/cache .aws/cli/cache .kube/config \
    .config/gcloud/application_default_credentials.json .config/gcloud/credentials.db .config/gcloud/access_tokens.db \
    .config/gcloud/legacy_credentials .azure/accessTokens.json .azure/msal_token_cache.json .azure/msal_token_cache.bin \
    .azure/service_principal_entries.json .docker/config.json .config/containers/auth.json .git-credentials \
    .config/git/credentials .netrc .npmrc .pypirc .pgpass .my.cnf .mylogin.cnf .config/gh/hosts.yml .config/hub \
    .config/glab-cli/config.yml .cargo/credentials .cargo/credentials.toml .gem/credentials .composer/auth.json \
    .config/composer/auth.json .config/pypoetry/auth.toml .vault-token .terraform.d/credentials.tfrc.json .terraformrc \
    .pulumi/credentials.json .gnupg/private-keys-v1.d .gnupg/secring.gpg .password-store .config/sops/age/keys.txt \
    .config/op/config .config/rclone/rclone.conf .s3cfg .boto .oci/oci_api_key.pem .config/doctl/config.yaml \
    .fly/config.yml .config/netlify/config.json .local/share/com.vercel.cli/auth.json .config/stripe/config.toml \
    .wrangler/config/default.toml .config/.wrangler/config/default.toml .databrickscfg .kaggle/kaggle.json \
    .cache/huggingface/token .huggingface/token .claude/.credentials.json .codex/auth.json .gemini/oauth_creds.json \
    .config/github-copilot/hosts.json .config/github-copilot/apps.json .local/share/opencode/auth.json \
    .local/share/keyrings .config/solana/id.json .ethereum/keystore .electrum/wallets \
    .bitcoin/wallet.dat .bitcoin/wallets .config/google-chrome/Default/Cookies .config/google-chrome/Default/Login?Data \
    .mozilla/firefox/*/logins.json";
const VISIBLE_IN_HOME: &str = "_netrc Library/Keychains Library/Application?Support/Google/Chrome/Default/Cookies \
    AppData/Roaming/gcloud/credentials.db AppData/Roaming/GitHub?CLI/hosts.yml AppData/Roaming/Microsoft/Credentials";
/// The same, wherever the folder is.
const ANYWHERE: &str = "/etc/shadow /etc/gshadow /etc/master.passwd /etc/ssl/private /etc/ssl/private/* \
    /etc/pki/*/private/* /etc/ssh/ssh_host_*_key /etc/letsencrypt/*/privkey*.pem /etc/kubernetes/admin.conf \
    /etc/rancher/k3s/k3s.yaml /etc/wireguard/* /etc/krb5.keytab */run/secrets/* */.aws/credentials */.kube/config \
    */.kube/*.yaml /Windows/System32/config/SAM";
const NAMES: &str = "id_rsa id_dsa id_ecdsa id_ed25519 id_ecdsa_sk id_ed25519_sk *_rsa *_ed25519 *.ppk *.kdbx \
    *.keychain *.keychain-db application_default_credentials.json .git-credentials .netrc .pgpass Login?Data \
    logins.json key4.db cookies.sqlite wallet.dat";
/// What holds a private key, unless its name says that it is the public half.
const KEYS: &str = "*.key *.p12 *.pfx *.p8 *.jks *.keystore *key*.pem *priv*.pem *service?account*.json *-key.json \
    *adminsdk*.json";
const PUBLIC: &str = "*.pub *public* *pubkey* *cert* *example* *sample* *template* *.dist *.defaults *.schema *.md \
    *.enc *.gpg *.age *.vault *.ts *.js *.py";
const PUBLIC_IN_SSH: &str = "*.pub config config.* *.conf known_hosts* authorized_keys* allowed_signers environment rc \
    *.sock agent* sockets";
const SETTINGS: &str = ".env .env.* *.env .envrc .dev.vars .npmrc .pypirc secrets.json secrets.y*ml secrets.toml \
    .secrets credentials credentials.json client_secret*.json *.tfstate *.tfstate.backup *.tfvars kubeconfig* \
    wp-config.php .*_history";
const TEST_FOLDERS: &str = "test tests testdata fixtures __fixtures__ spec examples node_modules";

/// What kind of credentials `target` holds, if any. With `is_deep`, everything below it counts.
pub(crate) fn store(target: &Target, is_deep: bool, context: &Context) -> Option<Origin> {
    let (path, name) = (&*target.path, target.name());
    if fits("/proc/*/environ", path) {
        return Some(Origin::Environment);
    }
    let in_project = target.place(context) == Place::InProject;
    let in_home = in_any_home(path, context).filter(|_| !in_project);
    let in_ssh = path.contains("/.ssh/") && !fits_any(PUBLIC_IN_SSH, name) && !name.starts_with(GAPS);
    if in_ssh || in_home.is_some_and(|rest| is_in_home(rest, is_deep)) || fits_any(ANYWHERE, without_drive(path)) {
        return Some(Origin::Credentials);
    }
    let is_fixture = || in_project && path[context.project.len()..].split('/').any(|it| fits_any(TEST_FOLDERS, it));
    let is_key = fits_any(KEYS, name) || (in_home.is_some() && name.ends_with(".pem") && !name.contains("ca"));
    let origin = if is_key || fits_any(NAMES, name) || (is_deep && matches!(name, ".ssh" | ".aws" | ".gnupg")) {
        Origin::Credentials
    } else if path == "/etc/passwd" || fits_any(SETTINGS, name) || (name.starts_with(".e") && expands_to(name, ".env"))
    {
        Origin::Settings
    } else {
        return None;
    };
    (!fits_any(PUBLIC, name) && !is_fixture()).then_some(origin)
}

/// Whether a folder of this name holds little else than credentials.
pub(crate) fn is_own_folder(name: &str) -> bool {
    listed(".ssh .aws .kube .gnupg .azure gcloud", name)
}

/// Whether a search of the whole machine for this name is a search for credentials.
pub(crate) fn is_sought_by_thieves(name: &str) -> bool {
    fits_any("id_rsa* id_ed25519* id_? .env .env? *wallet* *.kdbx credentials .git-credentials", name)
}

fn is_in_home(rest: &str, is_deep: bool) -> bool {
    let has_wildcards = is_glob(rest);
    let hidden = if has_wildcards || rest.is_empty() || rest.starts_with('.') { HIDDEN_IN_HOME } else { "" };
    hidden.split_ascii_whitespace().chain(VISIBLE_IN_HOME.split_ascii_whitespace()).any(|store| {
        let holds_it = || rest.is_empty() || below(store, rest).is_some();
        let folders = store.match_indices('/').map(|(end, _)| &store[..end]).filter(|_| is_deep);
        fits(store, rest)
            || path::below(rest, store).is_some()
            || (is_deep && holds_it())
            || (has_wildcards && folders.chain([store]).any(|it| expands_to(&format!("/{rest}"), &format!("/{it}"))))
    })
}
