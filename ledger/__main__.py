"""Starts the `ledger` command."""

import gc


def main() -> None:
    # What is imported stays until the end. Looking for garbage in it would take a quarter of a short command's time.
    gc.disable()
    from ledger import cli

    gc.freeze()
    gc.enable()
    cli.main()


if __name__ == "__main__":
    main()
