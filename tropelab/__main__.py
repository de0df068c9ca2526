import sys

if __name__ == "__main__":
    if not sys.flags.safe_path:
        del sys.path[0]  # `python -m` puts the current folder there, ahead of our own modules.

    from tropelab.cli import main

    main()
