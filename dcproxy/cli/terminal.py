"""What a command says beside its output."""

import click


def say(message: str) -> None:
    """Progress and warnings go to standard error, so that the output can be piped."""
    click.echo(message, err=True)
