//! Finds every path that a source file names, and spells each from its root.

use std::collections::HashMap;

use proc_macro2::{TokenStream, TokenTree};
use syn::{UseTree, visit::Visit};

#[derive(Default)]
pub struct SourceFile {
    pub mentions: Vec<Mention>,
    /// The string literals outside attributes and tests.
    pub strings: Vec<String>,
    /// The module that is being visited, from `crate` on.
    module: Vec<String>,
    /// What the names that `use` has brought in stand for.
    imports: HashMap<String, Vec<String>>,
}

pub struct Mention {
    pub path: Vec<String>,
    pub is_in_test: bool,
}

impl SourceFile {
    pub fn read(module: &[&str], source: &str) -> Self {
        let module = ["crate"]
            .iter()
            .chain(module)
            .map(ToString::to_string)
            .collect();
        let mut file = Self {
            module,
            ..Self::default()
        };
        file.visit_file(&syn::parse_file(source).unwrap());
        file
    }

    fn is_in_test(&self) -> bool {
        self.module
            .iter()
            .any(|name| name == "tests" || name == "mock")
    }

    fn mention(&mut self, written: &[String]) -> Vec<String> {
        let path = self.absolute(written);
        self.mentions.push(Mention {
            path: path.clone(),
            is_in_test: self.is_in_test(),
        });
        path
    }

    fn absolute(&self, written: &[String]) -> Vec<String> {
        let mut path = match written[0].as_str() {
            "self" | "super" => self.module.clone(),
            first if self.imports.contains_key(first) => {
                return [&self.imports[first], &written[1..]].concat();
            }
            _ => Vec::new(),
        };
        for segment in written {
            match segment.as_str() {
                "self" => {}
                "super" => _ = path.pop(),
                _ => path.push(segment.clone()),
            }
        }
        path
    }

    fn import(&mut self, mut prefix: Vec<String>, tree: &UseTree) {
        match tree {
            UseTree::Path(step) => {
                prefix.push(step.ident.to_string());
                self.import(prefix, &step.tree);
            }
            UseTree::Group(group) => {
                for item in &group.items {
                    self.import(prefix.clone(), item);
                }
            }
            UseTree::Glob(_) => _ = self.mention(&prefix),
            UseTree::Name(leaf) => {
                prefix.push(leaf.ident.to_string());
                let path = self.mention(&prefix);
                self.imports.insert(path.last().unwrap().clone(), path);
            }
            UseTree::Rename(leaf) => {
                prefix.push(leaf.ident.to_string());
                let path = self.mention(&prefix);
                self.imports.insert(leaf.rename.to_string(), path);
            }
        }
    }

    /// A macro's body has no grammar, so names with `::` between them are taken for a path.
    fn scan(&mut self, tokens: TokenStream) {
        let mut path = Vec::new();
        let mut colons = 0;
        for token in tokens {
            if matches!(&token, TokenTree::Punct(mark) if mark.as_char() == ':') {
                colons += 1;
                continue;
            }
            if colons != 2 {
                self.end_path(&mut path);
            }
            colons = 0;
            match token {
                TokenTree::Ident(name) => path.push(name.to_string()),
                TokenTree::Group(group) => self.scan(group.stream()),
                TokenTree::Literal(literal) => self.visit_lit(&syn::Lit::new(literal)),
                TokenTree::Punct(_) => {}
            }
        }
        self.end_path(&mut path);
    }

    fn end_path(&mut self, path: &mut Vec<String>) {
        if path.len() > 1 {
            self.mention(path);
        }
        path.clear();
    }
}

impl Visit<'_> for SourceFile {
    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        self.module.push(item.ident.to_string());
        syn::visit::visit_item_mod(self, item);
        self.module.pop();
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.import(Vec::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.end_path(
            &mut path
                .segments
                .iter()
                .map(|segment| segment.ident.to_string())
                .collect(),
        );
        syn::visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.scan(call.tokens.clone());
    }

    fn visit_lit_str(&mut self, literal: &syn::LitStr) {
        if !self.is_in_test() {
            self.strings.push(literal.value());
        }
    }

    /// Doc comments are attributes, and may speak of anything.
    fn visit_attribute(&mut self, _: &syn::Attribute) {}
}
