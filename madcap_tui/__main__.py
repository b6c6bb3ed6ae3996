from madcap_tui.cli.main import main

main()
