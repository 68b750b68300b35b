//! An agent's sign-in and settings.
//! A script stands in for its program, and a folder for its provider.

use std::fs;

use crate::support::{Team, World, eventually, kill};

/// It refreshes if its token is the first.
/// The provider takes each refresh token once, and a refusal blanks the file.
const REFRESHES: &str = r#"cat >/dev/null; . TOOLS; file=FILE
if grep -q refresh-0 "$file"; then
    if mkdir PROVIDER/spent-0; then fresh='FRESH'; else fresh='BLANK'; fi
    echo "$fresh" > "$file"
fi
cat "$file" | tell; cat "$file" >&2; hold working"#;

struct Agent {
    name: &'static str,
    file: &'static str,
    /// With `N` for the number of its tokens, and `EXPIRY`.
    sign_in: &'static str,
}

const CLAUDE: Agent = Agent {
    name: "claude",
    file: ".claude/.credentials.json",
    sign_in: r#"{"claudeAiOauth":{"accessToken":"dummy-access-N","refreshToken":"dummy-refresh-N","expiresAt":EXPIRY}}"#,
};
const CODEX: Agent = Agent {
    name: "codex",
    file: ".codex/auth.json",
    sign_in: r#"{"tokens":{"access_token":"dummy-access-N","refresh_token":"dummy-refresh-N"}}"#,
};
const GEMINI: Agent = Agent {
    name: "gemini",
    file: ".gemini/oauth_creds.json",
    sign_in: r#"{"access_token":"dummy-access-N","refresh_token":"dummy-refresh-N","expiry_date":EXPIRY}"#,
};

impl Agent {
    fn tokens(&self, number: u64) -> String {
        self.sign_in
            .replace('N', &number.to_string())
            .replace("EXPIRY", &(number * 4_000_000_000_000).to_string())
    }

    fn team(&self, script: &str, tasks: usize) -> Team {
        let mut world = World::new();
        let home = world.path("person");
        let programs = world.path("agent");
        world = world
            .with("HOME", &home.to_string_lossy())
            .with("PATH", &format!("{}:/usr/bin:/bin", programs.display()));
        for name in [
            "ANTHROPIC_API_KEY",
            "ANTHROPIC_AUTH_TOKEN",
            "CLAUDE_CODE_OAUTH_TOKEN",
            "CLAUDE_CONFIG_DIR",
            "CODEX_API_KEY",
            "CODEX_HOME",
        ] {
            world = world.with(name, "");
        }
        world.write(&format!("person/{}", self.file), self.tokens(0));
        world.write("provider/.keep", "");
        let team = Team::in_world(world, "--cache provider --simultaneity 3");
        let script = script
            .replace("TOOLS", &team.world.path("agent/tools").to_string_lossy())
            .replace("PROVIDER", &team.world.path("provider").to_string_lossy())
            .replace("FILE", &format!("$HOME/{}", self.file))
            .replace("FRESH", &self.tokens(1))
            .replace(
                "BLANK",
                &self
                    .tokens(0)
                    .replace("dummy-access-0", "")
                    .replace("dummy-refresh-0", ""),
            );
        team.world.script(&format!("agent/{}", self.name), &script);
        team.world.ok(&format!("crew init --agent {}", self.name));
        for _ in 0..tasks {
            team.world.ok("crew task add shop Mend");
        }
        team
    }

    fn persons(&self, team: &Team) -> String {
        team.world.read(&format!("person/{}", self.file))
    }
}

