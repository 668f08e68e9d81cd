//! Servers that are written where their client does not look.

mod shape;

pub(crate) use self::shape::{is_commented_out, is_server};
use super::{
    ConfigFile,
    layout::named,
    syntax::{Member, Node, Span},
};
use crate::{
    clients::{Field, Layout, PlaceRole},
    target::config_change::KeyPath,
};

/// No slip of a brace puts a server deeper than this below its section.
const DEEPEST: usize = 4;

#[derive(Debug)]
pub(super) struct Stray {
    pub path: KeyPath,
    /// Its key is the server's name, also where the file gives that in another way.
    pub member: Member,
    pub misplacement: Misplacement,
    /// The key that sets it aside on purpose.
    pub parked_by: Option<Span>,
}

/// What is wrong with a server's place.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Misplacement {
    /// The client loads no server from this file, but from the one that is named.
    File(&'static str),
    /// It is under another key than the client's.
    Key,
    /// It is under no key at all.
    Outside,
    /// It is inside this other entry.
    Neighbour(KeyPath),
    /// It is in a list, where the client wants each server under its name.
    List,
    /// It is under its name, where the client wants a list.
    NotListed,
    /// The client's key is there twice, and the later one, at this place, replaces its own.
    Replaced(Span),
    /// The client loads another entry of its name from the same file, and the two differ.
    Copy,
    /// It is in the settings of the project in this folder.
    Project(String),
}

/// What is known of the object in which a search stands.
#[derive(Clone, Default)]
struct Surroundings {
    path: KeyPath,
    depth: usize,
    /// Its key says that it holds servers.
    holds_servers: bool,
    /// It is, or is inside, a setting for something else, such as language servers.
    has_other_purpose: bool,
    parked_by: Option<Span>,
    /// The entry that it is, or is inside.
    entry: Option<KeyPath>,
}

struct Search<'a> {
    file: &'a ConfigFile,
    /// Whether the file has no other settings to speak of.
    is_for_servers_only: bool,
    /// Whether it has the client's key. If not, it may be an editor's, full of extensions' settings.
    has_own_block: bool,
    found: Vec<Stray>,
}

impl ConfigFile {
    pub(crate) fn has_strays(&self) -> bool {
        !self.strays().is_empty()
    }

    pub(super) fn strays(&self) -> Vec<Stray> {
        if self.origin.dialect.layout == Layout::Any
            || self.origin.role == PlaceRole::Switches
            || self.origin.package.is_some()
        {
            return Vec::new();
        }
        let name = self.origin.path.file_name().unwrap_or_default();
        let root = self.root.as_ref().ok();
        let mut search = Search {
            file: self,
            is_for_servers_only: name.to_string_lossy().contains("mcp"),
            has_own_block: root.is_some_and(|root| root.get(self.origin.dialect.key).is_some()),
            found: Vec::new(),
        };
        let sections = self.sections();
        for (path, section) in &sections {
            search.section(path, section);
        }
        for (path, project) in self.projects() {
            if shape::names_mcp_servers(&project.key) || is_server(&project.node) {
                search.among_projects(path.parent(), project);
            } else if sections.iter().all(|(own, _)| *own != path) {
                search.other_project(&path, project);
            }
        }
        if let Some(loaded) = self.servers_by_layout().filter(|loaded| !loaded.is_empty()) {
            let home = loaded
                .first()
                .map(|(path, _)| path.parent())
                .unwrap_or_default();
            search
                .found
                .retain(|stray| !stray.path.0.starts_with(&home.0));
        }
        search.found
    }
}

