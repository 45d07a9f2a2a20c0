//! A name for a server that was not given one.

/// The package, module, image, host or script that `command` starts, without its version, folder and extension.
pub fn server_name(command: &[String]) -> String {
    let is_option =
        |word: &str| word.starts_with('-') || (word.contains('=') && !word.contains("==") && !word.contains("://"));
    let takes_value = |word: &str| {
        "-e --env --env-file -v --volume --mount --name --network --user -p --package --from --with --directory --python"
            .split(' ')
            .any(|option| option == word)
    };
    let before = std::iter::once("").chain(command.iter().map(String::as_str));
    let operands = before.zip(command).filter(|(before, word)| !is_option(word) && !takes_value(before));
    let name = operands.map(|(_, word)| bare(word)).find(|name| !name.is_empty() && !is_launcher(name));
    name.or(command.first().map(|program| bare(program))).unwrap_or_default().to_owned()
}

fn is_launcher(name: &str) -> bool {
    let launchers = "npx npm pnpm yarn bunx bun node deno tsx uvx uv pipx python docker podman java dotnet env cmd c \
                     run exec dlx x tool mcp-remote";
    launchers.split(' ').any(|launcher| launcher == name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}

fn bare(word: &str) -> &str {
    if let Some((_, address)) = word.split_once("://") {
        let authority = address.split(['/', '?']).next().unwrap_or_default();
        return authority.rsplit('@').next().unwrap_or_default();
    }
    // The folder says more than `dist/index.js` does.
    let is_telling =
        |part: &&str| !"index main server mcp dist build src bin lib .".split(' ').any(|dull| dull == *part);
    let mut parts = word.rsplit(['/', '\\']).map(|part| {
        let part = part.trim_start_matches('@').split(['@', ':', '=']).next().unwrap_or_default();
        let is_extension =
            |extension: &str| "js mjs cjs ts py jar exe cmd sh".split(' ').any(|known| known == extension);
        part.rsplit_once('.').filter(|(_, extension)| is_extension(extension)).map_or(part, |(stem, _)| stem)
    });
    parts.clone().find(is_telling).or(parts.next()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_what_the_launcher_starts() {
        let cases = [
            ("npx -y @modelcontextprotocol/server-filesystem@2026.8.31 /tmp", "server-filesystem"),
            ("npx @playwright/mcp@latest", "playwright"),
            ("uvx mcp-server-git==1.0 --repository .", "mcp-server-git"),
            ("/usr/bin/python3.12 -m notes_mcp", "notes_mcp"),
            ("env A=b node /srv/weather/dist/index.js", "weather"),
            ("docker run -i --rm -e TOKEN example/github-mcp-server:1.2", "github-mcp-server"),
            ("npx mcp-remote https://user:word@mcp.example.com/sse?key=1", "mcp.example.com"),
            ("./server.py", "server"),
            ("node", "node"),
        ];
        for (command, name) in cases {
            assert_eq!(server_name(&command.split(' ').map(String::from).collect::<Vec<_>>()), name);
        }
    }
}
