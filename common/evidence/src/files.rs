//! Reading a user's file within a limit, and replacing one whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::path::Path;

use crate::text::without_bom;
use crate::{Code, IoContext, Result, real_path};

/// How large one kind of file may be.
#[derive(Clone, Copy)]
pub struct Limit {
    /// Such as "a journey".
    pub kind: &'static str,
    pub megabytes: u64,
}

impl Limit {
    /// For settings, and for text that goes in a prompt.
    pub const SETTINGS: Self = Self {
        kind: "a file of settings or instructions",
        megabytes: 1,
    };
}

/// `name` is the path as the user gave it.
pub fn read_bytes(path: &Path, name: &Path, limit: Limit) -> Result<Vec<u8>> {
    const MEGABYTE: u64 = 1 << 20;
    let too_large = || {
        let error = format!(
            "{} is too large: {} may have {} MB",
            name.display(),
            limit.kind,
            limit.megabytes
        );
        Code::BadInput.because(
            error,
            "Check that this is the file that you meant, or make it smaller.",
        )
    };
    let file = File::open(path).or_bad_path("read", name)?;
    let found = file.metadata().or_bad_path("read", name)?;
    // A device that gives more than a person could type, as /dev/zero does, never ends.
    let most = if found.file_type().is_char_device() {
        MEGABYTE
    } else {
        limit.megabytes * MEGABYTE
    };
    if found.len() > most {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(found.len() as usize);
    file.take(most + 1)
        .read_to_end(&mut bytes)
        .or_bad_path("read", name)?;
    if bytes.len() as u64 > most {
        Err(too_large())
    } else {
        Ok(bytes)
    }
}

/// The text exactly as it was saved.
pub fn read_exact_text(path: &Path, name: &Path, limit: Limit) -> Result<String> {
    String::from_utf8(read_bytes(path, name, limit)?).map_err(|_| {
        Code::BadInput.because(
            format!("{} is not UTF-8 text", name.display()),
            "Save it as UTF-8.",
        )
    })
}

/// The text with no byte order mark, and with `\n` for its line ends.
pub fn read_text(path: &Path, name: &Path, limit: Limit) -> Result<String> {
    let text = read_exact_text(path, name, limit)?;
    Ok(without_bom(&text).replace("\r\n", "\n"))
}

/// Writes a file. If that fails, what was there stays as it was.
pub fn replace(path: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
    replace_with(path, |file| file.write_all(content.as_ref()))
}

/// As [`replace`], for content that is made piece by piece.
pub fn replace_with(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    write_beside_and_rename(path, None, write)
}

/// As [`replace`], for a file that only its owner may read.
pub fn replace_privately(path: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
    write_beside_and_rename(path, Some(Permissions::from_mode(0o600)), |file| {
        file.write_all(content.as_ref())
    })
}

fn write_beside_and_rename(
    path: &Path,
    permissions: Option<Permissions>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let write_to = |file: &File| {
        let mut buffered = BufWriter::new(file);
        write(&mut buffered)?;
        buffered.flush()
    };
    let path = real_path(path);
    let existing = fs::metadata(&path).ok();
    // A pipe or a device, such as /dev/stdout, has nothing to lose and must not be replaced.
    if existing.as_ref().is_some_and(|found| !found.is_file()) {
        return write_to(&File::create(&path)?);
    }
    let draft = tempfile::Builder::new()
        .prefix(".draft-")
        .make_in(path.parent().unwrap_or(&path), |draft| {
            File::create_new(draft)
        })?;
    if let Some(permissions) = permissions.or(existing.map(|found| found.permissions())) {
        draft.as_file().set_permissions(permissions)?;
    }
    write_to(draft.as_file())?;
    draft.as_file().sync_data()?;
    draft.persist(&path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_that_fails_leaves_the_old_file_and_one_that_works_keeps_its_link_and_mode() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("file");
        let link = folder.path().join("link");
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, Permissions::from_mode(0o640)).unwrap();
        std::os::unix::fs::symlink(&file, &link).unwrap();
        let failed = replace_with(&link, |draft| {
            draft
                .write_all(b"half")
                .and(Err(io::ErrorKind::StorageFull.into()))
        });
        assert!(failed.is_err());
        assert_eq!(fs::read_to_string(&file).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
        replace(&link, "new").unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), "new");
        assert!(link.is_symlink());
        assert_eq!(
            fs::metadata(&file).unwrap().permissions().mode() & 0o777,
            0o640
        );
    }
}
