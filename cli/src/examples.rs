//! The examples that end each command's help.

/// By command. The first is for `posse --help` itself.
const EXAMPLES: &[(&str, &[&str])] = &[
    ("posse", &["posse", "posse ctl kill guard-2", "posse run search --seed 7 --json", "posse help sweep"]),
    ("up", &["posse up search --guards 8", "posse up --map level.tmx --record run.mcap"]),
    ("run", &["posse run search --fusion mixture --set radio.loss=0.2 --json", "posse run --chaos --seed 1"]),
    (
        "sweep",
        &[
            "posse sweep search --vary fusion=silent,evidence --seeds 100 --out fusion",
            "posse sweep merge part-1 part-2 --out whole",
        ],
    ),
    ("replay", &["posse replay run.mcap", "posse replay run.mcap --tick 60 --png frame.png"]),
    (
        "compose",
        &[
            "posse compose level.toml > level.yml",
            "posse compose search --guards 12 --fusion mixture > search.yml",
        ],
    ),
    (
        "traffic",
        &[
            "docker compose logs | posse traffic",
            "posse traffic squad.log --id guard-2/1/4",
            "posse traffic run.mcap --ticks 100..160 --svg traffic.svg",
        ],
    ),
    ("map", &["posse map info level.tmx", "posse map show office.yaml --cell-size 0.25"]),
    ("scenario", &["posse scenario show demo > mine.toml", "posse scenario check mine.toml"]),
    (
        "ctl",
        &["posse ctl kill guard-2", "posse ctl noise 30 20", "posse ctl tune --tau 0.9", "posse ctl link"],
    ),
    ("secrets", &["posse secrets --key-file squad.key --token-file observer.token --certificates tls"]),
    ("world", &["posse world demo --guards 2"]),
    (
        "agent",
        &[
            "posse agent guard-1",
            "posse agent --recruit --world host-a --peer host-b --listen 0.0.0.0:7401 \\\n    \
             --key-file squad.key --tls-ca ca.pem --tls-cert guard.pem --tls-key guard.key",
        ],
    ),
    ("view", &["posse view", "posse view --observer host-a --token-file observer.token --tls-ca ca.pem"]),
    ("completions", &["posse completions bash > posse.bash", "posse completions zsh > _posse"]),
];

pub(crate) fn added_to(command: clap::Command) -> clap::Command {
    let with_own = |command: clap::Command| {
        let own = EXAMPLES.iter().find(|(name, _)| *name == command.get_name());
        command.after_help(
            own.map(|(_, lines)| format!("Examples:\n  {}", lines.join("\n  "))).unwrap_or_default(),
        )
    };
    with_own(command.mut_subcommands(with_own))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_examples_and_they_parse() {
        let command = crate::command::command(&Default::default());
        for subcommand in command.get_subcommands() {
            assert!(subcommand.get_after_help().unwrap().to_string().contains(subcommand.get_name()));
        }
        for line in EXAMPLES.iter().flat_map(|(_, lines)| *lines) {
            let line = line.rsplit("| ").next().unwrap();
            let words = line.split_whitespace().filter(|&word| word != "\\");
            let words = words.take_while(|&word| word != ">").map(Into::into).collect();
            let error =
                command.clone().try_get_matches_from(crate::command::with_default_command(words)).err();
            assert!(error.as_ref().is_none_or(|error| !error.use_stderr()), "{line}: {error:?}");
        }
    }
}
