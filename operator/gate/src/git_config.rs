//! Git's configuration files (git-config(1)), read line by line. Includes, escapes and continued lines are not followed.

/// One `key = value` of a git configuration file.
#[derive(Debug, Default)]
pub struct GitSetting {
    /// All that stands between the section's brackets, in lower case.
    pub(crate) header: String,
    /// In lower case.
    pub key: String,
    /// The value as it is written, with its quotes and any comment.
    pub(crate) written: String,
}

impl GitSetting {
    /// Every setting in `file`. A header that is not understood comes out as a setting with no section.
    pub fn all_in(file: &[u8]) -> Vec<Self> {
        let (mut header, mut settings) = (String::new(), Vec::new());
        for mut line in String::from_utf8_lossy(file).trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::trim)
        {
            if let Some((inside, rest)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
                (header, line) = (inside.to_ascii_lowercase(), rest.trim());
                if inside.matches('"').count() % 2 == 1 {
                    settings.push(Self::default());
                }
            }
            if !line.is_empty() && !line.starts_with(['#', ';']) {
                let (key, value) = line.split_once('=').unwrap_or((line, ""));
                let (key, written) = (key.trim().to_ascii_lowercase(), value.trim().to_owned());
                settings.push(Self { header: header.clone(), key, written });
            }
        }
        settings
    }

    /// The section's name, without its subsection.
    pub(crate) fn section(&self) -> &str {
        self.header.split([' ', '.']).next().unwrap_or_default()
    }

    /// The value up to its first `#` or `;`, without quotes.
    pub fn value(&self) -> String {
        self.whole_value().split(['#', ';']).next().unwrap_or_default().trim_end().to_owned()
    }

    /// The value with what may be a comment, since inside quotes it is none.
    pub(crate) fn whole_value(&self) -> String {
        self.written.replace('"', "")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_read_as_people_save_it() {
        let file = "\u{feff}[User] Name = \"Mina Holt\" ; me\r\n# email = none\r\n[remote \"a\"]\r\n\turl=b\r\n";
        let settings = GitSetting::all_in(file.as_bytes());
        let read: Vec<_> =
            settings.iter().map(|each| format!("{}.{}={}", each.section(), each.key, each.value())).collect();
        assert_eq!(read, ["user.name=Mina Holt", "remote.url=b"]);
    }
}
