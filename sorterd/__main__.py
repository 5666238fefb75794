from sorterd.cli.main import main

main()
