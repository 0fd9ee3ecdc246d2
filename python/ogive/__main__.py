from ogive.cli import main

if __name__ == "__main__":  # the server's worker processes import this module too
    main(prog_name="ogive")
