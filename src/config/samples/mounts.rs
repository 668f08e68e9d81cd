//! A container's mounts. The path inside the container is real, whatever it is called.

pub(super) struct Mount<'a> {
    pub source: &'a str,
    pub destination: &'a str,
}

impl<'a> Mount<'a> {
    pub(super) fn read(option: &str, value: &'a str) -> Option<Self> {
        let (source, destination) = match option {
            "-v" | "--volume" if !value.contains("://") => {
                let (source, rest) = value.split_at_checked(value.rfind(":/")?)?;
                (source, rest.split(':').nth(1)?)
            }
            "--mount" => (
                item(value, &["src", "source"])?,
                item(value, &["dst", "destination", "target"])?,
            ),
            _ => return None,
        };
        // `C:/notes` is one path.
        (source.len() > 1 && destination.len() > 1).then_some(Self {
            source,
            destination,
        })
    }
}

fn item<'a>(list: &'a str, names: &[&str]) -> Option<&'a str> {
    let mut pairs = list.split(',').filter_map(|pair| pair.split_once('='));
    pairs.find_map(|(name, value)| names.contains(&name).then_some(value))
}
