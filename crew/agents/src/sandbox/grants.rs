//! What any fenced process is granted: the system, and the person's toolchains.
//! Never their home as a whole.

use std::fs;
use std::path::{Path, PathBuf};

use crew_evidence::real_path;
use crew_process::ProcessEnv;

const SYSTEM: &str = "/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /nix /snap /sys /var/cache/fontconfig /run/systemd/resolve /home/linuxbrew";
/// Chromium's sandbox writes in /proc. Landlock itself keeps other processes' entries there closed.
pub const DEVICES: &str = "/proc /dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty /dev/ptmx /dev/pts /dev/shm";
/// In the person's home, as are the next two.
pub const TOOLCHAINS: &str = ".cargo/bin .rustup .nvm .pyenv .rbenv .volta .asdf .tool-versions .bun .deno .sdkman .fonts .local/lib \
    .local/share/uv .local/share/mise .local/share/fnm .local/share/pipx .local/share/fonts .config/mise";
pub const TOOL_SETTINGS: &str =
    ".cargo/config.toml .npmrc .yarnrc .config/pip .config/uv .m2/settings.xml";
pub const CACHES: &str = ".cargo/registry .cargo/git .cargo/.package-cache .npm .cache/pip .cache/uv .cache/yarn .cache/node .cache/pnpm \
    .cache/go-build go/pkg/mod .m2/repository .gradle/caches .gradle/wrapper .local/share/pnpm .yarn/berry";
/// Variables that name something that tools must read.
const POINTERS: &str = "RUSTUP_HOME PYENV_ROOT NVM_DIR GOROOT JAVA_HOME SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM";

/// What must not be granted along with something else.
pub struct GrantLimits {
    /// The project's repo and the crew's folders.
    pub forbidden: Vec<PathBuf>,
    /// The person's home and /tmp, parts of which may be granted.
    pub too_wide: Vec<PathBuf>,
}

impl GrantLimits {
    fn is_inside(&self, path: &Path) -> bool {
        self.forbidden
            .iter()
            .any(|forbidden| path.starts_with(forbidden))
    }

    fn is_above(&self, path: &Path) -> bool {
        self.forbidden
            .iter()
            .chain(&self.too_wide)
            .any(|below| below.starts_with(path))
    }

    pub fn allow(&self, path: &Path) -> bool {
        let path = real_path(path);
        !self.is_inside(&path) && !self.is_above(&path)
    }

    /// Landlock cannot subtract, so a folder with something forbidden in it is
    /// granted entry by entry.
    fn grant_around(&self, folder: &Path) -> Vec<PathBuf> {
        if self.is_inside(folder) || self.too_wide.iter().any(|wide| wide == folder) {
            return Vec::new();
        } else if !self.is_above(folder) {
            return vec![folder.to_owned()];
        }
        let entries = fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        entries
            .filter(|entry| !entry.is_symlink())
            .flat_map(|entry| self.grant_around(&entry))
            .collect()
    }

    /// The system's folders, those on PATH, and what programs in those need.
    pub fn programs(&self, env: &ProcessEnv) -> Vec<PathBuf> {
        let mut granted: Vec<PathBuf> = SYSTEM
            .split(' ')
            .filter_map(|folder| fs::canonicalize(folder).ok())
            .flat_map(|folder| self.grant_around(&folder))
            .collect();
        let on_path = std::env::split_paths(env.variable("PATH").unwrap_or_default())
            .filter(|folder| folder.is_absolute());
        let with_its_libraries = |bin: PathBuf| {
            ["lib", "libexec", "pyvenv.cfg"]
                .map(|name| bin.with_file_name(name))
                .into_iter()
                .chain([bin])
        };
        let pointed_to = POINTERS
            .split(' ')
            .filter_map(|name| env.variable(name))
            .map(PathBuf::from);
        for path in on_path.flat_map(with_its_libraries).chain(pointed_to) {
            if !granted.iter().any(|known| path.starts_with(known))
                && path.exists()
                && self.allow(&path)
            {
                granted.push(path);
            }
        }
        granted
    }

    /// An agent's program, and the package or folder that it came in.
    pub fn around_program(&self, program: &Path) -> Vec<PathBuf> {
        let program = real_path(program);
        let package = program
            .ancestors()
            .filter(|folder| folder.ends_with("node_modules"))
            .last();
        let folder = package
            .or(program.parent().filter(|folder| self.allow(folder)))
            .map(Path::to_owned);
        folder.into_iter().chain([program]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_system_folder_that_holds_the_repo_is_granted_around_it() {
        let root = tempfile::tempdir().unwrap();
        let usr = real_path(root.path());
        for folder in ["bin", "src/app/.git", "src/linux"] {
            fs::create_dir_all(usr.join(folder)).unwrap();
        }
        std::os::unix::fs::symlink(usr.join("src"), usr.join("sources")).unwrap();
        let mut granted = GrantLimits {
            forbidden: vec![usr.join("src/app")],
            too_wide: Vec::new(),
        }
        .grant_around(&usr);
        granted.sort();
        assert_eq!(granted, [usr.join("bin"), usr.join("src/linux")]);
    }
}
