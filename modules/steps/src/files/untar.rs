use std::io::{self, BufRead, Read};

use flate2::bufread::MultiGzDecoder;
use strew_sdk::step::workspace::{self, Kind};
use strew_sdk::step::{Outcome, StepContext};
use strew_sdk::{Error, Result, ResultExt};
use tar::{Archive, EntryType};

use crate::Perform;
use crate::config::Text;

const MAX_FILE: u64 = 50 << 20;
const MAX_TOTAL: u64 = 100 << 20;

configs! {
    pub struct Untar { in_path: Text, out_path: Text } + { strip_components: usize, ignore: Text }
}

struct Member {
    path: String,
    kind: Kind,
    mode: u32,
    /// A link's is its target.
    content: Vec<u8>,
}

impl Perform for Untar {
    fn perform(self, _: &StepContext) -> Result<Outcome> {
        // Read whole first, so that a broken archive leaves what is at the destination alone.
        let members = self
            .read()
            .map_err(Error::invalid)
            .context(format_args!("failed to extract tar file {:?}", &*self.in_path))?;
        workspace::remove(&self.out_path)?;
        workspace::make_directory(&self.out_path)?;
        for Member { path, kind, mode, content } in members {
            let path = format!("{}/{path}", self.out_path);
            match kind {
                Kind::File => workspace::write_with_mode(&path, content, mode),
                Kind::Directory => workspace::make_directory(&path),
                Kind::Link => workspace::link(&path, &String::from_utf8(content)?),
            }?;
        }
        Ok(Outcome::succeeded())
    }
}

impl Untar {
    /// Kargo's patterns match nothing here. To obey them would take files out of users' branches.
    fn ignores(&self, path: &str) -> bool {
        path.rsplit('/').next() == Some(self.ignore.trim())
            || path.split('/').any(|it| it == ".git")
    }

    fn read(&self) -> io::Result<Vec<Member>> {
        let mut file = workspace::open(&self.in_path);
        let is_compressed = file.fill_buf()?.starts_with(&[0x1f, 0x8b]);
        let mut archive = Archive::<Box<dyn Read>>::new(if is_compressed {
            Box::new(MultiGzDecoder::new(file))
        } else {
            Box::new(file)
        });
        let (mut members, mut total) = (Vec::new(), 0);
        for entry in archive.entries()? {
            let mut entry = entry?;
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            let path = name
                .splitn(self.strip_components.saturating_add(1), '/')
                .nth(self.strip_components);
            let path =
                path.unwrap_or_default().trim_start_matches("./").trim_end_matches('/').to_owned();
            let target = entry.link_name_bytes().unwrap_or_default().into_owned();
            let kind = match entry.header().entry_type() {
                EntryType::Regular => Kind::File,
                EntryType::Directory => Kind::Directory,
                EntryType::Symlink if str::from_utf8(&target).is_ok_and(stays_inside) => Kind::Link,
                _ => continue,
            };
            if !stays_inside(&path) || self.ignores(&path) {
                continue;
            }
            total += entry.size().min(MAX_TOTAL + 1);
            if entry.size() > MAX_FILE || total > MAX_TOTAL {
                return Err(io::Error::other(format!(
                    "{path} is over the limit of 50 MiB a file and 100 MiB in all"
                )));
            }
            let mut content = target;
            content.reserve_exact(entry.size() as usize);
            entry.read_to_end(&mut content)?;
            members.push(Member { path, kind, mode: entry.header().mode()? & 0o777, content });
        }
        Ok(members)
    }
}

fn stays_inside(path: &str) -> bool {
    !path.is_empty()
        && !path.starts_with('/')
        && !path.contains('\\')
        && path.split('/').all(|name| name != "..")
}
