//! Each runner's options, with the version that they were read from. `tests/real/runner-options.sh`
//! compares them with the runners' help. An option that is missing here holds the download back, so
//! a gap costs a stop and no more.

use super::grammar::OptionTable;

/// npm 11.19.1 and 12.2.3: the definitions and shorthands of `@npmcli/config`, and the settings of
/// a scope or a host.
pub(crate) const NPM: OptionTable = OptionTable {
    switches: "--all|-a --allow-same-version --allow-scripts-pending --allow-scripts-pin \
               --allow-unused-patches --audit --bin-links --browser --bypass-2fa --color \
               --commit-hooks --dangerously-allow-all-scripts --description|--desc --dev \
               --diff-ignore-all-space --diff-name-only --diff-no-prefix --diff-text --dry-run \
               --engine-strict --expect-results --force|-f --foreground-scripts \
               --format-package-lock --fund --git-tag-version --global|-g --global-style \
               --if-present --ignore-existing --ignore-extension --ignore-patch-failures \
               --ignore-scripts --include-attestations --include-staged \
               --include-workspace-root|--iwr --init-private --install-links --json \
               --keep-edit-dir --legacy-bundling --legacy-peer-deps --link --long|-l --offline \
               --omit-lockfile-registry-resolved --optional --package-lock --package-lock-only \
               --packages-all --parseable|--porcelain|-p --prefer-dedupe --prefer-offline \
               --prefer-online --production --progress --provenance --read-only|--readonly \
               --rebuild-bundle --save|-S --save-bundle|-B --save-dev|-D --save-exact|-E \
               --save-optional|-O --save-peer --save-prod|-P --shrinkwrap --sign-git-commit \
               --sign-git-tag --strict-allow-scripts --strict-npmrc --strict-peer-deps \
               --strict-ssl --timing --unicode --update-notifier --usage|--help|-h|-H|-? \
               --version|-v --versions --workspaces|--ws --workspaces-update --yes|-y --no|-n \
               --local --quiet|-q --silent|-s --verbose -d -dd -ddd --@* --//*",
    values: "--_auth --access --allow-directory --allow-file --allow-git --allow-remote \
             --allow-scripts --also --audit-level --auth-type --before|--enjoy-by --ca --cache \
             --cache-max --cache-min --cafile --call|-c --cert --cidr --cpu --depth --diff \
             --diff-dst-prefix --diff-src-prefix --diff-unified --edit-dir --editor \
             --expect-result-count --expires --extension-file --fetch-retries --fetch-retry-factor \
             --fetch-retry-maxtimeout --fetch-retry-mintimeout --fetch-timeout --git \
             --global-ignore-file --globalconfig --heading --https-proxy --include \
             --init-author-email --init-author-name --init-author-url --init-license --init-module \
             --init-type --init-version --init.author.email --init.author.name --init.author.url \
             --init.license --init.module --init.version --install-strategy --key --libc \
             --local-address --location|-L --lockfile-version --loglevel --logs-dir --logs-max \
             --maxsockets --message|-m --min-release-age --min-release-age-exclude --name \
             --node-gyp --node-options --noproxy --omit --only --orgs --orgs-permission --os --otp \
             --pack-destination --package --packages --packages-and-scopes-permission --password \
             --patches-dir --prefix|-C --preid --provenance-file --proxy --registry|--reg \
             --replace-registry-host --save-prefix --sbom-format --sbom-type --scope --scopes \
             --script-shell --searchexclude --searchlimit --searchopts --searchstaleness --shell \
             --tag --tag-version-prefix --to --token-description --umask --user-agent --userconfig \
             --viewer --which --workspace|-w",
};

/// What npx 12.2.3 rewrites or drops before npm sees it. These outrank [`NPM`].
pub(crate) const NPX: OptionTable = OptionTable {
    switches: "--no-install --always-spawn --ignore-existing --shell-auto-fallback",
    values: "--package|-p --node-arg|-n --npm",
};

/// pnpm 10.34.11 and 12.31.0: `pnpm dlx --help`, and the settings that it takes as options.
pub(crate) const PNPM: OptionTable = OptionTable {
    switches: "--aggregate-output --color --config.offline --config.* --fail-if-no-match --help|-h \
               --ignore-scripts --ignore-workspace --include-workspace-root --offline --parallel \
               --prefer-offline --progress --recursive|-r --reverse --shell-mode|-c --silent|-s \
               --sort --stream --use-stderr --version|-v --workspace-root|-w --yes|-y --@* --//*",
    values: "--allow-build --changed-files-ignore-pattern --cpu --dir|-C --env-file --filter|-F \
             --filter-prod --http-proxy --https-proxy --libc --loglevel --no-proxy \
             --npmrc-auth-file|--userconfig --os --package --registry --reporter --state-dir \
             --store-dir --test-pattern --workspace-concurrency --workspace-packages",
};

