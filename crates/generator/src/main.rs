//! `apus-generator FIRST COUNT` prints one Swift file that runs `COUNT` random programs.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let numbers = std::env::args().skip(1).map(|arg| arg.parse()).collect::<Result<Vec<u64>, _>>()?;
    let [first, count] = numbers[..] else { return Err("usage: apus-generator FIRST COUNT".into()) };
    print!("{}", apus_generator::programs(first..first + count));
    Ok(())
}
