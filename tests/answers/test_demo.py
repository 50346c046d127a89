"""The demo's last answer, with the embedder that users get."""


def test_the_demo_ends_by_naming_who_leads_tidewater(cli):
    lines = cli("demo").stdout.rpartition("$ ledger ask 'Who leads Tidewater Ferries?'")[2].splitlines()
    assert lines[1] == "Tidewater Ferries led by Ines Varga. [1]"
    assert '"Chief executive Ines Varga"' in next(line for line in lines if line.startswith("  [1]"))
    assert not any("head office" in line for line in lines)