/// pnpm 12.31.0: what `pnpm add` and `pnpm install` have besides.
pub(crate) const PNPM_ADD: OptionTable = OptionTable {
    switches: "--auto-dedupe --config --dev --dry-run --fix-lockfile --force --frozen-lockfile \
               --frozen-store --global|-g --ignore-manifest-check --ignore-pnpmfile \
               --ignore-workspace-root-check --lockfile-only --merge-git-branch-lockfiles \
               --no-runtime --optional --prefer-frozen-lockfile --prod --save-build --save-catalog \
               --save-dev|-D --save-exact|-E --save-optional|-O --save-peer --save-prod|-P \
               --save-tool --save-types --tilde --trust-lockfile --update-checksums --workspace",
    values: "--fetch-min-speed-ki-bps --fetch-timeout --fetch-warn-timeout-ms --lockfile-dir \
             --merge-git-branch-lockfiles-branch-pattern --network-concurrency --node-linker \
             --pnpr-server --save-catalog-name --save-prefix --user-agent",
};

/// The commonest options of `yarn add`.
pub(crate) const YARN_ADD: OptionTable = OptionTable {
    switches: "--dev|-D --exact|-E --ignore-scripts --optional|-O --peer|-P --silent|-s",
    values: "--cwd --prefix --registry",
};

/// Yarn 4.19.0: `yarn dlx --help`.
pub(crate) const YARN: OptionTable = OptionTable {
    switches: "--quiet|-q",
    values: "--cwd --package|-p",
};

/// Bun 1.4.5: `bunx --help`. It also lets npx's `-y` pass.
pub(crate) const BUN: OptionTable = OptionTable {
    switches: "--bun|-b --ignore-scripts --no-install --silent --trust --verbose --yes|-y",
    values: "--ca --cafile --cwd --env-file --minimum-release-age --package|-p --registry",
};

/// Bun 1.4.5: `bun add --help`.
pub(crate) const BUN_ADD: OptionTable = OptionTable {
    switches: "--analyze|-a --catalog --config|-c --dev|-d|-D --dry-run --exact|-E --force|-f \
               --frozen-lockfile --global|-g --help|-h --ignore-scripts --lockfile-only --no-cache \
               --no-env-file --no-progress --no-save --no-summary --no-verify --offline \
               --only-missing --optional --peer --prefer-offline --production|-p --quiet --save \
               --save-prod --save-text-lockfile --silent --trust --use-bundled-ca --use-openssl-ca \
               --use-system-ca --verbose --yarn|-y",
    values: "--backend --ca --cache-dir --cafile --concurrent-scripts --cpu --cwd --env-file \
             --filter|-F --libc --linker --minimum-release-age --minimum-release-age-excludes \
             --network-concurrency --omit --os --registry",
};

/// Deno 2.9.10: the help of `run`, `serve`, `watch` and `x`.
pub(crate) const DENO: OptionTable = OptionTable {
    switches: "--allow-all|-A --allow-env|-E --allow-ffi --allow-hrtime --allow-import|-I \
               --allow-net|-N --allow-read|-R --allow-run --allow-scripts --allow-sys|-S \
               --allow-write|-W --cached-only --check --coverage --deny-env --deny-ffi \
               --deny-import --deny-net --deny-read --deny-run --deny-sys --deny-write \
               --env-file|--env --frozen-lockfile|--frozen --help|-h --hmr|--watch-hmr \
               --ignore-env --ignore-read --ignore-scripts --inspect --inspect-brk --inspect-wait \
               --no-check --no-clear-screen --no-code-cache --no-config --no-lock --no-npm \
               --no-prompt --no-remote --node-modules-dir --open --parallel --permission-set|-P \
               --quiet|-q --reload|-r --unsafely-ignore-certificate-errors --unstable* \
               --use-env-proxy --v8-flags --vendor --watch --watch-exclude --yes|-y",
    values: "--cert --conditions --config|-c --ext --host --import-map --inspect-publish-uid \
             --install-alias --location --lock --log-level|-L \
             --min-dep-age|--minimum-dependency-age --node-modules-linker --package|-p --port \
             --preload --require --seed",
};

