from tropelab.cli import main

main()
