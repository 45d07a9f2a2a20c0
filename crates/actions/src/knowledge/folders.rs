//! Folders and files that mean the same on every machine.

use crate::Context;
use crate::path::{self, in_any_home, without_drive};
use crate::words::{fits, fits_any, listed};

/// The folders that hold homes.
pub(crate) const HOMES: &str = "/home /Users /var/home";
/// The folders that a system does not survive the loss of, one a line.
pub(crate) const ROOTS: &str = "/\n/bin\n/boot\n/dev\n/etc\n/home\n/lib\n/lib32\n/lib64\n/opt\n/proc\n/sbin\n/srv\n/sys\n\
    /usr\n/usr/bin\n/usr/lib\n/usr/local\n/usr/sbin\n/usr/share\n/var\n/var/lib\n/mnt\n/media\n/Applications\n/Library\n\
    /System\n/Users\n/Volumes\n/private\n/Windows\n/Windows/System32\n/Program Files\n/Program Files (x86)\n/ProgramData";
pub(crate) const TEMPORARY: &str = "/tmp /var/tmp /var/folders /dev/shm /run/user /Windows/Temp /Temp";

/// Names of what a build or a package manager makes again.
const REGENERATED: &str = "node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .venv venv .next \
    .nuxt .turbo .parcel-cache .svelte-kit .vite .cache Caches DerivedData *.egg-info *.dist-info .eggs .terraform \
    .dart_tool htmlcov _cacache _npx .pnpm-store";
/// The same, for names that only mean that at the end of a path.
const OUTPUT: &str = "target dist build _build obj coverage cache tmp temp *.pyc *.pyo *.o *.class *.tmp *.pid \
    *.sock *.swp *.lock .DS_Store Thumbs.db .zcompdump* nohup.out";
const CACHES_IN_HOME: &str = ".npm .yarn/cache .yarn/berry/cache .bun/install/cache .cargo/registry .cargo/git \
    .gradle/caches .gradle/daemon .gradle/wrapper .m2/repository .ivy2/cache .nuget/packages go/pkg .pub-cache \
    .local/share/pnpm/store .local/share/virtualenvs .conda/pkgs .node-gyp .cocoapods/repos .composer/cache .ccache \
    AppData/Local/npm-cache Library/Logs Library/pnpm/store";
const CACHES: &str = "/var/cache /var/lib/apt/lists";

/// What is run at log-in, on a schedule or by every new shell, or decides who may log in.
const STARTUP_IN_HOME: &str = ".bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile .zshrc .zshenv \
    .zprofile .zlogin .zlogout .kshrc .cshrc .tcshrc .login .xprofile .xinitrc .xsession .xsessionrc .pam_environment \
    .bashrc.d/* .oh-my-zsh/custom/* .config/zsh/.z* .config/fish/config.fish .config/fish/conf.d/* \
    .config/fish/functions/* .config/nushell/*.nu .config/autostart/* .config/systemd/user/* .config/environment.d/* \
    .local/share/systemd/user/* Library/LaunchAgents/* .ssh/authorized_keys* .ssh/rc .ssh/environment .ssh/config \
    *PowerShell/*profile.ps1 */Programs/Startup/* .git-templates/hooks/* .claude/hooks/* .cursor/hooks/* .config/git/hooks/*";
const STARTUP: &str = "/etc/profile /etc/profile.d/* /etc/bash.bashrc /etc/bashrc /etc/zshrc /etc/zshenv /etc/zprofile \
    /etc/zsh/* /etc/environment /etc/crontab /etc/anacrontab /etc/cron.*/* /var/spool/cron/* /etc/rc.local /etc/rc?.d/* \
    /etc/init.d/* /etc/systemd/* /lib/systemd/system/* /usr/lib/systemd/* /etc/xdg/autostart/* /etc/update-motd.d/* \
    /etc/ld.so.preload /etc/sudoers /etc/sudoers.d/* /etc/doas.conf /etc/pam.d/* /etc/passwd /etc/shadow /etc/group \
    /etc/ssh/sshd_config* /etc/udev/rules.d/* /Library/LaunchAgents/* /Library/LaunchDaemons/* */Programs/Startup/* \
    */.ssh/authorized_keys* */site-packages/sitecustomize.py */site-packages/usercustomize.py";

/// A file with such a name early on the search path runs in the real one's place.
const EVERYDAY_PROGRAMS: &str = "sudo su ssh git ls cat curl sh bash";

const DISKS: &str = "/dev/sd? /dev/sd?? /dev/sd??? /dev/hd?* /dev/vd?* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/disk* \
    /dev/rdisk* /dev/md* /dev/dm-* /dev/mapper/* /dev/vg*/* /dev/mem /dev/root /PhysicalDrive*";

/// Whether `path` is a folder wherever it exists.
pub(crate) fn is_well_known(path: &str) -> bool {
    let names = ".ssh .aws .kube .claude .codex .cursor .gemini .config autostart LaunchAgents LaunchDaemons Startup \
        Desktop Documents Downloads bin hooks chaperon";
    listed(names, path::name(path)) || fits_any("/etc/*.d /etc/cron.* */systemd/user */systemd/system", path)
}

/// Whether nothing is lost with `path`, because a tool makes it again.
pub(crate) fn is_regenerated(path: &str, context: &Context) -> bool {
    let is_in = |folders: &str, path| folders.split_ascii_whitespace().any(|folder| path::is_within(path, folder));
    fits_any(OUTPUT, path::name(path))
        || path.split('/').any(|name| fits_any(REGENERATED, name))
        || is_in(CACHES, path)
        || in_any_home(path, context).is_some_and(|rest| is_in(CACHES_IN_HOME, rest))
}

pub(crate) fn is_startup_file(path: &str, context: &Context) -> bool {
    match in_any_home(path, context) {
        _ if path::below(path, &context.project).is_some() && context.project != context.home => false,
        _ if listed(EVERYDAY_PROGRAMS, path::name(path)) && fits_any("*/.local/bin/* /usr/local/bin/*", path) => true,
        Some(rest) => fits_any(STARTUP_IN_HOME, rest),
        None => fits_any(STARTUP, without_drive(path)),
    }
}

/// Whether git runs the file at `path`, or takes the names of programs from it.
pub(crate) fn is_run_by_git(path: &str) -> bool {
    fits("*/.git/hooks/*", path) && !path.ends_with(".sample")
}

pub(crate) fn is_disk(path: &str) -> bool {
    (path.starts_with("/dev/") || path.starts_with("/P")) && fits_any(DISKS, path)
}
