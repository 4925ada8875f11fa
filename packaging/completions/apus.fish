# Completes apus and apusc. Flags come from the help of the installed version.

function __apus_flags
    set -l words (commandline -opc)
    set -l help (string replace -r 'c?$' c $words[1]) --help
    contains -- "$words[2]" build run test package explain; and set help $words[1..2] --help
    $help | string match -rag '(?:^| |\[)(--?[A-Za-z][A-Za-z-]*)'
end

for program in apus apusc
    complete -c $program -n 'string match -q -- "-*" (commandline -ct)' -a '(__apus_flags)'
    complete -c $program -o swift-version -xa '4 4.2 5 6'
end
complete -c apus -n __fish_use_subcommand -a 'build run test package explain'
complete -c apus -s c -l configuration -xa 'debug release'
complete -c apus -n '__fish_seen_subcommand_from package' -fa '(apus package --help | string match -rg "^ *apus package ([a-z-]+)")'