/// uv 0.14.0: what its subcommands share, from their help and their shell completions, with older
/// spellings.
pub(crate) const UV: OptionTable = OptionTable {
    switches: "--allow-python-downloads --binary --build --build-isolation --compile-bytecode \
               --help|-h --isolated --managed-python --no-binary --no-build --no-build-isolation \
               --no-cache|--no-cache-dir|-n --no-color --no-compile-bytecode --no-config \
               --no-env-file --no-index --no-installer-metadata --no-managed-python --no-preview \
               --no-progress --no-python-downloads --no-refresh --no-reinstall \
               --no-require-build-hashes --no-sources --no-system-certs|--no-native-tls \
               --no-upgrade --offline|--no-offline --pre --preview --quiet|-q --refresh \
               --reinstall|--force-reinstall --require-build-hashes --show-resolution \
               --show-settings --system-certs|--native-tls --upgrade|-U --verbose|-v --version|-V",
    values: "--allow-insecure-host|--trusted-host --cache-dir --color --config-file \
             --config-setting|--config-settings|-C --config-settings-package --default-index \
             --directory --env-file --exclude-newer --exclude-newer-package --extra-index-url \
             --find-links|-f --fork-strategy --index --index-strategy --index-url|-i \
             --keyring-provider --link-mode --no-binary-package --no-build-isolation-package \
             --no-build-package --no-sources-package --prerelease --prerelease-package \
             --preview-features --project --python|-p --python-platform --python-preference \
             --refresh-package --reinstall-package --resolution --tls-ca-store --upgrade-group \
             --upgrade-package|-P --variants-target --with|-w --with-editable --with-requirements",
};

/// uv 0.14.0: `uvx` and `uv tool install`.
pub(crate) const UV_TOOL: OptionTable = OptionTable {
    switches: "--editable|-e --force --lfs",
    values: "--build-constraints|--build-constraint|-b --constraints|--constraint|-c --excludes \
             --from --generate-shell-completion --overrides|--override --torch-backend \
             --with-executables-from",
};

/// uv 0.14.0: `uv run`.
pub(crate) const UV_RUN: OptionTable = OptionTable {
    switches: "--active --all-extras --all-groups --all-packages --dev --editable --exact --frozen \
               --gui-script --inexact --locked --module|-m --no-active --no-all-extras \
               --no-default-groups --no-dev --no-editable --no-frozen --no-locked \
               --no-project|--no-workspace --no-sync --only-dev --script|-s",
    values: "--extra --group --max-recursion-depth --no-editable-package --no-extra --no-group \
             --only-group --package",
};

/// uv 0.14.0: `uv add`.
pub(crate) const UV_ADD: OptionTable = OptionTable {
    switches: "--active --dev --editable --frozen --lfs --locked --no-install-local \
               --no-install-project --no-install-workspace --no-sync --no-workspace --raw \
               --workspace",
    values: "--bounds --branch --constraints|-c --extra --group --marker|-m --no-install-package \
             --optional --package --requirements|-r --rev --script --tag",
};

/// pipx 1.22.0: what `pipx run` and `pipx install` share.
pub(crate) const PIPX: OptionTable = OptionTable {
    switches: "--editable|-e --fetch-missing-python --global --help|-h --quiet|-q \
               --skip-maintenance --system-site-packages --verbose|-v",
    values: "--backend --cooldown --fetch-python --index-url|-i --pip-args --python",
};

/// pipx 1.22.0: `pipx run`.
pub(crate) const PIPX_RUN: OptionTable = OptionTable {
    switches: "--no-cache --no-path-check --path --pypackages --refresh",
    values: "--python-args --spec --with",
};

/// pipx 1.22.0: `pipx install`.
pub(crate) const PIPX_INSTALL: OptionTable = OptionTable {
    switches: "--force|-f --include-deps --upgrade",
    values: "--app --include-resources-from --lock --output --preinstall --suffix \
             --upgrade-strategy",
};

/// pip 23.2.1: `pip install --help`, and the `--system` of `uv pip install`.
pub(crate) const PIP: OptionTable = OptionTable {
    switches: "--break-system-packages --check-build-dependencies --compile --debug \
               --disable-pip-version-check --dry-run --force-reinstall --help|-h \
               --ignore-installed|-I --ignore-requires-python --isolated --no-build-isolation \
               --no-cache-dir --no-clean --no-color --no-compile --no-deps --no-index --no-input \
               --no-python-version-warning --no-warn-conflicts --no-warn-script-location --pre \
               --prefer-binary --quiet|-q --require-hashes --require-virtualenv --system \
               --upgrade|-U --use-pep517 --user --verbose|-v --version|-V",
    values: "--abi --cache-dir --cert --client-cert --config-settings|-C --constraint|-c \
             --editable|-e --exists-action --extra-index-url --find-links|-f --global-option \
             --implementation --index-url|-i --keyring-provider --log --no-binary --only-binary \
             --platform --prefix --progress-bar --proxy --python --python-version --report \
             --requirement|-r --retries --root --root-user-action --src --target|-t --timeout \
             --trusted-host --upgrade-strategy --use-deprecated --use-feature",
};

