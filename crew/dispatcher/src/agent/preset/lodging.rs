//! Seeds an agent's private home with the person's settings and sign-in, and carries a refreshed sign-in back.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use crew_process::Surroundings;

use super::Preset;
use crate::agent::Turn;
use crate::fence::Quarters;

pub struct Lodged {
    pub arguments: Vec<String>,
    sign_ins: Vec<Lent>,
}

struct Lent {
    original: PathBuf,
    copy: PathBuf,
    content: Vec<u8>,
}

impl Preset {
    fn persons_folder(self, around: &Surroundings) -> Option<PathBuf> {
        let (name, variable) = self.spec().folder;
        let moved = around.variable(variable).filter(|moved| !moved.is_empty()).map(PathBuf::from);
        // Gemini's variable names the folder above.
        let moved = moved.map(|moved| if self == Self::Gemini { moved.join(name) } else { moved });
        moved.or_else(|| Some(Path::new(around.variable("HOME")?).join(name)))
    }

    /// Whether there is a key or a sign-in to try. Only the provider can say that it is good.
    pub(crate) fn has_credentials(self, around: &Surroundings) -> bool {
        let has_key = self.spec().keys.iter().any(|name| around.variable(name).is_some_and(|key| !key.is_empty()));
        has_key
            || self
                .persons_folder(around)
                .is_some_and(|folder| self.spec().sign_in.iter().any(|name| folder.join(name).exists()))
    }

    pub(crate) fn lodge(self, turn: &Turn, quarters: &mut Quarters, around: &Surroundings) -> io::Result<Lodged> {
        let (spec, mut sign_ins) = (self.spec(), Vec::new());
        let own = quarters.home().join(spec.folder.0);
        fs::create_dir_all(&own)?;
        quarters.set(spec.folder.1, if self == Self::Gemini { quarters.home() } else { own.clone() });
        for (folder, name) in self
            .persons_folder(around)
            .iter()
            .flat_map(|folder| spec.settings.iter().chain(spec.sign_in).map(move |name| (folder, name)))
        {
            // Claude Code keeps one of its files beside its folder, unless that was moved.
            let beside = Some(folder.with_file_name(name)).filter(|_| name.starts_with(spec.folder.0));
            let Some(original) = [Some(folder.join(name)), beside].into_iter().flatten().find(|file| file.is_file())
            else {
                continue;
            };
            let (copy, content) = (own.join(name), fs::read(&original)?);
            write_private(&copy, &content)?;
            sign_ins.extend(spec.sign_in.contains(name).then_some(Lent { original, copy, content }));
        }
        Ok(Lodged { arguments: (spec.set_up)(turn, quarters, around)?, sign_ins })
    }
}

fn write_private(path: &Path, content: &[u8]) -> io::Result<()> {
    fs::File::options().write(true).create(true).truncate(true).mode(0o600).open(path)?.write_all(content)
}

impl Lodged {
    /// A refresh spends the old token, so the person would be signed out without the new one.
    pub fn carry_back(&self) {
        for Lent { original, copy, content } in self.sign_ins.iter().filter(|lent| !lent.copy.is_symlink()) {
            let refreshed = fs::read(copy)
                .ok()
                .filter(|now| now != content && serde_json::from_slice::<serde_json::Map<_, _>>(now).is_ok());
            // If theirs has changed too, it is the newer.
            if let Some(refreshed) = refreshed.filter(|_| fs::read(original).is_ok_and(|theirs| theirs == *content)) {
                let (original, draft) = (
                    crew_evidence::real_path(original),
                    crew_evidence::real_path(original).with_extension("crew-draft"),
                );
                let _ = write_private(&draft, &refreshed).and_then(|()| fs::rename(&draft, original));
            }
        }
    }
}
