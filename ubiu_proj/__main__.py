from ubiu_proj.cli import main

main()