/// Go 1.26.3: `go help build` and `go help run`.
pub(crate) const GO: OptionTable = OptionTable {
    switches: "-a -asan -buildvcs -cover -json -linkshared -modcacherw -msan -n -race -trimpath -v \
               -work -x",
    values: "-C -asmflags -buildmode -compiler -covermode -coverpkg -exec -gccgoflags -gcflags \
             -installsuffix -ldflags -mod -modfile -overlay -p -pgo -pkgdir -tags -toolexec",
};

/// .NET SDK 10.0.401: `dotnet tool exec --help`, which no longer lists `--yes`.
pub(crate) const DOTNET: OptionTable = OptionTable {
    switches: "--allow-roll-forward --disable-parallel --help|-h|-? --ignore-failed-sources \
               --interactive --no-http-cache --prerelease --yes|-y",
    values: "--add-source --configfile --source --verbosity|-v --version",
};

/// JBang at commit 351b42b4: the source of its `run` command.
pub(crate) const JBANG: OptionTable = OptionTable {
    switches: "--cds --code|-c --debug|-d --enable-preview --enableassertions|--ea \
               --enablesystemassertions|--esa --fresh --ignore-transitive-repositories|--itr \
               --insecure --integrations --interactive|-i --jfr --jsh --module --native|-n \
               --no-cds --no-integrations --no-netrc --offline|--no-offline|-o --preview --quiet \
               --stacktrace|-x --verbose",
    values: "--build-dir --catalog --compile-option|-C --config --cp|--class-path --deps --files \
             --java|-j --javaagent --jdk-distros --jdk-installer --jdk-providers --main|-m \
             --manifest --native-option|-N --netrc --repos --runtime-option|--java-options|-R \
             --source-type|-T --sources|-s -D",
};

/// mise 2026.4.3: `mise exec --help`.
pub(crate) const MISE: OptionTable = OptionTable {
    switches: "--deny-all --deny-env --deny-net --deny-read --deny-write --fresh-env --help|-h \
               --locked --no-prepare --quiet|-q --raw --silent --verbose|-v --yes|-y",
    values: "--allow-env --allow-net --allow-read --allow-write --cd|-C --command|-c --env|-E \
             --jobs|-j",
};

/// pixi 0.69.0: `pixi exec --help`.
pub(crate) const PIXI: OptionTable = OptionTable {
    switches: "--force-reinstall --help|-h --list --no-hard-links --no-modify-ps1 --no-progress \
               --no-ref-links --no-symbolic-links --quiet|-q --run-post-link-scripts \
               --tls-no-verify --use-environment-activation-cache --verbose|-v",
    values: "--auth-file --channel|-c --color --concurrent-downloads --concurrent-solves \
             --pinning-strategy --platform|-p --pypi-keyring-provider --spec|-s --tls-root-certs \
             --with|-w",
};

/// Docker 28.2.2: `docker --help` and `docker run --help`.
pub(crate) const DOCKER: OptionTable = OptionTable {
    switches: "--debug|-D --detach|-d --disable-content-trust --help --init --interactive|-i \
               --no-healthcheck --oom-kill-disable --privileged --publish-all|-P --quiet|-q \
               --read-only --rm --sig-proxy --tls --tlsverify --tty|-t --use-api-socket",
    values: "--add-host --annotation --attach|-a --blkio-weight --blkio-weight-device --cap-add \
             --cap-drop --cgroup-parent --cgroupns --cidfile --config --context --cpu-count \
             --cpu-percent --cpu-period --cpu-quota --cpu-rt-period --cpu-rt-runtime \
             --cpu-shares|-c --cpus --cpuset-cpus --cpuset-mems --detach-keys --device \
             --device-cgroup-rule --device-read-bps --device-read-iops --device-write-bps \
             --device-write-iops --dns --dns-option --dns-search --domainname --entrypoint \
             --env|-e --env-file --expose --gpus --group-add --health-cmd --health-interval \
             --health-retries --health-start-interval --health-start-period --health-timeout \
             --host|-H --hostname|-h --io-maxbandwidth --io-maxiops --ip --ip6 --ipc --isolation \
             --kernel-memory --label|-l --label-file --link --link-local-ip --log-driver \
             --log-level --log-opt --mac-address --memory|-m --memory-reservation --memory-swap \
             --memory-swappiness --mount --name --network|--net --network-alias --oom-score-adj \
             --pid --pids-limit --platform --publish|-p --pull --restart --runtime --security-opt \
             --shm-size --stop-signal --stop-timeout --storage-opt --sysctl --tlscacert --tlscert \
             --tlskey --tmpfs --ulimit --user|-u --userns --uts --volume|-v --volume-driver \
             --volumes-from --workdir|-w",
};

/// The commonest of Podman's own options.
pub(crate) const PODMAN: OptionTable = OptionTable {
    switches: "--env-host --no-hosts --remote --replace --rmi",
    values: "--arch --authfile --connection --pod --secret --tz --url",
};