fn loans(team: &Team) -> Vec<std::path::PathBuf> {
    fs::read_dir(team.world.root().join("home/sign-ins"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect()
}

#[test]
fn turns_at_once_refresh_once_and_leave_the_person_the_live_token() {
    for agent in [CLAUDE, CODEX, GEMINI] {
        let team = agent.team(REFRESHES, 3);
        team.world.ok("crew run --until-idle --jobs 3");
        assert_eq!(agent.persons(&team), agent.tokens(1), "{}", agent.name);
        // Google's refresh tokens do not rotate, so its turns need not wait for each other.
        let heard = team.site.heard();
        assert!(
            agent.name == "gemini" || heard.iter().all(|file| file.contains("refresh-1")),
            "{heard:?}"
        );
        assert_eq!(
            (loans(&team), team.world.files_holding("dummy-refresh")),
            (Vec::new(), String::new())
        );
    }
}

#[test]
fn a_refresh_reaches_the_person_whoever_is_killed_and_whenever() {
    let team = CLAUDE.team(&format!(". TOOLS; hold early\n{REFRESHES}"), 1);
    let mut worker = team.work_until("working");
    kill(worker.id());
    worker.wait().unwrap();
    team.world.assert_nothing_runs();
    assert_eq!(
        (CLAUDE.persons(&team), loans(&team)),
        (CLAUDE.tokens(1), Vec::new())
    );

    // As in a power cut, the keeper goes too, just before the agent has written its new token.
    let mut worker = team.work_until("early");
    kill(team.world.process("__keep-sign-in"));
    kill(worker.id());
    worker.wait().unwrap();
    team.world.assert_nothing_runs();
    fs::write(
        loans(&team)[0].join("agent/.credentials.json"),
        CLAUDE.tokens(2),
    )
    .unwrap();
    team.world.ok("crew task cancel 1");
    team.world.ok("crew run --until-idle");
    assert_eq!(
        (CLAUDE.persons(&team), loans(&team)),
        (CLAUDE.tokens(2), Vec::new())
    );
}

#[test]
fn a_turn_gets_the_token_that_the_person_refreshed_meanwhile() {
    let team = CLAUDE.team(". TOOLS; hold early", 1);
    let mut worker = team.work_until("early");
    team.world
        .write(&format!("person/{}", CLAUDE.file), CLAUDE.tokens(5));
    let copy = loans(&team)[0].join("agent/.credentials.json");
    eventually("the copy is renewed", || {
        fs::read_to_string(&copy).unwrap() == CLAUDE.tokens(5)
    });
    team.site.release();
    worker.wait().unwrap();
    assert_eq!(CLAUDE.persons(&team), CLAUDE.tokens(5));
}

#[test]
fn no_role_is_lent_the_persons_mcp_servers_or_other_keys() {
    let json = r#"{ /* mine */ "theme": "kept", "mcpServers": { "db": { "command": "private" } }, "env": { "GH_TOKEN": "private" } }"#;
    let settings = [
        (
            CLAUDE,
            &[(".claude.json", json), (".claude/settings.json", json)][..],
        ),
        (
            CODEX,
            &[(
                ".codex/config.toml",
                "theme = 'kept'\n[mcp_servers.db]\ncommand = 'private'\n",
            )],
        ),
        (
            GEMINI,
            &[
                (".gemini/settings.json", json),
                (
                    ".gemini/.env",
                    "GEMINI_API_KEY=kept\nexport GH_TOKEN=private\n",
                ),
            ],
        ),
    ];
    for (agent, files) in settings {
        let team = agent.team(
            &format!(
                ". TOOLS; find -L ~/.{} -type f -exec cat {{}} + | tell",
                agent.name
            ),
            1,
        );
        for (name, text) in files {
            team.world.write(&format!("person/{name}"), text);
        }
        team.run();
        let lent = &team.site.heard()[0];
        assert!(
            lent.matches("kept").count() == files.len() && !lent.contains("private"),
            "{lent}"
        );
    }
}

#[test]
fn a_clouds_credentials_reach_the_preset_that_uses_it_and_no_other_profile_does() {
    let shows = "cat >/dev/null; . TOOLS; cat ~/.aws/* ~/.config/gcloud/* 2>&1 | tell; cat ~/.aws/* >&2; echo 'Quota exceeded' >&2; exit 1";
    let mut team = CLAUDE.team(shows, 1);
    let aws = "[default]\naws_secret_access_key = dummy-of-production\n[base]\naws_secret_access_key = dummy-of-bedrock\n";
    team.world.write("person/.aws/credentials", aws);
    team.world.write(
        "person/.aws/config",
        "[profile ai]\nsource_profile = base\n",
    );
    team.world.write(
        "person/.config/gcloud/application_default_credentials.json",
        r#"{"refresh_token": "dummy-of-vertex"}"#,
    );
    team.run().is_parked("agent-quota", "Quota exceeded");
    team.world.write(
        "person/.claude/settings.json",
        r#"{"env": {"CLAUDE_CODE_USE_BEDROCK": "1", "AWS_PROFILE": "ai"}}"#,
    );
    team.resume("");
    assert_eq!(team.world.files_holding("dummy-of-bedrock"), "");
    team.world.write("person/.claude/settings.json", "{}");
    team.world = team.world.with("CLAUDE_CODE_USE_VERTEX", "1");
    team.resume("");

    let names = ["production", "bedrock", "vertex"];
    let seen = |said: &String| names.map(|name| said.contains(&format!("dummy-of-{name}")));
    let seen: Vec<[bool; 3]> = team.site.heard().iter().map(seen).collect();
    assert_eq!(
        seen,
        [[false; 3], [false, true, false], [false, false, true]]
    );
}
