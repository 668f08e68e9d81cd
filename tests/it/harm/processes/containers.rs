//! The container of a `docker run` is removed, through the same wrappers that started it.

use super::*;

/// The commands that a stand-in for an engine gets. `rm` is its answer to a removal without force.
fn commands_after(line: &str, rm: &str) -> Vec<String> {
    let sandbox = with_server("");
    let engine = format!(
        r#"#!/bin/sh
        if [ "$1" = run ]; then
            case $2 in --cidfile=*) echo abc123 > "${{2#--cidfile=}}";; --name=*) echo "${{2#--name=}}" > name;; esac
            exec mcptriage serve
        fi
        echo $DOCKER_HOST "$*" | sed "s/$(cat name || echo NAME)/NAME/" >> commands
        if [ "$*" = "rm abc123" ]; then {rm}; fi"#
    );
    sandbox.program("bin/docker", engine);
    sandbox.program("bin/sudo", "#!/bin/sh\nexec \"$@\"");
    sandbox.program(
        "bin/wsl",
        "#!/bin/sh\nexport DOCKER_HOST=$2; shift 2; exec \"$@\"",
    );
    sandbox.program("bin/cmd", "#!/bin/sh\nshift; exec sh -c \"$*\"");
    let output = bash(&sandbox, &format!("mcptriage check --quick -- {line}"));
    assert!(output.status.success(), "{line}: {output:?}");
    lines(&sandbox, "commands")
}

#[test]
fn a_running_container_is_stopped_before_it_is_removed_by_force() {
    let refusal = "echo 'cannot remove container: container is running' >&2; exit 1";
    for line in [
        "docker run -i notes:1.0",
        "timeout 50 docker run -i notes:1.0",
    ] {
        assert_eq!(
            commands_after(line, refusal),
            ["rm abc123", "stop -t 2 abc123", "rm --force abc123"]
        );
    }
}

#[test]
fn a_container_that_has_exited_costs_one_command() {
    for rm in [
        "exit 0",
        "echo 'Error response from daemon: No such container: abc123' >&2; exit 1",
    ] {
        assert_eq!(commands_after("docker run -i notes:1.0", rm), ["rm abc123"]);
    }
}

#[test]
fn a_removal_goes_through_the_wrappers_to_the_same_engine() {
    for (line, removal) in [
        (
            "env DOCKER_HOST=other docker run -i notes:1.0",
            "other rm abc123",
        ),
        (
            "nice -n 1 timeout -k 1 50 env -u A DOCKER_HOST=other docker run -i notes:1.0",
            "other rm abc123",
        ),
        (
            "sh -c 'DOCKER_HOST=other exec docker run -i -e \"A=a b\" notes:1.0'",
            "other rm abc123",
        ),
        (
            "mcptriage tap --record tape -- docker run -i notes:1.0",
            "rm abc123",
        ),
        ("wsl -d Debian docker run -i notes:1.0", "Debian rm NAME"),
        ("cmd /c docker run -i notes:1.0", "rm NAME"),
        ("cmd /c 'docker run -i notes:1.0'", "rm NAME"),
        ("docker run -i --cidfile own notes:1.0", "rm NAME"),
    ] {
        assert_eq!(commands_after(line, ":"), [removal], "{line}");
    }
}

#[test]
fn a_command_that_cannot_safely_be_repeated_is_left_alone() {
    for line in [
        "sudo docker run -i notes:1.0",
        "sh -c 'touch started; docker run -i notes:1.0'",
        "sh -c 'docker run -i notes:1.0 2> log'",
        "wsl -d Debian docker run -i --name notes notes:1.0",
    ] {
        assert_eq!(commands_after(line, ":"), [""; 0], "{line}");
    }
}