impl Search<'_> {
    fn section(&mut self, path: &KeyPath, section: &Node) {
        let origin = &self.file.origin;
        let dialect = origin.dialect;
        let top = Surroundings {
            path: path.clone(),
            ..Surroundings::default()
        };
        self.list(&top, section);
        self.replaced_blocks(path, section);
        for member in section.effective_members() {
            let key = member.key.as_str();
            if origin.loads(key) && member.node.is_map() {
                for entry in member.node.effective_members() {
                    self.entry(&top.inside(member), entry);
                }
            } else if origin.loads_bare(section, member) {
                self.entry(&top, member);
            } else if dialect.projects_key != Some(key) && !dialect.special_scopes.contains(&key) {
                self.member(&top, member);
            }
        }
    }

    /// People paste a README's whole block beside the one that they have.
    fn replaced_blocks(&mut self, path: &KeyPath, section: &Node) {
        let blocks = section.members().iter().rev();
        let mut blocks = blocks.filter(|member| self.file.origin.loads(&member.key));
        let Some(last) = blocks.next() else { return };
        let earlier = blocks.flat_map(|block| block.node.effective_members());
        let lost = earlier
            .filter(|member| is_server(&member.node))
            .map(|member| Stray {
                path: path.key(&last.key).key(&member.key),
                member: member.clone(),
                misplacement: Misplacement::Replaced(last.key_span.clone()),
                parked_by: None,
            });
        self.found.extend(lost);
    }

    /// Looks for servers inside one that the client loads.
    fn entry(&mut self, servers: &Surroundings, entry: &Member) {
        let mut around = servers.inside(entry);
        around.entry = Some(around.path.clone());
        // The client reads this entry whatever it is called.
        around.parked_by = None;
        for field in entry.node.effective_members() {
            let meaning = self.file.origin.dialect.meaning(&field.key);
            if matches!(meaning, Some(Field::Env | Field::Headers)) {
                self.members(&around.inside(field), &field.node);
            } else if around.holds_servers || !shape::is_a_field(&field.key) {
                self.member(&around, field);
            }
        }
    }

    fn member(&mut self, around: &Surroundings, member: &Member) {
        if !member.node.is_map() && !member.node.is_list() {
            return;
        }
        if self.is_stray(around, member) {
            return self.add(around, around.path.key(&member.key), member.clone(), false);
        }
        let is_foreign = shape::is_namespaced(&member.key) || shape::is_a_cache(&member.key);
        if around.depth < DEEPEST && !is_foreign {
            let inside = around.inside(member);
            self.members(&inside, &member.node);
            if inside.holds_servers {
                self.list(&inside, &member.node);
            }
        }
    }

    fn members(&mut self, around: &Surroundings, node: &Node) {
        for member in node.effective_members() {
            self.member(around, member);
        }
    }

    fn list(&mut self, around: &Surroundings, list: &Node) {
        for (index, item) in list.items().iter().enumerate() {
            let path = around.path.index(index);
            if is_server(item) {
                self.add(around, path.clone(), named(item, &path), true);
                continue;
            }
            for member in item.effective_members() {
                if is_server(&member.node) {
                    self.add(around, path.key(&member.key), member.clone(), true);
                }
            }
        }
    }

    /// The further a place is from where servers go, the more the entry itself has to say.
    fn is_stray(&self, around: &Surroundings, Member { key, node, .. }: &Member) -> bool {
        if around.holds_servers {
            return is_server(node);
        }
        let is_at_the_top = around.depth == 0;
        if !shape::is_server_on_its_own(node) {
            let is_expected = self.is_for_servers_only || node.get("headers").is_some();
            return is_at_the_top
                && is_expected
                && shape::is_untyped_remote(node)
                && !shape::has_other_purpose(key)
                && !shape::is_namespaced(key);
        }
        if self.is_for_servers_only || around.entry.is_some() {
            return true;
        }
        // The registry's names have dots too, as in `io.github.ann/notes`.
        if around.has_other_purpose || shape::is_namespaced(key) && !self.has_own_block {
            return false;
        }
        let is_telling = node.get("args").is_some() || !shape::has_other_purpose(key);
        is_at_the_top && is_telling || shape::mentions_mcp(node)
    }

    fn add(&mut self, around: &Surroundings, path: KeyPath, member: Member, is_listed: bool) {
        let dialect = self.file.origin.dialect;
        let misplacement = match (self.file.origin.role, &around.entry) {
            (PlaceRole::Mistaken(instead), _) => Misplacement::File(instead),
            (_, Some(entry)) => Misplacement::Neighbour(entry.clone()),
            _ if is_listed && dialect.layout == Layout::List => Misplacement::Key,
            _ if is_listed => Misplacement::List,
            _ if dialect.layout == Layout::List && around.path == dialect.key_path() => {
                Misplacement::NotListed
            }
            _ if around.depth == 0 => Misplacement::Outside,
            _ => Misplacement::Key,
        };
        let own_mark = shape::is_commented_out(&member.key).then(|| member.key_span.clone());
        self.found.push(Stray {
            path,
            member,
            misplacement,
            parked_by: around.parked_by.clone().or(own_mark),
        });
    }

    /// A slip of a brace has put `member` where a project's settings go.
    fn among_projects(&mut self, path: KeyPath, member: &Member) {
        let around = Surroundings {
            path,
            depth: 1,
            holds_servers: true,
            ..Surroundings::default()
        };
        self.member(&around, member);
    }

    fn other_project(&mut self, path: &KeyPath, project: &Member) {
        let key = self.file.origin.dialect.key;
        let servers = project.node.get(key).map(Node::effective_members);
        for member in servers.unwrap_or_default() {
            self.found.push(Stray {
                path: path.key(key).key(&member.key),
                member: member.clone(),
                misplacement: Misplacement::Project(project.key.clone()),
                parked_by: None,
            });
        }
    }
}

impl Surroundings {
    fn inside(&self, Member { key, key_span, .. }: &Member) -> Self {
        let is_parking = shape::is_parking(key);
        let may_be_any_key = self.depth == 0 || self.holds_servers;
        let holds_servers = shape::names_mcp_servers(key)
            || may_be_any_key && shape::is_a_clients_key(key)
            || may_be_any_key && is_parking && shape::is_about_servers(key);
        let own_mark = is_parking.then(|| key_span.clone());
        Self {
            path: self.path.key(key),
            depth: self.depth + 1,
            holds_servers,
            has_other_purpose: self.has_other_purpose || shape::has_other_purpose(key),
            parked_by: self.parked_by.clone().or(own_mark),
            entry: self.entry.clone(),
        }
    }
}
