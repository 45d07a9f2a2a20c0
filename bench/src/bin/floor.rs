//! The least that a hook can do: read its input.

fn main() -> std::io::Result<()> {
    std::io::Read::read_to_end(&mut std::io::stdin(), &mut Vec::new()).map(drop)
}
