"""Starts the `ledger` command."""

import gc


def main() -> None:
    # What is imported stays until the end. Looking for garbage in it would take a quarter of a short command's time.
    gc.disable()
    from ledger import cli

    cli.main(obj=_collect_from_now_on)


def _collect_from_now_on() -> None:
    gc.freeze()
    gc.enable()


if __name__ == "__main__":
    main()
