import click
@click.command()
def project(): pass
