//! Completions and man pages cover every command that `--help` lists.

use snowclaw_tests::Device;

fn commands(device: &Device) -> Vec<String> {
    let help = device.run(&["--help"]).with_status(0).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let names: Vec<_> = names.filter(|name| !["", "help"].contains(name)).map(str::to_owned).collect();
    assert!(names.iter().any(|name| name == "doctor"), "{help}");
    names
}

#[test]
fn bash_completes_every_command_even_when_the_configuration_is_broken() {
    let device = Device::default();
    device.configure("not toml");
    device.write("snowclaw.bash", device.run(&["generate", "completions", "bash"]).with_status(0).stdout);
    let press_tab = r#". ./snowclaw.bash; COMP_WORDS=(snowclaw ""); COMP_CWORD=1
        _snowclaw snowclaw "" snowclaw; printf '%s\n' "${COMPREPLY[@]}""#;
    let offered = String::from_utf8(device.program("bash").args(["-c", press_tab]).output().unwrap().stdout).unwrap();
    for command in commands(&device) {
        assert!(offered.lines().any(|word| word == command), "{command} is not in {offered}");
    }
}

#[test]
fn every_command_has_a_man_page_that_the_main_one_names() {
    let device = Device::default();
    device.run(&["generate", "man", "man/man1"]).with_status(0);
    let main = device.read("man/man1/snowclaw.1");
    for command in commands(&device) {
        assert!(main.contains(&format!(r"snowclaw\-{command}(1)")), "{command}");
        assert!(device.read(&format!("man/man1/snowclaw-{command}.1")).contains(".SH SYNOPSIS"));
    }
    let refusal = device.run(&["generate", "man", "man/man1/snowclaw.1"]).with_status(1).stderr;
    assert!(refusal.contains("cannot write the pages into man/man1/snowclaw.1"), "{refusal}");
}
