//! Which versions are installed: of the MCP SDK, and of what a package runner runs.

use std::path::{Path, PathBuf};

use super::{
    Search,
    project::{read_json, read_toml},
    search::names_in,
};
use crate::{
    base::Platform,
    evidence::launch::{Installed, Runtime},
    target::runners::{Download, LocalCopy, Package, PackageOrigin, Registry},
};

const NODE_SDKS: [&str; 2] = ["@modelcontextprotocol/server", "@modelcontextprotocol/sdk"];
const PYTHON_SDKS: [&str; 2] = ["fastmcp", "mcp"];

/// Marks the packages that the runner would find installed, in the project or for the user.
pub(crate) fn mark_installed(download: &mut Download, search: &Search) {
    let local = download.prefers();
    for package in &mut download.packages {
        package.is_installed = installed_folder(local, package, search).is_some();
    }
}

/// The folder of the npm package that `download` ran.
pub(crate) fn npm_folder(download: &Download, search: &Search) -> Option<PathBuf> {
    let first = download.packages.first()?;
    if !download.runner.starts_with("np") || first.is_installed {
        return None;
    }
    let cache = npm_cache(search)?;
    // npm names the folder after a hash of the specs as they were written.
    let mut specs: Vec<&str> = download
        .packages
        .iter()
        .map(|package| package.spec.as_str())
        .collect();
    specs.sort_unstable();
    let digest = ring::digest::digest(&ring::digest::SHA512, specs.join("\n").as_bytes());
    let hash: String = digest
        .as_ref()
        .iter()
        .take(8)
        .map(|byte| format!("{byte:02x}"))
        .collect();
    let modules = cache.join("_npx").join(hash).join("node_modules");
    let folder = modules.join(&first.name);
    if !folder.is_dir() {
        return None;
    }
    Some(folder)
}

fn npm_cache(search: &Search) -> Option<PathBuf> {
    let chosen = folder_in(search, "npm_config_cache").or(folder_in(search, "NPM_CONFIG_CACHE"));
    if chosen.is_some() {
        return chosen;
    }
    match search.platform() {
        Platform::Windows => Some(folder_in(search, "LOCALAPPDATA")?.join("npm-cache")),
        _ => Some(home(search)?.join(".npm")),
    }
}

/// The versions that the runner chose for the packages of `download`.
pub(crate) fn chosen(
    download: &Download,
    npm_folder: Option<&Path>,
    python_path: &[PathBuf],
) -> Vec<Installed> {
    let packages = download.packages.iter();
    packages
        .filter_map(|package| match download.registry {
            Registry::Npm => node_package(npm_folder?, &package.name),
            Registry::PyPi => python_package(python_path, &package.name),
            _ => None,
        })
        .collect()
}

pub(crate) fn sdk(
    code_folder: &Path,
    python_path: &[PathBuf],
    runtime: Option<&Runtime>,
) -> Option<Installed> {
    match runtime.map(|runtime| runtime.installed.name.as_str()) {
        Some("python") => PYTHON_SDKS
            .iter()
            .find_map(|name| python_package(python_path, name)),
        Some("node" | "bun" | "deno") => node_sdk(code_folder),
        Some(_) => None,
        None => code_folder
            .ancestors()
            .find_map(|folder| locked_crate(&folder.join("Cargo.lock"), "rmcp")),
    }
}

fn node_sdk(code_folder: &Path) -> Option<Installed> {
    // Both generations may be installed, and then the server's own manifest says which it uses.
    let manifest = code_folder
        .ancestors()
        .find_map(|folder| read_json(&folder.join("package.json")));
    let mut names = NODE_SDKS;
    if let Some(manifest) = manifest {
        names.sort_by_key(|name| manifest["dependencies"].get(name).is_none());
    }
    names
        .iter()
        .find_map(|name| node_package(code_folder, name))
}

fn installed_folder(
    local: Option<LocalCopy>,
    package: &Package,
    search: &Search,
) -> Option<PathBuf> {
    // With a tag or a range, the runner asks the registry all the same.
    if package.name != package.spec || package.origin != PackageOrigin::Registry {
        return None;
    }
    let places = match local {
        Some(LocalCopy::NodeModule) => node_module_folders(search),
        Some(LocalCopy::UvTool) => uv_tool_folders(search),
        _ => return None,
    };
    places
        .into_iter()
        .map(|place| place.join(&package.name))
        .find(|path| path.exists())
}

/// Where npm installs packages and their programs: for a project, and then globally.
fn node_module_folders(search: &Search) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for folder in search.launch.cwd.ancestors() {
        let modules = folder.join("node_modules");
        folders.push(modules.join(".bin"));
        folders.push(modules);
    }
    if let Some(node) = search.find("node")
        && let Some(bin) = node.parent()
    {
        folders.push(bin.with_file_name("lib").join("node_modules"));
        folders.push(bin.to_owned());
    }
    if let Some(data) = folder_in(search, "APPDATA") {
        folders.push(data.join("npm/node_modules"));
    }
    folders
}

/// Where `uv tool install` puts a tool.
fn uv_tool_folders(search: &Search) -> Vec<PathBuf> {
    let unix_data =
        folder_in(search, "XDG_DATA_HOME").or_else(|| Some(home(search)?.join(".local/share")));
    let windows_data = folder_in(search, "APPDATA");
    let mut folders = Vec::from_iter(folder_in(search, "UV_TOOL_DIR"));
    for data in [unix_data, windows_data].into_iter().flatten() {
        folders.push(data.join("uv/tools"));
    }
    folders
}

fn node_package(from: &Path, name: &str) -> Option<Installed> {
    let manifest = from
        .ancestors()
        .find_map(|up| read_json(&up.join("node_modules").join(name).join("package.json")))?;
    Some(Installed {
        name: name.to_owned(),
        version: manifest["version"].as_str()?.to_owned(),
    })
}

fn python_package(import_path: &[PathBuf], name: &str) -> Option<Installed> {
    let prefix = format!("{}-", name.to_lowercase().replace(['-', '.'], "_"));
    for entry in import_path.iter().flat_map(|folder| names_in(folder)) {
        if let Some(rest) = entry.to_lowercase().strip_prefix(&prefix)
            && let Some(version) = rest.strip_suffix(".dist-info")
        {
            return Some(Installed {
                name: name.to_owned(),
                version: version.to_owned(),
            });
        }
    }
    None
}

fn locked_crate(lock_file: &Path, name: &str) -> Option<Installed> {
    let lock = read_toml(lock_file)?;
    let mut packages = lock.get("package")?.as_array_of_tables()?.iter();
    let package = packages
        .find(|package| package.get("name").and_then(|found| found.as_str()) == Some(name))?;
    Some(Installed {
        name: name.to_owned(),
        version: package.get("version")?.as_str()?.to_owned(),
    })
}

fn folder_in(search: &Search, variable: &str) -> Option<PathBuf> {
    search
        .variable(&search.launch.env, variable)
        .map(|value| search.launch.cwd.join(value))
}

pub(crate) fn home(search: &Search) -> Option<PathBuf> {
    folder_in(search, "HOME").or_else(|| search.target.host.home.clone())
}
