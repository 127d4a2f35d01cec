"""`dpe vacuum`."""

from dpe_spark.cli.app import DEFAULT_LAKE, LakeOption, app


@app.command()
def vacuum(lake: LakeOption = DEFAULT_LAKE) -> None:
    """Delete what no model needs any more, and erase withdrawn articles."""
    from dpe_spark.vacuum import vacuum

    print(f"Freed {vacuum(lake) / 1e6:,.1f} MB.")
